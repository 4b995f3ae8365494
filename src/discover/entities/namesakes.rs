//! Names that are also ordinary words: Mark and a mark, April the friend and April the month.

use rustc_hash::FxHashSet;

use super::kinds::{self, Cues};
use crate::discover::corpus::{Corpus, Joint, Token, WordId};

/// Tells the uses of such words in one note apart.
pub struct Namesakes<'a> {
    corpus: &'a Corpus,
    tokens: &'a [Token],
    /// The words that this note surely uses as a name somewhere.
    proven: FxHashSet<WordId>,
}

impl<'a> Namesakes<'a> {
    /// `speakers` are spellings.
    pub fn in_note(corpus: &'a Corpus, tokens: &'a [Token], speakers: &[u32]) -> Self {
        let mut namesakes = Self {
            corpus,
            tokens,
            proven: FxHashSet::default(),
        };
        for (at, token) in tokens.iter().enumerate() {
            if speakers.contains(&token.spelling) || namesakes.is_surely_a_name(at) {
                namesakes.proven.insert(corpus.spelling(token).word);
            }
        }
        namesakes
    }

    pub fn is_name(&self, at: usize) -> bool {
        let spelling = self.corpus.spelling(&self.tokens[at]);
        spelling.has_capital && self.proven.contains(&spelling.word) && !self.reads_as_a_word(at)
    }

    fn is_surely_a_name(&self, at: usize) -> bool {
        let token = &self.tokens[at];
        if !self.corpus.spelling(token).has_capital || self.reads_as_a_word(at) {
            return false;
        }
        // A month has a capital anywhere.
        let capital_has_a_reason = token.joint != Joint::Start && !kinds::is_month(self.text(at));
        capital_has_a_reason
            || self.has_surname(at)
            || self.before(at) == "with"
            || Cues::around(self.corpus, self.tokens, at..at + 1, false).is_of_a_person()
    }

    /// As in "in April", "May 5", "Will you come?" and "Mark the date".
    fn reads_as_a_word(&self, at: usize) -> bool {
        let token = &self.tokens[at];
        let is_date = kinds::is_month(self.text(at))
            && (token.is_beside_number || kinds::opens_date(self.before(at)));
        let is_verb = token.joint == Joint::Start && kinds::follows_verb(self.after(at));
        is_date || is_verb
    }

    fn has_surname(&self, at: usize) -> bool {
        self.tokens.get(at + 1).is_some_and(|next| {
            let word = self.corpus.word(next);
            let is_capitalised =
                next.joint == Joint::Space && self.corpus.spelling(next).has_capital;
            // "Will Anna come?"
            is_capitalised && !word.is_plain && !kinds::is_known(&word.text)
        })
    }

    fn text(&self, at: usize) -> &str {
        &self.corpus.word(&self.tokens[at]).text
    }

    fn before(&self, at: usize) -> &str {
        match self.tokens[at].joint {
            Joint::Space => self.text(at - 1),
            _ => "",
        }
    }

    fn after(&self, at: usize) -> &str {
        match self.tokens.get(at + 1) {
            Some(next) if next.joint == Joint::Space => self.text(at + 1),
            _ => "",
        }
    }
}
