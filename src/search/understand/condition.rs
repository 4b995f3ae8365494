//! A part of a query that notes must meet, or must not.

use jiff::ZonedDateTime;
use rustc_hash::FxHashSet;

use crate::base::error::Result;
use crate::index::{NoteNumber, View};
use crate::library::Filters;
use crate::search::retrieve;

use crate::text::words;

#[derive(Debug)]
pub struct Condition {
    /// What it was read from.
    pub words: String,
    pub(super) test: Test,
}

#[derive(Debug)]
pub enum Test {
    Filters(Box<Filters>),
    /// The title has these words in a row. The last may be the start of one.
    Title(Vec<String>),
    /// The note has this word in any form, or these words in a row.
    Text(Vec<String>),
}

impl Test {
    /// For `folder:Work` and the like. An error says why that is no filter.
    pub fn of_key(
        key: &str,
        value: &str,
        view: &View,
        now: &ZonedDateTime,
    ) -> Result<Self, String> {
        const FEATURES: &str =
            "has: takes attachment, pdf, image, table, checklist, open-checklist or link.";
        let mut filters = Filters::default();
        let given = Some(value.to_owned());
        match key.to_lowercase().as_str() {
            "title" if words::count(value) == 0 => return Err("title: takes a word.".into()),
            "title" => return Ok(Self::Title(words::of(value))),
            "folder" => filters.place.folder = given,
            "after" => filters.modified_after = given,
            "before" => filters.modified_before = given,
            "has" => filters.has = Some(value.parse().map_err(|_| FEATURES)?),
            _ => filters.tag = given,
        }
        filters.apply(view, now).map_err(|error| error.advice())?;
        Ok(Self::Filters(Box::new(filters)))
    }
}

impl Condition {
    /// Only a folder can. Words that a deleted note happens to have do not.
    pub(super) fn names_trash(&self, view: &View, now: &ZonedDateTime) -> Result<bool> {
        match &self.test {
            Test::Filters(filters) => Ok(filters.apply(view, now)?.has_trashed()),
            Test::Title(_) | Test::Text(_) => Ok(false),
        }
    }

    /// The notes of the view that meet it.
    pub(super) fn notes(&self, view: &View, trashed: bool, now: &ZonedDateTime) -> Result<View> {
        match &self.test {
            Test::Filters(filters) => Filters {
                trashed,
                ..*filters.clone()
            }
            .apply(view, now),
            Test::Title(wanted) => {
                Ok(view.narrowed(|record| has_in_a_row(&record.header.title, wanted)))
            }
            Test::Text(words) => {
                let holders: FxHashSet<NoteNumber> =
                    retrieve::holders(view, words)?.into_iter().collect();
                Ok(view.with_only(|note| holders.contains(&note)))
            }
        }
    }
}

fn has_in_a_row(title: &str, wanted: &[String]) -> bool {
    let last = wanted.len() - 1;
    words::of(title)
        .windows(wanted.len())
        .any(|own| own[..last] == wanted[..last] && own[last].starts_with(&wanted[last]))
}
