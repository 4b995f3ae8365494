//! The passages of one note that answer a query, by the same two stages as a search.

use itertools::Itertools;

use super::{rerank, retrieve};
use crate::base::error::Result;
use crate::index::{NoteNumber, View};
use crate::math::spread::Spread;
use crate::model::{Embedder, Reranker};

/// What one read may cost, as much as a search.
const MOST_TOKENS: usize = 1100;
/// A passage this far below the best is out of the second stage's reach, so a decisive read costs little.
const REACH: f32 = 2.5;
const MEANING_WEIGHT: f32 = 0.5;
/// Logits are this much wider than standard scores.
const LOGIT_WEIGHT: f32 = 0.5;
/// A passage that scores this much less than the best is left out.
const WIDEST_GAP: f32 = 9.0;
const MOST_PASSAGES: usize = 8;

pub struct Question<'a> {
    pub text: &'a str,
    pub embedder: Option<&'a Embedder>,
    pub reranker: Option<&'a Reranker>,
}

struct Scored {
    passage: usize,
    score: f32,
}

/// The passages' numbers, best first. `part` keeps to the body (0) or to one attachment.
pub fn best_passages(
    library: &View,
    note: NoteNumber,
    part: Option<u32>,
    question: &Question,
) -> Result<Vec<usize>> {
    let mut scored = first_stage(library, note, part, question)?;
    let best_first = |a: &Scored, b: &Scored| b.score.total_cmp(&a.score);
    scored.sort_by(best_first);
    let can_read = |reranker: &&Reranker| rerank::can_read(library, note, question.text, reranker);
    if let Some(reranker) = question.reranker.filter(can_read) {
        add_logits(&mut scored, library, note, question.text, reranker)?;
        scored.sort_by(best_first);
    }
    let best = scored.first().map_or(0.0, |first| first.score);
    let close = scored
        .iter()
        .take_while(|next| best - next.score <= WIDEST_GAP);
    Ok(close.take(MOST_PASSAGES).map(|next| next.passage).collect())
}

/// Passages that have neither a word of the query nor a vector are left out.
fn first_stage(
    library: &View,
    note: NoteNumber,
    part: Option<u32>,
    question: &Question,
) -> Result<Vec<Scored>> {
    let passages = &library.record(note).passages;
    let (by_words, by_meaning) =
        retrieve::passages(library, note, question.text, question.embedder)?;
    let numbers = (0..passages.len())
        .filter(|number| part.is_none_or(|part| passages[*number].part == part))
        .collect_vec();
    let words = standardised(numbers.iter().map(|number| by_words[*number]));
    let meaning = standardised(
        numbers
            .iter()
            .map(|number| by_meaning[*number].unwrap_or(0.0)),
    );

    let mut scored = Vec::new();
    for (at, passage) in numbers.into_iter().enumerate() {
        if by_words[passage] > 0.0 || by_meaning[passage].is_some() {
            let score = words[at] + MEANING_WEIGHT * meaning[at];
            scored.push(Scored { passage, score });
        }
    }
    Ok(scored)
}

/// `scored` comes best first. A passage that is not read counts as the worst that is.
fn add_logits(
    scored: &mut [Scored],
    view: &View,
    note: NoteNumber,
    query: &str,
    reranker: &Reranker,
) -> Result<()> {
    let text = view.text(note)?;
    let (mut pairs, mut tokens) = (Vec::new(), 0);
    let best = scored.first().map_or(0.0, |first| first.score);
    for next in scored.iter().take_while(|next| best - next.score <= REACH) {
        let pair = rerank::pair(view.record(note), &text, next.passage, query, reranker)?;
        tokens += pair.tokens();
        if tokens > MOST_TOKENS {
            break;
        }
        pairs.push(pair);
    }
    let logits = reranker.logits(&pairs)?;
    let worst = logits.iter().copied().reduce(f32::min).unwrap_or(0.0);
    for (at, next) in scored.iter_mut().enumerate() {
        next.score += LOGIT_WEIGHT * logits.get(at).unwrap_or(&worst);
    }
    Ok(())
}

fn standardised(values: impl Iterator<Item = f32>) -> Vec<f32> {
    let values = values.collect_vec();
    let spread = Spread::of(&values);
    values.iter().map(|value| spread.z_score(*value)).collect()
}
