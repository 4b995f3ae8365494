//! What a caller asks of a search.

use std::cmp::Reverse;
use std::sync::LazyLock;

use jiff::{Timestamp, ZonedDateTime};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Scorer;
use crate::index::Record;
use crate::library::Filters;
use crate::model::{Embedder, Reranker};
use crate::text::words;

pub struct Request<'a> {
    pub query: &'a str,
    /// Other wordings of the query. They are plain text, and only vote.
    pub also: &'a [String],
    pub filters: &'a Filters,
    /// Words, phrases and filters whose notes are left out.
    pub exclude: &'a [String],
    pub mode: Mode,
    pub sort: Sort,
    pub now: &'a ZonedDateTime,
    /// Without one, any mode is keyword search.
    pub embedder: Option<&'a Embedder>,
    /// The larger model. Only the scorer heeds it.
    pub deep: Option<&'a Embedder>,
    pub reranker: Option<&'a Reranker>,
    pub scorer: &'a Scorer,
    /// If not, the formula alone orders the hits, and the scorer only says which are strong.
    pub orders_by_probability: bool,
    pub grain: Grain,
}

impl<'a> Request<'a> {
    /// For the live notes that best answer a query, by keyword until it is given the models.
    pub fn new(query: &'a str, now: &'a ZonedDateTime) -> Self {
        static NO_FILTERS: LazyLock<Filters> = LazyLock::new(Filters::default);
        Self {
            query,
            also: &[],
            filters: &NO_FILTERS,
            exclude: &[],
            mode: Mode::default(),
            sort: Sort::default(),
            now,
            embedder: None,
            deep: None,
            reranker: None,
            scorer: Scorer::fitted(),
            orders_by_probability: true,
            grain: Grain::Notes,
        }
    }
}

/// What a hit is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Grain {
    Notes,
    /// `part` keeps to the body (0) or to one attachment.
    Passages {
        part: Option<u32>,
    },
}

impl Grain {
    pub(super) fn takes(self, record: &Record, passage: usize) -> bool {
        match self {
            Self::Passages { part: Some(part) } => record.passages[passage].part == part,
            _ => true,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    #[default]
    Hybrid,
    Keyword,
    Semantic,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Sort {
    #[default]
    Relevance,
    Modified,
    Created,
    Title,
    Oldest,
}

/// Smaller keys come first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum SortKey {
    AsRanked,
    NewestFirst(Reverse<Timestamp>),
    OldestFirst(Timestamp),
    Alphabetical(Vec<String>),
}

impl Sort {
    /// `passage` is the one that is shown.
    pub fn key(self, record: &Record, passage: usize) -> SortKey {
        let note = &record.header;
        match self {
            Self::Relevance => SortKey::AsRanked,
            Self::Modified => SortKey::NewestFirst(Reverse(note.modified)),
            Self::Created => SortKey::NewestFirst(Reverse(note.created)),
            Self::Title => SortKey::Alphabetical(words::of(&note.title)),
            Self::Oldest => SortKey::OldestFirst(record.written(passage)),
        }
    }
}
