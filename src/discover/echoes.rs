//! Echoes: two passages that make the same point, in different folders or years.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::space::{DUPLICATE, Space};
use super::{Slot, prose};
use crate::base::error::Result;
use crate::index::{NoteNumber, View};

const MOST: usize = 100;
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

pub fn find(view: &View) -> Result<Vec<Echo>> {
    let all = view.notes().flat_map(|(note, record)| {
        let body = record.passages[..record.body_passages as usize].iter();
        body.positions(|passage| passage.words >= FEWEST_WORDS)
            .map(move |passage| (note, passage))
    });
    let passages = all
        .sorted_by_key(|(_, passage)| *passage)
        .take(MOST_PASSAGES)
        .collect_vec();
    let notes = passages.iter().map(|(note, _)| *note).collect_vec();
    let space = Space {
        notes,
        values: view.passage_vectors(&passages)?.into_values(),
        dimensions: view.model.dimensions,
    };
    let setting = |note: &NoteNumber| {
        let header = &view.record(*note).header;
        (
            &header.folder_id,
            header
                .created
                .to_zoned_datetime(jiff::tz::TimeZone::UTC)
                .year(),
        )
    };
    let settings = space.notes.iter().map(setting).collect_vec();
    let nearest = space.neighbours(1, |own, other| {
        (SAME_POINT..DUPLICATE).contains(&other.similarity) && settings[own] != settings[other.at]
    });
    let pairs = nearest
        .iter()
        .enumerate()
        .filter_map(|(own, others)| Some((own, *others.first()?)));

    let (mut echoes, mut used) = (Vec::new(), FxHashSet::default());
    for (own, other) in pairs
        .sorted_by(|a, b| b.1.similarity.total_cmp(&a.1.similarity))
        .take(20 * MOST)
    {
        let mut pair = [passages[own], passages[other.at]];
        pair.sort_by_key(|(note, _)| view.record(*note).header.created);
        let notes = pair.map(|(note, _)| note);
        if echoes.len() < MOST
            && !notes.iter().any(|note| used.contains(note))
            && let (Some(first), Some(second)) = (quoted(view, pair[0])?, quoted(view, pair[1])?)
            && first != second
        {
            used.extend(notes);
            echoes.push(Echo {
                notes,
                similarity: other.similarity,
                passages: [first, second],
            });
        }
    }
    Ok(echoes)
}

/// The prose of a passage, if it has enough to make a point.
fn quoted(view: &View, (note, passage): (NoteNumber, usize)) -> Result<Option<String>> {
    let (record, text) = (view.record(note), view.text(note)?);
    let passage = text[record.passages[passage].span()]
        .as_bytes()
        .as_ptr_range();
    // Whether a line is code depends on the lines before it, so the whole note is read.
    let own = prose::sentences(&text).filter(|sentence| {
        passage.contains(&sentence.as_ptr()) && *sentence != record.header.title
    });
    let quote = prose::quote(&own.collect_vec().join(" "));
    Ok((prose::content(&quote, &view.languages).len() >= FEWEST_TELLING_WORDS).then_some(quote))
}
