use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result};
use crate::tools::shared::changes::{ChangedNote, ConsentArgs};
use crate::tools::shared::filters::TargetArgs;
use crate::tools::{Context, Group, Needs, Tool};
use crate::write::{Format, Rename};

pub const TOOL: Tool<Args, ChangedNote> = Tool {
    name: "update-note",
    title: "Replace a note's content",
    description: "Replace all of a note's content, or its title, after a backup. Prefer edit-note. \
        Read the whole note first, and pass its revision. It refuses if the note has changed \
        since, or would lose what no undo could bring back.",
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
    /// The new first line. Without content, the old one stays below it, unless the new one holds it
    pub new_title: Option<String>,
    /// Remove the old first line. Check that it says nothing else
    #[serde(default)]
    pub drop_old_title: bool,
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
    let rename = args.new_title.as_deref().map(|title| Rename {
        title,
        drops_old_title: args.drop_old_title,
    });
    let editor = context.editor()?;
    let note = args.target.find_to_change(context, &editor.view)?;
    let changed = editor.update(note, &args.revision, content, rename, args.consent.into())?;
    Ok(ChangedNote::new(context.library, changed))
}
