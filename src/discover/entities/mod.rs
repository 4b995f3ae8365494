//! People, organisations, places and recurring concepts, found by how the library writes them.

mod concepts;
mod kinds;
mod lookup;
mod mentions;
mod variants;

pub use kinds::{Kind, Weights};
pub use lookup::{VisibleEntity, matching, mention, named, notes_about, visible};

use std::cmp::Reverse;
use std::collections::BTreeMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use self::kinds::{Features, Senses};
use super::corpus::Corpus;
use crate::base::error::Result;
use crate::index::{NoteNumber, View};
use crate::library::Slot;
use crate::model::Embedder;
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
pub struct Tally {
    /// Each once for each note that has it.
    spellings: Vec<(String, NoteNumber)>,
    /// With the number of mentions.
    pub notes: BTreeMap<NoteNumber, u32>,
    pub features: Features,
    /// `None` for an ordinary word.
    pub kind: Option<Kind>,
}

impl Tally {
    fn count(&mut self, spelling: String, note: NoteNumber) {
        let mut in_note = self.spellings.iter().rev().take_while(|own| own.1 == note);
        if !in_note.any(|(text, _)| *text == spelling) {
            self.spellings.push((spelling, note));
        }
        *self.notes.entry(note).or_default() += 1;
    }

    fn into_entity(self) -> Option<Entity> {
        // In one note and of no clear kind, a capital is as likely a code, a shout or a foreign noun.
        let kind = self
            .kind
            .filter(|kind| *kind != Kind::Name || self.notes.len() > 1)?;
        let uses = self.spellings.iter().map(|(text, _)| text).counts();
        // A full name says more than a part of it.
        let order = |text: &String| {
            let is_as_a_name = kind != Kind::Concept && text.contains(char::is_uppercase);
            Reverse((text.contains(' '), is_as_a_name, uses[text]))
        };
        let spellings = self.spellings.iter().sorted_by_key(|(text, _)| order(text));
        let spellings = spellings.unique_by(|(text, _)| words::of(text));
        let notes = self
            .notes
            .iter()
            .sorted_by_key(|(_, mentions)| Reverse(**mentions));
        Some(Entity {
            spellings: spellings
                .map(|(text, note)| (text.clone(), Slot::of(*note)))
                .collect(),
            notes: notes
                .map(|(note, mentions)| (Slot::of(*note), *mentions))
                .collect(),
            kind,
        })
    }
}

/// Each note counts once, and a little more for each further mention. What is of no clear kind counts less.
fn weight<Note>(kind: Kind, notes: &[(Note, u32)]) -> f32 {
    let of_note = |(_, mentions): &(Note, u32)| 1.0 + (*mentions as f32).ln();
    let of_kind = match kind {
        Kind::Concept => 0.25,
        Kind::Name => 0.5,
        _ => 1.0,
    };
    notes.iter().map(of_note).sum::<f32>() * of_kind
}

/// Every candidate for a name by its folded words, with the features of its use and its kind.
pub fn candidates(
    view: &View,
    corpus: &Corpus,
    embedder: Option<&Embedder>,
    weights: &Weights,
) -> Result<BTreeMap<String, Tally>> {
    let mut senses = Senses::new(embedder, weights);
    let mut names = mentions::find(view, corpus, &mut senses)?;
    for (name, tally) in &mut names {
        let mut features = tally.features.clone();
        senses.add_to(&mut features, name);
        tally.kind = weights.kind(&features, tally.notes.len());
    }
    Ok(names)
}

/// The heaviest first.
pub fn find(view: &View, embedder: Option<&Embedder>) -> Result<Vec<Entity>> {
    let corpus = Corpus::of(view)?;
    let mut names = candidates(view, &corpus, embedder, Weights::fitted())?;
    variants::merge(view, &mut names)?;
    names.retain(|_, tally| tally.kind.is_some());
    for (words, concept) in concepts::find(&corpus) {
        names.entry(words).or_insert(concept);
    }
    let entities = names.into_values().filter_map(Tally::into_entity);
    let heaviest_first = entities
        .map(|entity| (weight(entity.kind, &entity.notes), entity))
        .sorted_by(|(a, _), (b, _)| b.total_cmp(a));
    Ok(heaviest_first
        .take(MOST)
        .map(|(_, entity)| entity)
        .collect())
}
