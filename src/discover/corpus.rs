//! The prose of every note as tokens that keep what the index drops: letter case and punctuation.

use rustc_hash::FxHashMap;

use super::prose;
use crate::base::error::Result;
use crate::index::{NoteNumber, View};
use crate::text::words;

pub type WordId = u32;

#[derive(Default)]
pub struct Corpus {
    pub notes: Vec<(NoteNumber, Vec<Token>)>,
    pub words: Vec<Word>,
    spellings: Vec<Spelling>,
}

pub struct Word {
    /// Folded, as the index has it.
    pub text: String,
    pub is_plain: bool,
}

pub struct Spelling {
    pub text: String,
    pub word: WordId,
    pub has_capital: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Joint {
    /// Only a space lies between it and the token before.
    Space,
    /// Within a sentence, but after a comma, a number or some code.
    Pause,
    /// A capital here proves nothing: it starts a sentence, or stands in a line Written Like This.
    Start,
}

#[derive(Clone, Copy)]
pub struct Token {
    pub spelling: u32,
    pub joint: Joint,
    pub is_in_title: bool,
    /// It starts a line and a colon follows, as a speaker's name does.
    pub is_label: bool,
}

impl Corpus {
    pub fn of(view: &View) -> Result<Self> {
        let mut reader = Reader {
            corpus: Self::default(),
            view,
            spellings: FxHashMap::default(),
            words: FxHashMap::default(),
        };
        for note in view.in_stored_order() {
            let (text, mut tokens) = (view.text(note)?, Vec::new());
            for (paragraph, number) in prose::paragraphs(&text).into_iter().zip(0..) {
                reader.read(paragraph, number == 0, &mut tokens);
            }
            tokens.shrink_to_fit();
            reader.corpus.notes.push((note, tokens));
        }
        reader.corpus.notes.sort_by_key(|(note, _)| *note);
        Ok(reader.corpus)
    }

    pub fn spelling(&self, token: &Token) -> &Spelling {
        &self.spellings[token.spelling as usize]
    }

    pub fn word(&self, token: &Token) -> &Word {
        &self.words[self.spelling(token).word as usize]
    }
}

struct Reader<'a> {
    corpus: Corpus,
    view: &'a View,
    spellings: FxHashMap<String, u32>,
    words: FxHashMap<String, WordId>,
}

impl Reader<'_> {
    fn read(&mut self, paragraph: &str, is_in_title: bool, tokens: &mut Vec<Token>) {
        let (first, mut joint, mut is_code) = (tokens.len(), Joint::Start, false);
        for (piece, number) in paragraph
            .split(|letter: char| letter.is_whitespace() || letter == '—')
            .filter(|piece| !piece.is_empty())
            .zip(0..)
        {
            let was_code = is_code || piece.contains('`');
            is_code ^= piece.matches('`').count() % 2 == 1;
            let label = piece.split("](").next().unwrap_or(piece);
            let inner = label.trim_start_matches(|letter: char| !letter.is_alphanumeric());
            let core = inner.trim_end_matches(|letter: char| !letter.is_alphanumeric());
            let (before, after) = (
                &label[..label.len() - inner.len()],
                &piece[piece
                    .trim_end_matches(|letter: char| !letter.is_alphanumeric())
                    .len()..],
            );
            let owner = core.strip_suffix("'s").or(core.strip_suffix("’s"));
            let text = owner.unwrap_or(core);
            let is_token =
                !was_code && is_word(text) && !before.contains(['#', '@', '/', '.', '-', '$', ':']);
            if is_token {
                let joint = match joint {
                    _ if before.contains(['"', '“', '‘', '\'', '«', '„']) => Joint::Start,
                    Joint::Space if !before.is_empty() => Joint::Pause,
                    joint => joint,
                };
                let is_label = number == 0 && after == ":";
                tokens.push(Token {
                    spelling: self.spelling(text),
                    joint,
                    is_in_title,
                    is_label,
                });
            }
            let is_title = ["Dr", "Mr", "Mrs", "Ms", "Prof", "St"].contains(&text) && after == ".";
            joint = match after {
                _ if is_token
                    && (is_title || (after.is_empty() && owner.is_none() && label == piece)) =>
                {
                    Joint::Space
                }
                _ if after.chars().all(|sign| ",;)]`&_*".contains(sign))
                    && (joint != Joint::Start || is_word(text)) =>
                {
                    Joint::Pause
                }
                _ => Joint::Start,
            };
        }
        let line = &mut tokens[first..];
        let is_capital = |token: &Token| self.corpus.spelling(token).has_capital;
        let telling = || {
            line.iter()
                .filter(|token| !self.corpus.word(token).is_plain)
        };
        let is_heading = !paragraph.ends_with(['.', '!', '?'])
            && !paragraph.contains([',', ':'])
            && telling().all(is_capital);
        if is_heading && (is_in_title || line.len() > 2) {
            line.iter_mut().for_each(|token| token.joint = Joint::Start);
        }
    }

    fn spelling(&mut self, text: &str) -> u32 {
        if let Some(known) = self.spellings.get(text) {
            return *known;
        }
        let Corpus {
            words, spellings, ..
        } = &mut self.corpus;
        let word = *self
            .words
            .entry(words::of(text).join(" "))
            .or_insert_with_key(|folded| {
                let is_plain = folded.split(' ').all(|part| {
                    part.chars().nth(1).is_none() || prose::is_plain(part, &self.view.languages)
                });
                words.push(Word {
                    text: folded.clone(),
                    is_plain,
                });
                words.len() as WordId - 1
            });
        // "iPhone" is a name, and "useState" is code.
        spellings.push(Spelling {
            text: text.to_owned(),
            word,
            has_capital: text.chars().take(2).any(char::is_uppercase),
        });
        self.spellings
            .insert(text.to_owned(), spellings.len() as u32 - 1);
        spellings.len() as u32 - 1
    }
}

fn is_word(text: &str) -> bool {
    let is_part = |letter: char| {
        (letter.is_alphanumeric() && !words::is_unspaced(letter))
            || "-'’&".contains(letter)
            || unicode_normalization::char::is_combining_mark(letter)
    };
    let text = text.strip_suffix(".js").unwrap_or(text);
    text.len() <= 40 && text.starts_with(char::is_alphabetic) && text.chars().all(is_part)
}
