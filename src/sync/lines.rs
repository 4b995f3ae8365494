//! Which lines get a vector of their own. That of a list or a pile of jottings says little of any one item.

use std::ops::Range;

use itertools::Itertools;

use crate::base::digest;
use crate::index::{Line, Passage};
use crate::text::{lines, words};

const FEWEST_IN_A_PASSAGE: usize = 3;
const FEWEST_WORDS: u32 = 2;
/// A longer line is most of its passage anyway.
const MOST_BYTES: usize = 200;
const MOST_IN_A_NOTE: usize = 2000;

/// `body` is the text that the passages cover.
pub fn to_embed(body: &str, passages: &[Passage]) -> Vec<Line> {
    if lines::are_wrapped(body) {
        return Vec::new();
    }
    let stands_alone = |span: &Range<usize>| {
        let line = &body[span.clone()];
        line.len() <= MOST_BYTES && words::count(line) >= FEWEST_WORDS && !lines::is_all_tags(line)
    };
    passages
        .iter()
        .map(|passage| lines::within(body, passage.span()).collect_vec())
        .filter(|spans| spans.len() >= FEWEST_IN_A_PASSAGE)
        .flatten()
        .filter(stands_alone)
        .take(MOST_IN_A_NOTE)
        .map(|span| Line {
            start: span.start as u32,
            end: span.end as u32,
            key: digest::of_bytes(body[span].as_bytes()),
        })
        .collect()
}
