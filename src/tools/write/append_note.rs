use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::tools::shared::changes::ChangedNote;
use crate::tools::shared::filters::TargetArgs;
use crate::tools::{Context, Group, Needs, Tool};
use crate::write::{Draft, Format, Position};

pub const TOOL: Tool<Args, ChangedNote> = Tool {
    name: "append-note",
    title: "Add to a note",
    description: "Add text to a note, after a backup. Prefer it to update-note. With the user's \
        Shortcut installed, each line added after a checklist becomes an unticked item; no item \
        can be ticked. It refuses rather than lose attachments, ticks, tables or tags.",
    group: Group::Write { repeatable: false },
    needs: Needs::Text,
    run,
};

#[derive(Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Args {
    #[serde(flatten)]
    pub target: TargetArgs,
    /// What to add
    pub content: String,
    /// Of the content. The default is markdown
    pub format: Option<Format>,
    /// The default is end; start is below the title
    pub position: Option<Position>,
    /// Lines to put between old and new, such as --- or two line breaks for an empty line
    #[serde(default)]
    pub separator: String,
    /// Accept the losses that a refusal named. Ask the user first
    #[serde(default)]
    pub allow_loss: bool,
}

fn run(context: &Context, args: Args) -> Result<ChangedNote> {
    let draft = Draft::parse(&args.content, args.format.unwrap_or_default())?;
    let editor = context.editor()?;
    let note = args.target.find(context, &editor.view)?;
    let position = args.position.unwrap_or_default();
    let changed = editor.append(note, draft, position, &args.separator, args.allow_loss)?;
    Ok(ChangedNote::new(context.library, changed))
}
