//! Gathers the passages that bear on a subject: relevant, unlike each other, and of any age.

use itertools::Itertools;
use jiff::ZonedDateTime;
use rustc_hash::FxHashMap;

use super::space::DUPLICATE;
use crate::base::error::Result;
use crate::index::{NoteNumber, View};
use crate::library::Filters;
use crate::math::simd;
use crate::model::Embedder;
use crate::search::{self, Hit, Mode, Request, Sort};

const MOST: usize = 12;
const MOST_PER_NOTE: usize = 3;
const CANDIDATES: usize = 60;
/// In maximal marginal relevance, the weight of relevance against novelty.
const LAMBDA: f32 = 0.7;
/// A passage this like a source would only repeat it.
const REPEAT: f32 = DUPLICATE + 0.03;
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

pub struct Gathered {
    pub sources: Vec<Source>,
    /// Whether any note is a convincing match.
    pub is_convincing: bool,
}

/// By note and the number of its passage.
type Relevances = FxHashMap<(NoteNumber, usize), f32>;

pub fn gather(
    view: &View,
    query: &str,
    rewordings: &[String],
    embedder: Option<&Embedder>,
    now: &ZonedDateTime,
) -> Result<Gathered> {
    let request = Request {
        query,
        filters: &Filters::default(),
        exclude: &[],
        reranker: None,
        mode: Mode::Hybrid,
        sort: Sort::Relevance,
        now,
        embedder,
    };
    let outcome = search::search(view, &request)?;

    let mut relevances = Relevances::default();
    if let Some(embedder) = embedder.filter(|embedder| embedder.model().can_read(query)) {
        let vector = embedder.embed_query(query)?;
        add_meaning(&mut relevances, &outcome.view, &vector, 1.0)?;
        for rewording in rewordings {
            let vector = embedder.embed_query(rewording)?;
            add_meaning(&mut relevances, &outcome.view, &vector, REWORDED)?;
        }
    }
    add_words(&mut relevances, &outcome.hits);

    Ok(Gathered {
        sources: diverse(view, candidates(view, relevances))?,
        is_convincing: outcome.has_strong_hit(),
    })
}

/// Raises each passage's relevance to its weighted cosine with one wording of the question.
fn add_meaning(relevances: &mut Relevances, view: &View, query: &[f32], weight: f32) -> Result<()> {
    view.compare(query, |note, cosines| {
        for (passage, cosine) in cosines.enumerate() {
            let Some(cosine) = cosine else { continue };
            let relevance = weight * cosine;
            if relevance >= RELEVANT / 2.0 {
                let best = relevances.entry((note, passage)).or_default();
                *best = best.max(relevance);
            }
        }
    })
}

/// A hit's share of the query's words is free of the recency that its score has.
fn add_words(relevances: &mut Relevances, hits: &[Hit]) {
    for hit in hits.iter().filter(|hit| hit.explanation.word_share > 0.0) {
        let worth = if hit.explanation.semantic.is_some() {
            WORDS_WORTH
        } else {
            2.0 * WORDS_WORTH
        };
        *relevances.entry((hit.note, hit.passage)).or_default() +=
            worth * hit.explanation.word_share;
    }
}

/// The most relevant passages first, and only a few of each note.
fn candidates(view: &View, relevances: Relevances) -> Vec<Source> {
    let best = relevances.values().copied().fold(0.0, f32::max);
    let least = RELEVANT.max(SHARE_OF_BEST * best);
    let mut sources = relevances
        .into_iter()
        .filter(|(_, relevance)| *relevance >= least)
        .map(|((note, passage), relevance)| Source {
            note,
            passage,
            relevance,
        })
        .collect_vec();

    let tie_break = |source: &Source| (&view.record(source.note).header.id, source.passage);
    sources.sort_by(|a, b| {
        let by_relevance = b.relevance.total_cmp(&a.relevance);
        by_relevance.then_with(|| tie_break(a).cmp(&tie_break(b)))
    });

    let mut counts = FxHashMap::<NoteNumber, usize>::default();
    sources.retain(|source| {
        let count = counts.entry(source.note).or_default();
        *count += 1;
        *count <= MOST_PER_NOTE
    });
    sources.truncate(CANDIDATES);
    sources
}

struct Candidate<'a> {
    source: Source,
    vector: Option<&'a [f32]>,
    /// Its cosine to the nearest source that is chosen so far.
    redundancy: f32,
}

impl Candidate<'_> {
    fn loss(&self) -> f32 {
        (1.0 - LAMBDA) * self.redundancy - LAMBDA * self.source.relevance
    }
}

/// Chooses by maximal marginal relevance.
fn diverse(view: &View, candidates: Vec<Source>) -> Result<Vec<Source>> {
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
