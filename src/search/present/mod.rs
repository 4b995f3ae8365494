//! The last step: which hits are shown and in what order, and the passage that each shows.

pub mod excerpt;
pub mod snippet;

use std::cmp::Reverse;

use itertools::Itertools;

use self::snippet::Snippet;
use super::request::SortKey;
use super::retrieve::Retrieved;
use super::score::rerank::VERY_BEST;
use super::{Clues, Correction, Hit, Query, Search, Sort};
use crate::base::error::Result;
use crate::index::{Occurrence, View};

/// A strong hit further down than this does not make a result convincing.
const FIRST_PAGE: usize = 10;
/// Every note is some distance from a query. One that is less likely than this is no hit, unless it
/// has this share of the words, or is among the best and has this cosine.
const LEAST_PROBABILITY: f64 = 0.001;
const TELLING_SHARE: f32 = 0.5;
const TELLING_COSINE: f32 = 0.15;

pub struct Outcome {
    /// The notes that were searched.
    pub view: View,
    pub hits: Vec<Hit>,
    pub query: Query,
    pub(super) retrieved: Retrieved,
}

impl Outcome {
    pub fn snippet(&self, hit: &Hit) -> Result<Snippet<'_>> {
        let is_match = |position| {
            let word = Occurrence {
                note: hit.note,
                position,
            };
            let words = self.retrieved.by_query.words.iter();
            words
                .map(|word| &word.occurrences)
                .chain([&self.retrieved.exact_words])
                .any(|places| places.binary_search(&word).is_ok())
        };
        let snippet = snippet::of(&self.view, hit.note, hit.passage, &self.clues(), is_match)?;
        // A title or a tag speaks of the whole note, so the note's start shows it best.
        let has_whole_query = hit.explanation.word_share > 0.99;
        if has_whole_query && !snippet.matches_prose {
            return snippet::of(&self.view, hit.note, 0, &Clues::default(), is_match);
        }
        Ok(snippet)
    }

    pub fn clues(&self) -> Clues<'_> {
        self.retrieved.clues()
    }

    /// What the scorer knew of the wordings.
    #[cfg(feature = "bench")]
    pub fn wordings_features(&self) -> Vec<crate::math::network::Feature> {
        super::score::of_wordings(&self.retrieved)
    }

    pub fn corrections(&self) -> &[Correction] {
        &self.retrieved.corrections
    }

    pub fn has_strong_hit(&self) -> bool {
        self.hits.iter().take(FIRST_PAGE).any(|hit| hit.is_strong)
    }
}

/// `hits` come best first.
pub(super) fn shown(hits: Vec<Hit>, search: &Search) -> Vec<Hit> {
    let is_hit = |at: &usize| {
        let hit = &hits[*at];
        let is_near = hit
            .by_query
            .meaning
            .is_none_or(|own| own.cosine >= TELLING_COSINE);
        *at < FIRST_PAGE && is_near
            || *at < VERY_BEST
            || hit.tier > 0
            || hit.by_query.meaning.is_none() && hit.by_query.keyword.is_some()
            || hit.by_query.words.share >= TELLING_SHARE
            || hit.probability() >= LEAST_PROBABILITY && (hit.is_contender || has_evidence(hit))
    };
    let places = order(&hits, search).into_iter();
    places
        .filter(|at| search.query.is_listing || is_hit(at))
        .map(|at| hits[at].clone())
        .collect()
}

/// The scorer is fitted on the best hits, so its probability for the hopeless ones can be too high.
fn has_evidence(hit: &Hit) -> bool {
    let mut supports = [hit.by_query].into_iter().chain(hit.by_wordings);
    supports.any(|own| {
        let mut meanings = own.meaning.into_iter().chain(own.deep_meaning);
        own.keyword.is_some()
            || meanings.any(|meaning| meaning.cosine_with_lines() >= TELLING_COSINE)
    })
}

/// Where a hit goes. Hits in the same position stay in the order of their scores.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Position {
    /// Good enough to be put in another order than by score.
    Promoted {
        is_outside_period: bool,
        key: SortKey,
    },
    Rest,
}

/// The places of `hits`, which come best first, in the order in which to show them.
pub(super) fn order(hits: &[Hit], search: &Search) -> Vec<usize> {
    let (query, sort) = (search.query, search.request.sort);
    let has_strong = hits.iter().any(|hit| hit.is_strong);
    let position = |hit: &Hit| {
        let record = search.view.record(hit.note);
        let promoted = |key, is_outside_period| Position::Promoted {
            is_outside_period,
            key,
        };
        let is_in_timeline = sort != Sort::Relevance && hit.is_likely;
        let is_convincing = hit.is_strong || hit.is_contender && !has_strong;
        match sort {
            _ if !(query.is_listing || is_convincing || is_in_timeline) => Position::Rest,
            Sort::Relevance if query.latest.is_some() => {
                // "Latest notes" asks what was changed, and "latest blood test" what was written.
                let date = if query.is_listing {
                    record.header.modified
                } else {
                    record.written(hit.passage)
                };
                promoted(SortKey::NewestFirst(Reverse(date)), !hit.is_in_period)
            }
            Sort::Relevance if !(hit.is_in_period && hit.is_strong) => Position::Rest,
            _ => promoted(sort.key(record, hit.passage), false),
        }
    };
    // What we read into a query gives way to its exact strings. An explicit sort does not.
    let tier = |hit: &Hit| if sort == Sort::Relevance { hit.tier } else { 0 };
    let mut places = (0..hits.len()).collect_vec();
    places.sort_by_cached_key(|at| (Reverse(tier(&hits[*at])), position(&hits[*at])));
    places
}
