use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::rounded;
use super::selection::Selection;
use crate::base::error::Result;
use crate::base::limits;
use crate::discover::related::{self, Related};
use crate::index::View;
use crate::tools::shared::detail::{DetailArgs, Listed, NoteRow};
use crate::tools::shared::filters::{PlaceArgs, TargetArgs};
use crate::tools::shared::index_state::IndexState;
use crate::tools::shared::is_false;
use crate::tools::shared::summary::{Summary, citation};
use crate::tools::{Context, Group, Needs, Tool};

pub const TOOL: Tool<Args, Output> = Tool {
    name: "related-notes",
    title: "Related notes",
    description: "List the notes related to one, with reasons.",
    group: Group::Read,
    needs: Needs::Vectors,
    run,
};

const DEFAULT_LIMIT: usize = 10;
const UNREADABLE: &str = "This note is locked, deleted or empty, so there is nothing to compare.";
const NONE_FOUND: &str =
    "No other note is close to this one, shares a tag with it or is linked to it.";

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Args {
    #[serde(flatten)]
    pub target: TargetArgs,
    /// How many to return
    #[schemars(range(min = 1, max = limits::PAGE))]
    pub limit: Option<usize>,
    #[serde(flatten)]
    pub detail: DetailArgs,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Output {
    pub results: Vec<Listed<RelatedNote>>,
    /// Why there are none
    pub reason: Option<String>,
    /// Why there are no more
    pub end: Option<&'static str>,
    pub index: Option<IndexState>,
}

#[derive(Serialize, JsonSchema)]
pub struct RelatedNote {
    #[serde(flatten)]
    pub note: Summary,
    pub score: f64,
    /// The cosine of the two notes, if both are embedded
    pub similarity: Option<f64>,
    pub reasons: Vec<String>,
    #[serde(skip_serializing_if = "is_false")]
    pub duplicate: bool,
    pub citation: String,
}

fn run(context: &Context, args: Args) -> Result<Output> {
    let whole = context.view()?;
    let target = whole.record(args.target.find(context, &whole)?);
    // The place in the arguments only tells which note is meant.
    let selection = Selection::of(context, PlaceArgs::default())?;
    let view = &selection.view;
    let Some(note) = view.number_of(&target.header.id) else {
        return Ok(Output {
            reason: Some(UNREADABLE.into()),
            ..Output::default()
        });
    };
    let limit = args.limit.unwrap_or(DEFAULT_LIMIT);
    let found = related::to(view, note, limit)?;
    let mut results: Vec<_> = found
        .iter()
        .map(|other| args.detail.row(describe(view, other)))
        .collect();
    args.detail.fill_list(context, view, &mut results)?;
    let has_all = results.len() == found.len() && (1..limit).contains(&found.len());
    Ok(Output {
        results,
        end: has_all.then_some(NONE_FOUND),
        reason: found.is_empty().then(|| NONE_FOUND.into()),
        index: Some(selection.index_state()),
    })
}

fn describe(view: &View, related: &Related) -> RelatedNote {
    let record = view.record(related.note);
    RelatedNote {
        note: Summary::of(record),
        score: rounded(related.score),
        similarity: related.similarity.map(rounded),
        reasons: related.reasons(),
        duplicate: related.is_duplicate(),
        citation: citation(&record.header),
    }
}

impl NoteRow for RelatedNote {
    fn summary(&self) -> &Summary {
        &self.note
    }
}
