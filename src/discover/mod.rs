//! Connections between notes, found in the vectors and the text that the index already holds.

pub mod bridges;
mod corpus;
mod echoes;
pub mod entities;
pub mod feed;
mod findings;
mod labels;
pub mod layout;
pub mod prose;
pub mod related;
mod space;
pub mod support;
pub mod synthesis;
pub mod topics;
pub mod votes;

pub use findings::{Finding, Findings, Served, Slot};

use itertools::Itertools;

use crate::index::View;

/// The notes that take part: a locked note has nothing to show.
pub fn readable(view: &View) -> View {
    view.narrowed(|record| {
        !record.header.locked && !record.header.trashed && !record.passages.is_empty()
    })
}

/// Why there can be no connections among these notes, if that is so.
pub fn too_few(view: &View) -> Option<&'static str> {
    let keys = |record: &crate::index::Record| {
        record
            .passages
            .iter()
            .map(|passage| passage.key)
            .collect_vec()
    };
    match view.notes().take(2).count() {
        0 => Some("There are no readable notes here. Write some, or choose another folder."),
        1 => Some("There is only one readable note here, and a connection takes more."),
        _ => view
            .notes()
            .map(|(_, record)| keys(record))
            .all_equal()
            .then_some(space::ALL_ALIKE),
    }
}

#[cfg(test)]
mod tests;
