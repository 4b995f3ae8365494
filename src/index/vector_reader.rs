//! The vectors, matched to the passages of one commit.

use std::sync::Arc;

use parking_lot::Mutex;

use super::{Commit, NoteNumber, Vectors};
use crate::base::error::Result;
use crate::math::simd;

/// So that a long PDF colours a note's meaning, and does not replace it.
const ATTACHMENT_PASSAGES_IN_MEAN: usize = 4;

/// How many chunks have their vector.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Coverage {
    pub chunks: usize,
    pub embedded: usize,
}

impl Coverage {
    pub fn is_complete(self) -> bool {
        self.embedded == self.chunks
    }
}

/// Unit vectors side by side, with zeros in place of one that is not embedded yet.
pub struct Embeddings {
    values: Vec<f32>,
    dimensions: usize,
}

impl Embeddings {
    pub fn get(&self, at: usize) -> Option<&[f32]> {
        Some(&self.values[at * self.dimensions..][..self.dimensions])
            .filter(|unit| unit.iter().any(|value| *value != 0.0))
    }

    pub fn into_values(self) -> Vec<f32> {
        self.values
    }
}

pub struct VectorReader {
    commit: Arc<Commit>,
    pub vectors: Arc<Vectors>,
    /// The row of each passage's vector.
    rows: Vec<Option<u32>>,
    /// Where each note's passages start in `rows`, and where the last note's end.
    starts: Vec<usize>,
    means: Mutex<Option<Arc<Embeddings>>>,
}

impl VectorReader {
    pub(super) fn new(commit: Arc<Commit>, vectors: Arc<Vectors>) -> Self {
        let (mut rows, mut starts) = (Vec::new(), vec![0]);
        for record in commit.records() {
            rows.extend(
                record
                    .passages
                    .iter()
                    .map(|passage| vectors.row(passage.key)),
            );
            starts.push(rows.len());
        }
        Self {
            commit,
            vectors,
            rows,
            starts,
            means: Mutex::default(),
        }
    }

    pub(super) fn is_of(&self, commit: &Arc<Commit>, vectors: &Arc<Vectors>) -> bool {
        Arc::ptr_eq(&self.commit, commit) && Arc::ptr_eq(&self.vectors, vectors)
    }

    pub fn rows(&self, note: NoteNumber) -> &[Option<u32>] {
        &self.rows[self.starts[note as usize]..self.starts[note as usize + 1]]
    }

    pub fn coverage(&self, counts: impl Fn(NoteNumber) -> bool) -> Coverage {
        let notes = (0..self.starts.len() as NoteNumber - 1).filter(|note| counts(*note));
        notes
            .flat_map(|note| self.rows(note))
            .fold(Coverage::default(), |sum, row| Coverage {
                chunks: sum.chunks + 1,
                embedded: sum.embedded + usize::from(row.is_some()),
            })
    }

    /// The mean of each note's passages, by note number.
    pub(super) fn means(&self) -> Result<Arc<Embeddings>> {
        let mut means = self.means.lock();
        if let Some(means) = &*means {
            return Ok(means.clone());
        }
        let parts = self.commit.records().zip(0..).flat_map(|(record, note)| {
            let rows = self
                .rows(note)
                .iter()
                .take(record.body_passages as usize + ATTACHMENT_PASSAGES_IN_MEAN);
            rows.flatten().map(move |row| (*row, note as usize))
        });
        Ok(means
            .insert(Arc::new(self.sums(parts.collect(), self.starts.len() - 1)?))
            .clone())
    }

    pub(super) fn of_passages(&self, passages: &[(NoteNumber, usize)]) -> Result<Embeddings> {
        let parts = passages
            .iter()
            .zip(0..)
            .filter_map(|(&(note, passage), at)| Some((self.rows(note)[passage]?, at)));
        self.sums(parts.collect(), passages.len())
    }

    /// `parts` are rows, each with the number of the sum that it goes into.
    fn sums(&self, parts: Vec<(u32, usize)>, count: usize) -> Result<Embeddings> {
        let dimensions = self.vectors.dimensions();
        let mut values = vec![0.0; count * dimensions];
        self.vectors.visit(parts, |at, vector| {
            simd::add(&mut values[at * dimensions..][..dimensions], vector)
        })?;
        values
            .chunks_exact_mut(dimensions)
            .for_each(simd::normalise);
        Ok(Embeddings { values, dimensions })
    }
}
