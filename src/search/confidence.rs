//! Whether a hit is convincing. Ranks cannot say, since something is always first.

use super::Hit;

/// Calibrated on each set's questions against its own notes and against another set's: see docs/ranking.md.
const CONVINCING: f32 = 0.42;
const CONVINCING_COSINE: f32 = 0.5;
const COSINE_WEIGHT: f32 = 0.6;
/// Without vectors, a passage must have this share of the query.
const CONVINCING_SHARE: f32 = 0.5;
/// For "latest" and `sort`, a hit must come this near the best one in evidence, or in meaning alone.
const NEAR_IN_EVIDENCE: f32 = 0.75;
const NEAR_IN_MEANING: f32 = 0.9;

/// From 0 to 1: closeness in meaning, and the share of the query's words in the passage.
fn evidence(hit: &Hit) -> f32 {
    hit.cosine.map_or(hit.share, |cosine| {
        COSINE_WEIGHT * cosine + (1.0 - COSINE_WEIGHT) * hit.share
    })
}

pub fn is_convincing(hit: &Hit) -> bool {
    let by_meaning = |cosine: f32| evidence(hit) >= CONVINCING || cosine >= CONVINCING_COSINE;
    !hit.exact.is_empty() || hit.cosine.map_or(hit.share >= CONVINCING_SHARE, by_meaning)
}

/// How far a hit's words are believed. A question in other words than its answer's always shares a word with
/// some unrelated note, and that lone hit stands far out of its list.
pub fn credence(hit: &Hit) -> f32 {
    const LEAST_EVIDENCE: f32 = 0.1;
    hit.cosine.map_or(1.0, |_| {
        (evidence(hit).clamp(LEAST_EVIDENCE, CONVINCING) / CONVINCING).powi(4)
    })
}

/// Which hits are good enough to be put in another order than by score.
pub fn contenders(hits: &[Hit]) -> impl Fn(&Hit) -> bool + use<> {
    let best = |measure: fn(&Hit) -> f32| hits.iter().map(measure).fold(0.0, f32::max);
    let (best_evidence, best_cosine) = (best(evidence), best(|hit| hit.cosine.unwrap_or(0.0)));
    move |hit| {
        let is_as_close = hit
            .cosine
            .is_some_and(|cosine| cosine >= NEAR_IN_MEANING * best_cosine);
        !hit.exact.is_empty() || is_as_close || evidence(hit) >= NEAR_IN_EVIDENCE * best_evidence
    }
}
