//! Bridges: two unlike notes, A and C, that are both close to a third, B.

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::related::links;
use super::space::{Neighbour, Space, quantile};
use super::{Slot, prose};
use crate::base::error::Result;
use crate::index::{Record, View};

const NEIGHBOURS: usize = 30;
const MOST: usize = 200;
/// How many bridges one note may take part in.
const MOST_USES: u8 = 2;
/// Whatever the library, "close" is at least this, and "unlike" may be up to this.
const CLOSE_AT_LEAST: f32 = 0.3;
const UNLIKE_AT_LEAST: f32 = 0.2;
/// A and C are further from each other than from B by this much.
const GAP: f32 = 0.12;
/// Nearer than this, B is a version of A and bridges nothing.
const SAME_SUBJECT: f32 = 0.9;
const COMMON_SHARE: f32 = 0.15;
const FEWEST_WORDS: u32 = 5;

#[derive(Default, Serialize, Deserialize)]
pub struct Bridges {
    pub bridges: Vec<Bridge>,
    pub reason: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Bridge {
    /// A, B and C.
    pub notes: [Slot; 3],
    /// Of A and B, B and C, A and C.
    pub similarities: [f32; 3],
    /// The sentence of B that ties it to A, and the one that ties it to C.
    pub evidence: [String; 2],
}

impl Bridge {
    pub fn score(&self) -> f32 {
        let [ab, bc, ac] = self.similarities;
        ab * bc * (1.0 - ac)
    }
}

pub fn find(view: &View) -> Result<Bridges> {
    let space = Space::of_notes(view)?;
    let in_one_folder = view
        .notes()
        .map(|(_, record)| &record.header.folder_id)
        .all_equal();
    let obstacle = space.too_plain().or(in_one_folder
        .then_some("A bridge joins notes in different folders, and these are all in one."));
    if let Some(reason) = obstacle {
        return Ok(Bridges {
            reason: Some(reason.into()),
            ..Bridges::default()
        });
    }
    let folders = space
        .notes
        .iter()
        .map(|note| &view.record(*note).header.folder_id)
        .collect_vec();
    let mut candidates = candidates_among(view, &space, |_, _| true);
    if candidates.is_empty() {
        // Where each folder keeps to itself, a note's nearest are all in its own.
        candidates = candidates_among(view, &space, |own, other| folders[own] != folders[other]);
    }
    candidates.sort_by(|a, b| b.score().total_cmp(&a.score()));

    let (mut bridges, mut uses, mut pairs) = (
        Vec::new(),
        FxHashMap::<Slot, u8>::default(),
        FxHashSet::default(),
    );
    let mut reader = Reader {
        view,
        weights: FxHashMap::default(),
        total: space.len() as f32,
    };
    // Reading is the slow part, so it stops even if few candidates have evidence.
    let mut readings = 2 * MOST;
    for mut bridge in candidates {
        let [a, b, c] = bridge.notes;
        let own_pairs = [(a, b), (b, c), (a, c)].map(|(x, y)| (x.min(y), x.max(y)));
        let is_worn = bridge
            .notes
            .iter()
            .any(|note| uses.get(note) == Some(&MOST_USES));
        if is_worn || own_pairs.iter().any(|pair| pairs.contains(pair)) {
            continue;
        }
        if let Some(evidence) = reader.evidence(bridge.notes)? {
            bridge
                .notes
                .iter()
                .for_each(|note| *uses.entry(*note).or_default() += 1);
            pairs.extend(own_pairs);
            bridge.evidence = evidence;
            bridges.push(bridge);
        }
        readings -= 1;
        if bridges.len() == MOST || readings == 0 {
            break;
        }
    }
    Ok(Bridges {
        bridges,
        reason: None,
    })
}

/// The best few around each note. Close means nearer than the library's median neighbour, and
/// unlike means no nearer than most of its pairs are.
fn candidates_among(
    view: &View,
    space: &Space,
    may_pair: impl Fn(usize, usize) -> bool + Sync,
) -> Vec<Bridge> {
    let title = |at: usize| &view.record(space.notes[at]).header.title;
    let neighbours = space.neighbours(NEIGHBOURS, |own, other| {
        other.similarity < SAME_SUBJECT && may_pair(own, other.at) && title(own) != title(other.at)
    });
    let close = quantile(
        neighbours
            .iter()
            .flatten()
            .map(|other| other.similarity)
            .collect(),
        0.5,
    )
    .unwrap_or(0.0)
    .max(CLOSE_AT_LEAST);
    let mut random = fastrand::Rng::with_seed(1);
    let sample = (0..2000)
        .map(|_| space.similarity(random.usize(..space.len()), random.usize(..space.len())));
    let unlike = quantile(sample.collect(), 0.9)
        .unwrap_or(0.0)
        .max(UNLIKE_AT_LEAST);

    let around = |(b, others): (usize, &Vec<Neighbour>)| {
        let near = &others[..others.partition_point(|other| other.similarity >= close)];
        let bridges = near.iter().tuple_combinations().filter_map(|(a, c)| {
            let notes = [a.at, b, c.at].map(|at| space.notes[at]);
            are_strangers(view.record(notes[0]), view.record(notes[2])).then_some(())?;
            let apart = space.similarity(a.at, c.at);
            let similarities = [a.similarity, c.similarity, apart];
            (apart <= unlike.min(c.similarity - GAP)).then(|| Bridge {
                notes,
                similarities,
                evidence: Default::default(),
            })
        });
        bridges
            .k_largest_by(4, |x, y| x.score().total_cmp(&y.score()))
            .collect_vec()
    };
    neighbours
        .par_iter()
        .enumerate()
        .flat_map_iter(around)
        .collect()
}

fn are_strangers(a: &Record, c: &Record) -> bool {
    a.header.folder_id != c.header.folder_id && !links(a, &c.header) && !links(c, &a.header)
}

struct Reader<'a> {
    view: &'a View,
    /// The rarity of each word.
    weights: FxHashMap<String, f32>,
    total: f32,
}

