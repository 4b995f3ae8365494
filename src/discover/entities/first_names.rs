//! Gives a bare "Maria" to "Maria Rossi", note by note, where the notes speak for it.

use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Kind, Tally};
use crate::discover::corpus::{Corpus, WordId};
use crate::index::NoteNumber;

/// Two notes are about the same things if they share this many rare words, and this part of them.
const FEWEST_SHARED: usize = 2;
const LEAST_SHARE: f32 = 0.2;
/// A rare word is in this part of the notes at most, or in this many.
const RARE: (f32, usize) = (0.05, 3);
/// Of a full name's notes, so that a common one costs no more than a rare one.
const MOST_NOTES_COMPARED: usize = 20;

/// `names` are by their folded words.
pub fn join(corpus: &Corpus, names: &mut BTreeMap<String, Tally>) {
    let may_be_person =
        |name: &str, tally: &Tally| matches!(tally.kind(name), Kind::Person | Kind::Name);
    let full_names = names
        .iter()
        .filter(|(name, tally)| may_be_person(name, tally))
        .filter_map(|(name, _)| Some((name.split_once(' ')?.0.to_owned(), name.clone())))
        .into_group_map();
    let subjects = Subjects::of(corpus);
    for (first_name, full_names) in full_names {
        // One who speaks under a first name alone is known by it.
        let Some(bare) = names.get(&first_name).filter(|bare| !bare.speaks) else {
            continue;
        };
        let is_person = |name: &String| names[name].kind(name) == Kind::Person;
        let candidates = full_names
            .iter()
            .filter(|name| is_person(name) || is_person(&first_name));
        let candidates = candidates.map(|name| (name, &names[name])).collect_vec();
        let owner_of = |note: &NoteNumber| {
            Some((
                *note,
                subjects.owner(*note, &first_name, &candidates)?.clone(),
            ))
        };
        for (note, owner) in bare.notes.keys().filter_map(owner_of).collect_vec() {
            let mut bare = names.remove(&first_name).unwrap_or_default();
            bare.give_note(note, names.entry(owner).or_default());
            if !bare.notes.is_empty() {
                names.insert(first_name.clone(), bare);
            }
        }
    }
}

/// What notes are about, by their rare words.
struct Subjects<'a> {
    corpus: &'a Corpus,
    notes_with: FxHashMap<WordId, usize>,
}

impl<'a> Subjects<'a> {
    fn of(corpus: &'a Corpus) -> Self {
        let mut notes_with = FxHashMap::default();
        for (_, tokens) in &corpus.notes {
            for word in tokens
                .iter()
                .map(|token| corpus.spelling(token).word)
                .unique()
            {
                *notes_with.entry(word).or_default() += 1;
            }
        }
        Self { corpus, notes_with }
    }

    /// The one full name that the note has, or else the one whose notes are about the same things.
    fn owner<'n>(
        &self,
        note: NoteNumber,
        first_name: &str,
        candidates: &[(&'n String, &Tally)],
    ) -> Option<&'n String> {
        let mut fitting = candidates
            .iter()
            .filter(|(_, tally)| tally.notes.contains_key(&note))
            .collect_vec();
        if fitting.is_empty() {
            let own = self.rare_words(note, first_name);
            let is_alike = |other: &NoteNumber| {
                let other = self.rare_words(*other, first_name);
                let shared = own.intersection(&other).count();
                shared >= FEWEST_SHARED
                    && shared as f32 >= LEAST_SHARE * own.len().min(other.len()) as f32
            };
            let has_such_a_note = |(_, tally): &&(&String, &Tally)| {
                tally.notes.keys().take(MOST_NOTES_COMPARED).any(is_alike)
            };
            fitting.extend(candidates.iter().filter(has_such_a_note));
        }
        fitting
            .into_iter()
            .exactly_one()
            .ok()
            .map(|(name, _)| *name)
    }

    fn rare_words(&self, note: NoteNumber, but: &str) -> FxHashSet<WordId> {
        let corpus = self.corpus;
        let most_notes = ((RARE.0 * corpus.notes.len() as f32) as usize).max(RARE.1);
        let telling = corpus.tokens(note).iter().filter(|token| {
            let word = corpus.word(token);
            !word.is_plain && word.text != but
        });
        let words = telling.map(|token| corpus.spelling(token).word);
        words
            .filter(|word| self.notes_with[word] <= most_notes)
            .collect()
    }
}
