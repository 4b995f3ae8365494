//! What the scorer knows of a passage and a later one. After a change here, `make fit` fits the weights anew.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashSet;

use crate::base::error::Result;
use crate::index::{NoteNumber, View};
use crate::math::network::Feature;
use crate::search::Query;
use crate::search::understand::time::Tense;
use crate::text::words;

/// How people say that something has changed.
static CHANGE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?ix-u) \b(?:
        new | now | chang\w+ | switch\w* | mov(?:ed|ing) | instead | no\s+(?:longer|more) | any\s?more
      | replac\w+ | stop(?:ped)? | from\s+today | as\s+of | starting | t\w+\s+over | updated?
      | (?:up|down)\s+to | old
    )\b";
    Regex::new(pattern).unwrap()
});

/// A passage's text, as far as two are compared.
pub struct Traits {
    note: NoteNumber,
    words: FxHashSet<String>,
    /// Its numbers with every digit as 9, so that one price or phone number is like another.
    shapes: FxHashSet<String>,
    tells_of_change: bool,
}

impl Traits {
    pub fn of(view: &View, note: NoteNumber, passage: usize) -> Result<Self> {
        static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"[$£€]?[0-9][0-9:.,-]*[0-9](?:[a-z]{1,2}(?-u:\b))?").unwrap()
        });
        let record = view.record(note);
        let text = record.chunk(&record.passages[passage], &view.text(note)?);
        let language = view.main_language();
        let shape = |number: regex::Match| {
            let number = number.as_str();
            number.replace(|letter: char| letter.is_ascii_digit(), "9")
        };
        Ok(Self {
            note,
            words: words::all(&text)
                .map(|word| word.text)
                .filter(|word| !language.is_stop_word(word))
                .collect(),
            shapes: NUMBER.find_iter(&text).map(shape).collect(),
            tells_of_change: CHANGE.is_match(&text),
        })
    }

    pub fn shared_words<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a String> {
        self.words.intersection(&other.words)
    }
}

/// How a question is put. "Who is my dentist" asks for a state, which can change.
#[derive(Clone, Copy)]
pub struct Asking {
    is_past_tense: bool,
    is_present_tense: bool,
    is_personal: bool,
    words: usize,
}

impl Asking {
    pub fn of(query: &Query) -> Self {
        let words = words::of(&query.text);
        let has_any = |wanted: &[&str]| words.iter().any(|word| wanted.contains(&word.as_str()));
        Self {
            is_past_tense: query.tense == Tense::Past && query.period.is_none(),
            is_present_tense: has_any(&["is", "s", "are", "am", "do", "does"]),
            is_personal: has_any(&["my", "our"]),
            words: query.text.split_whitespace().count().max(1),
        }
    }
}

/// What has been measured of a pair.
pub struct Pair<'a> {
    pub earlier: &'a Traits,
    pub later: &'a Traits,
    /// Their cosine.
    pub likeness: f32,
    /// The later passage's cosine with the question.
    pub relevance: Option<f32>,
    /// Its cosine with words about a change.
    pub change: f32,
    pub commonness: f32,
    /// From 0 to 1, of the rarest word that both have.
    pub rarity: f32,
    pub days: f32,
    pub asking: Option<Asking>,
}

impl Pair<'_> {
    pub fn features(&self, view: &View) -> Vec<Feature> {
        let (earlier, later) = (self.earlier, self.later);
        let passages = |own: &Traits| (view.record(own.note).passages.len() as f32).ln();
        let has_like_number = !earlier.shapes.is_disjoint(&later.shapes);
        vec![
            ("likeness", Some(self.likeness)),
            ("relevance", self.relevance),
            ("change", Some(self.change)),
            ("tells_of_change", Some(later.tells_of_change.into())),
            ("commonness", Some(self.commonness)),
            ("rarity", Some(self.rarity)),
            ("has_like_number", Some(has_like_number.into())),
            ("days", Some(self.days.ln_1p())),
            ("passages", Some(passages(later))),
            ("earlier_passages", Some(passages(earlier))),
            ("earlier_words", Some((earlier.words.len() as f32).ln_1p())),
            (
                "is_past_tense",
                self.asking.map(|own| own.is_past_tense.into()),
            ),
            (
                "is_present_tense",
                self.asking.map(|own| own.is_present_tense.into()),
            ),
            ("is_personal", self.asking.map(|own| own.is_personal.into())),
            (
                "query_words",
                self.asking.map(|own| (own.words as f32).ln()),
            ),
            ("is_terse", self.asking.map(|own| (own.words <= 2).into())),
        ]
    }
}
