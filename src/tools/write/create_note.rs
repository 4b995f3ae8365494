use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::tools::shared::changes::ChangedNote;
use crate::tools::shared::filters::PlaceArgs;
use crate::tools::{Context, Group, Needs, Tool};
use crate::write::{Draft, Format};

pub const TOOL: Tool<Args, ChangedNote> = Tool {
    name: "create-note",
    title: "Create a note",
    description: "Create a note, in the default folder unless one is named. Checklists are real only \
        with the user's Shortcut; warnings say what stayed text.",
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
    let changed = context
        .editor()?
        .create(&args.title, draft, &args.place.into())?;
    Ok(ChangedNote::new(context.library, changed))
}
