//! The last stage: the order that the caller asked for, and the passage that each hit shows.

pub mod snippet;

use std::cmp::Reverse;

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
        snippet::of(&self.view, hit.note, hit.passage, is_match)
    }
}

/// Where a hit goes when hits are not simply in the order of their scores.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Position {
    /// Good enough to be sorted.
    Sorted {
        is_outside_period: bool,
        key: SortKey,
    },
    /// The rest follow, by score.
    After,
}

/// `hits` come best first.
pub fn order(hits: &mut [Hit], view: &View, query: &Query, sort: Sort) {
    let key = |hit: &Hit, sort: Sort| sort.key(&view.record(hit.note).header);
    if sort != Sort::Relevance {
        hits.sort_by_cached_key(|hit| {
            if query.is_listing || hit.is_contender || hit.is_convincing {
                Position::Sorted {
                    is_outside_period: false,
                    key: key(hit, sort),
                }
            } else {
                Position::After
            }
        });
    } else if query.latest.is_some() {
        // "latest" is only our reading of the query, so it gives way to exact strings and to a period.
        hits.sort_by_cached_key(|hit| {
            let position = if query.is_listing || hit.is_contender {
                Position::Sorted {
                    is_outside_period: !hit.is_in_period,
                    key: key(hit, Sort::Modified),
                }
            } else {
                Position::After
            };
            (Reverse(hit.tier), position)
        });
    }
}
