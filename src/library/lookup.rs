//! Finds the one note that a caller means.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Caller;
use crate::base::error::{Code, Error, Result, some_of};
use crate::index::{NoteNumber, Record, View};
use crate::library::Place;
use crate::note::id_in_link;
use crate::text::case::same_name;
use crate::text::words;

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
pub struct Target {
    /// The note's id, x-coredata:// id or link
    pub id: Option<String>,
    /// The note's title, if there is no id
    pub title: Option<String>,
    #[serde(flatten)]
    pub place: Place,
}

impl Target {
    /// A person gives one argument, which may be an id or a title.
    pub fn find_for(&self, view: &View, caller: Caller) -> Result<NoteNumber> {
        let typed_id = self
            .title
            .as_ref()
            .filter(|_| caller.is_person)
            .and_then(|title| by_id(view, title));
        typed_id.map_or_else(|| self.find(view), Ok)
    }

    pub fn find(&self, view: &View) -> Result<NoteNumber> {
        match (&self.id, &self.title) {
            (Some(id), _) => by_id(view, id).ok_or_else(no_such_id),
            (None, Some(title)) => by_title(&self.place.apply(view)?, title),
            (None, None) => Err(Error::argument(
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

pub fn by_id(view: &View, id: &str) -> Option<NoteNumber> {
    let id = id.trim();
    let id = id_in_link(id)
        .and_then(|id| urlencoding::decode(id).ok())
        .unwrap_or(id.into());
    let is_it = |record: &Record| {
        record.header.id.eq_ignore_ascii_case(&id)
            || record.header.script_id.eq_ignore_ascii_case(&id)
    };
    view.number_of(&id).or_else(|| {
        view.notes()
            .find(|(_, record)| is_it(record))
            .map(|(note, _)| note)
    })
}

fn by_title(view: &View, title: &str) -> Result<NoteNumber> {
    let titled = |is_it: &dyn Fn(&str) -> bool| {
        view.notes()
            .filter(|(_, record)| is_it(&record.header.title))
            .collect_vec()
    };
    let wanted = words::of(title);
    let mut found = titled(&|own| same_name(own, title));
    if found.is_empty() && !wanted.is_empty() {
        found = titled(&|own| words::of(own) == wanted);
    }
    match found[..] {
        [(note, _)] => Ok(note),
        [] => Err(Error::new(
            Code::NotFound,
            format!("No note has the title {title:?}."),
            suggestion(view, &wanted.join(" ")),
        )),
        _ => {
            let described = found.iter().map(|(_, Record { header, .. })| {
                format!(
                    "{} (in {}/{}, changed {})",
                    header.id,
                    header.account,
                    header.folder,
                    header.modified.strftime("%F")
                )
            });
            Err(Error::new(
                Code::Ambiguous,
                format!("{} notes have the title {title:?}.", found.len()),
                format!(
                    "Pass a folder, or one of these ids: {}.",
                    some_of(described)
                ),
            ))
        }
    }
}

fn suggestion(view: &View, wanted: &str) -> String {
    let wanted = &wanted[..wanted.floor_char_boundary(200)];
    let likeness = |record: &Record| {
        let own = words::of(&record.header.title).join(" ");
        let contains = !wanted.is_empty() && !own.is_empty() && own.contains(wanted);
        strsim::sorensen_dice(&own, wanted) + f64::from(contains)
    };
    let close = view
        .notes()
        .map(|(_, record)| (likeness(record), &record.header))
        .filter(|(likeness, _)| *likeness >= 0.45);
    let close = close
        .k_largest_by(5, |a, b| a.0.total_cmp(&b.0))
        .map(|(_, note)| format!("{:?} (id {})", note.title, note.id))
        .join(", ");
    if close.is_empty() {
        "Search for it instead.".into()
    } else {
        format!("Close titles: {close}.")
    }
}
