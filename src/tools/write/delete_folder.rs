use schemars::JsonSchema;
use serde::Serialize;

use crate::base::error::Result;
use crate::tools::shared::changes::Outcome;
use crate::tools::shared::filters::PlaceArgs;
use crate::tools::{Context, Group, Needs, Tool};

pub const TOOL: Tool<PlaceArgs, Output> = Tool {
    name: "delete-folder",
    title: "Delete a folder",
    description: "Delete an empty, ordinary folder; create-folder undoes it. Confirm with the user first.",
    group: Group::Destructive,
    needs: Needs::Text,
    run,
};

#[derive(Serialize, JsonSchema)]
pub struct Output {
    path: String,
    account: String,
    outcome: Outcome,
}

fn run(context: &Context, place: PlaceArgs) -> Result<Output> {
    let folder = context.editor()?.delete_folder(&place.into())?;
    Ok(Output {
        path: folder.path.to_string(),
        account: folder.account,
        outcome: Outcome::Deleted,
    })
}
