//! Recurring concepts: pairs of small words that keep together and stand as a noun phrase.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::Tally;
use crate::discover::corpus::{Corpus, Joint, Token, WordId};

/// What an English noun phrase follows.
const OPENERS: [&str; 16] = [
    "the", "a", "an", "my", "our", "your", "his", "her", "their", "this", "of", "for", "with",
    "about", "on", "in",
];

#[derive(Default)]
struct Uses {
    all: u32,
    as_phrase: u32,
    notes: usize,
    last_note: Option<usize>,
}

/// By their folded words.
pub fn find(corpus: &Corpus) -> BTreeMap<String, Tally> {
    let (mut pairs, mut singles) = (
        FxHashMap::<[WordId; 2], Uses>::default(),
        vec![0_u32; corpus.words.len()],
    );
    let key = |pair: &[Token]| [0, 1].map(|at| corpus.spelling(&pair[at]).word);
    let is_pair = |pair: &[Token]| {
        let is_telling =
            |token: &Token| !corpus.word(token).is_plain && corpus.word(token).text.len() > 2;
        pair[1].joint == Joint::Space
            && !corpus.spelling(&pair[1]).has_capital
            && pair.iter().all(is_telling)
    };
    for (number, (_, tokens)) in corpus.notes.iter().enumerate() {
        tokens
            .iter()
            .for_each(|token| singles[corpus.spelling(token).word as usize] += 1);
        for (at, pair) in tokens
            .windows(2)
            .enumerate()
            .filter(|(_, pair)| is_pair(pair))
        {
            let is_opened = pair[0].joint == Joint::Start
                || (at > 0 && OPENERS.contains(&corpus.word(&tokens[at - 1]).text.as_str()));
            let is_closed = tokens
                .get(at + 2)
                .is_none_or(|next| next.joint != Joint::Space || corpus.word(next).is_plain);
            let uses = pairs.entry(key(pair)).or_default();
            uses.all += 1;
            uses.as_phrase += u32::from(is_opened && is_closed);
            uses.notes += usize::from(uses.last_note.replace(number) != Some(number));
        }
    }
    let fewest_notes = if corpus.notes.len() < 200 { 2 } else { 3 };
    pairs.retain(|words, uses| {
        let rarer = words
            .iter()
            .map(|word| singles[*word as usize])
            .min()
            .unwrap_or(0);
        let last = &corpus.words[words[1] as usize].text;
        let is_verbal = ["ed", "ly"].iter().any(|ending| last.ends_with(ending))
            || (last.ends_with("ing") && last.len() < 8);
        uses.notes >= fewest_notes
            && uses.as_phrase * 3 >= uses.all
            && uses.all * 6 >= rarer
            && !is_verbal
    });

    let mut concepts = BTreeMap::<String, Tally>::new();
    for (note, tokens) in &corpus.notes {
        for pair in tokens
            .windows(2)
            .filter(|pair| is_pair(pair) && pairs.contains_key(&key(pair)))
        {
            let [first, second] = [&pair[0], &pair[1]];
            let folded = format!(
                "{} {}",
                corpus.word(first).text,
                corpus.word(second).text.trim_end_matches('s')
            );
            let spelling = format!(
                "{} {}",
                corpus.spelling(first).text,
                corpus.spelling(second).text
            );
            concepts.entry(folded).or_default().count(
                if first.joint == Joint::Start {
                    spelling.to_lowercase()
                } else {
                    spelling
                },
                *note,
            );
        }
    }
    concepts
}
