//! Finds the one note that a caller means.

use itertools::Itertools;
use jiff::ZonedDateTime;

use super::Place;
use crate::base::error::{Code, Error, Result, some_of};
use crate::index::{NoteNumber, View};
use crate::note::{Header, id_in_link};
use crate::text::case::{self, Compare};
use crate::text::words;

const MOST_SUGGESTIONS: usize = 5;
/// The share of letter pairs that a title must have in common with the one asked for.
const LEAST_LIKENESS: f64 = 0.45;

/// A place comes with the time, since a smart folder may hold the notes of the last days.
pub enum Target {
    /// An identifier, an `x-coredata://` id or a link.
    Id(String),
    Title(String, Place, ZonedDateTime),
    /// As spelled, but for letter case, outer spaces and look-alike signs.
    ExactTitle(String, Place, ZonedDateTime),
    Unnamed,
}

impl Target {
    pub fn find(&self, view: &View) -> Result<NoteNumber> {
        match self {
            Self::Id(id) => note_by_id(view, id).ok_or_else(no_such_id),
            Self::Title(title, place, now) => note_by_title(&place.apply(view, now)?, title),
            Self::ExactTitle(title, place, now) => {
                let view = &place.apply(view, now)?;
                the_one(view, title, &titled(view, title))
            }
            Self::Unnamed => Err(Error::argument(
                "No note is named.",
                "Pass its id or its title.",
            )),
        }
    }
}

pub fn no_such_id() -> Error {
    Error::new(
        Code::NotFound,
        "There is no note with that id.",
        "Get ids from search-notes or list-notes.",
    )
}

pub fn note_by_id(view: &View, id: &str) -> Option<NoteNumber> {
    let id = id.trim();
    let in_link = id_in_link(id).and_then(|id| urlencoding::decode(id).ok());
    let id = in_link.as_deref().unwrap_or(id);
    let is_it =
        |note: &Header| note.id.eq_ignore_ascii_case(id) || note.script_id.eq_ignore_ascii_case(id);
    view.number_of(id)
        .or_else(|| notes_where(view, is_it).next())
}

fn notes_where(view: &View, test: impl Fn(&Header) -> bool) -> impl Iterator<Item = NoteNumber> {
    view.notes()
        .filter(move |(_, record)| test(&record.header))
        .map(|(note, _)| note)
}

/// The title as spelled, or else the same words with any accents and punctuation.
fn note_by_title(view: &View, title: &str) -> Result<NoteNumber> {
    let wanted = words::of(title);
    let mut found = titled(view, title);
    if found.is_empty() && !wanted.is_empty() {
        found = notes_where(view, |note| words::of(&note.title) == wanted).collect();
    }
    the_one(view, title, &found)
}

fn titled(view: &View, title: &str) -> Vec<NoteNumber> {
    case::closest(|same| with_title(view, title, same))
}

fn with_title(view: &View, title: &str, same: Compare) -> Vec<NoteNumber> {
    // Notes stores a long first line cut short.
    let has_it_as_first_line = |note: NoteNumber| {
        let start = view
            .record(note)
            .header
            .title
            .strip_suffix('…')
            .filter(|start| start.chars().count() < title.chars().count());
        start.is_some()
            && view
                .text(note)
                .is_ok_and(|text| same(text.lines().next().unwrap_or_default(), title))
    };
    let is_it = |note: &NoteNumber| {
        same(&view.record(*note).header.title, title) || has_it_as_first_line(*note)
    };
    view.notes().map(|(note, _)| note).filter(is_it).collect()
}

fn the_one(view: &View, title: &str, found: &[NoteNumber]) -> Result<NoteNumber> {
    match found {
        [note] => Ok(*note),
        [] => Err(Error::new(
            Code::NotFound,
            format!("No note has the title {title:?}."),
            suggestion(view, &bare_words(title)),
        )),
        several => Err(ambiguous(view, title, several)),
    }
}

fn ambiguous(view: &View, title: &str, notes: &[NoteNumber]) -> Error {
    let described = notes.iter().map(|note| {
        let Header {
            id,
            account,
            folder,
            modified,
            ..
        } = &view.record(*note).header;
        format!(
            "{id} (in {account}/{folder}, changed {})",
            modified.strftime("%F")
        )
    });
    let mut error = Error::new(
        Code::Ambiguous,
        format!("{} notes have the title {title:?}.", notes.len()),
        format!(
            "Pass a folder, or one of these ids: {}.",
            some_of(described)
        ),
    );
    error.candidates = notes
        .iter()
        .map(|note| view.record(*note).header.id.clone())
        .collect();
    error
}

/// Without signs, so that "C++" is suggested for "C#".
fn bare_words(title: &str) -> String {
    words::of(title).join(" ").replace(['+', '#'], "")
}

fn suggestion(view: &View, wanted: &str) -> String {
    let wanted = &wanted[..wanted.floor_char_boundary(200)];
    let likeness = |note: &Header| {
        let own = bare_words(&note.title);
        let contains = !wanted.is_empty() && own.contains(wanted);
        strsim::sorensen_dice(&own, wanted) + f64::from(contains)
    };
    let close = view
        .notes()
        .map(|(_, record)| (likeness(&record.header), &record.header))
        .filter(|(likeness, _)| *likeness >= LEAST_LIKENESS)
        .k_largest_by(MOST_SUGGESTIONS, |a, b| a.0.total_cmp(&b.0))
        .map(|(_, note)| format!("{:?} (id {})", note.title, note.id))
        .join(", ");
    if close.is_empty() {
        "Search for it instead.".into()
    } else {
        format!("Close titles: {close}.")
    }
}
