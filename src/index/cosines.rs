//! How close one vector is to every passage and line.

use std::sync::Arc;

use super::{NoteNumber, VectorReader};
use crate::base::error::Result;

/// A cosine is `None` where there is no vector yet. Ask only for notes of the view that made it.
pub struct Cosines {
    reader: Arc<VectorReader>,
    by_row: Vec<f32>,
}

impl Cosines {
    /// Of each of the vectors, in one pass.
    pub(super) fn of(vectors: &[&[f32]], reader: &Arc<VectorReader>) -> Result<Vec<Self>> {
        let cosines = |by_row| Self {
            reader: reader.clone(),
            by_row,
        };
        let similarities = reader.vectors.similarities(vectors)?;
        Ok(similarities.into_iter().map(cosines).collect())
    }

    pub fn of_passage(&self, note: NoteNumber, passage: usize) -> Option<f32> {
        self.of_row(*self.reader.passage_rows(note).get(passage)?)
    }

    pub fn has_every_passage(&self, note: NoteNumber) -> bool {
        self.reader.has_every_passage(note)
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
