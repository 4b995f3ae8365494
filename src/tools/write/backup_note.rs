use serde_json::{Value, json};

use super::{Context, Group, Target, Tool, arguments};
use crate::base::error::Result;

pub const TOOL: Tool = Tool {
    name: "backup-note",
    title: "Back up a note",
    description: "Save a copy of a note and its attached files. Every change makes one anyway.",
    group: Group::Write { repeatable: false },
    schema: arguments::schema::<Target>,
    output: "backup:string id:string title:string path:string notRestorable:array",
    run,
};

fn run(context: &Context, arguments: Value) -> Result<Value> {
    let target: Target = arguments::parse(arguments)?;
    let editor = context.editor()?;
    let backup = editor.back_up_note(target.find(&editor.view)?)?;
    let path = backup.path(context.library);
    Ok(
        json!({ "backup": backup.id, "id": backup.note_id, "title": backup.title, "path": path.to_string_lossy(), "notRestorable": backup.not_restorable }),
    )
}
