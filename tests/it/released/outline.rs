//! The interface without its wording and values: the facts that a script or a client relies on.

use std::collections::{BTreeMap, BTreeSet};

use regex::Regex;
use serde_json::Value;

use super::today;

/// The facts about each tool, command and call.
pub type Outline = BTreeMap<String, Facts>;
type Facts = BTreeSet<String>;

/// Starts the one kind of fact that it would break a caller to add.
pub const REQUIRES: &str = "requires ";

pub fn of_tools() -> Outline {
    let facts = |tool: &Value| {
        let mut facts = Facts::new();
        add_schema("in", &tool["inputSchema"], &mut facts);
        add_schema("out", &tool["outputSchema"], &mut facts);
        for name in items(&tool["inputSchema"]["required"]) {
            facts.insert(format!("{REQUIRES}{}", plain(name)));
        }
        let hints = fields(&tool["annotations"]).filter(|(name, _)| name.ends_with("Hint"));
        for (name, value) in hints.chain(fields(&tool["_meta"])) {
            facts.insert(format!("{name} = {}", plain(value)));
        }
        (plain(&tool["name"]), facts)
    };
    today::TOOLS.iter().map(facts).collect()
}

fn add_schema(path: &str, schema: &Value, facts: &mut Facts) {
    // `type` is one name or a list of names.
    for name in items(&schema["type"])
        .chain([&schema["type"]])
        .filter_map(Value::as_str)
    {
        facts.insert(format!("{path}: {name}"));
    }
    for value in items(&schema["enum"]) {
        facts.insert(format!("{path} = {}", plain(value)));
    }
    for (name, property) in fields(&schema["properties"]) {
        add_schema(&format!("{path}.{name}"), property, facts);
    }
    if let Some(item) = schema.get("items") {
        add_schema(&format!("{path}[]"), item, facts);
    }
}

pub fn of_commands() -> Outline {
    let flag = Regex::new(r"(?m)^ {2,6}(?:(-\w), )?(--[\w-]+(?: <)?)").unwrap();
    let variable = Regex::new(r"\[env:\s+(\w+)").unwrap();
    let required = Regex::new(r"<\w+>").unwrap();
    let facts = |help: &today::Answer<String>| {
        let mut facts = Facts::new();
        for found in flag.captures_iter(&help.answer) {
            facts.extend(found.get(1).map(|short| short.as_str().to_owned()));
            facts.insert(found[2].replace('<', "VALUE"));
        }
        facts.extend(
            variable
                .captures_iter(&help.answer)
                .map(|found| found[1].to_owned()),
        );
        let usage = help
            .answer
            .lines()
            .find(|line| line.starts_with("Usage:"))
            .unwrap();
        // By number, since the name of a positional argument is only wording.
        for number in 1..=required.find_iter(usage).count() {
            facts.insert(format!("{REQUIRES}argument {number}"));
        }
        (help.asked.clone(), facts)
    };
    today::HELP.iter().map(facts).collect()
}

pub fn of_results() -> Outline {
    let facts = |result: &today::Answer<Value>| {
        let mut facts = Facts::new();
        add_types("", &result.answer, &mut facts);
        (result.asked.clone(), facts)
    };
    today::SAMPLE.results.iter().map(facts).collect()
}

/// A list has a field if any of its items has.
fn add_types(path: &str, value: &Value, facts: &mut Facts) {
    let name = match value {
        Value::Null => return,
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    };
    if !path.is_empty() {
        facts.insert(format!("{path}: {name}"));
    }
    for item in items(value) {
        add_types(&format!("{path}[]"), item, facts);
    }
    for (name, field) in fields(value) {
        add_types(&format!("{path}.{name}"), field, facts);
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn fields(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

fn plain(value: &Value) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_owned)
}
