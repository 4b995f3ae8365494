//! The formula: `score = RRF × title boost × recency`. docs/ranking.md explains each part.

use jiff::Timestamp;
use serde::Serialize;

use crate::index::NoteNumber;

const RRF_CONSTANT: f32 = 60.0;
/// A hit is judged against this many of its list.
const FIELD: usize = 100;
/// No list is followed further than this.
const DEPTH: usize = 1000;
const LEAST_TRUST: f32 = 0.01;
pub const SEMANTIC_WEIGHT: f32 = 0.65;
const LEAST_SHARE: f32 = 0.05;
const TITLE_WEIGHT: f32 = 0.3;
const RECENCY_WEIGHT: f32 = 0.1;
const HALF_LIFE_DAYS: f32 = 90.0;
/// For a note created or changed in the period that the query names.
pub const PERIOD_BOOST: f32 = 2.0;

/// A note's standing in one list.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Standing {
    pub rank: usize,
    /// BM25, or the cosine.
    pub score: f32,
    /// How far it stands out from the rest of the list, in standard deviations.
    pub trust: f32,
    #[serde(skip)]
    pub passage: usize,
}

impl Standing {
    /// Plain RRF trusts a list that found nothing as much as one that found the answer.
    pub fn vote(&self) -> f32 {
        self.trust / (RRF_CONSTANT + self.rank as f32)
    }
}

/// Ranks (note, score, passage). Equal scores share a rank, so that the boosts decide between them.
pub fn standings(mut list: Vec<(NoteNumber, f32, usize)>) -> Vec<(NoteNumber, Standing)> {
    let order = |a: &(NoteNumber, f32, usize), b: &(NoteNumber, f32, usize)| {
        b.1.total_cmp(&a.1).then(a.0.cmp(&b.0))
    };
    if list.len() > DEPTH {
        list.select_nth_unstable_by(DEPTH, order);
        list.truncate(DEPTH);
    }
    list.sort_unstable_by(order);
    let field = || (0..FIELD).map(|index| list.get(index).map_or(0.0, |entry| entry.1));
    let mean = field().sum::<f32>() / FIELD as f32;
    let spread = (field().map(|score| (score - mean).powi(2)).sum::<f32>() / FIELD as f32)
        .sqrt()
        .max(1e-4);
    let standing = |&(note, score, passage): &(NoteNumber, f32, usize)| {
        let rank = 1 + list.partition_point(|other| other.1 > score);
        (
            note,
            Standing {
                rank,
                score,
                trust: ((score - mean) / spread).max(LEAST_TRUST),
                passage,
            },
        )
    };
    list.iter().map(standing).collect()
}

/// A lone note with one minor word of the query stands out of its list, and yet answers little of the question.
pub fn keyword_weight(share: f32) -> f32 {
    share.max(LEAST_SHARE).sqrt()
}

pub fn title_boost(share: f32) -> f32 {
    1.0 + TITLE_WEIGHT * share * share
}

pub fn recency(modified: Timestamp, now: Timestamp) -> f32 {
    let days = ((now.as_second() - modified.as_second()) / 86_400).max(0) as f32;
    1.0 - RECENCY_WEIGHT + RECENCY_WEIGHT * 0.5f32.powf(days / HALF_LIFE_DAYS)
}
