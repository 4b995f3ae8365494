use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result};
use crate::tools::shared::changes::{ChangedNote, ConsentArgs};
use crate::tools::shared::filters::TargetArgs;
use crate::tools::{Context, Group, Needs, Tool};
use crate::write::Format;

pub const TOOL: Tool<Args, ChangedNote> = Tool {
    name: "update-note",
    title: "Replace a note's content",
    description: "Replace all of a note's content, or its title, after a backup. Prefer edit-note. \
        Read the whole note first, and pass its revision. It refuses if the note has changed \
        since, or would lose attachments, ticks, tables, tags or links to notes.",
    group: Group::Rewrite,
    needs: Needs::Text,
    run,
};

#[derive(Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Args {
    #[serde(flatten)]
    pub target: TargetArgs,
    /// From get-note
    pub revision: String,
    /// All that goes below the title
    pub content: Option<String>,
    /// Replaces the first line
    pub new_title: Option<String>,
    /// Of the content. The default is markdown
    pub format: Option<Format>,
    #[serde(flatten)]
    pub consent: ConsentArgs,
}

fn run(context: &Context, args: Args) -> Result<ChangedNote> {
    if args.content.is_none() && args.new_title.is_none() {
        return Err(Error::argument(
            "There is nothing to change.",
            "Pass content, newTitle or both.",
        ));
    }
    let format = args.format.unwrap_or_default();
    let content = args.content.as_deref().map(|content| (content, format));
    let editor = context.editor()?;
    let note = args.target.find_to_change(context, &editor.view)?;
    let changed = editor.update(
        note,
        &args.revision,
        content,
        args.new_title.as_deref(),
        args.consent.into(),
    )?;
    Ok(ChangedNote::new(context.library, changed))
}
