//! Finds text exactly as typed, in any letter case.

use itertools::Itertools;
use regex::{Regex, RegexBuilder};
use unicode_normalization::UnicodeNormalization;

use crate::base::error::{Error, Result};
use crate::index::{NoteNumber, View};
use crate::text::case::turkish_partner;

pub struct Found {
    pub note: NoteNumber,

    pub count: usize,
}

pub fn pattern(text: &str) -> Result<Regex> {
    // Notes curls quotes as people type, PDFs break lines anywhere, and an accent has two encodings.
    let letter = |letter: char| match letter {
        '\'' | '‘' | '’' => "['‘’]".to_owned(),
        '"' | '“' | '”' => "[\"“”]".to_owned(),
        ' ' => r"\s+".to_owned(),
        _ => match turkish_partner(letter) {
            Some(partner) => format!("[{letter}{partner}]"),
            None => regex::escape(&letter.to_string()),
        },
    };
    let text = text.split_whitespace().join(" ");
    let forms = [
        text.nfc().map(letter).join(""),
        text.nfd().map(letter).join(""),
    ];
    RegexBuilder::new(&forms.iter().dedup().join("|"))
        .case_insensitive(true)
        .size_limit(64 << 20)
        .build()
        .map_err(Error::internal)
}

/// Newest first.
pub fn find(view: &View, pattern: &Regex) -> Result<Vec<Found>> {
    let mut found = Vec::new();
    for note in view.in_stored_order() {
        let count = pattern.find_iter(&view.text(note)?).count();
        found.extend((count > 0).then_some(Found { note, count }));
    }
    found.sort_by_key(|found| found.note);
    Ok(found)
}
