use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::summary::joined;
use super::{Context, Group, Tool, arguments, changes};
use crate::base::error::{Error, Result};
use crate::library::Place;

pub const TOOL: Tool = Tool {
    name: "move-notes",
    title: "Move notes",
    description: "Move notes to a folder of the same account, or out of Recently Deleted. Nothing in them changes. Reports each note.",
    group: Group::Write { repeatable: true },
    schema: arguments::schema::<Arguments>,
    output: changes::BATCH,
    run,
};

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// The notes' ids, up to 500
    ids: Vec<String>,
    #[serde(flatten)]
    place: Place,
}

fn run(context: &Context, arguments: Value) -> Result<Value> {
    let Arguments { ids, place } = arguments::parse(arguments)?;
    if place.folder.is_none() {
        return Err(Error::argument(
            "The argument folder is missing.",
            "Name the folder to move the notes to.",
        ));
    }
    let editor = context.editor()?;
    let (ids, notes) = changes::named(&editor.view, &ids);
    let (folder, outcomes) = editor.move_notes(notes, &place)?;
    Ok(joined(
        changes::batch(&ids, outcomes, "moved"),
        json!({ "folder": folder.path.to_string() }),
    ))
}
