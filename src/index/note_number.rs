//! The number by which a commit knows a note.

use serde::{Deserialize, Serialize};

/// A note's place in one commit, where notes are ordered newest first.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(transparent)]
pub struct NoteNumber(u32);

impl NoteNumber {
    /// tantivy counts documents in 32 bits, so every place in a commit fits.
    pub const fn new(index: usize) -> Self {
        Self(index as u32)
    }

    /// For looking the note up in a list that has an entry for each note of the commit.
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}
