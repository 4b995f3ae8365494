use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{Context, Group, Target, Tool, arguments, changes};
use crate::base::error::{Error, Result};
use crate::write::Format;

pub const TOOL: Tool = Tool {
    name: "update-note",
    title: "Replace a note's content",
    description: "Replace all of a note's content, or its title, after a backup. Read the whole note with get-note first, and pass its revision. \
        It refuses if the note has changed since, or would lose attachments, ticks, tables, tags or links to notes.",
    group: Group::Rewrite,
    schema: arguments::schema::<Arguments>,
    output: changes::CHANGED,
    run,
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Arguments {
    #[serde(flatten)]
    target: Target,
    /// From get-note
    revision: String,
    /// All that goes below the title
    content: Option<String>,
    /// Replaces the first line
    new_title: Option<String>,
    /// Of the content. The default is markdown
    format: Option<Format>,
    /// Accept the losses that a refusal named. Ask the user first
    #[serde(default)]
    allow_loss: bool,
}

fn run(context: &Context, arguments: Value) -> Result<Value> {
    let Arguments {
        target,
        revision,
        content,
        new_title,
        format,
        allow_loss,
    } = arguments::parse(arguments)?;
    if content.is_none() && new_title.is_none() {
        return Err(Error::argument(
            "There is nothing to change.",
            "Pass content, newTitle or both.",
        ));
    }
    let source = content
        .as_deref()
        .map(|content| (content, format.unwrap_or_default()));
    let editor = context.editor()?;
    let changed = editor.update(
        target.find(&editor.view)?,
        &revision,
        source,
        new_title.as_deref(),
        allow_loss,
    )?;
    Ok(changes::changed(context, changed))
}
