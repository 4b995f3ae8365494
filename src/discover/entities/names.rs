//! Names: runs of words that the library writes with a capital where no sentence starts.

use std::collections::BTreeMap;
use std::ops::Range;

use itertools::Itertools;

use super::Tally;
use super::kinds::{self, Cues};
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
        for run in reader.runs(tokens) {
            let own = &tokens[run.clone()];
            let tally = names
                .entry(own.iter().map(|token| &corpus.word(token).text).join(" "))
                .or_default();
            tally.count(
                own.iter()
                    .map(|token| &corpus.spelling(token).text)
                    .join(" "),
                *note,
            );
            tally.cues += Cues::around(
                corpus,
                tokens,
                run,
                own[0].is_label && speakers.contains(&own[0].spelling),
            );
        }
    }
    // People often type a name that they know well in small letters.
    for (note, tokens) in &corpus.notes {
        for token in tokens
            .iter()
            .filter(|token| !corpus.spelling(token).has_capital && reader.is_name(token))
        {
            if let Some(tally) = names.get_mut(&corpus.word(token).text) {
                *tally.notes.entry(*note).or_default() += 1;
            }
        }
    }
    names
}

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

fn casings(corpus: &Corpus) -> Vec<Casing> {
    let mut casings = vec![Casing::default(); corpus.words.len()];
    for (_, tokens) in &corpus.notes {
        let speakers = speakers(tokens);
        for (at, token) in tokens.iter().enumerate() {
            let (spelling, word) = (corpus.spelling(token), corpus.word(token));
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
                || kinds::is_known(&word.text)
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

    fn runs(&self, tokens: &[Token]) -> Vec<Range<usize>> {
        let corpus = self.corpus;
        let text = |at: usize| corpus.word(&tokens[at]).text.as_str();
        let is_capital = |at: usize| corpus.spelling(&tokens[at]).has_capital;
        let follows = |at: usize| at < tokens.len() && tokens[at].joint == Joint::Space;
        let goes_on =
            |at: usize| follows(at) && is_capital(at) && !corpus.word(&tokens[at]).is_plain;
        let is_particle = |at: usize| {
            follows(at)
                && (PARTICLES.contains(&text(at)) || (text(at - 1), text(at)) == ("of", "the"))
        };
        let opens = |at: usize| {
            let is_free = tokens[at].joint != Joint::Start && !corpus.word(&tokens[at]).is_plain;
            let is_new_place = text(at) == "new"
                && goes_on(at + 1)
                && kinds::is_known(&format!("new {}", text(at + 1)));
            is_capital(at)
                && !kinds::is_honorific(text(at))
                && (is_free || is_new_place || self.is_name(&tokens[at]))
        };
        let (mut runs, mut start) = (Vec::new(), 0);
        while start < tokens.len() {
            let mut end = start + 1;
            if opens(start) {
                while let Some(next) = (end..end + 3)
                    .find(|at| !is_particle(*at))
                    .filter(|at| goes_on(*at))
                {
                    end = next + 1;
                }
                // Alone, a word that is usually small is a name only if it is often written as one.
                let Casing { capital, small } = self.casing(&tokens[start]);
                let stands_alone = capital > small || (capital >= 5 && 3 * capital >= small);
                if (2..=LONGEST).contains(&(end - start))
                    || (end - start == 1 && stands_alone && is_more_than_a_code(text(start)))
                {
                    runs.push(start..end);
                }
            }
            start = end;
        }
        runs
    }
}

/// Not "Q3" or "B12".
fn is_more_than_a_code(word: &str) -> bool {
    word.chars().filter(|letter| letter.is_alphabetic()).count() >= 2
}
