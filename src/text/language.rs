//! Languages: their stemmers and stop words, and which of them a library is written in.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::fmt;
use std::sync::OnceLock;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::text::words;

/// ISO 639-1 code, and the name that the stemmer and the detector share.
const LANGUAGES: [(&str, &str); 18] = [
    ("en", "English"),
    ("ar", "Arabic"),
    ("da", "Danish"),
    ("de", "German"),
    ("el", "Greek"),
    ("es", "Spanish"),
    ("fi", "Finnish"),
    ("fr", "French"),
    ("hu", "Hungarian"),
    ("it", "Italian"),
    ("nl", "Dutch"),
    ("no", "Norwegian"),
    ("pt", "Portuguese"),
    ("ro", "Romanian"),
    ("ru", "Russian"),
    ("sv", "Swedish"),
    ("ta", "Tamil"),
    ("tr", "Turkish"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Language(usize);

impl Language {
    pub const ENGLISH: Self = Self(0);

    pub fn all() -> impl Iterator<Item = Self> {
        (0..LANGUAGES.len()).map(Self)
    }

    /// By code (`de`, `de-AT`) or English name.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.trim().split(['-', '_']).next()?;
        let is = |other: &str| name.eq_ignore_ascii_case(other);
        if is("bokmal") || is("nb") {
            return Self::named("no");
        }
        let position = LANGUAGES
            .iter()
            .position(|(code, english)| is(code) || is(english));
        position.map(Self)
    }

    pub fn stemmer(self) -> impl for<'a> Fn(&'a str) -> Cow<'a, str> {
        let stemmer = frostem::Stemmer::try_from_name(&LANGUAGES[self.0].1.to_lowercase())
            .expect("a stemmer for each language");
        move |word| stemmer.stem(word)
    }

    /// `word` is folded, as `words` gives it.
    pub fn is_stop_word(self, word: &str) -> bool {
        static SETS: [OnceLock<FxHashSet<String>>; LANGUAGES.len()] =
            [const { OnceLock::new() }; LANGUAGES.len()];
        let list = || {
            stop_words::lookup(LANGUAGES[self.0].0)
                .unwrap_or_default()
                .iter()
                .flat_map(|entry| words::of(entry))
                .collect()
        };
        SETS[self.0].get_or_init(list).contains(word)
    }
}

impl fmt::Display for Language {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(LANGUAGES[self.0].0)
    }
}

impl From<Language> for String {
    fn from(language: Language) -> Self {
        language.to_string()
    }
}

impl TryFrom<String> for Language {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        Self::named(&name).ok_or("an unknown language")
    }
}

/// What the detector makes of one note.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Guess {
    /// Too short or too mixed to tell.
    Unclear,
    Known(Language),
    Other(Unstemmed),
}

/// A language for which there is no stemmer.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Unstemmed(whatlang::Lang);

impl From<Unstemmed> for String {
    fn from(language: Unstemmed) -> Self {
        language.0.code().to_owned()
    }
}

impl TryFrom<String> for Unstemmed {
    type Error = &'static str;

    fn try_from(code: String) -> Result<Self, Self::Error> {
        let known = whatlang::Lang::from_code(code);
        known.map(Self).ok_or("an unknown language")
    }
}

impl Guess {
    pub fn of(text: &str) -> Self {
        const OPENING_BYTES: usize = 600;
        let opening = &text[..text.floor_char_boundary(OPENING_BYTES)];
        match whatlang::detect(opening) {
            Some(info) if info.is_reliable() => {
                let other = Self::Other(Unstemmed(info.lang()));
                Language::named(info.lang().eng_name()).map_or(other, Self::Known)
            }
            _ => Self::Unclear,
        }
    }

    /// In English.
    pub fn name(self) -> Option<&'static str> {
        match self {
            Self::Unclear => None,
            Self::Known(language) => Some(LANGUAGES[language.0].1),
            Self::Other(language) => Some(language.0.eng_name()),
        }
    }
}

/// The languages of a set of notes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Detected {
    /// Those of a tenth of the notes or more, the commonest first.
    pub languages: Vec<Language>,
    /// The names of all that are more than a stray guess, stemmed or not, the commonest first.
    pub names: Vec<&'static str>,
    /// The share of notes that are not in English.
    pub foreign_share: f32,
    /// How many notes were clear enough to count.
    pub evidence: usize,
}

impl Detected {
    const MOST_LANGUAGES: usize = 3;
    const NAMED_FROM_ONE_IN: usize = 40;
    /// With fewer clear notes than this, English cannot be ruled out.
    const ENOUGH_EVIDENCE: usize = 30;

    pub fn is_mostly_english(&self) -> bool {
        self.foreign_share < 0.5
    }

    /// The order of the guesses does not matter.
    pub fn from_guesses(guesses: impl IntoIterator<Item = Guess>) -> Self {
        let (mut known, mut names) = (Vec::new(), Vec::new());
        for guess in guesses {
            names.extend(guess.name());
            if let Guess::Known(language) = guess {
                known.push(language);
            }
        }
        let evidence = names.len();
        let counts = known.into_iter().counts();
        let english = counts.get(&Language::ENGLISH).copied().unwrap_or(0);

        let mut languages: Vec<Language> = counts.keys().copied().collect();
        languages.retain(|language| counts[language] * 10 >= evidence);
        languages.sort_by_key(|language| (Reverse(counts[language]), *language));
        languages.truncate(Self::MOST_LANGUAGES);
        // Short notes say little about their language, and most libraries have some English.
        let is_uncertain = languages.is_empty() || evidence < Self::ENOUGH_EVIDENCE;
        if is_uncertain && !languages.contains(&Language::ENGLISH) {
            languages.push(Language::ENGLISH);
        }
        Self {
            languages,
            names: Self::worth_naming(names),
            foreign_share: (evidence - english) as f32 / evidence.max(1) as f32,
            evidence,
        }
    }

    /// `names` has one for each note.
    fn worth_naming(names: Vec<&'static str>) -> Vec<&'static str> {
        let notes = names.len();
        let counts = names.into_iter().counts().into_iter();
        counts
            .filter(|(_, count)| count * Self::NAMED_FROM_ONE_IN >= notes)
            .sorted_by_key(|(name, count)| (Reverse(*count), *name))
            .map(|(name, _)| name)
            .collect()
    }
}
