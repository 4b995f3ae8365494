use serde_json::{Value, json};

use super::{Context, Group, Tool, arguments};
use crate::base::error::Result;
use crate::library::Place;

pub const TOOL: Tool = Tool {
    name: "create-folder",
    title: "Create a folder",
    description: "Create the folder at a whole path, such as Work/Plans, with any missing parents. One that exists is left as it is.",
    group: Group::Write { repeatable: true },
    schema: arguments::schema::<Place>,
    output: "id:string path:string account:string created:boolean",
    run,
};

fn run(context: &Context, arguments: Value) -> Result<Value> {
    let (folder, is_new) = context
        .editor()?
        .create_folder(&arguments::parse(arguments)?)?;
    Ok(
        json!({ "id": folder.id, "path": folder.path.to_string(), "account": folder.account, "created": is_new }),
    )
}
