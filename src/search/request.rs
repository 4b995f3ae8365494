//! What a caller asks of a search.

use std::cmp::Reverse;

use jiff::{Timestamp, ZonedDateTime};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::library::Filters;
use crate::model::{Embedder, Reranker};
use crate::note::Header;
use crate::text::words;

pub struct Request<'a> {
    pub query: &'a str,
    pub filters: &'a Filters,
    /// Words, phrases and filters whose notes are left out.
    pub exclude: &'a [String],
    pub mode: Mode,
    pub sort: Sort,
    pub now: &'a ZonedDateTime,
    /// Without one, any mode is keyword search.
    pub embedder: Option<&'a Embedder>,
    /// Without one, the first stage answers.
    pub reranker: Option<&'a Reranker>,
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
}

/// Smaller keys come first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum SortKey {
    AsRanked,
    NewestFirst(Reverse<Timestamp>),
    Alphabetical(Vec<String>),
}

impl Sort {
    pub fn key(self, note: &Header) -> SortKey {
        match self {
            Self::Relevance => SortKey::AsRanked,
            Self::Modified => SortKey::NewestFirst(Reverse(note.modified)),
            Self::Created => SortKey::NewestFirst(Reverse(note.created)),
            Self::Title => SortKey::Alphabetical(words::of(&note.title)),
        }
    }
}
