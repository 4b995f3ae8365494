//! The links between notes.

use itertools::Itertools;

use super::note_by_id;
use crate::index::{NoteNumber, View};
use crate::note::{Body, Header, LinkTarget};
use crate::text::case::{self, same_spelling};

pub enum Link {
    Note(NoteNumber),
    /// To the web, or to a note that is gone. One outside the view looks like one that is gone.
    Elsewhere(LinkTarget),
}

pub fn from(view: &View, body: &Body) -> Vec<Link> {
    let targets = body.links();
    let wants_titles = targets
        .iter()
        .any(|target| matches!(target, LinkTarget::Title(_)));
    let by_title = view
        .notes()
        .filter(|(_, record)| wants_titles && !record.header.trashed)
        .map(|(note, record)| (case::key(&record.header.title), note))
        .into_group_map();
    let titled = |title: &str| {
        let alike = by_title.get(&case::key(title))?;
        let is_as_spelled =
            |note: &&NoteNumber| same_spelling(&view.record(**note).header.title, title);
        alike.iter().find(is_as_spelled).or(alike.first()).copied()
    };
    let resolve = |target: LinkTarget| {
        let note = match &target {
            LinkTarget::Url(_) => None,
            LinkTarget::Note(id) => note_by_id(view, id),
            LinkTarget::Title(title) => titled(title),
        };
        note.map_or(Link::Elsewhere(target), Link::Note)
    };
    targets.into_iter().map(resolve).collect()
}

/// The other notes that link to this one.
pub fn to(view: &View, note: &Header) -> Vec<NoteNumber> {
    view.notes()
        .filter(|(_, record)| !record.header.trashed && record.header.id != note.id)
        .filter(|(_, record)| record.links.iter().any(|link| link.leads_to(note)))
        .map(|(other, _)| other)
        .collect()
}
