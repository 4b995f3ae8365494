//! Bridges: two unlike notes, A and C, that are both close to a third, B.

mod candidates;
mod evidence;
mod judge;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use self::candidates::Candidate;
use self::evidence::Reader;
use self::judge::Judge;
use super::space::Space;
use crate::base::error::Result;
use crate::index::{NoteNumber, View};
use crate::library::{Served, Slot};
use crate::model::Reranker;

/// Judging and reading are the slow parts, so each stops even if few candidates pass.
const MOST_JUDGED: usize = 64;
const MOST_READINGS: usize = 1000;
/// How many bridges one note may take part in.
const MOST_USES: u8 = 2;

#[derive(Serialize, Deserialize)]
pub struct Bridges {
    pub bridges: Vec<Bridge>,
    /// Why these notes can have none.
    pub reason: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Bridge {
    /// A, B and C.
    notes: [Slot; 3],
    /// Of A and B, B and C, A and C.
    pub similarities: [f32; 3],
    /// The sentence of B that ties it to A, and the one that ties it to C.
    pub evidence: [String; 2],
}

impl Bridge {
    pub fn score(&self) -> f32 {
        score(self.similarities)
    }
}

fn score([ab, bc, ac]: [f32; 3]) -> f32 {
    ab * bc * (1.0 - ac)
}

pub fn find(view: &View, reranker: Option<&Reranker>) -> Result<Bridges> {
    if let Some(reason) = obstacle(view, &Space::of_notes(view)?) {
        return Ok(Bridges {
            bridges: Vec::new(),
            reason: Some(reason.into()),
        });
    }
    let space = Space::of_notes(&super::connectable(view)?)?;
    let reader = Reader::new(view, space.len());
    let judge = reranker.map(|reranker| Judge::new(view, reranker));
    Ok(Bridges {
        bridges: choose(candidates::find(view, &space), reader, judge.as_ref())?,
        reason: None,
    })
}

fn obstacle(view: &View, space: &Space) -> Option<&'static str> {
    const ONE_FOLDER: &str = "A bridge joins notes in different folders, and these are all in one.";
    let mut folders = view.notes().map(|(_, record)| &record.header.folder_id);
    let in_one_folder = folders.all_equal();
    space.too_plain().or(in_one_folder.then_some(ONE_FOLDER))
}

/// The first candidates that have evidence, and that the judge accepts. No two bridges have a pair of notes in common.
fn choose(
    candidates: Vec<Candidate>,
    mut reader: Reader,
    judge: Option<&Judge>,
) -> Result<Vec<Bridge>> {
    let mut bridges = Vec::new();
    let mut uses = FxHashMap::<NoteNumber, u8>::default();
    let mut used_pairs = FxHashSet::default();
    let (mut readings, mut judged) = (0, 0);
    for Candidate {
        notes,
        similarities,
    } in candidates
    {
        let [a, b, c] = notes;
        let pairs = [(a, b), (b, c), (a, c)].map(|(x, y)| (x.min(y), x.max(y)));
        let is_overused = notes.iter().any(|note| uses.get(note) == Some(&MOST_USES));
        if is_overused || pairs.iter().any(|pair| used_pairs.contains(pair)) {
            continue;
        }
        let evidence = reader.evidence(notes)?;
        judged += usize::from(evidence.is_some());
        if let Some(evidence) = evidence
            && judge.map_or(Ok(true), |judge| judge.accepts(notes, &evidence))?
        {
            for note in notes {
                *uses.entry(note).or_default() += 1;
            }
            used_pairs.extend(pairs);
            bridges.push(Bridge {
                notes: notes.map(Slot::of),
                similarities,
                evidence,
            });
        }
        readings += 1;
        if judged == MOST_JUDGED || readings == MOST_READINGS {
            break;
        }
    }
    Ok(bridges)
}

pub struct VisibleBridge<'a> {
    pub bridge: &'a Bridge,
    /// A, B and C.
    pub notes: [NoteNumber; 3],
}

/// The bridges whose three notes the caller may see, the best first.
pub fn visible(served: &Served<Bridges>) -> Vec<VisibleBridge<'_>> {
    let bridges = served.value().bridges.iter();
    bridges
        .filter_map(|bridge| {
            let notes = served.all(bridge.notes)?;
            Some(VisibleBridge { bridge, notes })
        })
        .collect_vec()
}
