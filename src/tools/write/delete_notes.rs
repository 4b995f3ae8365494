use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::tools::shared::changes::{Batch, Named, Outcome};
use crate::tools::{Context, Group, Needs, Tool};

pub const TOOL: Tool<Args, Batch> = Tool {
    name: "delete-notes",
    title: "Delete notes",
    description: "Move notes to Recently Deleted, after a backup; undo-changes undoes it. Confirm \
        the titles with the user first. Never deletes for good. Reports each note.",
    group: Group::Destructive,
    needs: Needs::Text,
    run,
};

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Args {
    /// The notes' ids, up to 500
    pub ids: Vec<String>,
}

fn run(context: &Context, args: Args) -> Result<Batch> {
    let editor = context.editor()?;
    let Named { ids, notes } = Named::find(&editor.view, &args.ids);
    Ok(Batch::new(
        ids,
        editor.delete_notes(notes)?,
        Outcome::Deleted,
    ))
}
