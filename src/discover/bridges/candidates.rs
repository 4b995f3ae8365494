//! Triples of notes whose vectors have the shape of a bridge.

use itertools::Itertools;
use rayon::prelude::*;

use crate::discover::related::links;
use crate::discover::space::{Neighbour, Space, quantile};
use crate::index::{NoteNumber, Record, View};

const NEIGHBOURS: usize = 30;
const MOST_PER_NOTE: usize = 8;
/// Whatever the library, "close" is at least this, and "unlike" may be up to this.
const CLOSE_AT_LEAST: f32 = 0.3;
const UNLIKE_AT_LEAST: f32 = 0.35;
/// A and C are further from each other than from B by this much: 0.05, less the 0.02 by which int8 can move a cosine.
const GAP: f32 = 0.03;
/// Nearer than this, B is a version of A and bridges nothing.
const SAME_SUBJECT: f32 = 0.9;
const SAMPLED_PAIRS: usize = 2000;

pub struct Candidate {
    /// A, B and C.
    pub notes: [NoteNumber; 3],
    /// Of A and B, B and C, A and C.
    pub similarities: [f32; 3],
}

impl Candidate {
    fn score(&self) -> f32 {
        super::score(self.similarities)
    }
}

/// The best first.
pub fn find(view: &View, space: &Space) -> Vec<Candidate> {
    if space.len() < 3 {
        return Vec::new();
    }
    let mut candidates = among(view, space, |_, _| true);
    if candidates.is_empty() {
        // Where each folder keeps to itself, a note's nearest are all in its own.
        let folder = |note: &NoteNumber| &view.record(*note).header.folder_id;
        let folders = space.notes.iter().map(folder).collect_vec();
        candidates = among(view, space, |own, other| folders[own] != folders[other]);
    }
    candidates.sort_by(|a, b| b.score().total_cmp(&a.score()));
    candidates
}

/// The best few around each note.
fn among(
    view: &View,
    space: &Space,
    may_pair: impl Fn(usize, usize) -> bool + Sync,
) -> Vec<Candidate> {
    let record = |at: usize| view.record(space.notes[at]);
    let title = |at: usize| &record(at).header.title;
    let neighbours = space.neighbours(NEIGHBOURS, |own, other| {
        other.similarity < SAME_SUBJECT && may_pair(own, other.at) && title(own) != title(other.at)
    });
    let close = close_threshold(&neighbours);
    let unlike = unlike_threshold(space);

    // `a` is nearer to B than `c` is.
    let candidate = |a: &Neighbour, b: usize, c: &Neighbour| {
        if !are_strangers(record(a.at), record(c.at)) {
            return None;
        }
        let between_ends = space.similarity(a.at, c.at);
        let are_unlike = between_ends <= unlike.min(c.similarity - GAP);
        are_unlike.then(|| Candidate {
            notes: [a.at, b, c.at].map(|at| space.notes[at]),
            similarities: [a.similarity, c.similarity, between_ends],
        })
    };
    let best_around = |(b, others): (usize, &Vec<Neighbour>)| {
        let close_ones = &others[..others.partition_point(|other| other.similarity >= close)];
        close_ones
            .iter()
            .tuple_combinations()
            .filter_map(|(a, c)| candidate(a, b, c))
            .k_largest_by(MOST_PER_NOTE, |x, y| x.score().total_cmp(&y.score()))
            .collect_vec()
    };
    neighbours
        .par_iter()
        .enumerate()
        .flat_map_iter(best_around)
        .collect()
}

/// Close means nearer than the library's median neighbour.
fn close_threshold(neighbours: &[Vec<Neighbour>]) -> f32 {
    let similarities = neighbours.iter().flatten().map(|other| other.similarity);
    let median = quantile(similarities.collect(), 0.5);
    median.unwrap_or(0.0).max(CLOSE_AT_LEAST)
}

/// Unlike means no nearer than most of the library's pairs are.
fn unlike_threshold(space: &Space) -> f32 {
    let mut random = fastrand::Rng::with_seed(1);
    let mut any_note = || random.usize(..space.len());
    let similarities = (0..SAMPLED_PAIRS).map(|_| space.similarity(any_note(), any_note()));
    let most_pairs = quantile(similarities.collect(), 0.9);
    most_pairs.unwrap_or(0.0).max(UNLIKE_AT_LEAST)
}

fn are_strangers(a: &Record, c: &Record) -> bool {
    a.header.folder_id != c.header.folder_id && !links(a, &c.header) && !links(c, &a.header)
}
