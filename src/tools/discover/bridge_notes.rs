use schemars::JsonSchema;
use serde::Serialize;

use super::selection::Selection;
use super::{NoteReference, PlaceAndLimit, rounded};
use crate::base::error::Result;
use crate::discover::bridges::{self, VisibleBridge};
use crate::tools::shared::index_state::IndexState;
use crate::tools::{Context, Group, Needs, Tool};

pub const TOOL: Tool<Args, Output> = Tool {
    name: "bridge-notes",
    title: "Find bridges",
    description: "Find unexpected connections: unlike notes a and c that a note b ties together.",
    group: Group::Read,
    needs: Needs::Vectors,
    run,
};

const DEFAULT_LIMIT: usize = 20;
const NONE_FOUND: &str =
    "No note ties two unlike ones together yet. Bridges appear as the notes grow.";

const END: &str = "No other note ties two unlike ones together firmly enough.";

pub type Args = PlaceAndLimit;

#[derive(Default, Serialize, JsonSchema)]
pub struct Output {
    pub bridges: Vec<Bridge>,
    pub total: Option<usize>,
    /// Why there are none
    pub reason: Option<String>,
    /// Why there are no more
    pub end: Option<&'static str>,
    pub index: Option<IndexState>,
}

#[derive(Serialize, JsonSchema)]
pub struct Bridge {
    pub a: NoteReference,
    pub b: NoteReference,
    pub c: NoteReference,
    pub score: f64,
    pub similarity: BridgeSimilarity,
    pub evidence: BridgeEvidence,
}

/// The cosine of each pair of notes
#[derive(Serialize, JsonSchema)]
pub struct BridgeSimilarity {
    pub ab: f64,
    pub bc: f64,
    pub ac: f64,
}

/// The sentence of b that ties it to each end
#[derive(Serialize, JsonSchema)]
pub struct BridgeEvidence {
    pub a: String,
    pub c: String,
    /// Where the two lie in b
    pub at: Vec<usize>,
}

fn run(context: &Context, args: Args) -> Result<Output> {
    let selection = Selection::of(context, args.place)?;
    if let Some(reason) = selection.too_few() {
        return Ok(Output {
            reason: Some(reason),
            ..Output::default()
        });
    }
    let found = selection.bridges()?;
    let visible = bridges::visible(&found);
    let limit = args.limit.unwrap_or(DEFAULT_LIMIT);
    let shown = visible.iter().take(limit);
    let why_none = found.value().reason.as_deref().unwrap_or(NONE_FOUND);
    Ok(Output {
        bridges: shown
            .map(|bridge| describe(&selection, bridge))
            .collect::<Result<_>>()?,
        end: (1..limit).contains(&visible.len()).then_some(END),
        total: Some(visible.len()),
        reason: visible.is_empty().then(|| why_none.to_owned()),
        index: Some(selection.index_state()),
    })
}

fn describe(
    selection: &Selection,
    VisibleBridge { bridge, notes }: &VisibleBridge,
) -> Result<Bridge> {
    let [a, b, c] = notes.map(|note| selection.reference(note));
    let [ab, bc, ac] = bridge.similarities.map(rounded);
    let [to_a, to_c] = bridge.evidence.clone();
    let at = vec![
        selection.place_of(&to_a, notes[1])?,
        selection.place_of(&to_c, notes[1])?,
    ];
    Ok(Bridge {
        a,
        b,
        c,
        score: rounded(bridge.score()),
        similarity: BridgeSimilarity { ab, bc, ac },
        evidence: BridgeEvidence {
            a: to_a,
            c: to_c,
            at,
        },
    })
}
