use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::tools::shared::changes::ChangedNote;
use crate::tools::{Context, Group, Needs, Tool};

pub const TOOL: Tool<Args, ChangedNote> = Tool {
    name: "restore-note",
    title: "Restore a note",
    description: "Bring one note back to what a backup has. A moved or deleted note goes back whole; \
        a changed one gets its content back, and keeps what the user has typed since. For whole \
        calls, use undo-changes.",
    group: Group::Rewrite,
    needs: Needs::Text,
    run,
};

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Args {
    /// The backup's id, which the change returned
    pub backup: String,
    /// Accept the losses that a refusal named. Ask the user first
    #[serde(default)]
    pub allow_loss: bool,
}

fn run(context: &Context, args: Args) -> Result<ChangedNote> {
    let changed = context.editor()?.restore(&args.backup, args.allow_loss)?;
    Ok(ChangedNote::new(context.library, changed))
}
