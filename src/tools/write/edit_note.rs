use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::tools::shared::changes::{ChangedNote, ConsentArgs};
use crate::tools::shared::filters::TargetArgs;
use crate::tools::{Context, Group, Needs, Tool};
use crate::write::Edit;

pub const TOOL: Tool<Args, ChangedNote> = Tool {
    name: "edit-note",
    title: "Edit a note",
    description: "Change parts of a note, after a backup, and leave the rest as it is. Prefer it to \
        update-note. Each find must occur exactly once in the Markdown that get-note gives, or \
        nothing changes. With the user's Shortcut it ticks (- [ ] to - [x]), and changes items, \
        cells and rows. It refuses rather than lose anything.",
    group: Group::Rewrite,
    needs: Needs::Text,
    run,
};

#[derive(Default, Deserialize, Serialize, JsonSchema)]
pub struct Args {
    #[serde(flatten)]
    pub target: TargetArgs,
    /// Made together, or not at all
    pub edits: Vec<Edit>,
    /// From get-note, to refuse if the note has changed since
    pub revision: Option<String>,
    #[serde(flatten)]
    pub consent: ConsentArgs,
}

fn run(context: &Context, args: Args) -> Result<ChangedNote> {
    let editor = context.editor()?;
    let note = args.target.find_to_change(context, &editor.view)?;
    let changed = editor.edit(
        note,
        &args.edits,
        args.revision.as_deref(),
        args.consent.into(),
    )?;
    Ok(ChangedNote::new(context.library, changed))
}
