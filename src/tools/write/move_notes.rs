use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result};
use crate::tools::shared::changes::{Batch, Named, Outcome};
use crate::tools::shared::filters::PlaceArgs;
use crate::tools::{Context, Group, Needs, Tool};

pub const TOOL: Tool<Args, Batch> = Tool {
    name: "move-notes",
    title: "Move notes",
    description: "Move notes to a folder of the same account, or out of Recently Deleted. Nothing \
        in them changes. Reports each note.",
    group: Group::Write { repeatable: true },
    needs: Needs::Text,
    run,
};

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Args {
    /// The notes' ids, up to 500
    pub ids: Vec<String>,
    #[serde(flatten)]
    pub place: PlaceArgs,
}

fn run(context: &Context, args: Args) -> Result<Batch> {
    if args.place.folder.is_none() {
        return Err(Error::argument(
            "The argument folder is missing.",
            "Name the folder to move the notes to.",
        ));
    }
    let editor = context.editor()?;
    let Named { ids, notes } = Named::find(&editor.view, &args.ids);
    let (folder, outcomes) = editor.move_notes(notes, &args.place.into())?;
    Ok(Batch {
        folder: Some(folder.path.to_string()),
        ..Batch::new(ids, outcomes, Outcome::Moved)
    })
}
