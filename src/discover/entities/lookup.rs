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

/// The one with this spelling, in any letter case.
pub fn named<'a>(served: &'a Served<Vec<Entity>>, name: &str) -> Option<VisibleEntity<'a>> {
    let wanted = words::of(name);
    visible(served).find(|entity| {
        let mut spellings = entity.spellings.iter();
        spellings.any(|spelling| words::of(spelling) == wanted)
    })
}

/// Each note with its number of mentions. The entity's own notes come first. The index adds those
/// that have the very words of `name`: in code, in a longer name, or since the last refresh.
pub fn notes_about(
    view: &View,
    name: &str,
    entity: Option<&VisibleEntity>,
) -> Result<Vec<(NoteNumber, u32)>> {
    let own = entity.iter().flat_map(|entity| &entity.notes).copied();
    let with_the_words = search::phrase_counts(view, &words::of(name))?
        .into_iter()
        .sorted_by_key(|&(note, mentions)| (Reverse(mentions), note));
    let all = own.chain(with_the_words);
    Ok(all.unique_by(|(note, _)| *note).collect())
}

/// A sentence of the note that has one of the spellings: one that says something, if there is one.
pub fn mention(view: &View, note: NoteNumber, spellings: &[&str]) -> Result<Option<String>> {
    let text = view.text(note)?;
    let title = &view.record(note).header.title;
    let names = spellings.iter().map(|name| words::of(name)).collect_vec();
    let mut first = None;
    for sentence in prose::sentences(&text) {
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
