//! The fourth step: one fitted model turns what is known of each hit into a probability.

mod features;
pub mod rerank;

pub use features::{Field, of_wordings};

use std::sync::LazyLock;

use itertools::Itertools;
use serde::Deserialize;

use super::retrieve::Retrieved;
use super::{Hit, Request, Search};
use crate::math::network::{Feature, Network};

/// The hits that compete for being the answer. The weights were fitted on so many.
const COMPETING: usize = 20;
/// A hit with less than this share of the best odds is no rival of the best, however likely.
const CONTENDING_SHARE: f64 = 0.03;
/// With the deep model, a hit that has this share of all odds gains nothing from the reranker.
const DECISIVE_SHARE: f64 = 0.6;

/// What `benches/fit.py` has fitted. docs/ranking.md says how.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scorer {
    /// The probability from which a hit is strong.
    pub strong_from: f64,
    /// The probability from which a later note is named.
    pub newer_from: f64,
    /// Whether a hit answers, by the query alone, and if its other wordings are apt.
    answers: Network,
    answers_reworded: Network,
    /// Whether the wordings are apt.
    apt: Network,
    /// Whether a later note replaces a hit.
    pub replaces: Network,
}

impl Scorer {
    pub fn fitted() -> &'static Self {
        static FITTED: LazyLock<Scorer> = LazyLock::new(|| {
            toml::from_str(include_str!("../../../models/scorer.toml")).expect("valid weights")
        });
        &FITTED
    }

    /// The probability that the wordings lead to the answer. It is low where they are unlike the
    /// query, or where the query finds a close match by itself.
    pub(super) fn aptness(&self, retrieved: &Retrieved) -> f64 {
        match retrieved.by_wordings {
            Some(_) => probability(self.apt.odds(&of_wordings(retrieved))),
            None => 0.0,
        }
    }
}

pub fn probability(odds: f64) -> f64 {
    odds / (1.0 + odds)
}

/// What one of the two networks makes of a hit.
#[derive(Clone, Debug, Default)]
pub struct Opinion {
    #[cfg_attr(not(feature = "bench"), expect(dead_code))]
    pub features: Vec<Feature>,
    odds: f64,
}

impl Opinion {
    fn of(network: &Network, features: Vec<Feature>) -> Self {
        Self {
            odds: network.odds(&features),
            features,
        }
    }
}

pub fn form_opinions(hit: &mut Hit, field: &Field, scorer: &Scorer) {
    hit.alone = Opinion::of(&scorer.answers, field.alone(hit));
    if let Some(features) = field.reworded(hit) {
        hit.reworded = Opinion::of(&scorer.answers_reworded, features);
    }
}

/// Gives the hits their odds, and puts the best first. The wordings are apt or they are not, so
/// the two opinions are mixed. A wrong guess then costs no more than it was believed.
pub(super) fn settle(hits: &mut [Hit], search: &Search) {
    let total = |odds: fn(&Hit) -> f64| {
        let competing = hits
            .iter()
            .map(odds)
            .k_largest_by(COMPETING, f64::total_cmp);
        1.0 + competing.sum::<f64>()
    };
    let aptness = search.retrieved.aptness;
    let alone = (1.0 - aptness) / total(|hit| hit.alone.odds);
    let reworded = aptness / total(|hit| hit.reworded.odds);
    for hit in hits.iter_mut() {
        hit.odds = (alone * hit.alone.odds + reworded * hit.reworded.odds) / (alone + reworded);
    }
    conclude(hits, search.request);
}

/// `hits` come best first.
pub(super) fn is_decided(hits: &[Hit]) -> bool {
    let total = 1.0 + hits.iter().take(COMPETING).map(|hit| hit.odds).sum::<f64>();
    let is_sure = |best: &Hit| best.by_query.deep.is_some() && best.odds >= DECISIVE_SHARE * total;
    hits.first().is_some_and(is_sure)
}

/// The one place in which order and strength follow from the odds.
pub fn conclude(hits: &mut [Hit], request: &Request) {
    let best = hits.iter().map(|hit| hit.odds).fold(0.0, f64::max);
    for hit in hits.iter_mut() {
        let probability = hit.probability();
        hit.explanation.probability = probability as f32;
        hit.is_contender = hit.odds >= CONTENDING_SHARE * best;
        hit.is_likely = probability >= request.scorer.strong_from;
        hit.is_strong = hit.tier > 0 || (hit.is_contender && hit.is_likely);
        if request.orders_by_probability {
            hit.merit = probability;
        }
    }
    hits.sort_by(Hit::best_first);
}
