//! Echoes: two passages that make the same point, in different folders or years.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::space::{DUPLICATE, Space};
use super::{FolderAndYear, prose};
use crate::base::error::Result;
use crate::index::{NoteNumber, View};
use crate::library::Slot;

const MOST: usize = 100;
/// Reading is the slow part, so it stops even if few pairs make a point.
const MOST_PAIRS_READ: usize = 20 * MOST;
/// The work grows with the square of this. A larger library gives the opening passages of each note.
const MOST_PASSAGES: usize = 24_000;
const FEWEST_WORDS: u32 = 10;
/// Fewer, and it is small talk.
const FEWEST_TELLING_WORDS: usize = 8;
const SAME_POINT: f32 = 0.55;

#[derive(Serialize, Deserialize)]
pub struct Echo {
    /// The earlier note first.
    pub notes: [Slot; 2],
    pub similarity: f32,
    pub passages: [String; 2],
}

/// A note, and the number of one of its passages.
type Passage = (NoteNumber, usize);

struct Pair {
    /// That of the earlier note first.
    passages: [Passage; 2],
    similarity: f32,
}

/// The closest first. No note is in more than one.
pub fn find(view: &View) -> Result<Vec<Echo>> {
    let view = &super::connectable(view)?;
    let pairs = closest_pairs(view, &long_passages(view))?;
    let mut echoes = Vec::new();
    let mut used = FxHashSet::default();
    for pair in pairs.iter().take(MOST_PAIRS_READ) {
        let notes = pair.passages.map(|(note, _)| note);
        if notes.iter().any(|note| used.contains(note)) {
            continue;
        }
        let Some(quotations) = quote_both(view, pair)? else {
            continue;
        };
        used.extend(notes);
        echoes.push(Echo {
            notes: notes.map(Slot::of),
            similarity: pair.similarity,
            passages: quotations,
        });
        if echoes.len() == MOST {
            break;
        }
    }
    Ok(echoes)
}

/// The passages that are long enough to make a point: each note's first, then each one's second, and so on.
fn long_passages(view: &View) -> Vec<Passage> {
    let mut passages = Vec::new();
    for (note, record) in view.notes() {
        let body = &record.passages[..record.body_passages as usize];
        for (number, passage) in body.iter().enumerate() {
            if passage.words >= FEWEST_WORDS {
                passages.push((note, number));
            }
        }
    }
    passages.sort_by_key(|(_, number)| *number);
    passages.truncate(MOST_PASSAGES);
    passages
}

/// Each passage with its nearest in another folder or year, the closest pair first.
fn closest_pairs(view: &View, passages: &[Passage]) -> Result<Vec<Pair>> {
    let space = Space {
        notes: passages.iter().map(|(note, _)| *note).collect(),
        values: view.passage_vectors(passages)?.into_values(),
        dimensions: view.model.dimensions,
    };
    let origins = space
        .notes
        .iter()
        .map(|note| FolderAndYear::of(view, *note))
        .collect_vec();
    let nearest = space.neighbours(1, |own, other| {
        let makes_same_point = (SAME_POINT..DUPLICATE).contains(&other.similarity);
        makes_same_point && origins[own] != origins[other.at]
    });

    let mut pairs = Vec::new();
    for (own, neighbours) in passages.iter().zip(nearest) {
        let Some(other) = neighbours.first() else {
            continue;
        };
        let mut both = [*own, passages[other.at]];
        both.sort_by_key(|(note, _)| view.record(*note).header.created);
        pairs.push(Pair {
            passages: both,
            similarity: other.similarity,
        });
    }
    pairs.sort_by(|a, b| b.similarity.total_cmp(&a.similarity));
    Ok(pairs)
}

/// `None` unless both passages make a point, in different words.
fn quote_both(view: &View, pair: &Pair) -> Result<Option<[String; 2]>> {
    let [earlier, later] = pair.passages;
    Ok(match (quote(view, earlier)?, quote(view, later)?) {
        (Some(first), Some(second))
            if first != second && prose::rare_words_shared(view, &first, &second)? > 1 =>
        {
            Some([first, second])
        }
        _ => None,
    })
}

/// The prose of a passage, if it has enough to make a point.
fn quote(view: &View, (note, number): Passage) -> Result<Option<String>> {
    let record = view.record(note);
    let text = view.text(note)?;
    let passage = &text[record.passages[number].span()];
    // Sentences are slices of `text`, so their addresses tell where they start.
    let addresses = passage.as_bytes().as_ptr_range();
    // Whether a line is code depends on the lines before it, so the whole note is read.
    let sentences = prose::sentences(&text)
        .filter(|sentence| addresses.contains(&sentence.as_ptr()))
        .filter(|sentence| *sentence != record.header.title)
        .join(" ");
    let quotation = prose::quote(&sentences);
    let telling_words = prose::content(&quotation, &view.languages).len();
    Ok((telling_words >= FEWEST_TELLING_WORDS).then_some(quotation))
}
