//! The first stage: what a query asks for, beyond its words.

mod syntax;
pub(super) mod time;

use itertools::Itertools;
use jiff::ZonedDateTime;

use self::syntax::{Parsed, TypedFilter};
use self::time::Period;
use super::Request;
use crate::base::error::Result;
use crate::index::View;
use crate::library::Filters;
use crate::text::language::Language;
use crate::text::words;

pub struct Query {
    /// As typed, without its filters. It may be a note's title.
    pub typed: String,
    /// What is searched for: also without the words about time that no note would hold.
    pub text: String,
    pub phrases: Vec<String>,
    pub filters: Vec<TypedFilter>,
    /// The words that asked for the newest note.
    pub latest: Option<String>,
    pub period: Option<Period>,
    /// It has no topic, so the hits are the newest notes.
    pub is_listing: bool,
    pub warnings: Vec<String>,
}

pub fn query(typed: &str, library: &View, now: &ZonedDateTime) -> Query {
    let parsed = Parsed::new(typed, library, now);
    let time = time::read(&parsed.text, now);
    let names_a_time = time.latest.is_some() || time.period.is_some();
    Query {
        is_listing: parsed.text.trim().is_empty() || (names_a_time && has_no_topic(&time.topic)),
        typed: parsed.text,
        text: time.text,
        phrases: parsed.phrases,
        filters: parsed.filters,
        latest: time.latest,
        period: time.period,
        warnings: parsed.warnings,
    }
}

impl Query {
    /// The notes that pass the request's filters and the query's own.
    pub(super) fn narrow(&self, library: &View, request: &Request) -> Result<View> {
        let mut view = request.filters.apply(library, request.now)?;
        for typed in &self.filters {
            let filters = Filters {
                trashed: request.filters.trashed,
                ..typed.filters.clone()
            };
            view = filters.apply(&view, request.now)?;
        }
        Ok(view)
    }
}

/// "what did I write", once "last week" is taken out.
fn has_no_topic(text: &str) -> bool {
    const ABOUT_NOTES: &str = "note notes write wrote written edit edited changed created made added show everything anything";
    let is_about_notes = |word: &str| ABOUT_NOTES.split(' ').contains(&word);
    words::of(text)
        .iter()
        .all(|word| Language::ENGLISH.is_stop_word(word) || is_about_notes(word))
}
