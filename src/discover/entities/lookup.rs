//! The entities that a caller may see, and the notes and sentences that mention one.

use std::cmp::Reverse;

use itertools::Itertools;

use super::{Entity, Kind};
use crate::base::error::Result;
use crate::discover::prose;
use crate::index::{NoteNumber, View};
use crate::library::Served;
use crate::search;
use crate::text::words;

/// A shorter sentence says little about a name.
const FEWEST_WORDS: usize = 8;

/// An entity as one caller may see it.
pub struct VisibleEntity<'a> {
    /// The name first. There is at least one.
    pub spellings: Vec<&'a str>,
    pub kind: Kind,
    /// With the number of mentions, the most first.
    pub notes: Vec<(NoteNumber, u32)>,
}

impl VisibleEntity<'_> {
    pub fn name(&self) -> &str {
        self.spellings[0]
    }

    pub fn variants(&self) -> &[&str] {
        &self.spellings[1..]
    }

    pub fn weight(&self) -> f32 {
        super::weight(self.kind, &self.notes)
    }
}

/// The heaviest first.
pub fn visible(served: &Served<Vec<Entity>>) -> impl Iterator<Item = VisibleEntity<'_>> {
    served.value().iter().filter_map(|entity| {
        let spellings = served.witnessed(&entity.spellings);
        let notes = entity
            .notes
            .iter()
            .filter_map(|&(slot, mentions)| Some((served.note(slot)?, mentions)))
            .collect();
        (!spellings.is_empty()).then_some(VisibleEntity {
            spellings,
            kind: entity.kind,
            notes,
        })
    })
}

/// Those with a spelling that has this text, in any letter case.
pub fn matching<'a>(
    served: &'a Served<Vec<Entity>>,
    text: &str,
) -> impl Iterator<Item = VisibleEntity<'a>> + use<'a> {
    let folded = |text: &str| words::of(text).join(" ");
    let wanted = folded(text);
    visible(served).filter(move |entity| {
        let mut spellings = entity.spellings.iter();
        spellings.any(|spelling| folded(spelling).contains(&wanted))
    })
}

/// The one with this name, or else with this variant, in any letter case.
pub fn named<'a>(served: &'a Served<Vec<Entity>>, name: &str) -> Option<VisibleEntity<'a>> {
    let wanted = words::of(name);
    let has_it = |entity: &VisibleEntity| {
        entity
            .spellings
            .iter()
            .any(|text| words::of(text) == wanted)
    };
    visible(served)
        .filter(has_it)
        .min_by_key(|entity| words::of(entity.name()) != wanted)
}

/// Each note with its number of mentions. A person's come newest first, and others with the most
/// mentions first. A name that is no entity gets the notes that have its very words.
pub fn notes_about(
    view: &View,
    name: &str,
    entity: Option<&VisibleEntity>,
) -> Result<Vec<(NoteNumber, u32)>> {
    let mut notes = match entity {
        Some(entity) => entity.notes.clone(),
        None => search::phrase_counts(view, &words::of(name))?
            .into_iter()
            .collect(),
    };
    if entity.is_some_and(|entity| entity.kind == Kind::Person) {
        notes.sort_by_key(|&(note, _)| Reverse(view.record(note).header.modified));
    } else {
        notes.sort_by_key(|&(note, mentions)| (Reverse(mentions), note));
    }
    Ok(notes)
}

/// A sentence of the note that has one of the spellings: one that says something, if there is one.
pub fn mention(view: &View, note: NoteNumber, spellings: &[&str]) -> Result<Option<String>> {
    let text = view.text(note)?;
    let title = &view.record(note).header.title;
    let names = spellings.iter().map(|name| words::of(name)).collect_vec();
    // "Mark" is not "a mark".
    let is_spelled_so = |text: &str| spellings.iter().any(|name| text.contains(name));
    let must_be_spelled_so = is_spelled_so(&text);
    let mut first = None;
    for sentence in prose::sentences(&text) {
        if must_be_spelled_so && !is_spelled_so(sentence) {
            continue;
        }
        let words = words::of(sentence);
        if !names.iter().any(|name| has_phrase(&words, name)) {
            continue;
        }
        if words.len() >= FEWEST_WORDS && sentence != title {
            return Ok(Some(prose::quote(sentence)));
        }
        first.get_or_insert(sentence);
    }
    Ok(first.map(prose::quote))
}

fn has_phrase(words: &[String], phrase: &[String]) -> bool {
    !phrase.is_empty() && words.windows(phrase.len()).any(|run| run == phrase)
}
