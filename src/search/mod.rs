//! A query and filters to ranked hits.

mod confidence;
mod exact;
mod filter;
mod fusion;
mod keyword;
pub mod literal;
mod query;
mod rank;
pub mod snippet;
mod terms;
mod time;

pub use confidence::is_convincing;
pub use filter::{Filters, Place};
pub use rank::Hit;
pub use terms::Correction;
pub use time::Period;

use std::cmp::Reverse;

use itertools::Itertools;
use jiff::ZonedDateTime;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::query::Query;
use self::rank::Ranking;
use crate::base::error::Result;
use crate::index::{NoteNumber, Occurrence, View};
use crate::model::Embedder;
use crate::note::Header;
use crate::text::language::Language;
use crate::text::words;

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema, clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    #[default]
    Hybrid,
    Keyword,
    Semantic,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema, clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum Sort {
    #[default]
    Relevance,
    Modified,
    Created,
    Title,
}

impl Sort {
    /// Dates sort newest first, titles from A to Z.
    pub fn key(self, note: &Header) -> impl Ord + use<> {
        match self {
            Self::Relevance => (Reverse(None), Vec::new()),
            Self::Modified => (Reverse(Some(note.modified)), Vec::new()),
            Self::Created => (Reverse(Some(note.created)), Vec::new()),
            Self::Title => (Reverse(None), words::of(&note.title)),
        }
    }
}

pub struct Request<'a> {
    pub query: &'a str,
    pub filters: &'a Filters,
    pub mode: Mode,
    pub sort: Sort,
    pub now: &'a ZonedDateTime,
    /// Without one, any mode is keyword search.
    pub embedder: Option<&'a Embedder>,
}

pub struct Outcome {
    /// The notes that were searched.
    pub view: View,
    pub hits: Vec<Hit>,
    /// The query had no topic, so the hits are the newest notes.
    pub is_listing: bool,
    pub filters: Vec<String>,
    pub latest: Option<String>,
    pub period: Option<Period>,
    pub corrections: Vec<Correction>,
    pub warnings: Vec<String>,
    /// Where the query's words stand, each list in order.
    matched: Vec<Vec<Occurrence>>,
}

impl Outcome {
    pub fn snippet(&self, hit: &Hit) -> Result<snippet::Snippet<'_>> {
        let is_match = |position| {
            self.matched.iter().any(|places| {
                places
                    .binary_search(&Occurrence {
                        note: hit.note,
                        position,
                    })
                    .is_ok()
            })
        };
        snippet::of(&self.view, hit.note, hit.passage, is_match)
    }
}

pub fn search(library: &View, request: &Request) -> Result<Outcome> {
    let query = Query::parse(request.query, library, request.now);
    let mut view = request.filters.apply(library, request.now)?;
    for (_, filter) in &query.filters {
        view = Filters {
            trashed: request.filters.trashed,
            ..filter.clone()
        }
        .apply(&view, request.now)?;
    }
    let reading = time::read(&query.text, request.now);
    let is_listing = query.text.trim().is_empty()
        || ((reading.latest.is_some() || reading.period.is_some()) && has_no_topic(&reading.topic));

    let mut ranking = Ranking::new(&view);
    if is_listing {
        ranking.add_all();
    } else {
        ranking.add_lists(library, &reading.text, &query.phrases, request)?;
    }
    if !query.text.trim().is_empty() && request.mode != Mode::Semantic {
        ranking.add_titles(&query.text)?;
    }
    let (mut hits, corrections, matched) =
        ranking.finish(reading.period.as_ref(), request.now.timestamp());

    let sort = if request.sort == Sort::Relevance && reading.latest.is_some() {
        Sort::Modified
    } else {
        request.sort
    };
    if sort != Sort::Relevance {
        let is_contender = confidence::contenders(&hits);
        // "latest" is only a reading, so it gives way to exact strings and to a period. An explicit sort does not.
        let is_reading = request.sort == Sort::Relevance;
        hits.sort_by_cached_key(|hit| {
            let key = (is_listing || is_contender(hit) || (!is_reading && is_convincing(hit)))
                .then(|| {
                    (
                        Reverse(is_reading && hit.period > 1.0),
                        sort.key(&view.record(hit.note).header),
                    )
                });
            (
                Reverse(if is_reading { hit.tier() } else { 0 }),
                key.is_none(),
                key,
            )
        });
    }
    Ok(Outcome {
        hits,
        is_listing,
        filters: query.filters.into_iter().map(|(words, _)| words).collect(),
        latest: reading.latest,
        period: reading.period,
        corrections,
        warnings: query.warnings,
        matched,
        view,
    })
}

/// The notes that have these words in a row, and how often.
pub fn phrase_counts(view: &View, words: &[String]) -> Result<Vec<(NoteNumber, u32)>> {
    let notes = exact::phrase(view, words)?
        .into_iter()
        .map(|run| run.start.note);
    Ok(notes
        .dedup_with_count()
        .map(|(count, note)| (note, count as u32))
        .collect())
}

/// "what did I write", once "last week" is taken out.
fn has_no_topic(text: &str) -> bool {
    const ABOUT_NOTES: [&str; 14] = [
        "note",
        "notes",
        "write",
        "wrote",
        "written",
        "edit",
        "edited",
        "changed",
        "created",
        "made",
        "added",
        "show",
        "everything",
        "anything",
    ];
    words::of(text)
        .iter()
        .all(|word| Language::ENGLISH.is_stop_word(word) || ABOUT_NOTES.contains(&word.as_str()))
}

#[cfg(test)]
mod tests;
