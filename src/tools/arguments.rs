//! Schemas for arguments, and checks with messages that say what would be valid.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::base::error::{Error, Result, some_of};
use crate::base::limits::{ARGUMENT_CHARS, CONTENT_BYTES, PAGE};

#[derive(JsonSchema)]
pub struct Nothing {}

/// One type for each property, no `$ref`, no `$schema`: some client breaks on each of those.
pub fn schema<T: JsonSchema>() -> Map<String, Value> {
    let generator = SchemaSettings::draft2020_12()
        .with(|settings| settings.inline_subschemas = true)
        .into_generator();
    let full = generator.into_root_schema_for::<T>().to_value();
    let flat = |property: &Value| {
        let mut flat = Map::new();
        for key in ["type", "items", "enum", "minimum", "maximum", "description"] {
            let not_null = |values: &Vec<Value>| {
                values
                    .iter()
                    .filter(|value| !value.is_null() && *value != "null")
                    .cloned()
                    .collect::<Value>()
            };
            match (key, &property[key]) {
                (_, Value::Null) => None,
                ("type", Value::Array(types)) => {
                    flat.insert(key.into(), not_null(types)[0].clone())
                }
                (_, Value::Array(values)) => flat.insert(key.into(), not_null(values)),
                (_, value) => flat.insert(key.into(), value.clone()),
            };
        }
        Value::Object(flat)
    };
    let properties = full["properties"]
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, property)| (name.clone(), flat(property)));
    let mut schema = Map::from_iter([
        ("type".to_owned(), json!("object")),
        ("properties".to_owned(), Value::Object(properties.collect())),
    ]);
    schema.extend(
        full.get("required")
            .map(|required| ("required".to_owned(), required.clone())),
    );
    schema
}

/// Checks arguments against a schema. Models often send a number as text, or `null` or `""` for what they
/// mean to leave out, so those are taken as meant.
pub fn checked(arguments: Value, schema: &Map<String, Value>) -> Result<Value> {
    let properties = schema["properties"].as_object().expect("a flat schema");
    let given = match arguments {
        Value::Null => Map::new(),
        Value::Object(given) => given,
        _ => {
            return Err(Error::argument(
                "The arguments are not a JSON object.",
                "Pass them as {\"name\": value}.",
            ));
        }
    };
    let mut clean = Map::new();
    for (name, value) in given {
        let Some(property) = properties.get(&name) else {
            let name = &name[..name.floor_char_boundary(60)];
            return Err(Error::argument(
                format!("There is no argument {name:?}."),
                format!("The arguments are: {}.", some_of(properties.keys())),
            ));
        };
        let is_blank = value.is_null()
            || (name != "query"
                && name != "separator"
                && value.as_str().is_some_and(|text| text.trim().is_empty()));
        if !is_blank {
            clean.insert(name.clone(), checked_value(&name, value, property)?);
        }
    }
    let required = schema
        .get("required")
        .and_then(Value::as_array)
        .into_iter()
        .flatten()
        .filter_map(Value::as_str);
    match required.into_iter().find(|name| !clean.contains_key(*name)) {
        Some(name) => Err(Error::argument(
            format!("The argument {name} is missing."),
            "Add it and call again.",
        )),
        None => Ok(Value::Object(clean)),
    }
}

fn checked_value(name: &str, value: Value, property: &Value) -> Result<Value> {
    if property["type"] == "array" {
        return checked_list(name, value, &property["items"]);
    }
    let text = value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_owned);
    if name == "content" && text.len() > CONTENT_BYTES {
        let cause = format!("The content is larger than {} MB.", CONTENT_BYTES >> 20);
        return Err(Error::argument(cause, "Split it into several notes."));
    }
    if name != "content" && text.chars().nth(ARGUMENT_CHARS).is_some() {
        return Err(Error::argument(
            format!("The {name} is too long."),
            format!("Use at most {ARGUMENT_CHARS} characters."),
        ));
    }
    let word = text.trim().to_lowercase();
    let (accepted, valid) = match (property["type"].as_str(), property["enum"].as_array()) {
        (_, Some(choices)) => (
            choices.iter().find(|choice| **choice == word).cloned(),
            format!(
                "one of: {}",
                some_of(choices.iter().filter_map(Value::as_str))
            ),
        ),
        (Some("boolean"), _) => (
            word.parse::<bool>().ok().map(Value::from),
            "true or false".into(),
        ),
        (Some("integer"), _) => {
            let range = property["minimum"].as_u64().unwrap_or(0)
                ..=property["maximum"].as_u64().unwrap_or(u64::MAX);
            let number = word
                .trim_end_matches(".0")
                .parse()
                .ok()
                .filter(|number| range.contains(number));
            (
                number.map(Value::from),
                format!("a whole number from {} to {}", range.start(), range.end()),
            )
        }
        _ => (
            (value.is_string() || value.is_number()).then(|| text.as_str().into()),
            "a string".into(),
        ),
    };
    accepted.ok_or_else(|| {
        Error::argument(
            format!(
                "The {name} cannot be {}.",
                &text[..text.floor_char_boundary(60)]
            ),
            format!("Use {valid}."),
        )
    })
}

/// Models also send a list as JSON text, or one item bare.
fn checked_list(name: &str, value: Value, item: &Value) -> Result<Value> {
    let items = match value {
        Value::Array(items) => items,
        one => one
            .as_str()
            .and_then(|text| serde_json::from_str(text).ok())
            .unwrap_or_else(|| vec![one]),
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

pub fn parse<T: DeserializeOwned>(arguments: Value) -> Result<T> {
    serde_json::from_value(arguments).map_err(Error::internal)
}
