use serde_json::{Value, json};

use super::{Context, Group, Tool, arguments};
use crate::base::error::Result;
use crate::library::Place;

pub const TOOL: Tool = Tool {
    name: "delete-folder",
    title: "Delete a folder",
    description: "Delete an empty, ordinary folder; create-folder undoes it. Confirm with the user first.",
    group: Group::Destructive,
    schema: arguments::schema::<Place>,
    output: "path:string account:string outcome:string",
    run,
};

fn run(context: &Context, arguments: Value) -> Result<Value> {
    let folder = context
        .editor()?
        .delete_folder(&arguments::parse(arguments)?)?;
    Ok(json!({ "path": folder.path.to_string(), "account": folder.account, "outcome": "deleted" }))
}
