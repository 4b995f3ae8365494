//! The list that a person saw last, so that a number can mean one of its rows.

use std::path::PathBuf;

use super::{Library, note_by_id};
use crate::base::error::{Code, Error, Result};
use crate::index::{NoteNumber, View};

impl Library {
    /// A listing is still of use if this fails, so the old list is then only removed.
    pub fn remember_rows<'a>(&self, ids: impl IntoIterator<Item = &'a String>) {
        let lines: String = ids.into_iter().flat_map(|id| [id, "\n"]).collect();
        if let Err(error) = std::fs::write(self.rows_file(), lines) {
            tracing::debug!("The rows cannot be remembered: {error}");
            let _ = std::fs::remove_file(self.rows_file());
        }
    }

    /// `number` counts from 1.
    pub fn row(&self, view: &View, number: usize) -> Result<NoteNumber> {
        let lines = std::fs::read_to_string(self.rows_file()).unwrap_or_default();
        let missing = |cause| {
            Error::new(
                Code::NotFound,
                cause,
                "Search or list again, or give a title.",
            )
        };
        let Some(id) = number
            .checked_sub(1)
            .and_then(|index| lines.lines().nth(index))
        else {
            return Err(missing(format!(
                "No note has the title \"{number}\", and the last list has no such row."
            )));
        };
        note_by_id(view, id).ok_or_else(|| missing(format!("The note of row {number} is gone.")))
    }

    fn rows_file(&self) -> PathBuf {
        self.index_file("rows")
    }
}
