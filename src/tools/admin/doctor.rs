use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::error::Result;
pub use crate::doctor::Report as Output;
use crate::tools::{Context, Group, Needs, Tool};

pub const TOOL: Tool<Args, Output> = Tool {
    name: "doctor",
    title: "Check the set-up",
    description: "Check the set-up, with fixes. Call it when a tool fails.",
    group: Group::Read,
    needs: Needs::Text,
    run,
};

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema, clap::Args)]
pub struct Args {
    /// Also compare Metal with the CPU, which takes a few seconds
    #[arg(long)]
    #[serde(default)]
    bench: bool,
}

fn run(context: &Context, args: Args) -> Result<Output> {
    Ok(crate::doctor::report(context.library, args.bench))
}
