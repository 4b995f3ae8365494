//! Notes in the log which notes a call gave or changed.

use itertools::Itertools;
use serde_json::Value;

use super::{AnyTool, Reply};
use crate::base::error::{Code, Result};
use crate::library::Library;
use crate::library::log::{self, Entry};

const LONGEST_NAME: usize = 60;

/// A call that gave no note and changed nothing leaves no entry.
pub fn log_call(
    library: &Library,
    client: &str,
    tool: &dyn AnyTool,
    outcome: &Result<Reply<Value>>,
) {
    let may_change = tool.group().changes_something();
    let (named, backups, changed) = match outcome {
        Ok(Reply { output, .. }) => {
            let is_dry_run = output.get("dryRun").is_some();
            (
                ids_in(output),
                strings_of(output, &["backup"]),
                may_change && !is_dry_run,
            )
        }
        Err(error) => {
            let words = error.next_step.split([' ', '(', ')', ',']).collect();
            (
                words,
                Vec::new(),
                may_change && error.code == Code::OutcomeUnknown,
            )
        }
    };
    // Folders and files have ids too, and a failed item of a batch repeats whatever it was given.
    let is_note = |id: &&str| library.has_indexed(id);
    let entry = Entry {
        format: log::FORMAT,
        time: library.now().timestamp(),
        client: client.chars().take(LONGEST_NAME).collect(),
        tool: tool.name().to_owned(),
        changed,
        notes: named
            .into_iter()
            .filter(is_note)
            .unique()
            .map(str::to_owned)
            .collect(),
        backups: backups.iter().map(|id| id.to_string()).collect(),
        error: outcome.as_ref().err().map(|error| error.code.to_string()),
    };
    if (changed || !entry.notes.is_empty())
        && let Err(error) = library.record(&entry)
    {
        tracing::warn!("The call is missing from the log. {error}");
    }
}

pub(super) fn ids_in(result: &Value) -> Vec<&str> {
    strings_of(result, &["id", "noteId", "noteIds"])
}

/// Of the fields with these names, at any depth.
fn strings_of<'a>(value: &'a Value, names: &[&str]) -> Vec<&'a str> {
    let of_field = |(name, value): (&String, &'a Value)| match value {
        Value::String(text) if names.contains(&name.as_str()) => vec![text.as_str()],
        Value::Array(items) if names.contains(&name.as_str()) => {
            items.iter().filter_map(Value::as_str).collect()
        }
        _ => strings_of(value, names),
    };
    match value {
        Value::Object(fields) => fields.iter().flat_map(of_field).collect(),
        Value::Array(items) => items
            .iter()
            .flat_map(|item| strings_of(item, names))
            .collect(),
        _ => Vec::new(),
    }
}
