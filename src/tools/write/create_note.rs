use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::tools::shared::changes::ChangedNote;
use crate::tools::shared::filters::PlaceArgs;
use crate::tools::{Context, Group, Needs, Tool};
use crate::write::{Changed, Draft, Format};

pub const TOOL: Tool<Args, ChangedNote> = Tool {
    name: "create-note",
    title: "Create a note",
    description: "Create a note, in the default folder unless one is named. Warnings say what \
        Notes cannot represent: checklists and #tags stay text.",
    group: Group::Write { repeatable: false },
    needs: Needs::Text,
    run,
};

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Args {
    /// The first line of the note
    pub title: String,
    /// What goes below the title
    #[serde(default)]
    pub content: String,
    /// Of the content. The default is markdown
    pub format: Option<Format>,
    #[serde(flatten)]
    pub place: PlaceArgs,
}

fn run(context: &Context, args: Args) -> Result<ChangedNote> {
    let draft = Draft::parse(&args.content, args.format.unwrap_or_default())?;
    let note = context
        .editor()?
        .create(&args.title, draft, &args.place.into())?;
    Ok(ChangedNote::new(
        context.library,
        Changed { note, backup: None },
    ))
}
