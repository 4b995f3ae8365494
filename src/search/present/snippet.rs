//! The passage that a hit shows.

use std::ops::Range;

use itertools::Itertools;

use crate::base::error::Result;
use crate::index::{AttachmentRecord, Feature, NoteNumber, Passage, Record, View};
use crate::text::words;

pub struct Snippet<'a> {
    /// The passage, under its heading if it has one.
    pub text: String,
    /// The words that matched, as the note writes them.
    pub matched: Vec<String>,
    /// Whether any of them is more than a tag.
    pub matches_prose: bool,
    /// Where the passage starts in the indexed text.
    pub at: usize,
    pub attachment: Option<&'a AttachmentRecord>,
    pub page: Option<u32>,
}

/// `is_match` tells by its position whether a word matched.
pub fn of(
    view: &View,
    note: NoteNumber,
    passage: usize,
    is_match: impl Fn(u32) -> bool,
) -> Result<Snippet<'_>> {
    let record = view.record(note);
    let passage = record.passages.get(passage).copied().unwrap_or_default();
    let text = view.text(note)?;
    let own = &text[passage.span()];
    let spans = words::all(own)
        .filter(|word| !word.is_pair && is_match(passage.first_word + word.position))
        .map(|word| word.span)
        .collect_vec();
    let matched = spans
        .iter()
        .map(|span| own[span.clone()].to_owned())
        .unique()
        .collect_vec();
    let is_in_tag = |span: &Range<usize>| {
        own[..span.end]
            .rsplit(char::is_whitespace)
            .next()
            .is_some_and(|piece| piece.starts_with('#'))
    };
    // A file's name stands in the body, so a hit on it has no passage of the attachment.
    let is_named = |file: &&AttachmentRecord| {
        !matched.is_empty() && matched.iter().all(|word| file.name.contains(word))
    };
    let attachment = record
        .attachment_of(&passage)
        .or_else(|| record.attachments.iter().find(is_named));

    Ok(Snippet {
        text: shown(record, &passage, &text),
        matches_prose: !spans.iter().all(is_in_tag),
        at: passage.start as usize,
        matched,
        attachment,
        page: (passage.page > 0).then_some(passage.page),
    })
}

/// The passage with its ticks, under its heading and its table's header.
fn shown(record: &Record, passage: &Passage, text: &str) -> String {
    const LONGEST: usize = 1200;
    const LONGEST_HEADING: usize = 200;
    let mut span = passage.span();
    // The title is shown beside the snippet already.
    let title_end = record.title_bytes as usize;
    if span.start == 0 && title_end < span.end && text[title_end..].starts_with('\n') {
        span.start = title_end;
    }
    let heading = (passage.heading_start < passage.start).then(|| &text[passage.heading()]);
    let above = heading
        .into_iter()
        .chain(table_header(record, text, span.start));
    let own = record.with_ticks(text, span);
    let lines = above
        .map(|line| &line[..line.floor_char_boundary(LONGEST_HEADING)])
        .chain(own.lines());
    let mut shown = lines
        .map(|line| line.split_whitespace().join(" "))
        .filter(|line| !line.is_empty())
        .join("\n");
    shown.truncate(shown.floor_char_boundary(LONGEST));
    shown
}

/// The first row of the table in which a place lies, unless it lies in that row.
fn table_header<'a>(record: &Record, text: &'a str, at: usize) -> Option<&'a str> {
    let is_row = |line: &&str| line.contains(['|', '\t']);
    let line_start = text[..at]
        .rfind('\n')
        .filter(|_| record.features.contains(&Feature::Table))?;
    text[line_start + 1..].lines().next().filter(is_row)?;
    text[..line_start].rsplit('\n').take_while(is_row).last()
}

/// A line of context around a span of a text.
pub fn around(record: &Record, text: &str, span: Range<usize>) -> String {
    const CONTEXT: usize = 100;
    let (start, end) = (
        text.floor_char_boundary(span.start.saturating_sub(CONTEXT)),
        text.ceil_char_boundary(span.end + CONTEXT),
    );
    let words = record
        .with_ticks(text, start..end)
        .split_whitespace()
        .join(" ");
    let header =
        table_header(record, text, span.start).filter(|header| !words.contains(header.trim()));
    let header = header
        .map(|header| format!("{}\n", &header[..header.floor_char_boundary(2 * CONTEXT)]))
        .unwrap_or_default();
    format!(
        "{header}{}{words}{}",
        if start > 0 { "…" } else { "" },
        if end < text.trim_end().len() {
            "…"
        } else {
            ""
        }
    )
}
