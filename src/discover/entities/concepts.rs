//! Recurring concepts: pairs of small words that keep together and stand as a noun phrase.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::Tally;
use crate::discover::corpus::{Corpus, Joint, Token, WordId};
use crate::index::NoteNumber;

/// What an English noun phrase follows.
const OPENERS: [&str; 16] = [
    "the", "a", "an", "my", "our", "your", "his", "her", "their", "this", "of", "for", "with",
    "about", "on", "in",
];

type Pair = [WordId; 2];

#[derive(Default)]
struct Uses {
    all: u32,
    as_phrase: u32,
    notes: usize,
    last_note: Option<NoteNumber>,
}

/// By their folded words.
pub fn find(corpus: &Corpus) -> BTreeMap<String, Tally> {
    let word_counts = word_counts(corpus);
    let mut pairs = pair_uses(corpus);
    pairs.retain(|pair, uses| is_concept(corpus, &word_counts, *pair, uses));

    let mut concepts = BTreeMap::<String, Tally>::new();
    for (note, tokens) in &corpus.notes {
        for [first, second] in tokens.array_windows() {
            if !pair(corpus, first, second).is_some_and(|pair| pairs.contains_key(&pair)) {
                continue;
            }
            let singular = corpus.word(second).text.trim_end_matches('s');
            let folded = format!("{} {singular}", corpus.word(first).text);
            let texts = [first, second].map(|token| corpus.spelling(token).text.as_str());
            let mut spelling = texts.join(" ");
            if first.joint == Joint::Start {
                spelling = spelling.to_lowercase();
            }
            concepts.entry(folded).or_default().count(spelling, *note);
        }
    }
    concepts
}

/// The words of two tokens in a row, if they could be a concept.
fn pair(corpus: &Corpus, first: &Token, second: &Token) -> Option<Pair> {
    let is_telling = |token: &Token| {
        let word = corpus.word(token);
        !word.is_plain && word.text.len() > 2
    };
    let is_joined = second.joint == Joint::Space && !corpus.spelling(second).has_capital;
    let is_pair = is_joined && is_telling(first) && is_telling(second);
    is_pair.then(|| [first, second].map(|token| corpus.spelling(token).word))
}

/// By word.
fn word_counts(corpus: &Corpus) -> Vec<u32> {
    let mut counts = vec![0; corpus.words.len()];
    for token in corpus.notes.iter().flat_map(|(_, tokens)| tokens) {
        counts[corpus.spelling(token).word as usize] += 1;
    }
    counts
}

fn pair_uses(corpus: &Corpus) -> FxHashMap<Pair, Uses> {
    let mut pairs = FxHashMap::<Pair, Uses>::default();
    for (note, tokens) in &corpus.notes {
        for (at, [first, second]) in tokens.array_windows().enumerate() {
            let Some(pair) = pair(corpus, first, second) else {
                continue;
            };
            let uses = pairs.entry(pair).or_default();
            uses.all += 1;
            uses.as_phrase += u32::from(is_noun_phrase(corpus, tokens, at));
            // Notes of one series share a title, which makes it no concept.
            if !first.is_in_title {
                uses.notes += usize::from(uses.last_note != Some(*note));
                uses.last_note = Some(*note);
            }
        }
    }
    pairs
}

/// Whether the two tokens from `at` stand as a whole noun phrase.
fn is_noun_phrase(corpus: &Corpus, tokens: &[Token], at: usize) -> bool {
    let follows_opener = at > 0 && OPENERS.contains(&corpus.word(&tokens[at - 1]).text.as_str());
    let is_opened = tokens[at].joint == Joint::Start || follows_opener;
    let next = tokens.get(at + 2);
    let is_closed =
        next.is_none_or(|next| next.joint != Joint::Space || corpus.word(next).is_plain);
    is_opened && is_closed
}

fn is_concept(corpus: &Corpus, word_counts: &[u32], [first, last]: Pair, uses: &Uses) -> bool {
    let fewest_notes = if corpus.notes.len() < 200 { 2 } else { 3 };
    // What is in very many notes is a manner of speaking, such as "hard work".
    let most_notes = (corpus.notes.len() / 20).max(10);
    let recurs = (fewest_notes..=most_notes).contains(&uses.notes);
    let is_often_a_phrase = uses.as_phrase * 3 >= uses.all;
    let rarer_word_count = word_counts[first as usize].min(word_counts[last as usize]);
    let keeps_together = uses.all * 6 >= rarer_word_count;

    let last = &corpus.words[last as usize].text;
    let is_verbal =
        last.ends_with("ed") || last.ends_with("ly") || (last.ends_with("ing") && last.len() < 8);
    recurs && is_often_a_phrase && keeps_together && !is_verbal
}
