//! The second look: a cross-encoder reads the query with the best hits' passages. Its logit scales
//! each hit's score, and has the main say in whether the hit is a strong one.

use itertools::Itertools;

use super::hit::Reranked;
use super::{Hit, Query, Sort, present};
use crate::base::error::Result;
use crate::index::{NoteNumber, Record, View};
use crate::model::{Pair, Reranker, Thresholds};

const MOST_HITS: usize = 20;
/// What one search may read. A limit on time would make two pages of one search disagree.
const MOST_TOKENS: usize = 1400;
/// A hit with less than this share of the best score is out of the second look's reach.
const LEAST_SHARE_OF_BEST: f32 = 0.15;
const BEST_ALWAYS_READ: usize = 3;

/// `hits` come best first, and leave so.
pub fn hits(
    hits: &mut [Hit],
    view: &View,
    query: &Query,
    sort: Sort,
    reranker: &Reranker,
) -> Result<()> {
    let is_english = hits
        .first()
        .is_some_and(|first| can_read(view, first.note, &query.text, reranker));
    if query.is_listing || !is_english {
        return Ok(());
    }
    let (mut chosen, mut pairs, mut tokens) = (Vec::new(), Vec::new(), 0);
    for at in reading_order(hits, view, query, sort) {
        let hit = &hits[at];
        // A note from the period need not name it.
        let question = if hit.is_in_period {
            &query.topic
        } else {
            &query.text
        };
        let pair = pair(
            view.record(hit.note),
            &view.text(hit.note)?,
            hit.passage,
            question,
            reranker,
        )?;
        tokens += pair.tokens();
        if tokens > MOST_TOKENS {
            break;
        }
        if !view.is_foreign(hit.note) {
            chosen.push(at);
            pairs.push(pair);
        }
    }
    for (at, logit) in chosen.into_iter().zip(reranker.logits(&pairs)?) {
        hits[at].explanation.rerank = Some(Reranked {
            logit,
            first_stage_rank: at + 1,
        });
    }
    let thresholds = &reranker.model().thresholds;
    boost(hits, view, thresholds);
    judge(hits, thresholds);
    hits.sort_by(Hit::best_first);
    Ok(())
}

/// The model was trained on English alone.
pub fn can_read(view: &View, note: NoteNumber, query: &str, reranker: &Reranker) -> bool {
    view.detected().is_mostly_english()
        && reranker.model().can_read(query)
        && !view.is_foreign(note)
}

/// The passage is read under its note's folder and title.
pub fn pair(
    record: &Record,
    text: &str,
    passage: usize,
    query: &str,
    reranker: &Reranker,
) -> Result<Pair> {
    let passage = record.passages.get(passage).copied().unwrap_or_default();
    let chunk = record.chunk(&passage, text);
    reranker.pair(
        query,
        &format!("{}: {chunk}", record.header.folder.0.join(" ")),
    )
}

/// The places of the hits to read: the very best, then those that the caller would see first.
fn reading_order(hits: &[Hit], view: &View, query: &Query, sort: Sort) -> Vec<usize> {
    let best = hits[0].explanation.product();
    let is_within_reach = |at: &usize| {
        let hit = &hits[*at];
        hit.is_strong || hit.explanation.product() >= LEAST_SHARE_OF_BEST * best
    };
    let as_shown = present::order(hits, view, query, sort)
        .into_iter()
        .take(MOST_HITS);
    let very_best = 0..hits.len().min(BEST_ALWAYS_READ);
    very_best
        .chain(as_shown.filter(is_within_reach))
        .unique()
        .collect()
}

fn logit_of(hit: &Hit) -> Option<f32> {
    hit.explanation.rerank.map(|reranked| reranked.logit)
}

/// The best logit leaves its score as it is. A hit that was not read is scaled as the worst that
/// was, so it overtakes none. One in another language is scaled as an average one.
fn boost(hits: &mut [Hit], view: &View, thresholds: &Thresholds) {
    let logits = hits.iter().filter_map(logit_of).collect_vec();
    let Some((worst, best)) = logits.iter().copied().minmax().into_option() else {
        return;
    };
    let mean = logits.iter().sum::<f32>() / logits.len() as f32;
    for (at, hit) in hits.iter_mut().enumerate() {
        let is_foreign = || at < MOST_HITS && view.is_foreign(hit.note);
        let logit = logit_of(hit).unwrap_or_else(|| if is_foreign() { mean } else { worst });
        hit.explanation.rerank_boost = Some((thresholds.logit_weight * (logit - best)).exp());
    }
}

/// A hit that was not read keeps the first stage's verdict, unless none that was read is strong.
fn judge(hits: &mut [Hit], thresholds: &Thresholds) {
    let mut has_found_one = false;
    for hit in hits.iter_mut() {
        if let Some(logit) = logit_of(hit) {
            let certainty = logit + thresholds.evidence_weight * hit.evidence;
            hit.is_strong = hit.tier > 0 || certainty >= thresholds.strong_from;
            has_found_one |= hit.is_strong;
        }
    }
    for hit in hits.iter_mut().filter(|hit| logit_of(hit).is_none()) {
        hit.is_strong &= has_found_one || hit.tier > 0;
    }
}
