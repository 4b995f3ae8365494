use itertools::Itertools;
use serde_json::{Value, json};

use super::summary::summary;
use super::target::by_id;
use super::{Context, Group, Tool, arguments};
use crate::app::SELECTED_NOTES;
use crate::base::error::Result;

pub const TOOL: Tool = Tool {
    name: "get-selected-notes",
    title: "Get the selected notes",
    description: "Get the notes that are selected in Notes.app. Use it when the user says \"this note\".",
    group: Group::App,
    schema: arguments::schema::<arguments::Nothing>,
    output: "notes:array total:integer",
    run,
};

fn run(context: &Context, _: Value) -> Result<Value> {
    let selected: Vec<String> = context.library.app().read(SELECTED_NOTES, &json!({}))?;
    let view = context.view()?;
    let records = selected
        .iter()
        .filter_map(|id| by_id(&view, id))
        .unique()
        .map(|note| view.record(note))
        .collect_vec();
    let notes = records
        .iter()
        .take(context.list_limit())
        .map(|record| summary(&record.header, &record.snippet, Value::Null));
    Ok(json!({ "notes": notes.collect_vec(), "total": records.len() }))
}
