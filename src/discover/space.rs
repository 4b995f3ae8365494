//! A set of unit vectors, and each one's nearest others.

use itertools::{Itertools, izip};
use rayon::prelude::*;

use crate::base::error::Result;
use crate::index::{NoteNumber, View};
use crate::math::matrix::{Matrix, multiply};
use crate::math::simd;

/// Notes this close say the same thing.
pub const DUPLICATE: f32 = 0.95;
pub const ALL_ALIKE: &str = "The notes here all say the same, so there is nothing to tell apart.";

/// Similarities are computed for this many rows and columns at a time, and never as one matrix.
const BLOCK_ROWS: usize = 256;
const BLOCK_COLUMNS: usize = 2048;

pub struct Space {
    /// The note that each vector belongs to.
    pub notes: Vec<NoteNumber>,
    pub values: Vec<f32>,
    pub dimensions: usize,
}

#[derive(Clone, Copy)]
pub struct Neighbour {
    /// Its position in the space.
    pub at: usize,
    pub similarity: f32,
}

impl Space {
    /// The embedded notes, by id, so that editing one note does not reshuffle a seeded result.
    pub fn of_notes(view: &View) -> Result<Self> {
        let means = view.means()?;
        let by_id = view.notes().sorted_by_key(|(_, record)| &record.header.id);
        let (notes, vectors): (Vec<_>, Vec<_>) = by_id
            .filter_map(|(note, _)| Some((note, means.get(note.index())?)))
            .unzip();
        Ok(Self {
            notes,
            values: vectors.concat(),
            dimensions: view.model.dimensions,
        })
    }

    /// Less what all its vectors have in common, which for scraps is most of what any two have.
    pub fn centred(mut self) -> Self {
        let mut mean = vec![0.0; self.dimensions];
        let share = -1.0 / self.len() as f32;
        (0..self.len()).for_each(|at| add_scaled(&mut mean, share, self.vector(at)));
        for vector in self.values.chunks_exact_mut(self.dimensions) {
            simd::add(vector, &mean);
            simd::normalise(vector);
        }
        self
    }

    /// The direction of the vectors at these positions.
    pub fn mean(&self, members: &[usize]) -> Vec<f32> {
        let mut sum = vec![0.0; self.dimensions];
        members
            .iter()
            .for_each(|at| simd::add(&mut sum, self.vector(*at)));
        simd::normalise(&mut sum);
        sum
    }

    pub fn len(&self) -> usize {
        self.notes.len()
    }

    pub fn vector(&self, at: usize) -> &[f32] {
        &self.values[at * self.dimensions..][..self.dimensions]
    }

    pub fn similarity(&self, a: usize, b: usize) -> f32 {
        simd::dot(self.vector(a), self.vector(b))
    }

    /// Why these vectors can show no structure, if that is so.
    pub fn too_plain(&self) -> Option<&'static str> {
        match self.len() {
            0 | 1 => Some(
                "The notes are not embedded yet. Run `applenotes index`, or say \"index my notes\".",
            ),
            count => (1..count)
                .all(|at| self.similarity(0, at) >= DUPLICATE)
                .then_some(ALL_ALIKE),
        }
    }

    /// For each vector the `most` nearest others that `accept` passes, nearest first.
    pub fn neighbours(
        &self,
        most: usize,
        accept: impl Fn(usize, Neighbour) -> bool + Sync,
    ) -> Vec<Vec<Neighbour>> {
        self.values
            .par_chunks(BLOCK_ROWS * self.dimensions)
            .enumerate()
            .flat_map_iter(|(block, rows)| {
                self.neighbours_of_rows(rows, block * BLOCK_ROWS, most, &accept)
            })
            .collect()
    }

    /// `rows` are the vectors from `first_row` on.
    fn neighbours_of_rows(
        &self,
        rows: &[f32],
        first_row: usize,
        most: usize,
        accept: &impl Fn(usize, Neighbour) -> bool,
    ) -> Vec<Vec<Neighbour>> {
        let rows = Matrix::whole(rows, self.dimensions);
        let mut lists = vec![Vec::new(); rows.rows];
        let mut similarities = vec![0.0; rows.rows * BLOCK_COLUMNS];
        let blocks = self.values.chunks(BLOCK_COLUMNS * self.dimensions);
        for (block, columns) in blocks.enumerate() {
            let columns = Matrix::whole(columns, self.dimensions);
            let width = columns.rows;
            multiply(&mut similarities, width, rows, columns.transpose(), 1.0);
            for (own, list, row) in izip!(first_row.., &mut lists, similarities.chunks(width)) {
                let first_column = block * BLOCK_COLUMNS;
                keep_nearest(list, most, row, first_column, |other| {
                    other.at != own && accept(own, other)
                });
            }
        }
        lists
    }
}

/// Merges the similarities to the vectors from `first` on into a list of the `most` nearest.
fn keep_nearest(
    list: &mut Vec<Neighbour>,
    most: usize,
    similarities: &[f32],
    first: usize,
    accept: impl Fn(Neighbour) -> bool,
) {
    let threshold_of = |list: &[Neighbour]| {
        let last_of_full_list = list.get(most - 1);
        last_of_full_list.map_or(f32::MIN, |last| last.similarity)
    };
    let mut threshold = threshold_of(list);
    for (&similarity, at) in similarities.iter().zip(first..) {
        let other = Neighbour { at, similarity };
        if similarity > threshold && accept(other) {
            list.truncate(most - 1);
            let position = list.partition_point(|nearer| nearer.similarity >= similarity);
            list.insert(position, other);
            threshold = threshold_of(list);
        }
    }
}

pub fn add_scaled(sum: &mut [f32], factor: f32, vector: &[f32]) {
    for (total, value) in sum.iter_mut().zip(vector) {
        *total += factor * value;
    }
}

/// The value that this share of the values lies below.
pub fn quantile(mut values: Vec<f32>, share: f32) -> Option<f32> {
    let last = values.len().checked_sub(1)?;
    let at = (last as f32 * share) as usize;
    let (_, value, _) = values.select_nth_unstable_by(at, f32::total_cmp);
    Some(*value)
}
