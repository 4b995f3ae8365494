//! A query's words to terms: each word with its other forms, completions or corrections.

use std::ops::Range;

use itertools::Itertools;

use super::exact;
use super::folders::FolderWords;
use crate::base::error::Result;
use crate::index::{NoteNumber, Occurrence, View};
use crate::model::Embedder;
use crate::text::words::{self, Word};

/// Different words of a query that count. A pasted page has more, and loses nothing by the cut.
const MOST_TERMS: usize = 200;
const MOST_COMPLETIONS: usize = 40;
const MOST_CORRECTIONS: usize = 3;
/// A last word that is already a word may still be the start of another.
const COMPLETION_WEIGHT: f32 = 0.3;

pub struct Term {
    pub weight: f32,
    /// Whether it is one of the query's own words, and so counts in the share of the query that a note has.
    pub is_own: bool,
    pub occurrences: Vec<Occurrence>,
    /// The notes that have it in the name of a folder.
    pub filed_under: Vec<NoteNumber>,
}

impl Term {
    /// One that the query does not have as a word.
    pub fn extra(weight: f32, occurrences: Vec<Occurrence>) -> Self {
        Self {
            weight,
            is_own: false,
            occurrences,
            filed_under: Vec::new(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, serde::Serialize, schemars::JsonSchema)]
pub struct Correction {
    pub from: String,
    pub to: String,
    #[serde(skip)]
    span: Range<usize>,
    /// Whether the model should read the corrected word too.
    #[serde(skip)]
    is_sure: bool,
}

#[derive(Default)]
pub struct Terms {
    pub terms: Vec<Term>,
    pub corrections: Vec<Correction>,
}

pub struct Vocabulary<'a> {
    /// The notes searched.
    pub view: &'a View,
    /// All notes of the caller. A word that only the filters hide is no typo.
    pub library: &'a View,
    /// It knows the words of the language, even those that no note has.
    pub embedder: Option<&'a Embedder>,
    pub folders: FolderWords<'a>,
}

impl Vocabulary<'_> {
    /// With typos corrected, and the last word completed.
    pub fn terms(&self, query: &str) -> Result<Terms> {
        self.read(query, |word| is_plain_word(query, word))
    }

    /// A wording's word that no note has is a wrong guess, and no typo.
    pub fn terms_as_written(&self, wordings: &str) -> Result<Vec<Term>> {
        Ok(self.read(wordings, |_| false)?.terms)
    }

    fn read(&self, query: &str, may_be_mistyped: impl Fn(&Word) -> bool) -> Result<Terms> {
        let all = words::all(query).collect_vec();
        let content = all
            .iter()
            .filter(|word| !self.is_stop_word(&word.text))
            .collect_vec();
        let chosen = if content.is_empty() {
            all.iter().collect_vec()
        } else {
            content
        };
        let mut found = Terms::default();
        let mut seen = Vec::new();
        for word in chosen
            .into_iter()
            .unique_by(|word| &word.text)
            .take(MOST_TERMS)
        {
            let forms = self::forms(self.view, &word.text)?;
            if !forms.is_empty() && seen.contains(&forms) {
                continue;
            }
            let mut occurrences = self.occurrences(&forms)?;
            let filed_under = self.folders.notes(&word.text);
            let may_change = may_be_mistyped(word) && filed_under.is_empty();
            let completions = if may_change && word.span.end == query.len() {
                self.completions(&word.text, &forms)?
            } else {
                Vec::new()
            };
            if may_change && occurrences.is_empty() && !self.library.has_word(&word.text)? {
                occurrences = self.guess(word, &completions, &mut found.corrections)?;
            } else if !completions.is_empty() {
                found.terms.push(Term::extra(
                    COMPLETION_WEIGHT,
                    self.occurrences(&completions)?,
                ));
            }
            let is_dropped = found
                .corrections
                .last()
                .is_some_and(|last| last.from == word.text && self.is_stop_word(&last.to));
            found.terms.extend((!is_dropped).then_some(Term {
                weight: 1.0,
                is_own: true,
                occurrences,
                filed_under,
            }));
            seen.push(forms);
        }
        Ok(found)
    }

