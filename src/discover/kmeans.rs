//! Seeded spherical k-means.

use rayon::prelude::*;

use super::space::{DUPLICATE, Space};
use crate::math::matrix::{Matrix, multiply};
use crate::math::simd;

const ROUNDS: usize = 30;

/// One vector's cluster, and its cosine to that cluster's centre.
#[derive(Clone, Copy, Default)]
pub struct Assignment {
    pub cluster: usize,
    pub cosine: f32,
}

/// An assignment for each vector, from the best of several starts. Some clusters may be empty.
pub fn best_clustering(space: &Space, count: usize) -> Vec<Assignment> {
    // Few notes have many poor clusterings, and each start costs little.
    let starts = (20_000 / space.len() as u64).clamp(10, 200);
    let clusterings: Vec<_> = (0..starts)
        .into_par_iter()
        .map(|seed| clustering(space, first_centres(space, count, seed)))
        .collect();
    let fit = |clustering: &[Assignment]| clustering.iter().map(|own| own.cosine).sum::<f32>();
    clusterings
        .into_iter()
        .max_by(|a, b| fit(a).total_cmp(&fit(b)))
        .unwrap_or_default()
}

/// An assignment for each vector, once the centres have settled.
pub fn clustering(space: &Space, mut centres: Vec<f32>) -> Vec<Assignment> {
    let width = space.dimensions;
    let count = centres.len() / width;
    let mut cosines = vec![0.0; space.len() * count];
    let mut assignments: Vec<Assignment> = Vec::new();
    for _ in 0..ROUNDS {
        let rows = Matrix::whole(&space.values, width);
        let columns = Matrix::whole(&centres, width).transpose();
        multiply(&mut cosines, count, rows, columns, 1.0);

        let next: Vec<Assignment> = cosines.chunks(count).map(nearest).collect();
        let cluster = |assignment: &Assignment| assignment.cluster;
        let has_settled = next.iter().map(cluster).eq(assignments.iter().map(cluster));
        assignments = next;
        if has_settled {
            break;
        }

        centres.fill(0.0);
        for (at, assignment) in assignments.iter().enumerate() {
            let centre = &mut centres[assignment.cluster * width..][..width];
            simd::add(centre, space.vector(at));
        }
        centres.chunks_exact_mut(width).for_each(simd::normalise);
    }
    assignments
}

/// `cosines` are those of one vector to each centre.
fn nearest(cosines: &[f32]) -> Assignment {
    cosines
        .iter()
        .enumerate()
        .map(|(cluster, &cosine)| Assignment { cluster, cosine })
        .max_by(|a, b| a.cosine.total_cmp(&b.cosine))
        .unwrap_or_default()
}

/// k-means++: each next centre is drawn by its distance from those so far. There are fewer than
/// `count` when all that is left are duplicates.
fn first_centres(space: &Space, count: usize, seed: u64) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut centres = Vec::new();
    let mut distances = vec![2.0_f32; space.len()];
    let mut cosines = vec![0.0; space.len()];
    for _ in 0..count {
        let Some(drawn) = weighted_draw(&distances, &mut random) else {
            break;
        };
        centres.extend_from_slice(space.vector(drawn));
        simd::dot_rows(&mut cosines, &space.values, space.vector(drawn));
        for (distance, &cosine) in distances.iter_mut().zip(&cosines) {
            let is_duplicate = cosine >= DUPLICATE;
            let to_new_centre = if is_duplicate { 0.0 } else { 1.0 - cosine };
            *distance = distance.min(to_new_centre);
        }
    }
    centres
}

/// `None` when every weight is 0.
fn weighted_draw(weights: &[f32], random: &mut fastrand::Rng) -> Option<usize> {
    let mut remaining = random.f32() * weights.iter().sum::<f32>();
    weights.iter().position(|weight| {
        remaining -= weight;
        remaining < 0.0
    })
}
