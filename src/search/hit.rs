//! A ranked note or passage, and the reasons for its rank.

use std::cmp::Ordering;

use schemars::JsonSchema;
use serde::Serialize;

use super::Newer;
use super::retrieve::{KeywordMatch, SemanticMatch};
use super::score::{self, Opinion};
use crate::index::NoteNumber;

#[derive(Clone, Debug)]
pub struct Hit {
    pub note: NoteNumber,
    /// A higher tier comes first, whatever else is said: one for each exact string.
    pub tier: usize,
    /// The number of the passage to show.
    pub passage: usize,
    /// Where words and meaning point to different passages, the one that is not shown.
    pub other_passage: Option<usize>,
    pub is_in_period: bool,
    pub by_query: Support,
    pub by_wordings: Option<Support>,
    /// The reranker's, for the query alone and for the query with its wordings.
    pub logit: Option<f32>,
    pub wordings_logit: Option<f32>,
    /// By the query alone, and if the wordings are apt.
    pub alone: Opinion,
    pub reworded: Opinion,
    /// Its place by the formula alone, from 1.
    pub formula_rank: usize,
    /// The odds that it answers the query, by the scorer.
    pub odds: f64,
    /// Not far behind the best hit. If no hit is strong, these are the ones to sort.
    pub is_contender: bool,
    /// Probable by itself, however far behind the best. A timeline has all of these.
    pub is_likely: bool,
    pub is_strong: bool,
    /// Its probability, or the formula's product where that alone orders the hits.
    pub merit: f64,
    /// Later notes that may replace it, the likeliest first.
    pub newer: Vec<Newer>,
    pub explanation: Explanation,
}

impl Hit {
    pub fn probability(&self) -> f64 {
        score::probability(self.odds)
    }

    pub fn score(&self) -> f64 {
        self.tier as f64 + self.merit
    }

    pub fn best_first(a: &Self, b: &Self) -> Ordering {
        let place = |hit: &Self| (hit.formula_rank, hit.note, hit.passage);
        b.score()
            .total_cmp(&a.score())
            .then(place(a).cmp(&place(b)))
    }
}

/// What one text, the query or its wordings, says for a hit.
#[derive(Clone, Copy, Debug, Default)]
pub struct Support {
    pub words: KeywordMatch,
    pub meaning: Option<SemanticMatch>,
    pub deep_meaning: Option<SemanticMatch>,
    pub keyword: Option<ListRank>,
    pub semantic: Option<ListRank>,
    /// The deep model's list has no vote in the formula.
    pub deep: Option<ListRank>,
    pub keyword_damping: f32,
    /// What each list adds to the fused score.
    pub keyword_vote: f32,
    pub semantic_vote: f32,
}

impl Support {
    pub fn votes(&self) -> f32 {
        self.keyword_vote + self.semantic_vote
    }
}

/// Every part of a hit's score.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Explanation {
    pub keyword: Option<ListRank>,
    pub semantic: Option<ListRank>,
    /// The deep model's list, which only the probability heeds
    pub deep: Option<ListRank>,
    /// Below 1 where the passage's meaning does not bear its words out
    #[serde(rename = "credence")]
    pub keyword_damping: f32,
    /// What the other wordings add to `fused`
    pub also: Option<f32>,
    pub fused: f32,
    pub title_boost: f32,
    pub recency: f32,
    pub period_boost: f32,
    /// The exact strings of the query that the note holds
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub exact: Vec<String>,
    pub word_share: f32,
    /// Absent if the reranker did not read this hit
    pub rerank: Option<Reranked>,
    /// That the note answers the query
    pub probability: f32,
}

impl Explanation {
    pub fn product(&self) -> f32 {
        self.fused * self.title_boost * self.recency * self.period_boost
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
