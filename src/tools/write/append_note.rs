use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{Context, Group, Target, Tool, arguments, changes};
use crate::base::error::Result;
use crate::write::{Draft, Format, Position};

pub const TOOL: Tool = Tool {
    name: "append-note",
    title: "Add to a note",
    description: "Add text to a note, after a backup. Prefer it to update-note. With the user's Shortcut installed, each line added \
        after a checklist becomes an unticked item; no item can be ticked. It refuses rather than lose attachments, ticks, tables or tags.",
    group: Group::Write { repeatable: false },
    schema: arguments::schema::<Arguments>,
    output: changes::CHANGED,
    run,
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Arguments {
    #[serde(flatten)]
    target: Target,
    /// What to add
    content: String,
    /// Of the content. The default is markdown
    format: Option<Format>,
    /// The default is end; start is below the title
    position: Option<Position>,
    /// Lines to put between old and new, such as --- or two line breaks for an empty line
    #[serde(default)]
    separator: String,
    /// Accept the losses that a refusal named. Ask the user first
    #[serde(default)]
    allow_loss: bool,
}

fn run(context: &Context, arguments: Value) -> Result<Value> {
    let Arguments {
        target,
        content,
        format,
        position,
        separator,
        allow_loss,
    } = arguments::parse(arguments)?;
    let draft = Draft::parse(&content, format.unwrap_or_default())?;
    let editor = context.editor()?;
    let changed = editor.append(
        target.find(&editor.view)?,
        draft,
        position.unwrap_or_default(),
        &separator,
        allow_loss,
    )?;
    Ok(changes::changed(context, changed))
}
