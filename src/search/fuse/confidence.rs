//! Whether a hit is convincing. Ranks cannot say, since something is always first.

use crate::model::Thresholds;

/// Without vectors, a passage must have this share of the query.
const CONVINCING_SHARE: f32 = 0.5;
/// For "latest" and `sort`, a hit must come this near the best one in strength, or in meaning alone.
const NEAR_IN_STRENGTH: f32 = 0.75;
const NEAR_IN_MEANING: f32 = 0.9;
const LEAST_STRENGTH: f32 = 0.1;

/// What speaks for a note, whatever its rank.
#[derive(Clone, Copy, Debug)]
pub struct Evidence {
    /// From 0 to 1: closeness in meaning, and the share of the query's words in the passage.
    pub strength: f32,
    cosine: Option<f32>,
}

impl Evidence {
    pub fn new(word_share: f32, cosine: Option<f32>, thresholds: &Thresholds) -> Self {
        let weight = thresholds.cosine_weight;
        let strength = cosine.map_or(word_share, |cosine| {
            weight * cosine + (1.0 - weight) * word_share
        });
        Self { strength, cosine }
    }

    /// The best strength and the best cosine, which may be of different notes.
    pub fn best_of(all: impl Iterator<Item = Self>) -> Self {
        let (mut strength, mut cosine) = (0f32, 0f32);
        for evidence in all {
            strength = strength.max(evidence.strength);
            cosine = cosine.max(evidence.cosine.unwrap_or(0.0));
        }
        Self {
            strength,
            cosine: Some(cosine),
        }
    }

    pub fn is_convincing(self, thresholds: &Thresholds) -> bool {
        match self.cosine {
            Some(cosine) => {
                self.strength >= thresholds.convincing_evidence
                    || cosine >= thresholds.convincing_cosine
            }
            None => self.strength >= CONVINCING_SHARE,
        }
    }

    pub fn is_near(self, best: Self) -> bool {
        let cosines = self.cosine.zip(best.cosine);
        cosines.is_some_and(|(own, best)| own >= NEAR_IN_MEANING * best)
            || self.strength >= NEAR_IN_STRENGTH * best.strength
    }

    /// A question in other words than its answer's always shares a word with some unrelated note,
    /// and that lone hit stands far out of the keyword list. This takes its vote away.
    pub fn keyword_damping(self, thresholds: &Thresholds) -> f32 {
        if self.cosine.is_none() {
            return 1.0;
        }
        let convincing = thresholds.convincing_evidence;
        (self.strength.clamp(LEAST_STRENGTH, convincing) / convincing).powi(4)
    }
}
