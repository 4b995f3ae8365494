//! A ranked note, and the reasons for its rank.

use schemars::JsonSchema;
use serde::Serialize;

use crate::index::NoteNumber;

#[derive(Clone, Debug)]
pub struct Hit {
    pub note: NoteNumber,
    pub score: f32,
    /// A higher tier comes first, whatever the formula says: one for each exact string.
    pub tier: usize,
    /// The number of the passage to show.
    pub passage: usize,
    pub is_convincing: bool,
    /// Near enough to the best hit to be put in another order than by score.
    pub is_contender: bool,
    pub is_in_period: bool,
    pub explanation: Explanation,
}

/// Every part of a hit's score.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Explanation {
    pub keyword: Option<ListRank>,
    pub semantic: Option<ListRank>,
    /// Below 1 where the passage's meaning does not bear its words out
    #[serde(rename = "credence")]
    pub keyword_damping: f32,
    pub fused: f32,
    pub title_boost: f32,
    pub recency: f32,
    pub period_boost: f32,
    /// The exact strings of the query that the note holds
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub exact: Vec<String>,
    pub word_share: f32,
}

/// A note's place in the keyword list or the semantic list.
#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
pub struct ListRank {
    pub rank: usize,
    /// BM25, or the cosine
    pub score: f32,
    /// How far it stands out from the rest of the list, in standard deviations
    pub trust: f32,
    /// The weight of the list for this note
    pub weight: f32,
    /// What the list adds to the fused score, before damping
    pub vote: f32,
}
