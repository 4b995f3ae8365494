//! The second look: a cross-encoder reads the query with the best hits. Its logit is a feature.

use itertools::Itertools;

use crate::base::error::Result;
use crate::index::{NoteNumber, Record, View};
use crate::model::{Pair, Reranker};
use crate::search::hit::Reranked;
use crate::search::{Hit, Search, present};

const MOST_HITS: usize = 20;
/// What one search may read. A limit on time would make two pages of one search disagree.
const MOST_TOKENS: usize = 1100;
/// A hit with less than this share of the best odds is out of the second look's reach.
const LEAST_SHARE_OF_BEST: f64 = 0.02;
/// These are read before the others, and with their other passage too.
pub const VERY_BEST: usize = 3;
/// An opinion that has less say than this is formed without a logit.
const LEAST_SAY: f64 = 0.1;

/// A passage that the model is given.
struct Reading {
    /// The place of its hit.
    at: usize,
    passage: usize,
    has_wordings: bool,
    pair: Pair,
}

/// Gives the best hits their logits, and returns their places. `hits` come best first.
pub(in crate::search) fn read(
    hits: &mut [Hit],
    search: &Search,
    reranker: &Reranker,
) -> Result<Vec<usize>> {
    if hits.is_empty() || !knows_language(search.view, &search.query.text, reranker) {
        return Ok(Vec::new());
    }
    let readings = readings(hits, search, reranker)?;
    let pairs = readings.iter().map(|reading| reading.pair.clone());
    for (reading, logit) in readings.iter().zip(reranker.logits(&pairs.collect_vec())?) {
        let hit = &mut hits[reading.at];
        let best = if reading.has_wordings {
            &mut hit.wordings_logit
        } else {
            &mut hit.logit
        };
        if best.is_some_and(|best| best >= logit) {
            continue;
        }
        *best = Some(logit);
        if reading.has_wordings == search.retrieved.trusts_wordings() {
            hit.passage = reading.passage;
            hit.explanation.rerank = Some(Reranked {
                logit,
                first_stage_rank: hit.formula_rank,
            });
        }
    }
    Ok(readings.iter().map(|reading| reading.at).dedup().collect())
}

fn readings(hits: &[Hit], search: &Search, reranker: &Reranker) -> Result<Vec<Reading>> {
    let (view, clues) = (search.view, search.retrieved.clues());
    let (mut readings, mut tokens) = (Vec::new(), 0);
    for at in reading_order(hits, search) {
        let hit = &hits[at];
        let (record, text) = (view.record(hit.note), view.text(hit.note)?);
        let other = hit.other_passage.filter(|_| at < VERY_BEST);
        for passage in [hit.passage].into_iter().chain(other) {
            let read = match clues.telling_line(view, hit.note, passage, &text) {
                Some(line) => format!("{}\n{}", record.header.title, &text[line]),
                None => chunk(record, &text, passage),
            };
            let mut own = Vec::new();
            for (question, has_wordings) in questions(hit, search, reranker) {
                let pair = reranker.pair(&question, &under_folder(record, &read))?;
                tokens += pair.tokens();
                own.push(Reading {
                    at,
                    passage,
                    has_wordings,
                    pair,
                });
            }
            if tokens > MOST_TOKENS {
                return Ok(readings);
            }
            readings.append(&mut own);
        }
    }
    Ok(readings)
}

/// The query alone, the query followed by its wordings, or both. Each says whether it has them.
fn questions(hit: &Hit, search: &Search, reranker: &Reranker) -> Vec<(String, bool)> {
    let (query, aptness) = (search.query, search.retrieved.aptness);
    // A note from the period need not name it.
    let alone = if hit.is_in_period {
        &query.topic
    } else {
        &query.text
    };
    let mut questions = Vec::new();
    // A note in another language can only be met by a wording in that language.
    if 1.0 - aptness >= LEAST_SAY && !search.view.is_foreign(hit.note) {
        questions.push((alone.clone(), false));
    }
    if aptness >= LEAST_SAY {
        let wordings = search.request.also.iter();
        let mut readable = wordings.filter(|wording| reranker.model().can_read(wording));
        questions.push((format!("{alone} {}", readable.join(", ")), true));
    }
    questions
}

/// The model was trained on English alone.
pub fn can_read(view: &View, note: NoteNumber, query: &str, reranker: &Reranker) -> bool {
    knows_language(view, query, reranker) && !view.is_foreign(note)
}

fn knows_language(view: &View, query: &str, reranker: &Reranker) -> bool {
    view.detected().is_mostly_english() && reranker.model().can_read(query)
}

/// A query and a whole passage, as a search would read them.
pub fn pair(
    record: &Record,
    text: &str,
    passage: usize,
    query: &str,
    reranker: &Reranker,
) -> Result<Pair> {
    reranker.pair(query, &under_folder(record, &chunk(record, text, passage)))
}

fn chunk(record: &Record, text: &str, passage: usize) -> String {
    let passage = record.passages.get(passage).copied().unwrap_or_default();
    record.chunk(&passage, text)
}

fn under_folder(record: &Record, text: &str) -> String {
    format!("{}: {text}", record.header.folder.0.join(" "))
}

/// The places of the hits to read: the very best, then those that the caller would see first.
fn reading_order(hits: &[Hit], search: &Search) -> Vec<usize> {
    let least = LEAST_SHARE_OF_BEST * hits[0].odds;
    let as_shown = present::order(hits, search).into_iter().take(MOST_HITS);
    let very_best = 0..hits.len().min(VERY_BEST);
    very_best
        .chain(as_shown)
        .filter(|at| hits[*at].odds >= least)
        .unique()
        .collect()
}
