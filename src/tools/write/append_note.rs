use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result};
use crate::tools::shared::changes::ChangedNote;
use crate::tools::shared::filters::TargetArgs;
use crate::tools::{Context, Group, Needs, Tool};
use crate::write::{Draft, Format, Position};

pub const TOOL: Tool<Args, ChangedNote> = Tool {
    name: "append-note",
    title: "Add to a note",
    description: "Add text to a note, after a backup. With the user's Shortcut, checklists and \
        headings are real, and lines after a checklist become items. It refuses rather than lose \
        attachments, ticks, tables or tags.",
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
    if args.content.trim().is_empty() {
        return Err(Error::argument(
            "The argument content is missing.",
            "Add it and call again.",
        ));
    }
    let draft = Draft::parse(&args.content, args.format.unwrap_or_default())?;
    let editor = context.editor()?;
    let note = args.target.find_to_change(context, &editor.view)?;
    let position = args.position.unwrap_or_default();
    let changed = editor.append(note, draft, position, &args.separator, args.allow_loss)?;
    Ok(ChangedNote::new(context.library, changed))
}