impl Reader<'_> {
    /// For each end, the sentence of B that shares the rarest words with it and not with the other end.
    fn evidence(&mut self, [a, b, c]: [Slot; 3]) -> Result<Option<[String; 2]>> {
        const READ_BYTES: usize = 20_000;
        let (view, text) = (self.view, self.view.text(b)?);
        let stems = |note| {
            view.text(note).map(|text| {
                prose::stems(
                    &text[..text.floor_char_boundary(READ_BYTES)],
                    &view.languages,
                )
            })
        };
        let ends = [stems(a)?, stems(c)?];
        let mut best = [(0.0, String::new()), (0.0, String::new())];
        for (sentence, number) in prose::sentences(&text).take(120).map(prose::quote).zip(0..) {
            // A heading or a line of tags explains nothing.
            if crate::text::words::count(&sentence) < FEWEST_WORDS || sentence.starts_with('#') {
                continue;
            }
            let words = prose::content(&sentence, &view.languages);
            for (side, best) in best.iter_mut().enumerate() {
                let mut shared = 0.0;
                for (stem, word) in words.iter().filter(|(stem, _)| ends[side].contains(stem)) {
                    shared += self.weight(word)?
                        * if ends[1 - side].contains(stem) {
                            0.2
                        } else {
                            1.0
                        };
                }
                // The title is shown anyway.
                let score = shared / (words.len() as f32 + 6.0).sqrt()
                    * if number == 0 { 0.3 } else { 1.0 };
                if score > best.0 {
                    *best = (score, sentence.clone());
                }
            }
        }
        Ok(best
            .iter()
            .all(|(score, _)| *score > 0.0)
            .then(|| best.map(|(_, sentence)| sentence)))
    }

    fn weight(&mut self, word: &str) -> Result<f32> {
        if let Some(weight) = self.weights.get(word) {
            return Ok(*weight);
        }
        let notes = self.view.notes_with(word)?.max(1) as f32;
        // A word that is all over the library ties nothing together.
        let is_common = notes > (COMMON_SHARE * self.total).max(5.0);
        let weight = if is_common {
            0.0
        } else {
            (1.0 + self.total / notes).ln().powi(2)
        };
        self.weights.insert(word.to_owned(), weight);
        Ok(weight)
    }
}
