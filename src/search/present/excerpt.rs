//! A note's best passages as one short text: in the note's order, with the lines around them.

use std::ops::Range;

use itertools::Itertools;

use crate::index::{Passage, Record};
use crate::text::sentences;

const MOST_BYTES: usize = 3000;
/// How far a passage grows to take in the line before it, and the line after.
const LINE_BEFORE: usize = 160;
const LINE_AFTER: usize = 200;
/// What is shown after a question, since the answer seldom repeats its words.
const ANSWER: usize = 600;
const GAP: &str = "\n\n[…]\n\n";

/// A stretch of a note's indexed text.
#[derive(Clone)]
pub struct Section {
    pub span: Range<usize>,
    /// The passage with which it starts, which has its heading, attachment and page.
    pub first: Passage,
    /// Whether the reader has yet to see its heading.
    pub needs_heading: bool,
}

/// As many of `passages` as fit, which come best first.
pub fn of(
    record: &Record,
    text: &str,
    passages: &[usize],
    render: impl Fn(&Section) -> String,
) -> String {
    let mut chosen: Vec<Section> = Vec::new();
    let mut excerpt = String::new();
    for passage in passages.iter().map(|number| record.passages[*number]) {
        for span in [with_context(record, text, &passage), passage.span()] {
            let mut sections = chosen.clone();
            sections.push(Section {
                span,
                first: passage,
                needs_heading: true,
            });
            let rendered = merged(&sections).iter().map(&render).join(GAP);
            if rendered.len() <= MOST_BYTES {
                (chosen, excerpt) = (sections, rendered);
                break;
            }
            // Long addresses or a wide table can make the best passage too long by itself.
            if chosen.is_empty() {
                excerpt = rendered[..rendered.floor_char_boundary(MOST_BYTES)].to_owned();
            }
        }
        if chosen.is_empty() {
            break;
        }
    }
    excerpt
}

/// In the note's order, with those that touch made one.
fn merged(sections: &[Section]) -> Vec<Section> {
    let mut merged: Vec<Section> = Vec::new();
    for next in sections.iter().sorted_by_key(|section| section.span.start) {
        let is_on_same_page = |last: &&mut Section| {
            (last.first.part, last.first.page) == (next.first.part, next.first.page)
        };
        let mut needs_heading = true;
        if let Some(last) = merged.last_mut().filter(is_on_same_page) {
            if next.span.start <= last.span.end {
                last.span.end = last.span.end.max(next.span.end);
                continue;
            }
            needs_heading = last.first.heading() != next.first.heading();
        }
        merged.push(Section {
            needs_heading,
            ..next.clone()
        });
    }
    merged
}

/// It stays on its page.
fn with_context(record: &Record, text: &str, passage: &Passage) -> Range<usize> {
    let page = record.span_of(|other| (other.part, other.page) == (passage.part, passage.page));
    let Range { start, end } = passage.span();
    let starts_section = passage.heading_start == passage.start;
    let before = if starts_section {
        0
    } else {
        line_before(&text[page.start..start])
    };

    let question_end = text[start..end].rfind(['?', '？']).map(|at| start + at);
    let answer_room = question_end.map_or(0, |at| (at + ANSWER).saturating_sub(end));
    let below = &text[end..page.end];
    let after = line_after(below).max(whole_sentences(below, answer_room));
    start - before..end + after
}

/// The bytes at the end of `above` that make its last line, if that is short.
fn line_before(above: &str) -> usize {
    let line_start = above.trim_end().rfind('\n').map_or(0, |at| at + 1);
    Some(above.len() - line_start)
        .filter(|bytes| *bytes <= LINE_BEFORE)
        .unwrap_or(0)
}

/// The bytes of the first line of `below`, or of its first sentences if it is long.
fn line_after(below: &str) -> usize {
    match below.find('\n') {
        Some(line_end) if line_end <= LINE_AFTER => line_end + 1,
        _ => sentence_end(&below[..below.floor_char_boundary(LINE_AFTER)]).unwrap_or(0),
    }
}

/// At most `room` bytes of `below`, ending with a sentence if that uses half of the room.
fn whole_sentences(below: &str, room: usize) -> usize {
    if below.len() <= room {
        return below.len();
    }
    let fitting = &below[..below.floor_char_boundary(room)];
    let end = sentence_end(fitting).filter(|end| *end > room / 2);
    end.or(fitting.rfind(' ')).unwrap_or(fitting.len())
}

/// Of the last sentence or line that ends in the text.
fn sentence_end(text: &str) -> Option<usize> {
    let line_end = text.rfind('\n').map(|at| at + 1);
    sentences::ends(text).last().max(line_end)
}
