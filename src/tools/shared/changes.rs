//! The parts that the results of changes share.

use itertools::Itertools;
use serde_json::{Value, json};

use super::Context;
use super::summary::{citation, summary};
use super::target::{by_id, no_such_id};
use crate::base::error::Result;
use crate::index::{NoteNumber, View};
use crate::store::is_script_id;
use crate::write::{Changed, Relocated};

pub const CHANGED: &str = "summary citation:string revision:string backup:string pending:boolean";

/// The note as a read would now give it. The change is done, so nothing here may fail.
pub fn changed(context: &Context, Changed { note, backup }: Changed) -> Value {
    let library = context.library;
    let read = || {
        let view = library.view().ok()?;
        let number = by_id(&view, &note.script_id)?;
        library
            .read(&view, number)
            .ok()
            .map(|(header, body)| (header, body, view.record(number).snippet.clone()))
    };
    let (note, revision, snippet) = read().map_or(
        (note.clone(), None, String::new()),
        |(header, body, snippet)| (header.clone(), Some(body.revision(&header)), snippet),
    );
    let more = json!({
        "citation": citation(&note),
        "revision": revision,
        "backup": backup.map(|backup| backup.id),
        "pending": (is_script_id(&note.id) && !library.store().is_scripted()).then_some(true),
    });
    summary(&note, &snippet, more)
}

/// Each note once, however often and by whichever id it was named.
pub fn named<'a>(view: &View, ids: &'a [String]) -> (Vec<&'a String>, Vec<Result<NoteNumber>>) {
    let found = ids
        .iter()
        .map(|id| (id, by_id(view, id)))
        .unique_by(|(id, note)| note.ok_or(*id));
    found
        .map(|(id, note)| (id, note.ok_or_else(no_such_id)))
        .unzip()
}

pub const BATCH: &str = "results:array succeeded:integer failed:integer folder:string";

pub fn batch(ids: &[&String], outcomes: Vec<Relocated>, done: &str) -> Value {
    let failed = outcomes.iter().filter(|outcome| outcome.is_err()).count();
    let results = ids.iter().zip(outcomes).map(|(id, outcome)| match outcome {
        Ok(Some(backup)) => json!({ "id": id, "outcome": done, "backup": backup.id }),
        Ok(None) => json!({ "id": id, "outcome": "unchanged" }),
        Err(error) => json!({ "id": id, "outcome": "failed", "error": error }),
    });
    json!({ "results": results.collect_vec(), "succeeded": ids.len() - failed, "failed": failed })
}
