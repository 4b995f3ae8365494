//! Gathers the passages that bear on a subject: relevant, unlike each other, and of any age.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::space::DUPLICATE;
use crate::base::error::Result;
use crate::index::{NoteNumber, View};
use crate::math::simd;
use crate::search::{Hit, Outcome};

const MOST: usize = 12;
const MOST_PER_NOTE: usize = 3;
const CANDIDATES: usize = 60;
/// In maximal marginal relevance, the weight of relevance against novelty.
const LAMBDA: f32 = 0.7;
/// A passage this like a source would only repeat it.
const REPEAT: f32 = DUPLICATE + 0.03;
/// Sources are to cover a subject, so one need be far less likely than a strong hit.
const LEAST_PROBABILITY: f64 = 0.01;
/// Beside a sure source, what is this much less likely is about something else.
const LEAST_SHARE_OF_BEST: f64 = 0.1;

/// `found` is a search for passages.
pub fn sources(found: &Outcome) -> Result<Vec<&Hit>> {
    let mut counts = FxHashMap::<NoteNumber, usize>::default();
    let is_one_of_few = |hit: &&Hit| {
        let count = counts.entry(hit.note).or_default();
        *count += 1;
        *count <= MOST_PER_NOTE
    };
    let best = found.hits.iter().map(Hit::probability).fold(0.0, f64::max);
    let least = LEAST_PROBABILITY.max(LEAST_SHARE_OF_BEST * best);
    let hits = found.hits.iter();
    let likely = hits.filter(|hit| hit.is_strong || hit.probability() >= least);
    diverse(
        &found.view,
        likely.filter(is_one_of_few).take(CANDIDATES).collect(),
    )
}

struct Candidate<'a, 'h> {
    source: &'h Hit,
    vector: Option<&'a [f32]>,
    /// Its cosine to the nearest source that is chosen so far.
    redundancy: f32,
}

impl Candidate<'_, '_> {
    fn loss(&self) -> f32 {
        (1.0 - LAMBDA) * self.redundancy - LAMBDA * self.source.probability() as f32
    }
}

/// Chooses by maximal marginal relevance.
fn diverse<'h>(view: &View, candidates: Vec<&'h Hit>) -> Result<Vec<&'h Hit>> {
    let passages = candidates
        .iter()
        .map(|source| (source.note, source.passage))
        .collect_vec();
    let vectors = view.passage_vectors(&passages)?;
    let mut remaining = Vec::new();
    for (at, source) in candidates.into_iter().enumerate() {
        remaining.push(Candidate {
            source,
            vector: vectors.get(at),
            redundancy: 0.0,
        });
    }

    let mut sources = Vec::new();
    while sources.len() < MOST {
        let losses = remaining.iter().map(Candidate::loss);
        let Some(best) = losses.position_min_by(f32::total_cmp) else {
            break;
        };
        let chosen = remaining.remove(best);
        for other in &mut remaining {
            let both = chosen.vector.zip(other.vector);
            let cosine = both.map_or(0.0, |(a, b)| simd::dot(a, b));
            other.redundancy = other.redundancy.max(cosine);
        }
        remaining.retain(|other| other.redundancy < REPEAT);
        sources.push(chosen.source);
    }
    Ok(sources)
}
