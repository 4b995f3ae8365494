//! Where the notes may name something, and how they write it there.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::Tally;
use super::kinds::{Features, Senses};
use crate::base::error::Result;
use crate::discover::corpus::{Corpus, Joint, Token};
use crate::index::View;
use crate::text::sentences::TITLES;

/// Each costs a forward pass of the model. It holds for words, and again for longer names.
const MOST_CANDIDATES: usize = 2000;
const MOST_WORDS: usize = 5;
/// The features of a name are of this many of its mentions.
const MOST_READ: f32 = 50.0;
/// From this chance, a word that the library also writes in lower case has an ordinary meaning.
const ORDINARY: f32 = 0.25;
/// From this chance, a word as common as "will" or "the" is no name at all.
const ONLY_A_WORD: f32 = 0.75;

/// How often a word is written in each way.
#[derive(Clone, Copy, Default)]
struct Casing {
    /// Or in capitals throughout.
    capital_at_start: u32,
    capital_inside: u32,
    lower: u32,
    /// It follows "he" or "she" somewhere, and so is something that people do.
    is_act: bool,
}

struct Reader<'a> {
    corpus: &'a Corpus,
    senses: &'a Senses<'a>,
    /// By word.
    casings: Vec<Casing>,
    /// The runs of capitalised words that stand inside a sentence somewhere.
    proven: FxHashSet<String>,
}

/// Every candidate for a name, by its folded words, with its features.
pub fn find(view: &View, corpus: &Corpus, senses: &mut Senses) -> Result<BTreeMap<String, Tally>> {
    let casings = casings(corpus);
    let likeliest_first = |(_, own): &(_, &Casing)| {
        Reverse(own.capital_inside + own.capital_at_start.div_ceil(1 + own.lower))
    };
    let words = corpus.words.iter().map(|word| word.text.as_str());
    let capitalised = words
        .zip(&casings)
        .filter(|(_, own)| own.capital_inside + own.capital_at_start > 0);
    let words = capitalised.k_smallest_by_key(MOST_CANDIDATES, likeliest_first);
    let words: FxHashSet<&str> = words.map(|(text, _)| text).collect();
    senses.learn(words.iter().copied())?;

    let mut names = Reader::new(corpus, senses, casings).read(view, &words);
    let longer = names.iter().filter(|(name, _)| name.contains(' '));
    let longer = longer.k_largest_by_key(MOST_CANDIDATES, |(_, tally)| tally.notes.len());
    senses.learn(longer.map(|(name, _)| name.as_str()))?;
    for tally in names.values_mut() {
        let read = tally.features["bias"];
        let inside = tally.features["inside a sentence"].ln_1p();
        // The root, since one possessive among twenty mentions says much.
        tally
            .features
            .values_mut()
            .for_each(|sum| *sum = (*sum / read).sqrt());
        tally
            .features
            .insert("mentions inside a sentence".into(), inside);
        tally.features.insert("mentions".into(), read.ln());
    }
    Ok(names)
}

fn casings(corpus: &Corpus) -> Vec<Casing> {
    let mut casings = vec![Casing::default(); corpus.words.len()];
    let mut before = "";
    for token in corpus.notes.iter().flat_map(|(_, tokens)| tokens) {
        let spelling = corpus.spelling(token);
        let casing = &mut casings[spelling.word as usize];
        let is_shouted = !spelling.text.contains(char::is_lowercase);
        match (
            spelling.has_capital,
            token.joint == Joint::Start || is_shouted,
        ) {
            (false, _) => casing.lower += 1,
            (true, true) => casing.capital_at_start += 1,
            (true, _) => casing.capital_inside += 1,
        }
        casing.is_act |= token.joint == Joint::Space && ["he", "she"].contains(&before);
        before = &corpus.word(token).text;
    }
    casings
}

fn is_day_or_month(word: &str) -> bool {
    let reads_as = |format| jiff::fmt::strtime::parse(format, word.trim_end_matches('s')).is_ok();
    ["%A", "%a", "%B", "%b"].into_iter().any(reads_as)
}

/// The tokens as runs of capitalised words, and all others one by one.
fn runs<'a>(corpus: &'a Corpus, tokens: &'a [Token]) -> impl Iterator<Item = &'a [Token]> {
    let is_part = |token: &Token| {
        let spelling = corpus.spelling(token);
        let is_title = TITLES.contains(&spelling.text.as_str());
        spelling.has_capital && spelling.text.len() > 1 && !is_title
    };
    tokens.chunk_by(move |a, b| {
        is_part(a) && is_part(b) && b.joint == Joint::Space && !corpus.word(b).is_plain
    })
}

impl<'a> Reader<'a> {
    fn new(corpus: &'a Corpus, senses: &'a Senses, casings: Vec<Casing>) -> Self {
        let notes = corpus.notes.iter();
        let all = notes.flat_map(|(_, tokens)| runs(corpus, tokens));
        let inside = all.filter(|run| run.len() > 1 && run[0].joint != Joint::Start);
        Self {
            proven: inside.map(|run| corpus.folded(run)).collect(),
            corpus,
            senses,
            casings,
        }
    }

