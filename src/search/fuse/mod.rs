//! The third stage: one score for each note, from its place in each list.

mod confidence;
mod formula;

use itertools::Itertools;
use jiff::Timestamp;
use rustc_hash::FxHashMap;

use self::confidence::Evidence;
use self::formula::Scored;
use super::retrieve::{ExactMatch, KeywordMatch, Retrieved, SemanticMatch};
use super::{Explanation, Hit, ListRank, Query};
use crate::index::{NoteNumber, View};

/// Best first.
pub fn hits(view: &View, query: &Query, retrieved: &Retrieved, now: Timestamp) -> Vec<Hit> {
    let candidates = list_ranks(view, query, retrieved)
        .into_iter()
        .map(|(note, ranks)| Candidate::new(note, ranks, view, retrieved))
        .collect_vec();
    let scorer = Scorer {
        view,
        query,
        now,
        best: Evidence::best_of(candidates.iter().map(|candidate| candidate.evidence)),
        // Evidence is calibrated on English notes. In other languages, damping costs more hits than it saves.
        may_damp: view.detected().is_mostly_english(),
    };
    let mut hits = candidates
        .iter()
        .map(|candidate| scorer.hit(candidate))
        .collect_vec();
    hits.sort_unstable_by(Hit::best_first);
    hits
}

#[derive(Clone, Copy, Default)]
struct Ranks {
    keyword: Option<ListRank>,
    semantic: Option<ListRank>,
}

/// Every note that is a hit, with its place in each list.
fn list_ranks(view: &View, query: &Query, retrieved: &Retrieved) -> FxHashMap<NoteNumber, Ranks> {
    if query.is_listing {
        return view
            .notes()
            .map(|(note, _)| (note, Ranks::default()))
            .collect();
    }
    let mut ranks: FxHashMap<_, _> = retrieved
        .exact
        .keys()
        .map(|note| (*note, Ranks::default()))
        .collect();
    if retrieved.ranks_by_words {
        let list = retrieved.keyword.iter().map(|found| Scored {
            note: found.note,
            score: found.score,
            weight: formula::keyword_weight(found.share),
        });
        for (note, rank) in formula::ranks(list) {
            ranks.entry(note).or_default().keyword = Some(rank);
        }
    }
    let weight = view.model.thresholds.list_weight;
    let list = retrieved.semantic.iter().map(|found| Scored {
        note: found.note,
        score: found.cosine,
        weight,
    });
    for (note, rank) in formula::ranks(list) {
        ranks.entry(note).or_default().semantic = Some(rank);
    }
    ranks
}

/// All that was retrieved about one note.
struct Candidate<'a> {
    note: NoteNumber,
    ranks: Ranks,
    words: KeywordMatch,
    meaning: Option<SemanticMatch>,
    exact: Option<&'a ExactMatch>,
    evidence: Evidence,
}

impl<'a> Candidate<'a> {
    fn new(note: NoteNumber, ranks: Ranks, view: &View, retrieved: &'a Retrieved) -> Self {
        let words = retrieved
            .keyword
            .binary_search_by_key(&note, |found| found.note);
        let words = words.map(|at| retrieved.keyword[at]).unwrap_or_default();
        let meaning = retrieved
            .semantic
            .binary_search_by_key(&note, |found| found.note);
        let meaning = meaning.ok().map(|at| retrieved.semantic[at]);
        let cosine = meaning.map(|meaning| meaning.cosine);
        Self {
            note,
            ranks,
            words,
            meaning,
            exact: retrieved.exact.get(&note),
            evidence: Evidence::new(words.share, cosine, &view.model.thresholds),
        }
    }

    /// A passage with an exact string is always the one to show.
    fn passage_other_than(&self, shown: usize) -> Option<usize> {
        let by_words = self.ranks.keyword.map(|_| self.words.passage);
        let by_meaning = self.meaning.map(|meaning| meaning.passage);
        let other = by_words
            .into_iter()
            .chain(by_meaning)
            .find(|passage| *passage != shown);
        other.filter(|_| self.exact.is_none())
    }

    fn passage_to_show(&self, words_outvote_meaning: bool) -> usize {
        let by_string = self.exact.and_then(|exact| exact.passage);
        let by_words = self.ranks.keyword.map(|_| self.words.passage);
        let by_meaning = self
            .ranks
            .semantic
            .and(self.meaning)
            .map(|meaning| meaning.passage);
        // Words that stand only in the title say nothing about which passage to show.
        let passage_has_words = self.words.share > self.words.title_share + 1e-3;
        let words_show_more =
            passage_has_words && (self.words.share >= 0.5 || words_outvote_meaning);
        let by_lists = if words_show_more {
            by_words.or(by_meaning)
        } else {
            by_meaning.or(by_words)
        };
        by_string.or(by_lists).unwrap_or(0)
    }
}

struct Scorer<'a> {
    view: &'a View,
    query: &'a Query,
    now: Timestamp,
    best: Evidence,
    may_damp: bool,
}

impl Scorer<'_> {
    fn hit(&self, candidate: &Candidate) -> Hit {
        let Candidate {
            ranks, evidence, ..
        } = *candidate;
        let header = &self.view.record(candidate.note).header;
        let thresholds = &self.view.model.thresholds;

        let keyword_damping = if self.may_damp {
            evidence.keyword_damping(thresholds)
        } else {
            1.0
        };
        let by_words = keyword_damping * ranks.keyword.map_or(0.0, |rank| rank.vote);
        let by_meaning = ranks.semantic.map_or(0.0, |rank| rank.vote);
        let fused = if self.query.is_listing {
            formula::LISTED
        } else {
            by_words + by_meaning
        };

        let title_boost = formula::title_boost(candidate.words.title_share);
        let recency = formula::recency(header.modified, self.now);
        let is_in_period = self
            .query
            .period
            .as_ref()
            .is_some_and(|period| period.covers(header));
        let period_boost = if is_in_period {
            formula::PERIOD_BOOST
        } else {
            1.0
        };
        let tier = candidate.exact.map_or(0, ExactMatch::tier);

        let is_contender = tier > 0 || evidence.is_near(self.best);
        let is_strong = if self.query.is_listing {
            is_in_period || self.query.period.is_none()
        } else {
            tier > 0 || (is_contender && evidence.is_convincing(thresholds))
        };

        let passage = candidate.passage_to_show(by_words >= by_meaning);
        Hit {
            note: candidate.note,
            tier,
            passage,
            other_passage: candidate.passage_other_than(passage),
            evidence: evidence.strength,
            is_strong,
            is_contender,
            is_in_period,
            explanation: Explanation {
                keyword: ranks.keyword,
                semantic: ranks.semantic,
                keyword_damping,
                fused,
                title_boost,
                recency,
                period_boost,
                exact: candidate
                    .exact
                    .map(|exact| exact.strings.clone())
                    .unwrap_or_default(),
                word_share: candidate.words.share,
                rerank: None,
                rerank_boost: None,
            },
        }
    }
}
