use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use crate::base::error::Result;
use crate::library::note_by_id;
use crate::tools::shared::NoArgs;
use crate::tools::shared::summary::Summary;
use crate::tools::{Context, Group, Needs, Tool};

pub const TOOL: Tool<NoArgs, Output> = Tool {
    name: "get-selected-notes",
    title: "Get the selected notes",
    description: "Get the notes that are selected in Notes.app. Use it when the user says \"this note\".",
    group: Group::App,
    needs: Needs::Text,
    run,
};

#[derive(Serialize, JsonSchema)]
pub struct Output {
    pub notes: Vec<Summary>,
    pub total: usize,
}

fn run(context: &Context, _: NoArgs) -> Result<Output> {
    let ids = context.library.app().selected_notes()?;
    let view = context.view()?;
    let selected = ids
        .iter()
        .filter_map(|id| note_by_id(&view, id))
        .unique()
        .collect_vec();
    let listed = selected.iter().take(context.list_limit());
    Ok(Output {
        notes: listed.map(|note| Summary::of(view.record(*note))).collect(),
        total: selected.len(),
    })
}
