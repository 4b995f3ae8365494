//! Finds text as typed, in any letter case and any encoding, and with any form of a quote or a dash.

use std::ops::Range;

use itertools::Itertools;
use regex::{Regex, RegexBuilder};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::compose;

use crate::base::error::{Error, Result};
use crate::index::{NoteNumber, View};
use crate::text::case::turkish_partner;
use crate::text::signs;

pub struct Found {
    pub note: NoteNumber,

    pub count: usize,
}

/// What to look for.
pub struct Pattern(Regex);

impl Pattern {
    pub fn new(text: &str) -> Result<Self> {
        let visible = signs::plain(text).split_whitespace().join(" ");
        let source = if visible.is_empty() {
            // An invisible character alone is what the caller is hunting for.
            regex::escape(text.trim())
        } else {
            let letters = visible.nfc().map(any_encoding);
            let letters = letters.collect_vec().join(&format!("[{}]*", invisible()));
            // An emoji's selector belongs to the match.
            letters + "\u{fe0f}?"
        };
        RegexBuilder::new(&source)
            .case_insensitive(true)
            .size_limit(64 << 20)
            .build()
            .map(Self)
            .map_err(Error::internal)
    }

    /// Where a text has it.
    pub fn spans(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        let spans = self.0.find_iter(text).map(|found| found.range());
        spans.filter(|span| !splits_a_letter(text, span.end))
    }
}

/// A letter may be stored whole or in parts, or partly so, and one word can mix these.
fn any_encoding(letter: char) -> String {
    let parts = letter.nfd().collect_vec();
    let encodings = (1..=parts.len()).map(|joined| {
        let (start, rest) = parts.split_at(joined);
        let start = start.iter().copied().nfc();
        start.chain(rest.iter().copied()).map(any_form).join("")
    });
    format!("(?:{})", encodings.dedup().join("|"))
}

fn any_form(letter: char) -> String {
    if letter == ' ' {
        // PDFs break lines anywhere.
        return format!(r"\s(?:[{}]*\s)*", invisible());
    }
    match (signs::forms(letter), turkish_partner(letter)) {
        (Some(forms), _) => format!("[{}]", regex::escape(forms)),
        (None, Some(partner)) => format!("[{letter}{partner}]"),
        (None, None) => regex::escape(&letter.to_string()),
    }
}

/// For the inside of a class.
fn invisible() -> String {
    let ranges = signs::INVISIBLE.iter();
    ranges
        .map(|(first, last)| format!("{first}-{last}"))
        .join("")
}

/// Decomposed, が starts with か and 숙 with 수, but they are other letters.
fn splits_a_letter(text: &str, at: usize) -> bool {
    /// A Korean syllable's consonant and vowel.
    const PARTS_BEFORE: usize = 2;
    let Some(next) = text[at..].chars().next().filter(|next| !next.is_ascii()) else {
        return false;
    };
    let before = text[..at].chars().rev().take(PARTS_BEFORE).collect_vec();
    let last = before.into_iter().rev().nfc().last();
    last.is_some_and(|last| compose(last, next).is_some())
}

/// Newest first.
pub fn find(view: &View, pattern: &Pattern) -> Result<Vec<Found>> {
    let mut found = Vec::new();
    for note in view.in_stored_order() {
        let count = pattern.spans(&view.text(note)?).count();
        found.extend((count > 0).then_some(Found { note, count }));
    }
    found.sort_by_key(|found| found.note);
    Ok(found)
}
