//! The first step: what a query asks for, beyond its words.

mod condition;
mod syntax;
pub(super) mod time;

use std::sync::LazyLock;

use jiff::ZonedDateTime;
use regex::Regex;

use self::condition::Condition;
use self::syntax::Parsed;
use self::time::{Period, Tense};
use super::Request;
use crate::base::error::Result;
use crate::index::View;
use crate::text::language::Language;
use crate::text::words;

#[derive(Default)]
pub struct Query {
    /// As typed, without its filters. It may be a note's title.
    pub typed: String,
    /// What is searched for: also without the words that only frame the question, and those about
    /// time that no note would hold.
    pub text: String,
    /// The same without any words about time.
    pub topic: String,
    pub phrases: Vec<String>,
    pub filters: Vec<Condition>,
    pub exclusions: Vec<Condition>,
    /// The words that asked for the newest note.
    pub latest: Option<String>,
    pub period: Option<Period>,
    pub tense: Tense,
    /// It has no topic, so the hits are the newest notes.
    pub is_listing: bool,
    pub warnings: Vec<String>,
}

pub fn query(request: &Request, library: &View) -> Result<Query> {
    let mut parsed = Parsed::new(request.query, library, request.now)?;
    for words in request.exclude {
        parsed.exclude(words, library, request.now);
    }
    let time = time::read(&parsed.text, request.now);
    let names_a_time = time.latest.is_some() || time.period.is_some();
    Ok(Query {
        is_listing: parsed.text.trim().is_empty() || (names_a_time && has_no_topic(&time.topic)),
        tense: Tense::of(&parsed.text),
        typed: parsed.text,
        text: unframed(&time.text).to_owned(),
        topic: unframed(&time.topic).to_owned(),
        phrases: parsed.phrases,
        filters: parsed.filters,
        exclusions: parsed.exclusions,
        latest: time.latest,
        period: time.period,
        warnings: parsed.warnings,
    })
}

impl Query {
    /// One whose every word is searched for.
    pub(super) fn plain(text: &str) -> Self {
        Self {
            text: text.to_owned(),
            topic: text.to_owned(),
            ..Self::default()
        }
    }

    /// The notes that pass the request's filters and the query's own, less those left out.
    pub(super) fn narrow(&self, library: &View, request: &Request) -> Result<View> {
        let now: &ZonedDateTime = request.now;
        // Naming the trash folder is asking for it, in the query too.
        let mut filters = request.filters.clone();
        for filter in &self.filters {
            filters.trashed |= filter.names_trash(library, now)?;
        }
        let mut view = filters.apply(library, now)?;
        let trashed = view.has_trashed();
        for filter in &self.filters {
            let wanted = filter.notes(library, trashed, now)?;
            view = view.with_only(|note| wanted.has(note));
        }
        self.without_exclusions(view, library, now)
    }

    pub(super) fn without_exclusions(
        &self,
        mut view: View,
        library: &View,
        now: &ZonedDateTime,
    ) -> Result<View> {
        let trashed = view.has_trashed();
        for exclusion in &self.exclusions {
            let unwanted = exclusion.notes(library, trashed, now)?;
            view = view.with_only(|note| !unwanted.has(note));
        }
        Ok(view)
    }
}

/// "customers", of "what did I write about customers". No note says that it was written.
fn unframed(text: &str) -> &str {
    static FRAME: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?ix-u) ^\s* (?:
            (?:what|where|anything|everything) \s+ (?:(?:did|have)\s+)? (?:i|we) \s+
            (?:write|wrote|written|noted?|jot|jotted|say|said) (?:\s+down)?
          | (?:(?:show|find|list)\s+(?:me\s+)?)? (?:(?:my|all|the|any|a|that)\s+)* notes?
        ) \s+ (?:about|on|regarding) \s+";
        Regex::new(pattern).unwrap()
    });
    let rest = FRAME.find(text).map_or(text, |frame| &text[frame.end()..]);
    if rest.contains(char::is_alphanumeric) {
        rest
    } else {
        text
    }
}

/// "what did I write", once "last week" is taken out.
fn has_no_topic(text: &str) -> bool {
    const ABOUT_NOTES: &str = "note notes write wrote written edit edited change changed changes updated new created made added show everything anything";
    let is_about_notes = |word: &str| ABOUT_NOTES.split(' ').any(|known| known == word);
    words::of(text)
        .iter()
        .all(|word| Language::ENGLISH.is_stop_word(word) || is_about_notes(word))
}
