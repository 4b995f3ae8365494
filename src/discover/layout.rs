//! A map of the notes in two dimensions, on which neighbours stay near. It starts from the two main
//! axes of the vectors; then each note is drawn to its neighbours and pushed from random others.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Slot;
use super::space::{Neighbour, Space};
use crate::base::error::Result;
use crate::index::View;
use crate::math::simd;

const NEIGHBOURS_SHOWN: usize = 5;
const ROUNDS: usize = 200;
const PUSHES_PER_PULL: usize = 4;

type Position = [f32; 2];

#[derive(Serialize, Deserialize)]
pub struct Point {
    pub note: Slot,
    /// From 0 to 1 on the longer side.
    pub position: Position,
    pub neighbours: Vec<Slot>,
}

pub fn find(view: &View) -> Result<Vec<Point>> {
    let space = Space::of_notes(view)?;
    if space.too_plain().is_some() {
        return Ok(Vec::new());
    }
    let neighbours = space.neighbours((space.len() / 16).clamp(2, 12), |_, _| true);
    let mut random = fastrand::Rng::with_seed(1);
    let mut positions = main_axes(&space, &mut random);
    fit(&mut positions, 10.0);
    relax(&mut positions, &neighbours, &mut random);
    fit(&mut positions, 1.0);
    let shown = |others: Vec<Neighbour>| {
        others
            .iter()
            .take(NEIGHBOURS_SHOWN)
            .map(|other| space.notes[other.at])
            .collect()
    };
    Ok(itertools::izip!(&space.notes, positions, neighbours)
        .map(|(&note, position, others)| Point {
            note,
            position,
            neighbours: shown(others),
        })
        .collect())
}

/// The first two principal components, by power iteration.
fn main_axes(space: &Space, random: &mut fastrand::Rng) -> Vec<Position> {
    let mut positions = vec![[0.0; 2]; space.len()];
    let (mut earlier, mut along) = (vec![0.0; space.dimensions], vec![0.0; space.len()]);
    for side in 0..2 {
        let mut axis = (0..space.dimensions)
            .map(|_| random.f32() - 0.5)
            .collect_vec();
        for _ in 0..12 {
            let overlap = simd::dot(&axis, &earlier);
            axis.iter_mut()
                .zip(&earlier)
                .for_each(|(value, other)| *value -= overlap * other);
            simd::normalise(&mut axis);
            simd::dot_rows(&mut along, &space.values, &axis);
            let mean = along.iter().sum::<f32>() / along.len() as f32;
            axis.fill(0.0);
            for (at, distance) in along.iter().enumerate() {
                axis.iter_mut()
                    .zip(space.vector(at))
                    .for_each(|(value, own)| *value += (distance - mean) * own);
            }
        }
        positions
            .iter_mut()
            .zip(&along)
            .for_each(|(position, distance)| position[side] = distance + 0.001 * random.f32());
        simd::normalise(&mut axis);
        earlier = axis;
    }
    positions
}

fn relax(positions: &mut [Position], neighbours: &[Vec<Neighbour>], random: &mut fastrand::Rng) {
    let offset = |from: Position, to: Position| {
        let offset = [to[0] - from[0], to[1] - from[1]];
        (offset, offset[0] * offset[0] + offset[1] * offset[1])
    };
    for round in 0..ROUNDS {
        let rate = 1.0 - round as f32 / ROUNDS as f32;
        let shift = |position: &mut Position, offset: Position, force: f32| {
            position
                .iter_mut()
                .zip(offset)
                .for_each(|(value, part)| *value += rate * (force * part).clamp(-4.0, 4.0));
        };
        for (own, others) in neighbours.iter().enumerate() {
            // The nearest pulls in every round, the next in every second, and so on.
            for (other, _) in others
                .iter()
                .zip(1..)
                .filter(|(_, rank)| (round + own) % rank == 0)
            {
                let (towards, square) = offset(positions[own], positions[other.at]);
                shift(&mut positions[own], towards, 1.0 / (1.0 + square));
                shift(&mut positions[other.at], towards, -1.0 / (1.0 + square));
                for _ in 0..PUSHES_PER_PULL {
                    let (towards, square) =
                        offset(positions[own], positions[random.usize(..positions.len())]);
                    shift(
                        &mut positions[own],
                        towards,
                        -2.0 / ((0.001 + square) * (1.0 + square)),
                    );
                }
            }
        }
    }
}

/// Stretches the positions to fill a square of this side.
fn fit(positions: &mut [Position], side: f32) {
    for axis in 0..2 {
        let (low, high) = positions
            .iter()
            .map(|position| position[axis])
            .minmax()
            .into_option()
            .unwrap_or_default();
        for position in &mut *positions {
            position[axis] = side * (position[axis] - low) / (high - low).max(f32::EPSILON);
        }
    }
}
