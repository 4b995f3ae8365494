//! Names: runs of words that the library writes with a capital where no sentence starts.

use std::collections::BTreeMap;
use std::ops::Range;

use itertools::Itertools;

use super::Tally;
use super::kinds::{self, Cues};
use super::namesakes::Namesakes;
use crate::discover::corpus::{Corpus, Joint, Token};

const LONGEST: usize = 5;
const PARTICLES: [&str; 9] = ["of", "de", "da", "del", "di", "van", "von", "der", "la"];
/// A label that starts this many lines of one note is a speaker.
const SPEAKER_TURNS: usize = 3;

/// How often a word stands with a capital that needs a reason, and how often without one.
#[derive(Clone, Copy, Default)]
struct Casing {
    capital: u32,
    small: u32,
}

struct Reader<'a> {
    corpus: &'a Corpus,
    casings: Vec<Casing>,
}

/// By their folded words.
pub fn find(corpus: &Corpus) -> BTreeMap<String, Tally> {
    let reader = Reader {
        corpus,
        casings: casings(corpus),
    };
    let mut names = BTreeMap::<String, Tally>::new();
    for (note, tokens) in &corpus.notes {
        let speakers = speakers(tokens);
        let namesakes = Namesakes::in_note(corpus, tokens, &speakers);
        let mut speaker = String::new();
        for run in reader.runs(tokens, &namesakes) {
            let own = &tokens[run.clone()];
            let folded = own.iter().map(|token| &corpus.word(token).text).join(" ");
            let spelling = own
                .iter()
                .map(|token| &corpus.spelling(token).text)
                .join(" ");
            let is_speaker = own[0].is_label && speakers.contains(&own[0].spelling);
            if is_speaker {
                speaker.clone_from(&folded);
            }
            let tally = names.entry(folded).or_default();
            tally.speaks |= is_speaker;
            if !speaker.is_empty() && !tally.said_by.contains(&speaker) {
                tally.said_by.insert(speaker.clone());
            }
            tally.count(spelling, *note);
            tally.cues += Cues::around(corpus, tokens, run, is_speaker);
        }
    }
    names
}

/// By their spellings.
fn speakers(tokens: &[Token]) -> Vec<u32> {
    let turns = tokens
        .iter()
        .filter(|token| token.is_label)
        .map(|token| token.spelling)
        .counts();
    turns
        .into_iter()
        .filter(|(_, turns)| *turns >= SPEAKER_TURNS)
        .map(|(spelling, _)| spelling)
        .collect()
}

/// By word.
fn casings(corpus: &Corpus) -> Vec<Casing> {
    let mut casings = vec![Casing::default(); corpus.words.len()];
    for (_, tokens) in &corpus.notes {
        let speakers = speakers(tokens);
        for (at, token) in tokens.iter().enumerate() {
            let spelling = corpus.spelling(token);
            let casing = &mut casings[spelling.word as usize];
            let acts = || {
                tokens.get(at + 1).is_some_and(|next| {
                    next.joint == Joint::Space && kinds::is_act(&corpus.word(next).text)
                })
            };
            if !spelling.has_capital {
                casing.small += 1;
            } else if token.joint != Joint::Start
                || acts()
                || speakers.contains(&token.spelling)
                || kinds::is_known(&corpus.word(token).text)
            {
                casing.capital += 1;
            }
        }
    }
    casings
}

impl Reader<'_> {
    fn casing(&self, token: &Token) -> Casing {
        self.casings[self.corpus.spelling(token).word as usize]
    }

    fn is_name(&self, token: &Token) -> bool {
        let casing = self.casing(token);
        casing.capital > casing.small && !self.corpus.word(token).is_plain
    }

    /// The spans of the tokens that are names.
    fn runs(&self, tokens: &[Token], namesakes: &Namesakes) -> Vec<Range<usize>> {
        let mut runs = Vec::new();
        let mut start = 0;
        while start < tokens.len() {
            let is_word_too = kinds::is_word_too(self.text(&tokens[start]));
            let opens_name = if is_word_too {
                namesakes.is_name(start)
            } else {
                self.opens_name(tokens, start)
            };
            if !opens_name {
                start += 1;
                continue;
            }
            let end = self.end_of_name(tokens, start);
            let is_name = match end - start {
                1 => is_word_too || self.stands_alone(&tokens[start]),
                length => length <= LONGEST,
            };
            if is_name {
                runs.push(start..end);
            }
            start = end;
        }
        runs
    }

    fn text(&self, token: &Token) -> &str {
        &self.corpus.word(token).text
    }

    fn opens_name(&self, tokens: &[Token], at: usize) -> bool {
        let token = &tokens[at];
        if !self.corpus.spelling(token).has_capital || kinds::is_honorific(self.text(token)) {
            return false;
        }
        let needs_reason = token.joint != Joint::Start && !self.corpus.word(token).is_plain;
        // As "New York", whose first word is a plain one.
        let is_new_place = self.text(token) == "new"
            && self.continues_name(tokens, at + 1)
            && kinds::is_known(&format!("new {}", self.text(&tokens[at + 1])));
        needs_reason || is_new_place || self.is_name(token)
    }

    /// A name goes on over two particles at most, as in "Bank of the West".
    fn end_of_name(&self, tokens: &[Token], start: usize) -> usize {
        let mut end = start + 1;
        loop {
            let after_particles = (end..end + 3).find(|at| !self.is_particle(tokens, *at));
            match after_particles {
                Some(next) if self.continues_name(tokens, next) => end = next + 1,
                _ => return end,
            }
        }
    }

    fn continues_name(&self, tokens: &[Token], at: usize) -> bool {
        tokens.get(at).is_some_and(|token| {
            token.joint == Joint::Space
                && self.corpus.spelling(token).has_capital
                && !self.corpus.word(token).is_plain
        })
    }

    fn is_particle(&self, tokens: &[Token], at: usize) -> bool {
        let Some(token) = tokens.get(at).filter(|token| token.joint == Joint::Space) else {
            return false;
        };
        let is_of_the = self.text(&tokens[at - 1]) == "of" && self.text(token) == "the";
        PARTICLES.contains(&self.text(token)) || is_of_the
    }

    /// Alone, a word that is usually small is a name only if it is often written as one.
    fn stands_alone(&self, token: &Token) -> bool {
        let Casing { capital, small } = self.casing(token);
        let is_often_capital = capital > small || (capital >= 5 && 3 * capital >= small);
        is_often_capital && is_more_than_a_code(self.text(token))
    }
}

/// Not "Q3" or "B12".
fn is_more_than_a_code(word: &str) -> bool {
    word.chars().filter(|letter| letter.is_alphabetic()).count() >= 2
}
