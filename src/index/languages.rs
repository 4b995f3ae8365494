//! Detects the languages of a set of notes.
//!
//! Looking at every note would be slow, so a sample stands for the set: the notes whose ids have the
//! lowest hashes. The answer therefore depends on the set alone, and not on the syncs that led to
//! it or on any note outside it.

use std::fmt;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::{Commit, NoteNumber};
use crate::base::digest;
use crate::text::language::{Detected, Guess};

const SAMPLE_SIZE: usize = 300;

/// The positions of the ids that are in the sample of this set.
pub fn language_sample<'a>(ids: impl Iterator<Item = &'a str>) -> Vec<usize> {
    let mut positions = in_sample_order(ids);
    positions.truncate(SAMPLE_SIZE);
    positions
}

fn in_sample_order<'a>(ids: impl Iterator<Item = &'a str>) -> Vec<usize> {
    let hashes: Vec<u64> = ids.map(|id| digest::of_bytes(id.as_bytes())).collect();
    let mut positions: Vec<usize> = (0..hashes.len()).collect();
    positions.sort_unstable_by_key(|position| hashes[*position]);
    positions
}

impl Commit {
    /// `wanted` has an entry for each note.
    pub(super) fn detect_languages(&self, wanted: &[bool]) -> Detected {
        let order = self.sample_order.get_or_init(|| {
            let ids = self.records().map(|record| record.header.id.as_str());
            in_sample_order(ids)
                .into_iter()
                .map(NoteNumber::new)
                .collect()
        });
        let sample = order
            .iter()
            .filter(|note| wanted[note.index()])
            .take(SAMPLE_SIZE);
        Detected::from_guesses(sample.map(|note| self.guess_language(*note)))
    }

    pub(super) fn guess_language(&self, note: NoteNumber) -> Guess {
        let cached = &self.record(note).language;
        if let Some(guess) = cached.0.get() {
            return *guess;
        }
        // Damage is reported to whoever asks for the text itself.
        self.text(note)
            .map_or(Guess::Unclear, |text| cached.fill(&text))
    }
}

/// A note's language, once it has been looked at. A sync stores it for the notes that are likely to
/// be sampled. For any other, a process fills it in when it first needs it.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(from = "Option<Guess>", into = "Option<Guess>")]
pub struct CachedGuess(OnceLock<Guess>);

impl CachedGuess {
    pub fn fill(&self, text: &str) -> Guess {
        *self.0.get_or_init(|| Guess::of(text))
    }

    pub fn is_empty(&self) -> bool {
        self.0.get().is_none()
    }
}

/// It follows from the text, so whether it is filled in makes no record differ from another.
impl PartialEq for CachedGuess {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl fmt::Debug for CachedGuess {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("CachedGuess").finish_non_exhaustive()
    }
}

impl From<Option<Guess>> for CachedGuess {
    fn from(guess: Option<Guess>) -> Self {
        Self(guess.map(OnceLock::from).unwrap_or_default())
    }
}

impl From<CachedGuess> for Option<Guess> {
    fn from(cached: CachedGuess) -> Self {
        cached.0.into_inner()
    }
}
