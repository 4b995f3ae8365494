//! Gathers the passages that bear on a subject: relevant, unlike each other, and of any age.

use itertools::Itertools;
use jiff::ZonedDateTime;
use rustc_hash::FxHashMap;

use super::space::DUPLICATE;
use crate::base::error::Result;
use crate::index::{NoteNumber, View};
use crate::math::simd;
use crate::model::Embedder;
use crate::search::{self, Filters, Mode, Request, Sort};

const MOST: usize = 12;
const MOST_PER_NOTE: usize = 3;
const CANDIDATES: usize = 60;
/// In maximal marginal relevance, the weight of relevance against novelty.
const LAMBDA: f32 = 0.7;
/// What holding every word of the query adds to a passage's cosine.
const WORDS_WORTH: f32 = 0.25;
/// A source is at least this relevant, and at least this share as relevant as the best.
const RELEVANT: f32 = 0.2;
const SHARE_OF_BEST: f32 = 0.55;
/// A model's rewording may drift from the question, so it counts for less.
const REWORDED: f32 = 0.9;

pub struct Source {
    pub note: NoteNumber,
    pub passage: usize,
    pub relevance: f32,
}

/// The sources, and whether any note is a convincing match.
pub fn gather(
    view: &View,
    query: &str,
    rewordings: &[String],
    embedder: Option<&Embedder>,
    now: &ZonedDateTime,
) -> Result<(Vec<Source>, bool)> {
    let outcome = search::search(
        view,
        &Request {
            query,
            filters: &Filters::default(),
            mode: Mode::Hybrid,
            sort: Sort::Relevance,
            now,
            embedder,
        },
    )?;
    let mut relevances = FxHashMap::<(NoteNumber, usize), f32>::default();
    if let Some(embedder) = embedder.filter(|embedder| embedder.model().can_read(query)) {
        for (probe, worth) in [(query, 1.0)]
            .into_iter()
            .chain(rewordings.iter().map(|text| (text.as_str(), REWORDED)))
        {
            outcome
                .view
                .compare(&embedder.embed_query(probe)?, |note, cosines| {
                    for (passage, cosine) in cosines
                        .enumerate()
                        .filter_map(|(passage, cosine)| Some((passage, worth * cosine?)))
                    {
                        if cosine >= RELEVANT / 2.0 {
                            relevances
                                .entry((note, passage))
                                .and_modify(|best| *best = best.max(cosine))
                                .or_insert(cosine);
                        }
                    }
                })?;
        }
    }
    // A hit's share of the words is free of the recency that its score has.
    for hit in outcome.hits.iter().filter(|hit| hit.share > 0.0) {
        let worth = if hit.semantic.is_some() {
            WORDS_WORTH
        } else {
            2.0 * WORDS_WORTH
        };
        *relevances.entry((hit.note, hit.passage)).or_default() += worth * hit.share;
    }
    let least = RELEVANT.max(SHARE_OF_BEST * relevances.values().copied().fold(0.0, f32::max));
    let relevant = relevances
        .into_iter()
        .filter(|(_, relevance)| *relevance >= least)
        .map(|((note, passage), relevance)| Source {
            note,
            passage,
            relevance,
        });
    let place = |source: &Source| (&view.record(source.note).header.id, source.passage);
    let best = relevant.sorted_by(|a, b| {
        b.relevance
            .total_cmp(&a.relevance)
            .then_with(|| place(a).cmp(&place(b)))
    });
    let mut taken = FxHashMap::<NoteNumber, usize>::default();
    let candidates = best.filter(|source| {
        *taken
            .entry(source.note)
            .and_modify(|count| *count += 1)
            .or_insert(1)
            <= MOST_PER_NOTE
    });
    Ok((
        diverse(view, candidates.take(CANDIDATES).collect())?,
        outcome.hits.iter().take(10).any(search::is_convincing),
    ))
}

fn diverse(view: &View, candidates: Vec<Source>) -> Result<Vec<Source>> {
    let vectors = view.passage_vectors(
        &candidates
            .iter()
            .map(|source| (source.note, source.passage))
            .collect_vec(),
    )?;
    // Each with its vector, and its likeness to the nearest source so far.
    let mut left = candidates
        .into_iter()
        .enumerate()
        .map(|(at, source)| (source, vectors.get(at), 0.0_f32))
        .collect_vec();
    let mut sources = Vec::new();
    let loss = |(source, _, likeness): &(Source, Option<&[f32]>, f32)| {
        (1.0 - LAMBDA) * likeness - LAMBDA * source.relevance
    };
    while let Some(next) = left
        .iter()
        .position_min_by(|a, b| loss(a).total_cmp(&loss(b)))
        .filter(|_| sources.len() < MOST)
    {
        let (source, chosen, _) = left.remove(next);
        sources.push(source);
        for (_, vector, likeness) in &mut left {
            *likeness = likeness.max(chosen.zip(*vector).map_or(0.0, |(a, b)| simd::dot(a, b)));
        }
        left.retain(|(.., likeness)| *likeness < DUPLICATE + 0.03);
    }
    Ok(sources)
}
