//! The prose of every note as tokens that keep what the index drops: letter case and punctuation.

use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::prose;
use crate::base::error::Result;
use crate::index::{NoteNumber, View};
use crate::text::sentences::TITLES;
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
    /// It says nothing about a subject.
    pub is_plain: bool,
    pub is_stop_word: bool,
}

pub struct Spelling {
    pub text: String,
    pub word: WordId,
    pub has_capital: bool,
}

/// How a token is joined to the one before it.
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
    pub is_beside_number: bool,
    pub is_possessive: bool,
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
            let text = view.text(note)?;
            let mut tokens = Vec::new();
            for (number, paragraph) in prose::paragraphs(&text).into_iter().enumerate() {
                reader.read(paragraph, number == 0, &mut tokens);
            }
            tokens.shrink_to_fit();
            reader.corpus.notes.push((note, tokens));
        }
        reader.corpus.notes.sort_by_key(|(note, _)| *note);
        Ok(reader.corpus)
    }

    pub fn tokens(&self, note: NoteNumber) -> &[Token] {
        let found = self.notes.binary_search_by_key(&note, |(own, _)| *own);
        found.map_or(&[], |at| &self.notes[at].1)
    }

    pub fn spelling(&self, token: &Token) -> &Spelling {
        &self.spellings[token.spelling as usize]
    }

    pub fn word(&self, token: &Token) -> &Word {
        &self.words[self.spelling(token).word as usize]
    }

    pub fn folded(&self, run: &[Token]) -> String {
        run.iter().map(|token| &self.word(token).text).join(" ")
    }

    pub fn written(&self, run: &[Token]) -> String {
        run.iter().map(|token| &self.spelling(token).text).join(" ")
    }

    /// Without a capital that only its place may have given it.
    pub fn as_inside_a_sentence(&self, run: &[Token]) -> String {
        let text = self.written(run);
        let has_own_capitals =
            run[0].joint != Joint::Start || text.chars().skip(1).any(char::is_uppercase);
        if has_own_capitals {
            text
        } else {
            text.to_lowercase()
        }
    }

    /// Whether the tokens are telling words with only spaces between them.
    pub fn is_phrase(&self, run: &[Token]) -> bool {
        let is_telling = |word: &Word| !word.is_plain && word.text.len() > 2;
        run.iter().all(|token| is_telling(self.word(token)))
            && run[1..].iter().all(|token| token.joint == Joint::Space)
    }

    /// The words before and after a span of the tokens, unless punctuation parts them from it.
    pub fn around(&self, tokens: &[Token], span: Range<usize>) -> [Option<&Word>; 2] {
        let is_joined = |at: usize| tokens.get(at).is_some_and(|own| own.joint == Joint::Space);
        [
            is_joined(span.start).then(|| self.word(&tokens[span.start - 1])),
            is_joined(span.end).then(|| self.word(&tokens[span.end])),
        ]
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
        let first = tokens.len();
        let mut joint = Joint::Start;
        let mut is_in_backticks = false;
        let mut follows_number = false;
        let pieces = paragraph
            .split(|letter: char| letter.is_whitespace() || letter == '—')
            // As in "Anna/Omar", but not in a path.
            .flat_map(|piece| {
                let is_names = piece.starts_with(char::is_uppercase);
                piece.split_inclusive(move |sign| is_names && "/+,".contains(sign))
            });
        for (number, text) in pieces.enumerate() {
            let is_code = is_in_backticks || text.contains('`');
            is_in_backticks ^= text.matches('`').count() % 2 == 1;
            let piece = Piece::of(text);
            let is_token = !is_code && piece.is_prose();
            if is_token {
                tokens.push(Token {
                    spelling: self.spelling(piece.word),
                    joint: piece.own_joint(joint),
                    is_in_title,
                    is_label: number == 0 && piece.after == ":",
                    is_beside_number: follows_number,
                    is_possessive: piece.is_possessive,
                });
            }
            follows_number = text.starts_with(|letter: char| letter.is_ascii_digit());
            if let Some(last) = tokens
                .last_mut()
                .filter(|_| follows_number && joint == Joint::Space)
            {
                last.is_beside_number = true;
            }
            joint = piece.next_joint(joint, is_token);
        }
        let line = &mut tokens[first..];
        if self.is_heading(paragraph, line) && (is_in_title || line.len() > 2) {
            line.iter_mut().for_each(|token| token.joint = Joint::Start);
        }
    }

    /// Whether it is Written Like This.
    fn is_heading(&self, paragraph: &str, tokens: &[Token]) -> bool {
        let corpus = &self.corpus;
        let is_punctuated = paragraph.ends_with(['.', '!', '?']) || paragraph.contains([',', ':']);
        let mut telling = tokens.iter().filter(|token| !corpus.word(token).is_plain);
        !is_punctuated && telling.all(|token| corpus.spelling(token).has_capital)
    }

    fn spelling(&mut self, text: &str) -> u32 {
        if let Some(known) = self.spellings.get(text) {
            return *known;
        }
        let id = self.corpus.spellings.len() as u32;
        let word = self.word(words::of(text).join(" "));
        self.corpus.spellings.push(Spelling {
            text: text.to_owned(),
            word,
            // "iPhone" is a name, and "useState" is code.
            has_capital: text.chars().take(2).any(char::is_uppercase),
        });
        self.spellings.insert(text.to_owned(), id);
        id
    }

    fn word(&mut self, folded: String) -> WordId {
        if let Some(known) = self.words.get(&folded) {
            return *known;
        }
        let id = self.corpus.words.len() as WordId;
        let is_plain = folded.split(' ').all(|part| {
            let is_one_letter = part.chars().nth(1).is_none();
            is_one_letter || prose::is_plain(part, &self.view.languages)
        });
        self.corpus.words.push(Word {
            text: folded.clone(),
            is_plain,
            is_stop_word: prose::is_stop_word(&folded, &self.view.languages),
        });
        self.words.insert(folded, id);
        id
    }
}