    /// Where a word that no note has was most likely meant to be found.
    fn guess(
        &self,
        word: &Word,
        completions: &[String],
        corrections: &mut Vec<Correction>,
    ) -> Result<Vec<Occurrence>> {
        let is_real = self
            .embedder
            .is_some_and(|embedder| embedder.knows_word(&word.text));
        let (meant, is_sure) = if !completions.is_empty() {
            (completions.to_vec(), !is_real)
        } else {
            // "wifi" for "Wi-Fi"
            let split = if word.text.len() <= 24 {
                exact::joined(self.view, &word.text)?
            } else {
                Vec::new()
            };
            if !split.is_empty() || is_real {
                return Ok(split.iter().map(|run| run.start).sorted().collect());
            }
            self.close_words(&word.text)?
        };
        corrections.extend(meant.first().map(|to| Correction {
            from: word.text.clone(),
            to: to.clone(),
            span: word.span.clone(),
            is_sure,
        }));
        let forms: Vec<Vec<String>> = meant
            .iter()
            .take(MOST_CORRECTIONS)
            .map(|word| forms(self.view, word))
            .try_collect()?;
        self.occurrences(
            &forms
                .into_iter()
                .flatten()
                .chain(meant)
                .unique()
                .collect_vec(),
        )
    }

    /// The nearest words, commonest first, and whether they are one edit away.
    fn close_words(&self, word: &str) -> Result<(Vec<String>, bool)> {
        let most_edits = match word.chars().count() {
            0..4 => 0,
            4..8 => 1,
            8..30 => 2,
            _ => 0,
        };
        for edits in 1..=most_edits {
            let mut near = self.view.words_near(word, edits)?;
            // Few typos are in the first letter, and two edits there give unrelated words.
            let same_start = |other: &String| other.chars().next() == word.chars().next();
            let needs_same_start = edits > 1 || near.iter().any(same_start);
            near.retain(|other| {
                other.chars().all(char::is_alphabetic) && (same_start(other) || !needs_same_start)
            });
            if !near.is_empty() {
                return Ok((self.commonest(near, MOST_CORRECTIONS)?, edits == 1));
            }
        }
        Ok((Vec::new(), false))
    }

    fn completions(&self, start: &str, forms: &[String]) -> Result<Vec<String>> {
        if start.chars().count() < 2 {
            return Ok(Vec::new());
        }
        let longer = self.view.words_starting(start, |word| {
            !forms.iter().any(|form| form == word) && !self.is_stop_word(word)
        })?;
        self.commonest(longer, MOST_COMPLETIONS)
    }

    fn commonest(&self, words: Vec<String>, most: usize) -> Result<Vec<String>> {
        let counted: Vec<(usize, String)> = words
            .into_iter()
            .map(|word| Ok((usize::MAX - self.view.notes_with(&word)?, word)))
            .collect::<Result<_>>()?;
        Ok(counted
            .into_iter()
            .k_smallest(most)
            .map(|(_, word)| word)
            .collect())
    }

    fn occurrences(&self, words: &[String]) -> Result<Vec<Occurrence>> {
        self.view.occurrences(words.iter().map(String::as_str))
    }

    /// Only the main language's, since "die" and "war" mean something in English.
    pub fn is_stop_word(&self, word: &str) -> bool {
        self.view.main_language().is_stop_word(word)
    }
}

/// Numbers, identifiers and quoted words are never corrected or completed.
fn is_plain_word(query: &str, word: &Word) -> bool {
    let before = query[..word.span.start]
        .rsplit(char::is_whitespace)
        .next()
        .unwrap_or_default();
    let after = query[word.span.end..]
        .split(char::is_whitespace)
        .next()
        .unwrap_or_default();
    let piece = &query[word.span.start - before.len()..word.span.end + after.len()];
    let is_quoted = query[..word.span.start].matches(['"', '“', '”']).count() % 2 == 1
        && query[word.span.end..].contains(['"', '“', '”']);
    !is_quoted
        && !piece.contains(|letter: char| letter.is_numeric() || words::is_unspaced(letter))
        && !exact::is_distinctive(piece)
}

impl Terms {
    /// The query as the model should read it.
    pub fn corrected(&self, query: &str) -> String {
        let mut text = query.to_owned();
        for correction in self
            .corrections
            .iter()
            .rev()
            .filter(|correction| correction.is_sure)
        {
            text.replace_range(correction.span.clone(), &correction.to);
        }
        text
    }
}

/// The words of the notes that share a stem with this one, in any of the user's languages.
pub fn forms(view: &View, word: &str) -> Result<Vec<String>> {
    let mut forms = Vec::from_iter(view.has_word(word)?.then(|| word.to_owned()));
    if word.chars().count() < 3 || !word.chars().all(char::is_alphabetic) {
        return Ok(forms);
    }
    for language in &view.languages {
        let stem_of = language.stemmer();
        let stem = stem_of(word);
        // Stemmers change endings only, and the stem's own last letter at most: hoping, hope.
        let shared = stem
            .chars()
            .zip(word.chars())
            .take_while(|(a, b)| a == b)
            .count();
        let start: String = word
            .chars()
            .take(shared.min(stem.chars().count() - 1).max(2))
            .collect();
        forms.extend(view.words_starting(&start, |other| stem_of(other) == stem)?);
    }
    Ok(forms.into_iter().sorted().dedup().collect())
}
