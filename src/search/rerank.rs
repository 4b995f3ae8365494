//! The second look: a cross-encoder reads the query with the best hits' passages. Its logit scales
//! each hit's score, and has the main say in whether the hit is a strong one.

use itertools::Itertools;

use super::hit::Reranked;
use super::{Hit, Query, Sort, present};
use crate::base::error::Result;
use crate::index::{NoteNumber, Record, View};
use crate::model::{Pair, Reranker, Thresholds};
use crate::text::language::Language;
use crate::text::words;

const MOST_HITS: usize = 20;
/// What one search may read. A limit on time would make two pages of one search disagree.
const MOST_TOKENS: usize = 1100;
/// A hit with less than this share of the best score is out of the second look's reach.
const LEAST_SHARE_OF_BEST: f32 = 0.4;
/// These are read before the others, and with their other passage too.
const VERY_BEST: usize = 3;
/// The passages of the library on which `strong_from` was set, and the most that raise it further.
const CALIBRATED_PASSAGES: (f32, f32) = (90.0, 5000.0);

/// A passage that the model is given.
struct Reading {
    /// The place of its hit.
    at: usize,
    passage: usize,
    pair: Pair,
}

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
    let readings = readings(hits, view, query, sort, reranker)?;
    let pairs = readings
        .iter()
        .map(|reading| reading.pair.clone())
        .collect_vec();
    for (Reading { at, passage, .. }, logit) in readings.into_iter().zip(reranker.logits(&pairs)?) {
        let hit = &mut hits[at];
        if logit_of(hit).is_none_or(|other| logit > other) {
            hit.passage = passage;
            hit.explanation.rerank = Some(Reranked {
                logit,
                first_stage_rank: at + 1,
            });
        }
    }
    let thresholds = &reranker.model().thresholds;
    boost(hits, view, thresholds);
    judge(hits, view, query, thresholds);
    hits.sort_by(Hit::best_first);
    Ok(())
}

fn readings(
    hits: &[Hit],
    view: &View,
    query: &Query,
    sort: Sort,
    reranker: &Reranker,
) -> Result<Vec<Reading>> {
    let (mut readings, mut tokens) = (Vec::new(), 0);
    for at in reading_order(hits, view, query, sort) {
        let hit = &hits[at];
        if view.is_foreign(hit.note) {
            continue;
        }
        // A note from the period need not name it.
        let question = if hit.is_in_period {
            &query.topic
        } else {
            &query.text
        };
        let text = view.text(hit.note)?;
        let other = hit.other_passage.filter(|_| at < VERY_BEST);
        for passage in [hit.passage].into_iter().chain(other) {
            let pair = pair(view.record(hit.note), &text, passage, question, reranker)?;
            tokens += pair.tokens();
            if tokens > MOST_TOKENS {
                return Ok(readings);
            }
            readings.push(Reading { at, passage, pair });
        }
    }
    Ok(readings)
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
        *at == 0 || hit.is_strong || hit.explanation.product() >= LEAST_SHARE_OF_BEST * best
    };
    let as_shown = present::order(hits, view, query, sort)
        .into_iter()
        .take(MOST_HITS);
    let very_best = 0..hits.len().min(VERY_BEST);
    very_best
        .chain(as_shown)
        .filter(is_within_reach)
        .unique()
        .collect()
}

fn logit_of(hit: &Hit) -> Option<f32> {
    hit.explanation.rerank.map(|reranked| reranked.logit)
}

fn cosine_of(hit: &Hit) -> f32 {
    hit.explanation.semantic.map_or(0.0, |rank| rank.score)
}

/// The best fit leaves its score as it is. A hit that was not read is scaled as the worst that
/// was, so it overtakes none. One in another language is scaled as an average one.
fn boost(hits: &mut [Hit], view: &View, thresholds: &Thresholds) {
    // The logit says little about a paraphrase, where the cosine still says something.
    let fit = |hit: &Hit| Some(logit_of(hit)? + thresholds.cosine_in_order * cosine_of(hit));
    let fits = hits.iter().filter_map(fit).collect_vec();
    let Some((worst, best)) = fits.iter().copied().minmax().into_option() else {
        return;
    };
    let mean = fits.iter().sum::<f32>() / fits.len() as f32;
    for (at, hit) in hits.iter_mut().enumerate() {
        let is_foreign = || at < MOST_HITS && view.is_foreign(hit.note);
        let fit = fit(hit).unwrap_or_else(|| if is_foreign() { mean } else { worst });
        hit.explanation.rerank_boost = Some((thresholds.logit_weight * (fit - best)).exp());
    }
}

/// A hit that was not read keeps the first stage's verdict, unless none that was read is strong.
fn judge(hits: &mut [Hit], view: &View, query: &Query, thresholds: &Thresholds) {
    let strong_from = strong_from(view, thresholds);
    let is_keywords =
        !words::all(&query.topic).any(|word| Language::ENGLISH.is_stop_word(&word.text));

    let mut has_found_one = false;
    for hit in hits.iter_mut() {
        let Some(logit) = logit_of(hit) else { continue };
        // Shared words raise both the logit and the cosine, also where the passage has no answer.
        let share = hit.explanation.word_share;
        let certainty = logit + thresholds.cosine_in_verdict * cosine_of(hit)
            - thresholds.share_in_verdict * share;
        let has_every_keyword = is_keywords && share > 0.99;
        hit.is_strong = hit.tier > 0 || has_every_keyword || certainty >= strong_from;
        has_found_one |= hit.is_strong;
    }
    for hit in hits.iter_mut().filter(|hit| logit_of(hit).is_none()) {
        hit.is_strong &= has_found_one || hit.tier > 0;
    }
}

/// Among more passages, one comes close by chance more easily.
pub fn strong_from(view: &View, thresholds: &Thresholds) -> f32 {
    let (few, many) = CALIBRATED_PASSAGES;
    let passages: usize = view.notes().map(|(_, record)| record.passages.len()).sum();
    thresholds.strong_from + ((passages as f32).clamp(few, many) / few).ln()
}
