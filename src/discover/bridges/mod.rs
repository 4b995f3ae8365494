//! Bridges: two unlike notes, A and C, that are both close to a third, B.

mod candidates;
mod evidence;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use self::candidates::Candidate;
use self::evidence::Reader;
use super::space::Space;
use crate::base::error::Result;
use crate::index::{NoteNumber, View};
use crate::library::{Served, Slot};

const MOST: usize = 200;
/// Reading is the slow part, so it stops even if few candidates have evidence.
const MOST_READINGS: usize = 2 * MOST;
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

pub fn find(view: &View) -> Result<Bridges> {
    let space = Space::of_notes(view)?;
    if let Some(reason) = obstacle(view, &space) {
        return Ok(Bridges {
            bridges: Vec::new(),
            reason: Some(reason.into()),
        });
    }
    let reader = Reader::new(view, space.len());
    Ok(Bridges {
        bridges: choose(candidates::find(view, &space), reader)?,
        reason: None,
    })
}

fn obstacle(view: &View, space: &Space) -> Option<&'static str> {
    const ONE_FOLDER: &str = "A bridge joins notes in different folders, and these are all in one.";
    let mut folders = view.notes().map(|(_, record)| &record.header.folder_id);
    let in_one_folder = folders.all_equal();
    space.too_plain().or(in_one_folder.then_some(ONE_FOLDER))
}

/// The first candidates that have evidence. No two bridges have a pair of notes in common.
fn choose(candidates: Vec<Candidate>, mut reader: Reader) -> Result<Vec<Bridge>> {
    let mut bridges = Vec::new();
    let mut uses = FxHashMap::<NoteNumber, u8>::default();
    let mut used_pairs = FxHashSet::default();
    let mut readings = 0;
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
        if let Some(evidence) = reader.evidence(notes)? {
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
        if bridges.len() == MOST || readings == MOST_READINGS {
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
