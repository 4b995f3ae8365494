use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::tools::shared::changes::{Batch, Named, Outcome};
use crate::tools::{Context, Group, Needs, Tool};
use crate::write::Retagging;

pub const TOOL: Tool<Args, Batch> = Tool {
    name: "tag-notes",
    title: "Tag or pin notes",
    description: "Add or remove Notes' own tags, and pin or unpin. Nothing else in the notes \
        changes. Needs the user's Shortcut. Reports each note.",
    group: Group::Write { repeatable: true },
    needs: Needs::Text,
    run,
};

#[derive(Default, Deserialize, Serialize, JsonSchema)]
pub struct Args {
    /// The notes' ids, up to 500
    pub ids: Vec<String>,
    /// Tags to add: letters, digits, - and _
    #[serde(default)]
    pub add: Vec<String>,
    /// Tags to remove
    #[serde(default)]
    pub remove: Vec<String>,
    /// True pins, and false unpins
    pub pinned: Option<bool>,
}

fn run(context: &Context, args: Args) -> Result<Batch> {
    let wanted = Retagging::new(&args.add, &args.remove, args.pinned)?;
    let editor = context.editor()?;
    let Named { ids, notes } = Named::find(&editor.view, &args.ids);
    Ok(Batch::new(
        ids,
        editor.tag_notes(notes, &wanted)?,
        Outcome::Changed,
    ))
}
