//! Recurring concepts: pairs of words in lower case that keep together and stand as a phrase.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{Kind, Tally};
use crate::discover::corpus::{Corpus, Token, WordId};

#[derive(Default)]
struct Uses<'a> {
    /// The position of its note in the corpus, and its two tokens.
    all: Vec<(usize, &'a [Token])>,
    as_phrase: usize,
}

/// By their folded words.
pub fn find(corpus: &Corpus) -> BTreeMap<String, Tally> {
    let word = |token: &Token| corpus.spelling(token).word;
    let mut word_counts = vec![0; corpus.words.len()];
    let mut pairs = FxHashMap::<[WordId; 2], Uses>::default();
    for (position, (_, tokens)) in corpus.notes.iter().enumerate() {
        tokens
            .iter()
            .for_each(|token| word_counts[word(token) as usize] += 1);
        for (at, pair) in tokens.windows(2).enumerate() {
            // Notes of one series share a title, which makes it no concept.
            let is_name_or_title = corpus.spelling(&pair[1]).has_capital || pair[0].is_in_title;
            if corpus.is_phrase(pair) && !is_name_or_title {
                let uses = pairs.entry([word(&pair[0]), word(&pair[1])]).or_default();
                let around = corpus.around(tokens, at..at + 2);
                uses.as_phrase += usize::from(around.iter().flatten().all(|own| own.is_stop_word));
                uses.all.push((position, pair));
            }
        }
    }

    let fewest_notes = if corpus.notes.len() < 200 { 2 } else { 3 };
    // What is in very many notes is a manner of speaking, such as "hard work".
    let most_notes = (corpus.notes.len() / 20).max(10);
    let mut concepts = BTreeMap::new();
    for ([first, last], Uses { all, as_phrase }) in pairs {
        let notes = all.chunk_by(|a, b| a.0 == b.0).count();
        let rarer_word_count = word_counts[first as usize].min(word_counts[last as usize]);
        let keeps_together = all.len() * 6 >= rarer_word_count;
        if (fewest_notes..=most_notes).contains(&notes)
            && keeps_together
            && as_phrase * 2 >= all.len()
        {
            let tally: &mut Tally = concepts.entry(corpus.folded(all[0].1)).or_default();
            tally.kind = Some(Kind::Concept);
            for (position, pair) in all {
                tally.count(corpus.as_inside_a_sentence(pair), corpus.notes[position].0);
            }
        }
    }
    concepts
}
