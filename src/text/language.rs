//! Languages: their stemmers and stop words, and which of them a library is written in.

use std::borrow::Cow;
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
        let name = if name.eq_ignore_ascii_case("bokmal") || name.eq_ignore_ascii_case("nb") {
            "no"
        } else {
            name
        };
        LANGUAGES
            .iter()
            .position(|(code, english)| {
                code.eq_ignore_ascii_case(name) || english.eq_ignore_ascii_case(name)
            })
            .map(Self)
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

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Detected {
    /// Those of a tenth of the notes or more, the commonest first.
    pub languages: Vec<Language>,
    /// The share of notes that are not in English.
    pub foreign_share: f32,
    /// How many notes were clear enough to count.
    pub evidence: usize,
}

impl Detected {
    /// With less evidence than this, the library is looked at again when it changes.
    pub const SETTLED: usize = 30;

    pub fn from_samples(samples: &[String]) -> Self {
        let opening = |text: &str| text[..text.floor_char_boundary(600)].to_owned();
        let found: Vec<whatlang::Lang> = samples
            .iter()
            .filter_map(|text| whatlang::detect(&opening(text)))
            .filter(whatlang::Info::is_reliable)
            .map(|info| info.lang())
            .collect();
        let counts = found
            .iter()
            .filter_map(|lang| Language::named(lang.eng_name()))
            .counts();
        let common = counts
            .into_iter()
            .filter(|(_, count)| count * 10 >= found.len());
        let mut languages: Vec<Language> = common
            .sorted_by_key(|&(language, count)| (usize::MAX - count, language))
            .map(|(language, _)| language)
            .take(3)
            .collect();
        // Short notes say little about their language, and most libraries have some English.
        if languages.is_empty()
            || (found.len() < Self::SETTLED && !languages.contains(&Language::ENGLISH))
        {
            languages.push(Language::ENGLISH);
        }
        let foreign = found
            .iter()
            .filter(|lang| **lang != whatlang::Lang::Eng)
            .count();
        Self {
            languages,
            foreign_share: foreign as f32 / found.len().max(1) as f32,
            evidence: found.len(),
        }
    }
}
