use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::error::{Code, Error, Result};
use crate::tools::shared::changes::ChangedNote;
use crate::tools::shared::filters::TargetArgs;
use crate::tools::{Context, Group, Needs, Tool};
use crate::write::{Addition, Format, Position};

pub const TOOL: Tool<Args, ChangedNote> = Tool {
    name: "append-note",
    title: "Add to a note",
    description: "Add text or files to a note, after a backup. With the user's Shortcut, checklists \
        and headings are real, lines after a checklist become items, and | a | b | after a table \
        becomes a row. It refuses rather than lose anything.",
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
    #[serde(default)]
    pub content: String,
    /// Of the content. The default is markdown; text never becomes an item or a row
    pub format: Option<Format>,
    /// The default is end; start is below the title
    pub position: Option<Position>,
    /// Lines to put between old and new, such as --- or two line breaks for an empty line
    #[serde(default)]
    pub separator: String,
    /// Paths of files to attach, inside the user's save folders
    #[serde(default)]
    pub files: Vec<String>,
    /// Make the note if none has this title
    #[serde(default)]
    pub create: bool,
    /// Accept the losses that a refusal named. Ask the user first
    #[serde(default)]
    pub allow_loss: bool,
}

fn run(context: &Context, args: Args) -> Result<ChangedNote> {
    if args.content.trim().is_empty() && args.files.is_empty() {
        return Err(Error::argument(
            "The argument content is missing.",
            "Add it and call again.",
        ));
    }
    let addition = Addition {
        content: &args.content,
        format: args.format.unwrap_or_default(),
        position: args.position.unwrap_or_default(),
        separator: &args.separator,
        files: &args.files,
        allow_loss: args.allow_loss,
    };
    let editor = context.editor()?;
    let target = args.target;
    let title_to_make = target
        .title
        .as_ref()
        .filter(|_| args.create && target.id.is_none());
    match (
        target.clone().find_to_change(context, &editor.view),
        title_to_make,
    ) {
        (Err(error), Some(title)) if error.code == Code::NotFound => {
            let made = editor.create_with(title, &target.place.into(), addition)?;
            Ok(ChangedNote {
                is_new: true,
                ..ChangedNote::new(context.library, made)
            })
        }
        (note, _) => Ok(ChangedNote::new(
            context.library,
            editor.append(note?, addition)?,
        )),
    }
}