    /// `words` are those that may be a name alone.
    fn read(&self, view: &View, words: &FxHashSet<&str>) -> BTreeMap<String, Tally> {
        let mut names = BTreeMap::<String, Tally>::new();
        for (note, tokens) in &self.corpus.notes {
            let (is_foreign, mut end) = (view.is_foreign(*note), 0);
            for run in runs(self.corpus, tokens) {
                end += run.len();
                let span = end - run.len() + usize::from(self.opens_with_a_word(run))..end;
                let own = &tokens[span.clone()];
                let may_be_name = match own {
                    [word] => words.contains(self.text(word)) && self.may_name(tokens, span.start),
                    _ => own.len() <= MOST_WORDS,
                };
                if may_be_name {
                    let tally = names.entry(self.corpus.folded(own)).or_default();
                    tally.count(self.corpus.written(own), *note);
                    self.add_features(&mut tally.features, tokens, span, is_foreign);
                }
            }
        }
        names.retain(|_, tally| !tally.features.is_empty());
        names
    }

    fn text(&self, token: &Token) -> &'a str {
        &self.corpus.word(token).text
    }

    fn casing(&self, token: &Token) -> Casing {
        self.casings[self.corpus.spelling(token).word as usize]
    }

    /// As "Ask" in "Ask Maria": its capital is only that of the sentence.
    fn opens_with_a_word(&self, run: &[Token]) -> bool {
        let [first, _, ..] = run else { return false };
        let chance = self.senses.chance_of_ordinary_word(self.text(first));
        let is_word = chance.map_or(self.casing(first).lower > 0, |chance| chance > 0.5);
        let is_word = is_word || self.corpus.word(first).is_plain;
        is_word && first.joint == Joint::Start && !self.proven.contains(&self.corpus.folded(run))
    }

    /// A word with no other meaning names in any letter case. One that has, such as Mark, needs its capital,
    /// and must not read as a verb ("Mark the date") or as a date ("in April", "May 5").
    fn may_name(&self, tokens: &[Token], at: usize) -> bool {
        let (token, corpus) = (&tokens[at], self.corpus);
        let (word, casing) = (corpus.word(token), self.casing(token));
        if TITLES.contains(&corpus.spelling(token).text.as_str()) {
            return false;
        }
        let chance = self.senses.chance_of_ordinary_word(&word.text);
        if !word.is_plain && (casing.lower == 0 || chance.is_some_and(|own| own < ORDINARY)) {
            return word.text.matches(char::is_alphabetic).count() > 1;
        }
        let [before, after] = corpus.around(tokens, at..at + 1);
        let is_verb = token.joint == Joint::Start && after.is_some_and(|own| own.is_stop_word);
        let follows_preposition =
            before.is_some_and(|own| own.is_stop_word && !["with", "and"].contains(&&*own.text));
        let is_date =
            (token.is_beside_number || follows_preposition) && is_day_or_month(&word.text);
        let has_capital = corpus.spelling(token).has_capital && casing.capital_inside > 0;
        let is_only_a_word = word.is_plain && chance.is_none_or(|own| own > ONLY_A_WORD);
        has_capital && !is_only_a_word && !is_verb && !is_date
    }

    /// Of one mention. Lower case says nothing that the word's casing does not.
    fn add_features(
        &self,
        sums: &mut Features,
        tokens: &[Token],
        span: Range<usize>,
        is_foreign: bool,
    ) {
        let own = &tokens[span.clone()];
        let (first, last) = (&own[0], &own[own.len() - 1]);
        if !self.corpus.spelling(first).has_capital || sums.get("bias") == Some(&MOST_READ) {
            return;
        }
        let lower_share = |token: &Token| {
            let own = self.casing(token);
            own.lower as f32 / (own.lower + own.capital_inside + own.capital_at_start) as f32
        };
        let last_spelling = &self.corpus.spelling(last).text;
        let mut add = |name: &str, value: f32| *sums.entry(name.to_owned()).or_default() += value;
        add("bias", 1.0);
        add("inside a sentence", (first.joint != Joint::Start).into());
        add("in lower case", lower_share(first).min(lower_share(last)));
        add("day or month", is_day_or_month(self.text(last)).into());
        let next = tokens.get(span.end).filter(|own| own.joint == Joint::Space);
        add(
            "acts",
            next.is_some_and(|own| self.casing(own).is_act).into(),
        );
        add("several words", (own.len() > 1).into());
        add("more than two words", (own.len() > 2).into());
        add(
            "all capitals",
            (!last_spelling.contains(char::is_lowercase)).into(),
        );
        add("digits", last_spelling.contains(char::is_numeric).into());
        add("possessive", last.is_possessive.into());
        add("speaker", last.is_label.into());
        add("beside a number", last.is_beside_number.into());
        add("foreign note", is_foreign.into());
        for (side, word) in ["after", "before"]
            .iter()
            .zip(self.corpus.around(tokens, span))
        {
            if let Some(word) = word {
                add(&format!("{side} “{}”", word.text), 1.0);
            }
        }
    }
}
