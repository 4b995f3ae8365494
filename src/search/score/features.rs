//! What the scorer knows of a hit. After a change here, `make fit` fits the weights anew.

use itertools::Itertools;
use jiff::Timestamp;

use crate::index::View;
use crate::math::network::Feature;
use crate::search::hit::Support;
use crate::search::retrieve::{Found, Retrieved};
use crate::search::understand::time::Tense;
use crate::search::{Grain, Hit, ListRank, Query, Request};
use crate::text::words;

/// Keeps the logarithm of no votes finite.
const FEWEST_VOTES: f32 = 1e-3;

/// Among fewer notes or passages than this, any one stands out more easily.
const MANY: usize = 100;

/// The search as a whole, against which each hit is measured.
pub struct Field<'a> {
    view: &'a View,
    query: &'a Query,
    grain: Grain,
    by_query: Best,
    by_wordings: Option<Best>,
    /// How many notes or passages could have been hits.
    searched: usize,
    query_words: usize,
    /// It is more than keywords.
    is_sentence: bool,
    /// When each hit was written, in order.
    dates: Vec<Timestamp>,
}

/// The highest that one text, the query or its wordings, reaches in any hit.
struct Best {
    cosine: Option<f32>,
    deep_cosine: Option<f32>,
    bm25: f32,
    share: f32,
}

impl Best {
    fn of(found: &Found) -> Self {
        let words = || found.keyword.iter();
        Self {
            cosine: found.semantic.iter().map(|own| own.cosine).reduce(f32::max),
            deep_cosine: found.deep.iter().map(|own| own.cosine).reduce(f32::max),
            bm25: words()
                .map(|own| own.score)
                .fold(f32::MIN_POSITIVE, f32::max),
            share: words().map(|own| own.share).fold(0.0, f32::max),
        }
    }

    /// What that text says for a hit.
    fn features(&self, support: &Support) -> [Feature; 11] {
        let Support { words, meaning, .. } = support;
        let cosine = meaning.map(|meaning| meaning.cosine);
        [
            ("votes", Some((support.votes() + FEWEST_VOTES).ln())),
            ("cosine", cosine),
            (
                "below_best_cosine",
                self.cosine.zip(cosine).map(|(best, own)| best - own),
            ),
            ("cosine_trust", cosine.map(|_| trust(support.semantic))),
            (
                "line_gain",
                meaning.map(|own| own.cosine_with_lines() - own.cosine),
            ),
            ("bm25", Some(words.score.ln_1p())),
            ("share_of_best_bm25", Some(words.score / self.bm25)),
            ("bm25_trust", Some(trust(support.keyword))),
            ("share", Some(words.share)),
            ("best_share", Some(self.share)),
            ("title_share", Some(words.title_share)),
        ]
    }

    fn deep_features(&self, support: &Support) -> [Feature; 4] {
        let (meaning, best) = (support.deep_meaning, self.deep_cosine);
        let cosine = meaning.map(|meaning| meaning.cosine);
        [
            ("deep_cosine", cosine),
            (
                "deep_below_best",
                best.zip(cosine).map(|(best, own)| best - own),
            ),
            ("deep_trust", cosine.map(|_| trust(support.deep))),
            (
                "deep_line_gain",
                meaning.map(|own| own.cosine_with_lines() - own.cosine),
            ),
        ]
    }
}

fn trust(rank: Option<ListRank>) -> f32 {
    rank.map_or(0.0, |rank| rank.trust).ln_1p()
}

pub fn of_wordings(retrieved: &Retrieved) -> Vec<Feature> {
    let best = Best::of(&retrieved.by_query);
    vec![
        ("agreement", retrieved.agreement),
        ("best_cosine", best.cosine),
        ("best_share", Some(best.share)),
    ]
}

impl<'a> Field<'a> {
    pub fn new(
        view: &'a View,
        query: &'a Query,
        retrieved: &Retrieved,
        request: &Request,
        hits: &[Hit],
    ) -> Self {
        let written = |hit: &Hit| view.record(hit.note).written(hit.passage);
        let language = view.main_language();
        Self {
            view,
            query,
            grain: request.grain,
            by_query: Best::of(&retrieved.by_query),
            by_wordings: retrieved.by_wordings.as_ref().map(Best::of),
            searched: match request.grain {
                Grain::Notes => view.notes().count(),
                Grain::Passages { .. } => view.notes().map(|(_, own)| own.passages.len()).sum(),
            },
            query_words: retrieved
                .by_query
                .words
                .iter()
                .filter(|word| word.share > 0.0)
                .count(),
            is_sentence: words::all(&query.topic).any(|word| language.is_stop_word(&word.text)),
            dates: hits.iter().map(written).sorted().collect(),
        }
    }

    pub fn alone(&self, hit: &Hit) -> Vec<Feature> {
        let mut features = self.without_logit(hit);
        features.push(("logit", hit.logit));
        features
    }

    /// `None` without wordings. Theirs follow the query's, under the same names.
    pub fn reworded(&self, hit: &Hit) -> Option<Vec<Feature>> {
        let of_wordings = self.by_wordings.as_ref()?.features(&hit.by_wordings?);
        let mut features = self.without_logit(hit);
        features.push(("logit", hit.wordings_logit));
        features.extend(of_wordings);
        Some(features)
    }

    fn without_logit(&self, hit: &Hit) -> Vec<Feature> {
        let record = self.view.record(hit.note);
        let (words, passages) = match (self.grain, record.passages.get(hit.passage)) {
            (Grain::Passages { .. }, Some(passage)) => (passage.words, 1),
            _ => (record.body_words, record.passages.len().max(1)),
        };
        let written = record.written(hit.passage);
        let asks_for_former = self.query.tense == Tense::Former;
        let period = self.query.period.as_ref();
        let mut features = self.by_query.features(&hit.by_query).to_vec();
        features.extend(self.by_query.deep_features(&hit.by_query));
        features.extend([
            ("words", Some((words as f32).ln_1p())),
            ("passages", Some((passages as f32).ln())),
            ("searched", Some((self.searched.min(MANY) as f32).ln())),
            ("query_words", Some((self.query_words as f32).ln_1p())),
            ("is_sentence", Some(self.is_sentence.into())),
            (
                "is_english",
                Some(self.view.detected().is_mostly_english().into()),
            ),
            ("lateness", asks_for_former.then(|| self.lateness(written))),
            ("in_period", period.map(|_| hit.is_in_period.into())),
            (
                "after_period",
                period.map(|period| (written >= period.range.end).into()),
            ),
        ]);
        features
    }

    /// From -0.5 for the earliest hit to 0.5 for the latest.
    fn lateness(&self, written: Timestamp) -> f32 {
        let earlier = self.dates.partition_point(|date| *date < written);
        let not_later = self.dates.partition_point(|date| *date <= written);
        (earlier + not_later) as f32 / (2 * self.dates.len()) as f32 - 0.5
    }
}
