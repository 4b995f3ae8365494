//! Topics: seeded spherical k-means on the notes' mean vectors.

use std::cmp::Reverse;

use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::space::{DUPLICATE, Space};
use super::{Slot, labels};
use crate::base::error::Result;
use crate::index::View;
use crate::math::matrix::{Matrix, multiply};
use crate::math::simd;

const ROUNDS: usize = 30;

#[derive(Default, Serialize, Deserialize)]
pub struct Topics {
    /// The largest first.
    pub topics: Vec<Topic>,
    pub reason: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Topic {
    /// The most typical first.
    pub notes: Vec<Slot>,
    /// The best first, each with a note that has it: a word is shown only while that note may be.
    pub words: Vec<(String, Slot)>,
}

pub fn find(view: &View, wanted: Option<usize>) -> Result<Topics> {
    let space = Space::of_notes(view)?;
    if let Some(reason) = space.too_plain() {
        return Ok(Topics {
            reason: Some(reason.into()),
            ..Topics::default()
        });
    }
    let count = wanted
        .unwrap_or(((space.len() as f32).sqrt().round() as usize).clamp(2, 24))
        .min(space.len());
    // Few notes have many poor clusterings, and each start costs little.
    let starts = (20_000 / space.len() as u64).clamp(10, 200);
    let tries: Vec<_> = (0..starts)
        .into_par_iter()
        .map(|seed| cluster(&space, count, seed))
        .collect();
    let fit = |members: &Vec<(usize, f32)>| members.iter().map(|(_, cosine)| cosine).sum::<f32>();
    let best = tries
        .into_iter()
        .max_by(|a, b| fit(a).total_cmp(&fit(b)))
        .unwrap_or_default();

    let mut groups = vec![Vec::new(); count];
    for (at, (topic, _)) in best
        .iter()
        .enumerate()
        .sorted_by(|a, b| b.1.1.total_cmp(&a.1.1))
    {
        groups[*topic].push(space.notes[at]);
    }
    drop(space);
    groups.retain(|notes| !notes.is_empty());
    groups.sort_by_key(|notes| Reverse(notes.len()));
    let words = labels::of(view, &groups)?;
    Ok(Topics {
        topics: groups
            .into_iter()
            .zip(words)
            .map(|(notes, words)| Topic { notes, words })
            .collect(),
        reason: None,
    })
}

/// Each vector's cluster, and its cosine to that cluster's centre.
fn cluster(space: &Space, count: usize, seed: u64) -> Vec<(usize, f32)> {
    let (mut centres, width) = (first_centres(space, count, seed), space.dimensions);
    let count = centres.len() / width;
    let (mut members, mut cosines) = (Vec::<(usize, f32)>::new(), vec![0.0; space.len() * count]);
    for _ in 0..ROUNDS {
        multiply(
            &mut cosines,
            count,
            Matrix::whole(&space.values, width),
            Matrix::whole(&centres, width).transpose(),
            1.0,
        );
        let nearest = |row: &[f32]| {
            row.iter()
                .copied()
                .enumerate()
                .max_by(|a, b| a.1.total_cmp(&b.1))
                .unwrap_or_default()
        };
        let before = std::mem::replace(&mut members, cosines.chunks(count).map(nearest).collect());
        if before
            .iter()
            .map(|member| member.0)
            .eq(members.iter().map(|member| member.0))
        {
            break;
        }
        centres.fill(0.0);
        for (at, (topic, _)) in members.iter().enumerate() {
            simd::add(&mut centres[topic * width..][..width], space.vector(at));
        }
        centres.chunks_exact_mut(width).for_each(simd::normalise);
    }
    members
}

/// k-means++: each next centre is drawn by its distance from those so far. There are fewer than
/// `count` when all that is left are duplicates.
fn first_centres(space: &Space, count: usize, seed: u64) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(seed);
    let (mut centres, mut distances, mut cosines) = (
        Vec::new(),
        vec![2.0_f32; space.len()],
        vec![0.0; space.len()],
    );
    for _ in 0..count {
        let mut lot = random.f32() * distances.iter().sum::<f32>();
        let Some(drawn) = distances.iter().position(|distance| {
            lot -= distance;
            lot < 0.0
        }) else {
            break;
        };
        centres.extend_from_slice(space.vector(drawn));
        simd::dot_rows(&mut cosines, &space.values, space.vector(drawn));
        for (distance, cosine) in distances.iter_mut().zip(&cosines) {
            *distance = distance.min(if *cosine >= DUPLICATE {
                0.0
            } else {
                1.0 - cosine
            });
        }
    }
    centres
}
