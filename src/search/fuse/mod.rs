//! The third step: the formula's score for each candidate, from its place in each list.

mod formula;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use self::formula::{MEANING_WEIGHT, Scored, WORDINGS_WEIGHT};
use super::hit::Support;
use super::retrieve::{ExactMatch, Found, Retrieved};
use super::{Explanation, Grain, Hit, Query, Request};
use crate::index::{NoteNumber, View};

/// What a hit stands for: a note, or one of its passages.
type Unit = (NoteNumber, Option<usize>);

/// Best first.
pub fn hits(view: &View, query: &Query, retrieved: &Retrieved, request: &Request) -> Vec<Hit> {
    let fusion = Fusion {
        view,
        query,
        retrieved,
        request,
    };
    let by_query = fusion.supports(&retrieved.by_query);
    let wordings = retrieved.by_wordings.as_ref();
    let by_wordings = wordings.map(|found| fusion.supports(found));

    let supported = by_query.iter().chain(by_wordings.iter().flatten());
    let voted = supported.filter(|(_, support)| support.votes() > 0.0 || support.deep.is_some());
    let units = voted.map(|(unit, _)| *unit).chain(fusion.unvoted_units());
    let mut hits = units
        .unique()
        .map(|unit| {
            let support_in = |supports: &Supports| supports.get(&unit).copied().unwrap_or_default();
            fusion.hit(
                unit,
                support_in(&by_query),
                by_wordings.as_ref().map(support_in),
            )
        })
        .collect_vec();
    hits.sort_unstable_by(Hit::best_first);
    for (hit, rank) in hits.iter_mut().zip(1..) {
        hit.formula_rank = rank;
    }
    hits
}

type Supports = FxHashMap<Unit, Support>;

struct Fusion<'a> {
    view: &'a View,
    query: &'a Query,
    retrieved: &'a Retrieved,
    request: &'a Request<'a>,
}

