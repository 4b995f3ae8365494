//! Lists that look alike, such as each week's shopping. Their likeness is no news, and connects nothing.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::prose;
use super::space::{Neighbour, Space};
use crate::base::error::Result;
use crate::index::{NoteNumber, Record, View};

const FEWEST_ITEMS: usize = 4;
const MOST_WORDS_AN_ITEM: usize = 4;
/// Two lists are alike from this cosine, if their openings also share this part of their words.
const ALIKE: f32 = 0.58;
const SHARED_WORDS: f32 = 0.15;
const NEIGHBOURS: usize = 5;

/// The largest family first, and in each the newest list first.
pub fn families(view: &View) -> Result<Vec<Vec<NoteNumber>>> {
    let space = Space::of_notes(&view.narrowed(is_list))?;
    let stems = |note: &NoteNumber| prose::stems(&view.record(*note).snippet, &view.languages);
    let stems = space.notes.iter().map(stems).collect_vec();
    let neighbours = space.neighbours(NEIGHBOURS, |own, Neighbour { at, similarity }| {
        let (a, b) = (&stems[own], &stems[at]);
        similarity >= ALIKE
            && a.intersection(b).count() as f32 > SHARED_WORDS * a.len().min(b.len()) as f32
    });
    let pairs = neighbours.iter().enumerate();
    let pairs = pairs.flat_map(|(own, others)| others.iter().map(move |other| (own, other.at)));
    let mut family_of = (0..space.len()).collect_vec();
    for (a, b) in pairs {
        let roots = [a, b].map(|at| root(&mut family_of, at));
        family_of[roots[0]] = roots[1];
    }
    let members = (0..space.len()).map(|at| (root(&mut family_of, at), space.notes[at]));
    let mut families = members.into_group_map().into_values().collect_vec();
    families.retain(|notes| notes.len() > 1);
    families.iter_mut().for_each(|notes| notes.sort());
    families.sort_by(|a, b| b.len().cmp(&a.len()).then(a.cmp(b)));
    Ok(families)
}

pub fn without(view: &View, families: &[Vec<NoteNumber>]) -> View {
    let lists: FxHashSet<&NoteNumber> = families.iter().flatten().collect();
    view.with_only(|note| !lists.contains(&note))
}

fn is_list(record: &Record) -> bool {
    let items = record.snippet.split(['\n', ',']).count();
    let words = record.snippet.split_whitespace();
    let words = words.filter(|word| word.contains(char::is_alphabetic));
    items >= FEWEST_ITEMS && words.count() <= MOST_WORDS_AN_ITEM * items
}

/// Of union-find, with path halving.
fn root(parents: &mut [usize], mut at: usize) -> usize {
    while parents[at] != at {
        parents[at] = parents[parents[at]];
        at = parents[at];
    }
    at
}
