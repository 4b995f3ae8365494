//! The formula: `score = RRF × title boost × recency`. docs/ranking.md explains each part.

use jiff::Timestamp;
use rustc_hash::FxHashMap;

use super::Unit;
use crate::math::spread::Spread;
use crate::search::ListRank;

const RRF_CONSTANT: f32 = 60.0;
/// A hit is judged against this many of its list.
const FIELD: usize = 100;
/// No list is followed further than this.
const DEPTH: usize = 1000;
const LEAST_TRUST: f32 = 0.01;
const LEAST_SHARE: f32 = 0.05;
/// Where the keyword list of a note with the whole query has 1.
pub const MEANING_WEIGHT: f32 = 0.65;
/// The other wordings are guesses, so even if apt their votes count for less than the query's.
pub const WORDINGS_WEIGHT: f32 = 0.5;
/// The cosine's part in a hit's evidence. The rest is the share of the query's words.
const COSINE_IN_EVIDENCE: f32 = 0.6;
/// Keyword votes are damped between these amounts of evidence.
const DAMPED_EVIDENCE: (f32, f32) = (0.1, 0.42);
const TITLE_WEIGHT: f32 = 0.3;
const RECENCY_WEIGHT: f32 = 0.1;
const HALF_LIFE_DAYS: f32 = 90.0;
/// For a note created or changed in the period that the query names.
pub const PERIOD_BOOST: f32 = 2.0;
/// What every note of a listing has in place of votes, so that the boosts order it.
pub const LISTED: f32 = 0.01;

/// An entry of the keyword list or the semantic list.
pub struct Scored {
    pub unit: Unit,
    pub score: f32,
    pub weight: f32,
}

/// Equal scores share a rank, so that the boosts decide between them.
pub fn ranks(list: impl Iterator<Item = Scored>) -> Vec<(Unit, ListRank)> {
    let best_first = |a: &Scored, b: &Scored| b.score.total_cmp(&a.score).then(a.unit.cmp(&b.unit));
    let mut list: Vec<Scored> = list.collect();
    if list.len() > DEPTH && list[0].unit.1.is_some() {
        // The passages of one long document must not crowd out all others.
        let mut counts = FxHashMap::default();
        list.sort_unstable_by(best_first);
        list.retain(|entry| {
            *counts
                .entry(entry.unit.0)
                .and_modify(|count| *count += 1)
                .or_insert(1)
                <= FIELD
        });
    }
    if list.len() > DEPTH {
        list.select_nth_unstable_by(DEPTH, best_first);
        list.truncate(DEPTH);
    }
    list.sort_unstable_by(best_first);

    let field: [f32; FIELD] =
        std::array::from_fn(|at| list.get(at).map_or(0.0, |entry| entry.score));
    let spread = Spread::of(&field);

    let ranked = |&Scored {
                      unit,
                      score,
                      weight,
                  }: &Scored| {
        let rank = 1 + list.partition_point(|other| other.score > score);
        // Plain RRF trusts a list that found nothing as much as one that found the answer.
        let trust = spread.z_score(score).max(LEAST_TRUST);
        let vote = weight * (trust / (RRF_CONSTANT + rank as f32));
        (
            unit,
            ListRank {
                rank,
                score,
                trust,
                weight,
                vote,
            },
        )
    };
    list.iter().map(ranked).collect()
}

/// A lone note with one minor word of the query stands out of its list, and yet answers little of
/// the question.
pub fn keyword_weight(share: f32) -> f32 {
    share.max(LEAST_SHARE).sqrt()
}

/// A question in other words than its answer's always shares a word with some unrelated note, and
/// that lone hit stands far out of the keyword list. This takes its vote away.
pub fn keyword_damping(share: f32, cosine: f32) -> f32 {
    let (least, enough) = DAMPED_EVIDENCE;
    let evidence = COSINE_IN_EVIDENCE * cosine + (1.0 - COSINE_IN_EVIDENCE) * share;
    (evidence.clamp(least, enough) / enough).powi(4)
}

pub fn title_boost(share: f32) -> f32 {
    1.0 + TITLE_WEIGHT * share * share
}

pub fn recency(modified: Timestamp, now: Timestamp) -> f32 {
    let days = ((now.as_second() - modified.as_second()) / 86_400).max(0) as f32;
    1.0 - RECENCY_WEIGHT + RECENCY_WEIGHT * 0.5f32.powf(days / HALF_LIFE_DAYS)
}
