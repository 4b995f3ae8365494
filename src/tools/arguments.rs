//! Checks a call's arguments against their schema, with messages that say what would be valid.
//!
//! Models often send a number as text, or `null` or `""` for what they mean to leave out. Those are
//! taken as meant.

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::schema::{ObjectSchema, Property, Type};
use crate::base::error::{Error, Result, some_of};
use crate::base::limits::{ARGUMENT_CHARS, CONTENT_BYTES, PAGE};

/// Arguments for which blank text is a value, and not a way to leave them out.
const MAY_BE_BLANK: [&str; 5] = ["query", "separator", "content", "find", "replace"];
/// Lists that a call can do without, so that an empty one is as good as none.
const MAY_BE_EMPTY: [&str; 5] = ["also", "exclude", "add", "remove", "files"];
/// Arguments that may be as long as a note.
const CONTENT: [&str; 3] = ["content", "find", "replace"];
/// How much of a wrong name or value an error repeats.
const QUOTED_BYTES: usize = 60;

pub fn parse<Args: DeserializeOwned + JsonSchema>(given: Value) -> Result<Args> {
    let given = match given {
        Value::Null => Map::new(),
        Value::Object(given) => given,
        _ => {
            return Err(Error::argument(
                "The arguments are not a JSON object.",
                "Pass them as {\"name\": value}.",
            ));
        }
    };
    let clean = checked_object(given, &ObjectSchema::of_input::<Args>())?;
    serde_json::from_value(clean).map_err(Error::internal)
}

fn checked_object(given: Map<String, Value>, schema: &ObjectSchema) -> Result<Value> {
    let mut clean = Map::new();
    for (name, value) in given {
        let Some(property) = schema.property(&name) else {
            let names = schema.properties.iter().map(|(name, _)| name);
            return Err(Error::argument(
                format!("There is no argument {:?}.", start_of(&name)),
                format!("The arguments are: {}.", some_of(names)),
            ));
        };
        if !is_left_out(&name, &value) {
            let value = checked_value(&name, value, property)?;
            clean.insert(name, value);
        }
    }
    match schema
        .required
        .iter()
        .find(|name| !clean.contains_key(*name))
    {
        Some(name) => Err(Error::argument(
            format!("The argument {name} is missing."),
            "Add it and call again.",
        )),
        None => Ok(Value::Object(clean)),
    }
}

fn is_left_out(name: &str, value: &Value) -> bool {
    let is_blank = value.as_str().is_some_and(|text| text.trim().is_empty());
    let is_empty = value.as_array().is_some_and(Vec::is_empty) || value == "[]";
    value.is_null()
        || (is_blank && !MAY_BE_BLANK.contains(&name))
        || (is_empty && MAY_BE_EMPTY.contains(&name))
}

fn checked_value(name: &str, value: Value, property: &Property) -> Result<Value> {
    if let Some(item) = &property.items {
        return checked_list(name, value, item);
    }
    if property.kind == Type::Object {
        let Value::Object(fields) = value else {
            let names = property.properties.iter().map(|(name, _)| name);
            return Err(Error::argument(
                format!("Each of the {name} must be an object."),
                format!("Give it: {}.", some_of(names)),
            ));
        };
        return checked_object(fields, &ObjectSchema::of_object(property));
    }
    let text = value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_owned);
    check_length(name, &text)?;
    let invalid = |valid: &str| {
        Error::argument(
            format!("The {name} cannot be {}.", start_of(&text)),
            format!("Use {valid}."),
        )
    };
    let word = text.trim().to_lowercase();
    match property.kind {
        _ if property.choices.contains(&word) => Ok(word.into()),
        _ if !property.choices.is_empty() => {
            Err(invalid(&format!("one of: {}", some_of(&property.choices))))
        }
        Type::Boolean => word
            .parse::<bool>()
            .map(Value::from)
            .map_err(|_| invalid("true or false")),
        Type::Integer => {
            let (least, most) = (
                property.minimum.unwrap_or(0),
                property.maximum.unwrap_or(i64::MAX),
            );
            match word.trim_end_matches(".0").parse::<i64>() {
                Ok(number) if (least..=most).contains(&number) => Ok(number.into()),
                _ => Err(invalid(&format!("a whole number from {least} to {most}"))),
            }
        }
        _ if value.is_string() || value.is_number() => Ok(text.into()),
        _ => Err(invalid("a string")),
    }
}

fn check_length(name: &str, text: &str) -> Result<()> {
    if CONTENT.contains(&name) && text.len() > CONTENT_BYTES {
        let cause = format!("The content is larger than {} MB.", CONTENT_BYTES >> 20);
        return Err(Error::argument(cause, "Split it into several notes."));
    }
    if !CONTENT.contains(&name) && text.chars().nth(ARGUMENT_CHARS).is_some() {
        return Err(Error::argument(
            format!("The {name} is too long."),
            format!("Use at most {ARGUMENT_CHARS} characters."),
        ));
    }
    Ok(())
}

/// Models also send a list as JSON text, or one item bare.
fn checked_list(name: &str, value: Value, item: &Property) -> Result<Value> {
    let items = match value {
        Value::Array(items) => items,
        other => {
            let from_text = other
                .as_str()
                .and_then(|text| serde_json::from_str(text).ok());
            from_text.unwrap_or_else(|| vec![other])
        }
    };
    if !(1..=PAGE).contains(&items.len()) {
        return Err(Error::argument(
            format!("There are {} {name}.", items.len()),
            format!("Pass 1 to {PAGE} at a time."),
        ));
    }
    items
        .into_iter()
        .map(|value| checked_value(name, value, item))
        .collect()
}

fn start_of(text: &str) -> &str {
    &text[..text.floor_char_boundary(QUOTED_BYTES)]
}
