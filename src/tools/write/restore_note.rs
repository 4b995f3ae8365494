use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{Context, Group, Tool, arguments, changes};
use crate::base::error::Result;

pub const TOOL: Tool = Tool {
    name: "restore-note",
    title: "Restore a note",
    description: "Undo a change from its backup. A moved or deleted note goes back whole; a rewritten one gets its text back, \
        and warnings say what could not be brought back.",
    group: Group::Rewrite,
    schema: arguments::schema::<Arguments>,
    output: changes::CHANGED,
    run,
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Arguments {
    /// The backup's id, which the change returned
    backup: String,
    /// Accept the losses that a refusal named. Ask the user first
    #[serde(default)]
    allow_loss: bool,
}

fn run(context: &Context, arguments: Value) -> Result<Value> {
    let Arguments { backup, allow_loss } = arguments::parse(arguments)?;
    let changed = context.editor()?.restore(&backup, allow_loss)?;
    Ok(changes::changed(context, changed))
}
