//! The passage that a hit shows.

use std::ops::Range;

use itertools::Itertools;

use crate::base::error::Result;
use crate::index::{AttachmentRecord, NoteNumber, View};
use crate::text::words;

pub struct Snippet<'a> {
    /// The passage, under its heading if it has one.
    pub text: String,
    /// The words that matched, as the note writes them.
    pub matched: Vec<String>,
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
    const LONGEST: usize = 1200;
    let record = view.record(note);
    let passage = record.passages.get(passage).copied().unwrap_or_default();
    let text = view.text(note)?;
    let own = &text[passage.span()];
    let matched = words::all(own)
        .filter(|word| !word.is_pair && is_match(passage.first_word + word.position));
    let matched: Vec<String> = matched
        .map(|word| own[word.span].to_owned())
        .unique()
        .collect();
    // A file's name stands in the body, so a hit on it has no passage of the attachment.
    let is_named = |file: &&AttachmentRecord| {
        !matched.is_empty() && matched.iter().all(|word| file.name.contains(word))
    };
    let attachment = record
        .attachment_of(&passage)
        .or_else(|| record.attachments.iter().find(is_named));

    // The title is shown beside the snippet already.
    let after_title = own
        .get(record.title_bytes as usize..)
        .filter(|rest| passage.start == 0 && rest.starts_with('\n'));
    let heading = if passage.heading_start < passage.start {
        &text[passage.heading()]
    } else {
        ""
    };
    let lines = [&heading[..heading.floor_char_boundary(200)]]
        .into_iter()
        .chain(after_title.unwrap_or(own).lines());
    let mut text = lines
        .map(|line| line.split_whitespace().join(" "))
        .filter(|line| !line.is_empty())
        .join("\n");
    text.truncate(text.floor_char_boundary(LONGEST));
    Ok(Snippet {
        text,
        matched,
        attachment,
        page: (passage.page > 0).then_some(passage.page),
    })
}

/// A line of context around a span of a text.
pub fn around(text: &str, span: Range<usize>) -> String {
    const CONTEXT: usize = 100;
    let (start, end) = (
        text.floor_char_boundary(span.start.saturating_sub(CONTEXT)),
        text.ceil_char_boundary(span.end + CONTEXT),
    );
    let words = text[start..end].split_whitespace().join(" ");
    format!(
        "{}{words}{}",
        if start > 0 { "…" } else { "" },
        if end < text.trim_end().len() {
            "…"
        } else {
            ""
        }
    )
}
