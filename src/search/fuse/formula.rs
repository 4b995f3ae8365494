//! The formula: `score = RRF × title boost × recency`. docs/ranking.md explains each part.

use jiff::Timestamp;

use crate::index::NoteNumber;
use crate::math::spread::Spread;
use crate::search::ListRank;

const RRF_CONSTANT: f32 = 60.0;
/// A hit is judged against this many of its list.
const FIELD: usize = 100;
/// No list is followed further than this.
const DEPTH: usize = 1000;
const LEAST_TRUST: f32 = 0.01;
const LEAST_SHARE: f32 = 0.05;
const TITLE_WEIGHT: f32 = 0.3;
const RECENCY_WEIGHT: f32 = 0.1;
const HALF_LIFE_DAYS: f32 = 90.0;
/// For a note created or changed in the period that the query names.
pub const PERIOD_BOOST: f32 = 2.0;
/// What every note of a listing has in place of votes, so that the boosts order it.
pub const LISTED: f32 = 0.01;

/// An entry of the keyword list or the semantic list.
pub struct Scored {
    pub note: NoteNumber,
    pub score: f32,
    pub weight: f32,
}

/// Equal scores share a rank, so that the boosts decide between them.
pub fn ranks(list: impl Iterator<Item = Scored>) -> Vec<(NoteNumber, ListRank)> {
    let best_first = |a: &Scored, b: &Scored| b.score.total_cmp(&a.score).then(a.note.cmp(&b.note));
    let mut list: Vec<Scored> = list.collect();
    if list.len() > DEPTH {
        list.select_nth_unstable_by(DEPTH, best_first);
        list.truncate(DEPTH);
    }
    list.sort_unstable_by(best_first);

    let field: [f32; FIELD] =
        std::array::from_fn(|at| list.get(at).map_or(0.0, |entry| entry.score));
    let spread = Spread::of(&field);

    let ranked = |&Scored {
                      note,
                      score,
                      weight,
                  }: &Scored| {
        let rank = 1 + list.partition_point(|other| other.score > score);
        // Plain RRF trusts a list that found nothing as much as one that found the answer.
        let trust = spread.z_score(score).max(LEAST_TRUST);
        let vote = weight * (trust / (RRF_CONSTANT + rank as f32));
        (
            note,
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

pub fn title_boost(share: f32) -> f32 {
    1.0 + TITLE_WEIGHT * share * share
}

pub fn recency(modified: Timestamp, now: Timestamp) -> f32 {
    let days = ((now.as_second() - modified.as_second()) / 86_400).max(0) as f32;
    1.0 - RECENCY_WEIGHT + RECENCY_WEIGHT * 0.5f32.powf(days / HALF_LIFE_DAYS)
}
