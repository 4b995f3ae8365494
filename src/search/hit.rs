//! A ranked note, and the reasons for its rank.

use std::cmp::Ordering;

use schemars::JsonSchema;
use serde::Serialize;

use crate::index::NoteNumber;

#[derive(Clone, Debug)]
pub struct Hit {
    pub note: NoteNumber,
    /// A higher tier comes first, whatever the formula says: one for each exact string.
    pub tier: usize,
    /// The number of the passage to show.
    pub passage: usize,
    /// Where words and meaning point to different passages, the one that is not shown.
    pub other_passage: Option<usize>,
    /// From 0 to 1: closeness in meaning, and the share of the query's words in the passage.
    pub evidence: f32,
    /// It is likely to be what was asked for.
    pub is_strong: bool,
    /// Near the best hit in evidence. If no hit is strong, these are the ones to sort.
    pub is_contender: bool,
    pub is_in_period: bool,
    pub explanation: Explanation,
}

impl Hit {
    /// The product stays below 1, so adding the tier keeps scores in the order of the hits.
    pub fn score(&self) -> f64 {
        self.tier as f64 + f64::from(self.explanation.product())
    }

    pub fn best_first(a: &Self, b: &Self) -> Ordering {
        b.score().total_cmp(&a.score()).then(a.note.cmp(&b.note))
    }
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
    /// Absent if the second stage did not read this hit
    pub rerank: Option<Reranked>,
    pub rerank_boost: Option<f32>,
}

impl Explanation {
    pub fn product(&self) -> f32 {
        self.fused
            * self.title_boost
            * self.recency
            * self.period_boost
            * self.rerank_boost.unwrap_or(1.0)
    }
}

#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Reranked {
    pub logit: f32,
    pub first_stage_rank: usize,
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
