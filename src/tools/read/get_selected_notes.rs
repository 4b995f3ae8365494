use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use crate::base::error::Result;
use crate::library::note_by_id;
use crate::tools::shared::detail::{DetailArgs, Listed};
use crate::tools::shared::summary::Summary;
use crate::tools::{Context, Group, Needs, Tool};

pub const TOOL: Tool<DetailArgs, Output> = Tool {
    name: "get-selected-notes",
    title: "Get the selected notes",
    description: "Get the notes selected in Notes.app, for \"this note\".",
    group: Group::App,
    needs: Needs::Text,
    run,
};

#[derive(Serialize, JsonSchema)]
pub struct Output {
    pub notes: Vec<Listed<Summary>>,
    pub total: usize,
}

fn run(context: &Context, detail: DetailArgs) -> Result<Output> {
    let ids = context.library.app().selected_notes()?;
    let view = context.view()?;
    let selected = ids
        .iter()
        .filter_map(|id| note_by_id(&view, id))
        .unique()
        .collect_vec();
    let listed = selected
        .iter()
        .take(detail.default_limit(context.list_limit()));
    let mut notes = listed
        .map(|note| detail.row(Summary::of(view.record(*note))))
        .collect_vec();
    detail.fill_list(context, &view, &mut notes)?;
    Ok(Output {
        notes,
        total: selected.len(),
    })
}
