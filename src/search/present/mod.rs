//! The last stage: the order that the caller asked for, and the passage that each hit shows.

pub mod excerpt;
pub mod snippet;

use std::cmp::Reverse;

use itertools::Itertools;

use self::snippet::Snippet;
use super::request::SortKey;
use super::{Correction, Hit, Query, Sort};
use crate::base::error::Result;
use crate::index::{Occurrence, View};

pub struct Outcome {
    /// The notes that were searched.
    pub view: View,
    pub hits: Vec<Hit>,
    pub query: Query,
    pub corrections: Vec<Correction>,
    /// Where the query's words stand, each list in order.
    pub(super) matched: Vec<Vec<Occurrence>>,
}

impl Outcome {
    pub fn snippet(&self, hit: &Hit) -> Result<Snippet<'_>> {
        let is_match = |position| {
            let word = Occurrence {
                note: hit.note,
                position,
            };
            self.matched
                .iter()
                .any(|places| places.binary_search(&word).is_ok())
        };
        let snippet = snippet::of(&self.view, hit.note, hit.passage, is_match)?;
        // A title or a tag speaks of the whole note, so the note's start shows it best.
        let has_whole_query = hit.explanation.word_share > 0.99;
        if has_whole_query && !snippet.matches_prose {
            return snippet::of(&self.view, hit.note, 0, is_match);
        }
        Ok(snippet)
    }

    pub fn has_strong_hit(&self) -> bool {
        self.hits.iter().take(HITS_JUDGED).any(|hit| hit.is_strong)
    }
}

/// A strong hit further down than this does not make a result convincing.
const HITS_JUDGED: usize = 10;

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
pub fn order(hits: &[Hit], view: &View, query: &Query, sort: Sort) -> Vec<usize> {
    let has_strong = hits.iter().any(|hit| hit.is_strong);
    let is_good = |hit: &Hit| {
        query.is_listing
            || if has_strong {
                hit.is_strong
            } else {
                hit.is_contender
            }
    };
    let promoted = |hit: &Hit, sort: Sort, is_outside_period| Position::Promoted {
        is_outside_period,
        key: sort.key(&view.record(hit.note).header),
    };
    let position = |hit: &Hit| match sort {
        _ if !is_good(hit) => Position::Rest,
        Sort::Relevance if query.latest.is_some() => {
            promoted(hit, Sort::Modified, !hit.is_in_period)
        }
        Sort::Relevance if hit.is_in_period && hit.is_strong => promoted(hit, sort, false),
        Sort::Relevance => Position::Rest,
        _ => promoted(hit, sort, false),
    };
    // What we read into a query gives way to its exact strings. An explicit sort does not.
    let tier = |hit: &Hit| if sort == Sort::Relevance { hit.tier } else { 0 };
    let mut places = (0..hits.len()).collect_vec();
    places.sort_by_cached_key(|at| (Reverse(tier(&hits[*at])), position(&hits[*at])));
    places
}