/// What stands between two spaces: a word, and the signs around it.
struct Piece<'a> {
    before: &'a str,
    /// Without a possessive ending.
    word: &'a str,
    after: &'a str,
    is_possessive: bool,
    /// The address of a Markdown link follows the word.
    ends_link: bool,
}

impl<'a> Piece<'a> {
    fn of(text: &'a str) -> Self {
        let is_sign = |letter: char| !letter.is_alphanumeric();
        let label = text.split("](").next().unwrap_or(text);
        let from_word = label.trim_start_matches(is_sign);
        let word = from_word.trim_end_matches(is_sign);
        let owner = word.strip_suffix("'s").or(word.strip_suffix("’s"));
        Self {
            before: &label[..label.len() - from_word.len()],
            word: owner.unwrap_or(word),
            after: &text[text.trim_end_matches(is_sign).len()..],
            is_possessive: owner.is_some(),
            ends_link: label != text,
        }
    }

    /// Not a tag, a handle, a path, a flag or a variable.
    fn is_prose(&self) -> bool {
        let is_name = self.word.starts_with(char::is_uppercase);
        let is_handle_or_flag = !is_name && self.before.contains(['@', '-']);
        is_word(self.word) && !is_handle_or_flag && !self.before.contains(['#', '/', '.', '$', ':'])
    }

    /// `inherited` is the joint that the piece before it left.
    fn own_joint(&self, inherited: Joint) -> Joint {
        let opens_quotation = self.before.contains(['"', '“', '‘', '\'', '«', '„']);
        if opens_quotation {
            Joint::Start
        } else if inherited == Joint::Space && !self.before.is_empty() {
            Joint::Pause
        } else {
            inherited
        }
    }

    /// The joint that it leaves for the next piece.
    fn next_joint(&self, inherited: Joint, is_token: bool) -> Joint {
        let is_title = TITLES.contains(&self.word) && self.after == ".";
        let is_bare = self.after.is_empty() && !self.is_possessive && !self.ends_link;
        if is_token && (is_title || is_bare) {
            return Joint::Space;
        }
        let only_pauses = self.after.chars().all(|sign| ",;)]`&_*+/".contains(sign));
        // A bullet or a number before the first word does not start the sentence.
        let is_mid_sentence = inherited != Joint::Start || is_word(self.word);
        if only_pauses && is_mid_sentence {
            Joint::Pause
        } else {
            Joint::Start
        }
    }
}

fn is_word(text: &str) -> bool {
    let is_part = |letter: char| {
        (letter.is_alphanumeric() && !words::is_unspaced(letter))
            || "-'’&".contains(letter)
            || unicode_normalization::char::is_combining_mark(letter)
    };
    text.len() <= 40 && text.starts_with(char::is_alphabetic) && text.chars().all(is_part)
}
