use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{Context, Group, Tool, arguments, changes};
use crate::base::error::Result;

pub const TOOL: Tool = Tool {
    name: "delete-notes",
    title: "Delete notes",
    description: "Move notes to Recently Deleted, after a backup; restore-note undoes it. Confirm the titles with the user first. \
        Never deletes for good. Reports each note.",
    group: Group::Destructive,
    schema: arguments::schema::<Arguments>,
    output: changes::BATCH,
    run,
};

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// The notes' ids, up to 500
    ids: Vec<String>,
}

fn run(context: &Context, arguments: Value) -> Result<Value> {
    let Arguments { ids } = arguments::parse(arguments)?;
    let editor = context.editor()?;
    let (ids, notes) = changes::named(&editor.view, &ids);
    Ok(changes::batch(&ids, editor.delete_notes(notes)?, "deleted"))
}
