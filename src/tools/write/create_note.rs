use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{Context, Group, Tool, arguments, changes};
use crate::base::error::Result;
use crate::library::Place;
use crate::write::{Changed, Draft, Format};

pub const TOOL: Tool = Tool {
    name: "create-note",
    title: "Create a note",
    description: "Create a note, in the default folder unless one is named. Warnings say what Notes cannot represent: checklists and #tags stay text.",
    group: Group::Write { repeatable: false },
    schema: arguments::schema::<Arguments>,
    output: changes::CHANGED,
    run,
};

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// The first line of the note
    title: String,
    /// What goes below the title
    #[serde(default)]
    content: String,
    /// Of the content. The default is markdown
    format: Option<Format>,
    #[serde(flatten)]
    place: Place,
}

fn run(context: &Context, arguments: Value) -> Result<Value> {
    let Arguments {
        title,
        content,
        format,
        place,
    } = arguments::parse(arguments)?;
    let draft = Draft::parse(&content, format.unwrap_or_default())?;
    let note = context.editor()?.create(&title, draft, &place)?;
    Ok(changes::changed(context, Changed { note, backup: None }))
}
