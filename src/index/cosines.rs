//! How close one vector is to every passage and line.

use std::sync::Arc;

use super::{NoteNumber, VectorReader};

/// A cosine is `None` where there is no vector yet. Ask only for notes of the view that made it.
pub struct Cosines {
    pub(super) reader: Arc<VectorReader>,
    pub(super) by_row: Vec<f32>,
}

impl Cosines {
    pub fn of_passage(&self, note: NoteNumber, passage: usize) -> Option<f32> {
        self.of_row(*self.reader.passage_rows(note).get(passage)?)
    }

    /// `line` is its place in the record's `lines`.
    pub fn of_line(&self, note: NoteNumber, line: usize) -> Option<f32> {
        self.of_row(self.reader.line_rows(note)[line])
    }

    /// The passages that have a vector, each with its number.
    pub fn passages(&self, note: NoteNumber) -> impl Iterator<Item = (usize, f32)> {
        self.numbered(self.reader.passage_rows(note))
    }

    /// The lines that have a vector, each with its place in the record's `lines`.
    pub fn lines(&self, note: NoteNumber) -> impl Iterator<Item = (usize, f32)> {
        self.numbered(self.reader.line_rows(note))
    }

    fn numbered(&self, rows: &[Option<u32>]) -> impl Iterator<Item = (usize, f32)> {
        let rows = rows.iter().enumerate();
        rows.filter_map(|(number, row)| Some((number, self.of_row(*row)?)))
    }

    fn of_row(&self, row: Option<u32>) -> Option<f32> {
        row.map(|row| self.by_row[row as usize])
    }
}
