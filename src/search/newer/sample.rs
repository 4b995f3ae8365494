//! A few hundred notes that stand for the library.

use itertools::Itertools;

use crate::base::error::Result;
use crate::index::{Embeddings, NoteNumber, View};
use crate::math::simd;

const MOST_NOTES: usize = 300;
const ONE_NEIGHBOUR_IN: usize = 30;

pub struct Sample {
    notes: Vec<NoteNumber>,
    /// Of each note's first passage.
    vectors: Embeddings,
}

impl Sample {
    pub fn of(view: &View) -> Result<Self> {
        let step = view.notes().count().div_ceil(MOST_NOTES).max(1);
        let chosen = view.notes().step_by(step);
        let openings = chosen.map(|(note, _)| (note, 0)).collect_vec();
        Ok(Self {
            notes: openings.iter().map(|(note, _)| *note).collect(),
            vectors: view.passage_vectors(&openings)?,
        })
    }

    /// A vector's mean cosine with its nearest notes, other than those `aside`. A list is like
    /// every other list, so its being like one more thing says little.
    pub fn commonness(&self, vector: &[f32], aside: &[NoteNumber]) -> f32 {
        let others = self.notes.iter().positions(|note| !aside.contains(note));
        let cosines = others
            .filter_map(|at| self.vectors.get(at))
            .map(|other| simd::dot(vector, other));
        let neighbours = self.notes.len().div_ceil(ONE_NEIGHBOUR_IN).max(1);
        let nearest = cosines.k_largest_by(neighbours, f32::total_cmp);
        nearest.sum::<f32>() / neighbours as f32
    }
}
