//! How results name the later notes that may replace one.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use crate::base::error::Result;
use crate::index::View;
use crate::search::{Clues, Newer, Scorer, snippet};

#[derive(Clone, Serialize, JsonSchema)]
pub struct NewerNote {
    pub id: String,
    pub title: String,
    /// When it was written
    #[schemars(with = "String")]
    pub date: Timestamp,
    pub line: String,
}

impl NewerNote {
    /// About what it takes of a result.
    pub fn bytes(&self) -> usize {
        const NAMES_AND_DATE: usize = 70;
        NAMES_AND_DATE + self.id.len() + self.title.len() + self.line.len()
    }
}

/// Those of `later` that are likely enough. `library` is all that the caller may see.
pub fn named(library: &View, later: &[Newer], clues: &Clues) -> Result<Vec<NewerNote>> {
    let describe = |newer: &Newer| {
        let record = library.record(newer.note);
        Ok(NewerNote {
            id: record.header.id.clone(),
            title: record.header.title.clone(),
            date: record.written(newer.passage),
            line: snippet::short(library, newer.note, newer.passage, clues)?,
        })
    };
    Scorer::fitted().named(later).map(describe).collect()
}