impl Fusion<'_> {
    fn unit(&self, note: NoteNumber, passage: usize) -> Unit {
        (
            note,
            (self.request.grain != Grain::Notes).then_some(passage),
        )
    }

    /// Those that are hits without a vote: the notes of a listing, and the holders of an exact string.
    fn unvoted_units(&self) -> Vec<Unit> {
        if self.query.is_listing {
            let notes = self.view.notes();
            return notes.map(|(note, _)| self.unit(note, 0)).collect();
        }
        let holders = self.retrieved.exact.iter();
        holders
            .map(|(note, exact)| (*note, exact.passage.unwrap_or(0)))
            .filter(|(note, passage)| self.request.grain.takes(self.view.record(*note), *passage))
            .map(|(note, passage)| self.unit(note, passage))
            .collect()
    }

    fn supports(&self, found: &Found) -> Supports {
        let mut supports = Supports::default();
        let by_words = found.keyword.iter().map(|words| {
            let unit = self.unit(words.note, words.passage);
            supports.entry(unit).or_default().words = *words;
            Scored {
                unit,
                score: words.score,
                weight: formula::keyword_weight(words.share),
            }
        });
        for (unit, rank) in formula::ranks(by_words) {
            supports.entry(unit).or_default().keyword = Some(rank);
        }
        let by_meaning = found.semantic.iter().map(|meaning| {
            let unit = self.unit(meaning.note, meaning.passage);
            supports.entry(unit).or_default().meaning = Some(*meaning);
            Scored {
                unit,
                score: meaning.cosine,
                weight: MEANING_WEIGHT,
            }
        });
        for (unit, rank) in formula::ranks(by_meaning) {
            supports.entry(unit).or_default().semantic = Some(rank);
        }
        let by_depth = found.deep.iter().map(|meaning| {
            let unit = self.unit(meaning.note, meaning.passage);
            supports.entry(unit).or_default().deep_meaning = Some(*meaning);
            Scored {
                unit,
                score: meaning.cosine,
                weight: MEANING_WEIGHT,
            }
        });
        for (unit, rank) in formula::ranks(by_depth) {
            supports.entry(unit).or_default().deep = Some(rank);
        }
        supports.values_mut().for_each(|support| self.vote(support));
        supports
    }

    fn vote(&self, support: &mut Support) {
        // Evidence is calibrated on English notes. In other languages, damping costs more hits than it saves.
        let may_damp = self.view.detected().is_mostly_english();
        support.keyword_damping = match support.meaning.filter(|_| may_damp) {
            Some(meaning) => formula::keyword_damping(support.words.share, meaning.cosine),
            None => 1.0,
        };
        let keyword = support.keyword.filter(|_| self.retrieved.ranks_by_words);
        support.keyword_vote = keyword.map_or(0.0, |rank| support.keyword_damping * rank.vote);
        support.semantic_vote = support.semantic.map_or(0.0, |rank| rank.vote);
    }

    fn hit(
        &self,
        (note, own_passage): Unit,
        by_query: Support,
        by_wordings: Option<Support>,
    ) -> Hit {
        let header = &self.view.record(note).header;
        let exact = self.retrieved.exact.get(&note).filter(|exact| {
            own_passage.is_none_or(|passage| passage == exact.passage.unwrap_or(0))
        });
        let period = self.query.period.as_ref();
        let is_in_period = period.is_some_and(|period| period.covers(header));
        let wordings_weight = WORDINGS_WEIGHT * self.retrieved.aptness as f32;
        let also = by_wordings.map(|support| wordings_weight * support.votes());
        let explanation = Explanation {
            keyword: by_query.keyword.filter(|_| self.retrieved.ranks_by_words),
            semantic: by_query.semantic,
            deep: by_query.deep,
            keyword_damping: if by_query.keyword.is_some() {
                by_query.keyword_damping
            } else {
                1.0
            },
            also,
            fused: if self.query.is_listing {
                formula::LISTED
            } else {
                by_query.votes() + also.unwrap_or(0.0)
            },
            title_boost: formula::title_boost(by_query.words.title_share),
            recency: formula::recency(header.modified, self.request.now.timestamp()),
            period_boost: if is_in_period {
                formula::PERIOD_BOOST
            } else {
                1.0
            },
            exact: exact.map(|exact| exact.strings.clone()).unwrap_or_default(),
            word_share: by_query.words.share,
            rerank: None,
            probability: 0.0,
        };
        // A passage with an exact string is always the one to show.
        let passages = match own_passage.or(exact.and_then(|exact| exact.passage)) {
            Some(passage) => vec![passage],
            None => {
                let trusted = by_wordings.filter(|_| self.retrieved.trusts_wordings());
                let wordings = trusted.map(|support| (support, wordings_weight));
                likeliest_passages([(by_query, 1.0)].into_iter().chain(wordings))
            }
        };
        Hit {
            note,
            tier: exact.map_or(0, ExactMatch::tier),
            passage: passages.first().copied().unwrap_or(0),
            other_passage: passages.get(1).copied(),
            is_in_period,
            by_query,
            by_wordings,
            logit: None,
            wordings_logit: None,
            alone: Default::default(),
            reworded: Default::default(),
            formula_rank: 0,
            odds: 0.0,
            is_contender: false,
            is_likely: false,
            is_strong: false,
            merit: explanation.product().into(),
            newer: Vec::new(),
            explanation,
        }
    }
}

/// Each list gives its vote to the passage that it chose. The one with the most comes first.
fn likeliest_passages(weighted: impl Iterator<Item = (Support, f32)>) -> Vec<usize> {
    let mut votes = Vec::<(usize, f32)>::new();
    let mut add = |passage: usize, vote: f32| match votes.iter_mut().find(|own| own.0 == passage) {
        Some((_, sum)) => *sum += vote,
        None => votes.push((passage, vote)),
    };
    for (support, weight) in weighted {
        let words = support.words;
        // Words that stand only in the title say nothing about which passage to show.
        if words.share > words.title_share + 1e-3 {
            // Votes are far below 1, so a passage with half of the words beats any cosine.
            let has_most_words = f32::from(words.share >= 0.5);
            add(
                words.passage,
                weight * (support.keyword_vote + has_most_words),
            );
        }
        if let Some(meaning) = support.meaning {
            let passage = meaning.line.map_or(meaning.passage, |line| line.passage);
            add(passage, weight * support.semantic_vote);
        }
        // A line that stands out says more than any passage does.
        let has_line = support.meaning.is_some_and(|own| own.line.is_some());
        if let Some((meaning, rank)) = support.deep_meaning.zip(support.deep).filter(|_| !has_line)
        {
            add(meaning.passage, weight * rank.vote);
        }
    }
    votes.sort_by(|a, b| b.1.total_cmp(&a.1));
    votes.into_iter().map(|(passage, _)| passage).collect()
}
