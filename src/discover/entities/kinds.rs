//! What kind of thing a name stands for, judged from English words in and around it.

use std::ops::{AddAssign, Range};
use std::sync::LazyLock;

use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::discover::corpus::{Corpus, Joint, Token};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Person,
    Organisation,
    Place,
    // A name that the notes do not say more about: a product, a work, or any of the above.
    Name,
    Concept,
}

impl std::fmt::Display for Kind {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.serialize(formatter)
    }
}

/// Whether a list of `known.txt` has the entry.
fn is(list: &str, entry: &str) -> bool {
    static KNOWN: LazyLock<FxHashSet<(&str, &str)>> = LazyLock::new(|| {
        let lists = include_str!("known.txt")
            .split("\n\n")
            .filter_map(|list| list.split_once(":\n"));
        lists
            .flat_map(|(name, entries)| {
                entries
                    .split([',', '\n'])
                    .map(move |entry| (name, entry.trim()))
            })
            .filter(|(_, entry)| !entry.is_empty())
            .collect()
    });
    let known: &FxHashSet<(&str, &str)> = &KNOWN;
    known.contains(&(list, entry))
}

pub fn is_known(name: &str) -> bool {
    ["first names", "places", "organisations"]
        .iter()
        .any(|list| is(list, name))
}

/// A first name that is also an ordinary word.
pub fn is_word_too(word: &str) -> bool {
    is("names that are words", word)
}

/// Only those that are first names too.
pub fn is_month(word: &str) -> bool {
    is("months", word)
}

pub fn opens_date(word: &str) -> bool {
    is("before a date", word)
}

/// After a sentence's first word, it shows that to be a verb.
pub fn follows_verb(word: &str) -> bool {
    is("after a verb", word)
}

fn is_first_name(word: &str) -> bool {
    is("first names", word) || is_word_too(word)
}

pub fn is_honorific(word: &str) -> bool {
    is("honorifics", word)
}

/// A verb whose subject is a person.
pub fn is_act(word: &str) -> bool {
    is("after a person", word)
}

pub fn is_legal_form(word: &str) -> bool {
    is("legal forms", word)
}

/// How many mentions speak for each kind.
#[derive(Clone, Copy, Default)]
pub struct Cues {
    person: usize,
    organisation: usize,
    place: usize,
}

impl AddAssign for Cues {
    fn add_assign(&mut self, more: Self) {
        self.person += more.person;
        self.organisation += more.organisation;
        self.place += more.place;
    }
}

impl Cues {
    pub fn around(corpus: &Corpus, tokens: &[Token], run: Range<usize>, is_speaker: bool) -> Self {
        // A word counts only if no punctuation parts it from the next one towards the name.
        let is_joined = |at: usize| {
            tokens
                .get(at)
                .is_some_and(|token| token.joint == Joint::Space)
        };
        let text = |at: usize| corpus.word(&tokens[at]).text.as_str();
        let word_before = |distance: usize| {
            let at = run.start.checked_sub(distance);
            at.filter(|at| is_joined(at + 1)).map_or("", text)
        };
        let before = word_before(1);
        let two_before = format!("{} {before}", word_before(2));
        let after = if is_joined(run.end) {
            text(run.end)
        } else {
            ""
        };

        let follows = |list: &str| is(list, before) || is(list, &two_before);
        // "The report says" names no person.
        let has_article = ["the", "a", "an"].contains(&before);
        let is_person = is_speaker
            || is_honorific(before)
            || follows("before a person")
            || (is_act(after) && !has_article);
        Self {
            person: usize::from(is_person),
            organisation: usize::from(follows("before an organisation")),
            place: usize::from(follows("before a place")),
        }
    }

    pub fn is_of_a_person(self) -> bool {
        self.person > 0
    }

    /// Among many notes, a stray cue decides nothing. `is_acronym` if it is only ever written in capitals.
    pub fn kind(self, name: &str, notes: usize, is_acronym: bool) -> Kind {
        let words: Vec<&str> = name.split(' ').collect();
        let has = |list: &str| words.len() > 1 && words.iter().any(|word| is(list, word));
        let most = self.person.max(self.organisation).max(self.place);
        let wins = |cues: usize| cues == most && cues * 5 >= notes;
        let is_short = words.len() <= 3;
        let is_known_organisation = is("organisations", name);

        // The first rule that holds decides.
        let rules = [
            (
                has("in an organisation") || has("legal forms"),
                Kind::Organisation,
            ),
            (has("in a place"), Kind::Place),
            (
                wins(self.person) && is_short && !is_known_organisation && !is_acronym,
                Kind::Person,
            ),
            (is("places", name), Kind::Place),
            (
                is_known_organisation || wins(self.organisation),
                Kind::Organisation,
            ),
            (
                is_first_name(words[0]) && is_short && !is_acronym,
                Kind::Person,
            ),
            (wins(self.place), Kind::Place),
        ];
        let first = rules.into_iter().find(|(holds, _)| *holds);
        first.map_or(Kind::Name, |(_, kind)| kind)
    }
}
