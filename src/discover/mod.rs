//! Connections between notes, found in the vectors and the text that the index already holds.

pub mod bridges;
pub mod corpus;
pub mod echoes;
pub mod entities;
pub mod feed;
mod kmeans;
mod labels;
pub mod layout;
pub mod llm;
mod lookalikes;
mod prose;
pub mod related;
mod space;
pub mod suggestions;
pub mod support;
pub mod synthesis;
pub mod topics;
pub mod votes;

pub use prose::place_of;

use itertools::Itertools;
use jiff::tz::TimeZone;

use crate::base::error::Result;
use crate::index::{NoteNumber, Record, View};
use crate::library::review;
use crate::note::Header;

/// The notes that take part: a locked or blank note has nothing to show.
pub fn readable(view: &View) -> View {
    view.narrowed(|record| !record.header.locked && !record.header.trashed && !is_blank(record))
}

/// It has nothing but a title such as "New Note". A longer line is content.
fn is_blank(record: &Record) -> bool {
    record.passages.is_empty() || (review::has_only_a_title(record) && record.title_words <= 2)
}

/// Why there can be no connections among these notes, if that is so.
pub fn too_few(view: &View) -> Option<&'static str> {
    let passage_keys = |record: &Record| {
        let keys = record.passages.iter().map(|passage| passage.key);
        keys.collect_vec()
    };
    match view.notes().take(2).count() {
        0 => Some("There are no readable notes here. Write some, or choose another folder."),
        1 => Some("There is only one readable note here, and a connection takes more."),
        _ => {
            let mut contents = view.notes().map(|(_, record)| passage_keys(record));
            contents.all_equal().then_some(space::ALL_ALIKE)
        }
    }
}

/// Without the notes whose likeness is no news: look-alike lists, and for an English model those in another language.
fn connectable(view: &View) -> Result<View> {
    let view = lookalikes::without(view, &lookalikes::families(view)?);
    Ok(view.with_only(|note| view.model.is_multilingual() || view.minor_language(note).is_none()))
}

/// It lies in its account's default folder, where a note lands that nobody files.
fn is_loose(view: &View, note: &Header) -> bool {
    let mut folders = view.outline.folders.iter();
    folders.any(|folder| {
        folder.default && folder.path == note.folder && folder.account == note.account
    })
}

/// Where and when a note was written. Notes that share both are no news to their writer.
#[derive(PartialEq, Eq, Hash)]
struct FolderAndYear<'a> {
    folder_id: &'a str,
    year: i16,
}

impl<'a> FolderAndYear<'a> {
    fn of(view: &'a View, note: NoteNumber) -> Self {
        let header = &view.record(note).header;
        Self {
            folder_id: &header.folder_id,
            year: header.created.to_zoned_datetime(TimeZone::UTC).year(),
        }
    }
}

#[cfg(test)]
mod tests;
