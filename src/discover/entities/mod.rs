//! People, organisations, places and recurring concepts, found by how the library writes them.

mod concepts;
mod kinds;
mod names;
mod variants;

pub use kinds::Kind;

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use self::kinds::Cues;
use super::corpus::Corpus;
use super::{Served, Slot, prose};
use crate::base::error::Result;
use crate::index::{NoteNumber, View};
use crate::text::words;

const MOST: usize = 2000;

#[derive(Serialize, Deserialize)]
pub struct Entity {
    /// The name first, then its variants, each with a note that has it: it is shown only while that note may be.
    spellings: Vec<(String, Slot)>,
    kind: Kind,
    /// With the number of mentions, the most first.
    notes: Vec<(Slot, u32)>,
}

/// What is known of one name while the notes are read.
#[derive(Default)]
struct Tally {
    /// The uses of each spelling, and a note that has it.
    spellings: BTreeMap<String, (u32, Slot)>,
    notes: BTreeMap<Slot, u32>,
    cues: Cues,
}

impl Tally {
    fn count(&mut self, spelling: String, note: Slot) {
        self.spellings.entry(spelling).or_insert((0, note)).0 += 1;
        *self.notes.entry(note).or_default() += 1;
    }

    fn into_entity(self, kind: Kind) -> Entity {
        let commonest = self
            .spellings
            .into_iter()
            .sorted_by_key(|(_, (uses, _))| std::cmp::Reverse(*uses));
        let mut spellings = commonest
            .map(|(text, (_, note))| (text, note))
            .unique_by(|(text, _)| words::of(text))
            .collect_vec();
        // A full name says more than a part of it or its initials.
        let fullest = spellings
            .iter()
            .position_min_by_key(|(text, _)| !text.contains(' '))
            .unwrap_or(0);
        spellings[..=fullest].rotate_right(1);
        let notes = self
            .notes
            .into_iter()
            .sorted_by_key(|(_, mentions)| std::cmp::Reverse(*mentions))
            .collect();
        Entity {
            spellings,
            kind,
            notes,
        }
    }
}

/// Each note counts once, and a little more for each further mention. A concept counts half.
fn weight(kind: Kind, notes: &[(Slot, u32)]) -> f32 {
    notes
        .iter()
        .map(|(_, mentions)| 1.0 + (*mentions as f32).ln())
        .sum::<f32>()
        * if kind == Kind::Concept { 0.5 } else { 1.0 }
}

pub fn find(view: &View) -> Result<Vec<Entity>> {
    let corpus = Corpus::of(view)?;
    let names = variants::merged(names::find(&corpus));
    let concepts = concepts::find(&corpus)
        .into_iter()
        .filter(|(key, _)| !names.contains_key(key));
    let concepts = concepts
        .map(|(_, tally)| tally.into_entity(Kind::Concept))
        .collect_vec();
    let names = names.into_iter().filter_map(|(key, tally)| {
        let kind = tally.cues.kind(&key, tally.notes.len());
        // In one note and with no cue, a capital is as likely a code, a shout or a foreign noun.
        (kind != Kind::Name || tally.notes.len() > 1).then(|| tally.into_entity(kind))
    });
    let weighed = names
        .chain(concepts)
        .map(|entity| (weight(entity.kind, &entity.notes), entity));
    Ok(weighed
        .sorted_by(|a, b| b.0.total_cmp(&a.0))
        .take(MOST)
        .map(|(_, entity)| entity)
        .collect())
}

/// An entity as one caller may see it.
pub struct Seen<'a> {
    /// The name first.
    pub spellings: Vec<&'a str>,
    pub kind: Kind,
    pub notes: Vec<(NoteNumber, u32)>,
}

impl Seen<'_> {
    pub fn weight(&self) -> f32 {
        weight(self.kind, &self.notes)
    }
}

impl Served<Vec<Entity>> {
    /// The heaviest first.
    pub fn seen(&self) -> impl Iterator<Item = Seen<'_>> {
        self.value().iter().filter_map(|entity| {
            let spellings = entity
                .spellings
                .iter()
                .filter_map(|(text, witness)| self.note(*witness).map(|_| text.as_str()))
                .collect_vec();
            let notes = entity
                .notes
                .iter()
                .filter_map(|&(slot, mentions)| Some((self.note(slot)?, mentions)))
                .collect();
            (!spellings.is_empty()).then_some(Seen {
                spellings,
                kind: entity.kind,
                notes,
            })
        })
    }
}

/// A sentence of the note that has one of the spellings: one that says something, if there is one.
pub fn mention(view: &View, note: NoteNumber, spellings: &[&str]) -> Result<Option<String>> {
    let (text, names) = (
        view.text(note)?,
        spellings.iter().map(|name| words::of(name)).collect_vec(),
    );
    let mut first = None;
    for sentence in prose::sentences(&text) {
        let own = words::of(sentence);
        if names
            .iter()
            .any(|name| !name.is_empty() && own.windows(name.len()).any(|run| run == name))
        {
            if own.len() >= 8 && sentence != view.record(note).header.title {
                return Ok(Some(prose::quote(sentence)));
            }
            first.get_or_insert(sentence);
        }
    }
    Ok(first.map(prose::quote))
}
