//! People, organisations, places and recurring concepts, found by how the library writes them.

mod concepts;
mod first_names;
mod kinds;
mod lookup;
mod names;
mod namesakes;
mod variants;

pub use kinds::Kind;
pub use lookup::{VisibleEntity, matching, mention, named, notes_about, visible};

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use self::kinds::Cues;
use super::corpus::Corpus;
use crate::base::error::Result;
use crate::index::{NoteNumber, View};
use crate::library::Slot;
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
    spellings: BTreeMap<String, Usage>,
    /// With the number of mentions.
    notes: BTreeMap<NoteNumber, u32>,
    cues: Cues,
    /// It labels the turns of a conversation.
    speaks: bool,
    /// The folded names of those who say it in one.
    said_by: BTreeSet<String>,
}

/// Of one spelling.
struct Usage {
    count: u32,
    first_note: NoteNumber,
}

impl Tally {
    fn count(&mut self, spelling: String, note: NoteNumber) {
        let usage = self.spellings.entry(spelling).or_insert(Usage {
            count: 0,
            first_note: note,
        });
        usage.count += 1;
        *self.notes.entry(note).or_default() += 1;
    }

    /// `name` is its folded words.
    fn kind(&self, name: &str) -> Kind {
        let is_capitals = |text: &String| !text.contains(char::is_lowercase);
        let is_acronym = !self.speaks && self.spellings.keys().all(is_capitals);
        self.cues.kind(name, self.notes.len(), is_acronym)
    }

    /// Its mentions in one note turn out to be of another name.
    fn give_note(&mut self, note: NoteNumber, other: &mut Self) {
        let mentions = self.notes.remove(&note).unwrap_or(0);
        *other.notes.entry(note).or_default() += mentions;
        other.cues += self.cues;
        for (text, usage) in &mut self.spellings {
            other.spellings.entry(text.clone()).or_insert(Usage {
                count: mentions,
                first_note: note,
            });
            if let Some(kept) = self
                .notes
                .keys()
                .next()
                .filter(|_| usage.first_note == note)
            {
                usage.first_note = *kept;
            }
        }
    }

    fn into_entity(self, kind: Kind) -> Entity {
        let mut spellings = self
            .spellings
            .into_iter()
            .sorted_by_key(|(_, usage)| Reverse(usage.count))
            .map(|(text, usage)| (text, Slot::of(usage.first_note)))
            .unique_by(|(text, _)| words::of(text))
            .collect_vec();
        // A full name says more than a part of it or its initials, so it moves to the front.
        if let Some(full_name) = spellings.iter().position(|(text, _)| text.contains(' ')) {
            spellings[..=full_name].rotate_right(1);
        }
        let notes = self
            .notes
            .into_iter()
            .sorted_by_key(|(_, mentions)| Reverse(*mentions))
            .map(|(note, mentions)| (Slot::of(note), mentions))
            .collect();
        Entity {
            spellings,
            kind,
            notes,
        }
    }
}

/// Each note counts once, and a little more for each further mention. A concept counts half.
fn weight<Note>(kind: Kind, notes: &[(Note, u32)]) -> f32 {
    let of_note = |(_, mentions): &(Note, u32)| 1.0 + (*mentions as f32).ln();
    let of_kind = if kind == Kind::Concept { 0.5 } else { 1.0 };
    notes.iter().map(of_note).sum::<f32>() * of_kind
}

/// The heaviest first.
pub fn find(view: &View) -> Result<Vec<Entity>> {
    let corpus = Corpus::of(view)?;
    let mut names = names::find(&corpus);
    first_names::join(&corpus, &mut names);
    let names = variants::merged(names);
    let mut concepts = concepts::find(&corpus);
    concepts.retain(|words, _| !names.contains_key(words));

    let names = names.into_iter().filter_map(|(name, tally)| {
        let kind = tally.kind(&name);
        // In one note and with no cue, a capital is as likely a code, a shout or a foreign noun.
        (kind != Kind::Name || tally.notes.len() > 1).then(|| tally.into_entity(kind))
    });
    let concepts = concepts
        .into_values()
        .map(|tally| tally.into_entity(Kind::Concept));
    let heaviest_first = names
        .chain(concepts)
        .map(|entity| (weight(entity.kind, &entity.notes), entity))
        .sorted_by(|(a, _), (b, _)| b.total_cmp(a));
    Ok(heaviest_first
        .take(MOST)
        .map(|(_, entity)| entity)
        .collect())
}
