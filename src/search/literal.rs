//! Finds text exactly as typed, in any letter case.

use std::ops::Range;

use itertools::Itertools;
use regex::RegexBuilder;
use unicode_normalization::UnicodeNormalization;

use crate::base::error::{Error, Result};
use crate::index::{NoteNumber, View};

pub struct Found {
    pub note: NoteNumber,
    pub first: Range<usize>,
    pub count: usize,
}

/// Newest first.
pub fn find(view: &View, text: &str) -> Result<Vec<Found>> {
    // Notes curls quotes as people type, PDFs break lines anywhere, and an accent has two encodings.
    let letter = |letter: char| match letter {
        '\'' | '‘' | '’' => "['‘’]".to_owned(),
        '"' | '“' | '”' => "[\"“”]".to_owned(),
        ' ' => r"\s+".to_owned(),
        _ => regex::escape(&letter.to_string()),
    };
    let text = text.split_whitespace().join(" ");
    let forms = [
        text.nfc().map(letter).join(""),
        text.nfd().map(letter).join(""),
    ];
    let pattern = RegexBuilder::new(&forms.iter().dedup().join("|"))
        .case_insensitive(true)
        .size_limit(64 << 20)
        .build()
        .map_err(Error::internal)?;

    let mut found = Vec::new();
    for note in view.in_stored_order() {
        let text = view.text(note)?;
        let mut matches = pattern.find_iter(&text);
        found.extend(matches.next().map(|first| Found {
            note,
            first: first.range(),
            count: 1 + matches.count(),
        }));
    }
    found.sort_by_key(|found| found.note);
    Ok(found)
}
