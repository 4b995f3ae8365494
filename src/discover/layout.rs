//! A map of the notes in two dimensions, on which neighbours stay near. It starts from the two main
//! axes of the vectors; then each note is drawn to its neighbours and pushed from random others.
//! After that no note moves, until a quarter of them are new.

use itertools::{Itertools, izip};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::space::{Neighbour, Space, add_scaled};
use super::topics::VisibleTopic;
use crate::base::error::Result;
use crate::index::{NoteNumber, View};
use crate::library::{Served, Slot};
use crate::math::simd;

const NEIGHBOURS_SHOWN: usize = 5;
const POWER_ITERATIONS: usize = 12;
const ROUNDS: usize = 200;
const PUSHES_PER_PULL: usize = 4;
const LONGEST_STEP: f32 = 4.0;

type Position = [f32; 2];

#[derive(Serialize, Deserialize)]
pub struct Point {
    note: Slot,
    position: Position,
    /// Otherwise it was only put beside a neighbour.
    is_relaxed: bool,
    neighbours: Vec<Slot>,
}

pub fn find(view: &View, last: Option<Served<Vec<Point>>>) -> Result<Vec<Point>> {
    let space = Space::of_notes(view)?;
    if space.too_plain().is_some() {
        return Ok(Vec::new());
    }
    let neighbour_count = (space.len() / 16).clamp(2, 12);
    let neighbours = space.neighbours(neighbour_count, |_, _| true);
    let mut by_note = FxHashMap::default();
    if let Some(last) = &last {
        by_note.extend(
            last.value()
                .iter()
                .filter_map(|own| Some((last.note(own.note)?, own))),
        );
    }
    let earlier = space
        .notes
        .iter()
        .map(|note| by_note.get(note).copied())
        .collect_vec();
    let mut random = fastrand::Rng::with_seed(1);
    let mut positions = if 2 * by_note.len() > space.len() {
        extended(&earlier, &neighbours, &mut random)
    } else {
        main_axes(&space, &mut random)
    };
    let was_relaxed = |own: &Option<&Point>| own.is_some_and(|point| point.is_relaxed);
    let holds_still = 4 * earlier.iter().filter(|own| was_relaxed(own)).count() >= 3 * space.len();
    if !holds_still {
        fit(&mut positions, 10.0);
        relax(&mut positions, &neighbours, &mut random);
        fit(&mut positions, 1.0);
    }

    let mut points = Vec::new();
    for (note, position, others, earlier) in izip!(&space.notes, positions, neighbours, earlier) {
        let shown = others.iter().take(NEIGHBOURS_SHOWN);
        points.push(Point {
            note: Slot::of(*note),
            position,
            is_relaxed: !holds_still || was_relaxed(&earlier),
            neighbours: shown.map(|other| Slot::of(space.notes[other.at])).collect(),
        });
    }
    Ok(points)
}

/// The earlier positions, with each new note beside its nearest neighbour that has one.
fn extended(
    earlier: &[Option<&Point>],
    neighbours: &[Vec<Neighbour>],
    random: &mut fastrand::Rng,
) -> Vec<Position> {
    let step = 0.5 / (earlier.len() as f32).sqrt();
    let place = |(own, others): (&Option<&Point>, &Vec<Neighbour>)| {
        let nearest = others.iter().find_map(|other| earlier[other.at]);
        let around = nearest.map_or([0.5; 2], |point| point.position);
        let beside = around.map(|value| (value + step * (random.f32() - 0.5)).clamp(0.0, 1.0));
        own.map_or(beside, |point| point.position)
    };
    earlier.iter().zip(neighbours).map(place).collect()
}

/// A point as one caller may see it.
pub struct VisiblePoint {
    pub note: NoteNumber,
    /// Each from 0 to 1.
    pub position: Position,
    /// An index into the topics.
    pub topic: usize,
    /// Indexes into the visible points.
    pub neighbours: Vec<usize>,
}

