//! The line that a reader is shown for a hit. In a long paragraph it is a sentence.

use std::cmp::Reverse;
use std::ops::Range;

use itertools::Itertools;

use crate::base::digest;
use crate::index::{Passage, Record};
use crate::text::{lines, sentences, words};

const LONGEST_WHOLE_LINE: usize = 240;

pub struct FoundLine {
    /// In the note's indexed text.
    pub span: Range<usize>,
    pub passage: Passage,
    /// A hash of its text, by which it is found again after an edit.
    pub key: u32,
}

/// The line at `at` if that `is_exact`, or else the one of its passage with the most of the words.
/// Without a place it is the one of the whole body. A note of one line has none to point out.
pub fn near(
    record: &Record,
    text: &str,
    at: Option<usize>,
    matched: &[String],
    is_exact: bool,
) -> Option<FoundLine> {
    let matched = matched
        .iter()
        .flat_map(|word| words::of(word))
        .unique()
        .collect_vec();
    let count = |line: &FoundLine| {
        let own = words::of(&text[line.span.clone()]);
        matched.iter().filter(|word| own.contains(word)).count()
    };
    let passage = at.and_then(|at| record.passage_holding(at));
    let stretch = match at {
        Some(at) => at..passage?.end as usize,
        None => record.span_of(|passage| passage.part == 0),
    };
    let candidates = all(record, text).skip_while(|line| line.span.end <= stretch.start);
    let candidates = candidates.take_while(|line| line.span.start < stretch.end);
    let best = candidates.min_by_key(|line| Reverse(if is_exact { 0 } else { count(line) }))?;
    let is_only_one = best.passage.part == 0 && all(record, text).nth(1).is_none();
    let is_pointed_at = is_exact || stretch.start > 0 || count(&best) > 0;
    (is_pointed_at && !is_only_one).then_some(best)
}

/// The line with this key that is nearest to where it was.
pub fn again(record: &Record, text: &str, key: u32, at: usize) -> Option<FoundLine> {
    let same = all(record, text).filter(|line| line.key == key);
    same.min_by_key(|line| line.span.start.abs_diff(at))
}

/// But for the title, and the names of files above their text.
fn all<'a>(record: &'a Record, text: &'a str) -> impl Iterator<Item = FoundLine> {
    let pieces = lines::within(text, 0..text.len()).flat_map(move |line| {
        let is_long = line.len() > LONGEST_WHOLE_LINE;
        let ends = sentences::ends(&text[line.clone()]).filter(move |_| is_long);
        let bounds = [0]
            .into_iter()
            .chain(ends)
            .chain([line.len()])
            .tuple_windows();
        bounds
            .flat_map(move |(start, end)| lines::within(text, line.start + start..line.start + end))
    });
    pieces.filter_map(move |span| {
        let passage = *record.passage_holding(span.start)?;
        let is_name = span.end <= record.title_bytes as usize
            || (passage.part > 0 && span == passage.heading());
        let key = digest::of_bytes(text[span.clone()].as_bytes()) as u32;
        (!is_name).then_some(FoundLine { span, passage, key })
    })
}
