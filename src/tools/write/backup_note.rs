use schemars::JsonSchema;
use serde::Serialize;

use crate::base::error::Result;
use crate::tools::shared::filters::TargetArgs;
use crate::tools::{Context, Group, Needs, Tool};

pub const TOOL: Tool<TargetArgs, Output> = Tool {
    name: "backup-note",
    title: "Back up a note",
    description: "Save a copy of a note and its attached files. Every change makes one anyway.",
    group: Group::Write { repeatable: false },
    needs: Needs::Text,
    run,
};

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    backup: String,
    id: String,
    title: String,
    path: String,
    not_restorable: Vec<String>,
}

fn run(context: &Context, target: TargetArgs) -> Result<Output> {
    let editor = context.editor()?;
    let backup = editor.back_up_note(target.find_to_change(context, &editor.view)?)?;
    Ok(Output {
        path: backup.path(context.library).display().to_string(),
        backup: backup.id,
        id: backup.note_id,
        title: backup.title,
        not_restorable: backup.not_restorable,
    })
}