/// The points of the notes that are in one of the topics.
pub fn visible(served: &Served<Vec<Point>>, topics: &[VisibleTopic]) -> Vec<VisiblePoint> {
    let mut topic_of = FxHashMap::default();
    for (number, topic) in topics.iter().enumerate() {
        topic_of.extend(topic.notes.iter().map(|note| (*note, number)));
    }
    let mut shown = Vec::new();
    let mut index_of = FxHashMap::default();
    for point in served.value() {
        let note = served.note(point.note);
        if let Some(note) = note.filter(|note| topic_of.contains_key(note)) {
            index_of.insert(point.note, shown.len());
            shown.push((note, point));
        }
    }
    let resolve = |(note, point): (NoteNumber, &Point)| {
        let neighbours = point.neighbours.iter();
        VisiblePoint {
            note,
            position: point.position,
            topic: topic_of[&note],
            neighbours: neighbours
                .filter_map(|slot| index_of.get(slot).copied())
                .collect(),
        }
    };
    shown.into_iter().map(resolve).collect()
}

/// The first two principal components, by power iteration.
fn main_axes(space: &Space, random: &mut fastrand::Rng) -> Vec<Position> {
    let mut positions = vec![[0.0; 2]; space.len()];
    let mut earlier_axis = vec![0.0; space.dimensions];
    let mut projections = vec![0.0; space.len()];
    for side in 0..2 {
        let mut axis = (0..space.dimensions)
            .map(|_| random.f32() - 0.5)
            .collect_vec();
        for _ in 0..POWER_ITERATIONS {
            let overlap = simd::dot(&axis, &earlier_axis);
            add_scaled(&mut axis, -overlap, &earlier_axis);
            simd::normalise(&mut axis);
            simd::dot_rows(&mut projections, &space.values, &axis);
            let mean = projections.iter().sum::<f32>() / projections.len() as f32;
            axis.fill(0.0);
            for (at, projection) in projections.iter().enumerate() {
                add_scaled(&mut axis, projection - mean, space.vector(at));
            }
        }
        for (position, projection) in positions.iter_mut().zip(&projections) {
            // The jitter parts notes that are the same.
            position[side] = projection + 0.001 * random.f32();
        }
        simd::normalise(&mut axis);
        earlier_axis = axis;
    }
    positions
}

fn relax(positions: &mut [Position], neighbours: &[Vec<Neighbour>], random: &mut fastrand::Rng) {
    for round in 0..ROUNDS {
        let rate = 1.0 - round as f32 / ROUNDS as f32;
        for (own, others) in neighbours.iter().enumerate() {
            for (other, rank) in others.iter().zip(1..) {
                // The nearest pulls in every round, the next in every second, and so on.
                if !(round + own).is_multiple_of(rank) {
                    continue;
                }
                let (towards, square) = offset(positions[own], positions[other.at]);
                let pull = 1.0 / (1.0 + square);
                shift(&mut positions[own], towards, pull, rate);
                shift(&mut positions[other.at], towards, -pull, rate);
                for _ in 0..PUSHES_PER_PULL {
                    let stranger = positions[random.usize(..positions.len())];
                    let (towards, square) = offset(positions[own], stranger);
                    let push = 2.0 / ((0.001 + square) * (1.0 + square));
                    shift(&mut positions[own], towards, -push, rate);
                }
            }
        }
    }
}

/// The way from one position to another, and the square of its length.
fn offset(from: Position, to: Position) -> (Position, f32) {
    let [x, y] = [to[0] - from[0], to[1] - from[1]];
    ([x, y], x * x + y * y)
}

fn shift(position: &mut Position, direction: Position, force: f32, rate: f32) {
    for (value, part) in position.iter_mut().zip(direction) {
        *value += rate * (force * part).clamp(-LONGEST_STEP, LONGEST_STEP);
    }
}

/// Stretches the positions to fill a square of this side.
fn fit(positions: &mut [Position], side: f32) {
    for axis in 0..2 {
        let values = positions.iter().map(|position| position[axis]);
        let (low, high) = values.minmax().into_option().unwrap_or_default();
        let extent = (high - low).max(f32::EPSILON);
        for position in &mut *positions {
            position[axis] = side * (position[axis] - low) / extent;
        }
    }
}
