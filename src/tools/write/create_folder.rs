use schemars::JsonSchema;
use serde::Serialize;

use crate::base::error::Result;
use crate::tools::shared::filters::PlaceArgs;
use crate::tools::{Context, Group, Needs, Tool};

pub const TOOL: Tool<PlaceArgs, Output> = Tool {
    name: "create-folder",
    title: "Create a folder",
    description: "Create the folder at a whole path, such as Work/Plans, with any missing parents. \
        One that exists is left as it is.",
    group: Group::Write { repeatable: true },
    needs: Needs::Text,
    run,
};

#[derive(Serialize, JsonSchema)]
pub struct Output {
    id: String,
    path: String,
    account: String,
    pub created: bool,
}

fn run(context: &Context, place: PlaceArgs) -> Result<Output> {
    let (folder, created) = context.editor()?.create_folder(&place.into())?;
    Ok(Output {
        id: folder.id,
        path: folder.path.to_string(),
        account: folder.account,
        created,
    })
}
