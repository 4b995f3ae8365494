use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Context, Group, Tool, arguments};
use crate::base::error::Result;

pub const TOOL: Tool = Tool {
    name: "doctor",
    title: "Check the set-up",
    description: "Check permissions, store, model, index and clients, with the fix for each failure. Call it when another tool fails. It holds no note text.",
    group: Group::Read,
    schema: arguments::schema::<Arguments>,
    output: "healthy:boolean version:string checks:array",
    run,
};

#[derive(Debug, Deserialize, Serialize, JsonSchema, clap::Args)]
pub struct Arguments {
    /// Also compare Metal with the CPU, which takes a few seconds
    #[arg(long)]
    #[serde(default)]
    bench: bool,
}

fn run(context: &Context, arguments: Value) -> Result<Value> {
    let Arguments { bench } = arguments::parse(arguments)?;
    Ok(crate::doctor::report(context.library, bench))
}
