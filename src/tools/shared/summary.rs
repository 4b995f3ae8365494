//! The parts that results share.

use serde_json::{Value, json};

use crate::index::{Coverage, View};
use crate::library::Library;
use crate::model::Manifest;
use crate::note::{FileState, Header, escape_markdown};
use crate::store::is_script_id;

/// A note's summary, followed by the fields of `more`.
pub fn summary(note: &Header, snippet: &str, more: Value) -> Value {
    let flag = |is_set: bool| is_set.then_some(true);
    let link = (!is_script_id(&note.id)).then(|| note.link());
    let own = json!({
        "id": note.id,
        "title": note.title,
        "folder": note.folder.to_string(),
        "account": note.account,
        "created": note.created,
        "modified": note.modified,
        "link": link,
        "snippet": snippet,
        "pinned": flag(note.pinned),
        "shared": flag(note.shared),
        "locked": flag(note.locked),
        "trashed": flag(note.trashed),
    });
    joined(own, more)
}

pub fn joined(mut first: Value, second: Value) -> Value {
    if let (Some(fields), Value::Object(more)) = (first.as_object_mut(), second) {
        fields.extend(more);
    }
    first
}

/// A Markdown link that opens the note.
pub fn citation(note: &Header) -> String {
    let title = escape_markdown(if note.title.trim().is_empty() {
        "Untitled"
    } else {
        note.title.trim()
    })
    .replace('\n', " ");
    if is_script_id(&note.id) {
        title
    } else {
        format!("[{title}]({})", note.link())
    }
}

/// Leaves out nulls, and lists of remarks that are empty.
pub fn without_blanks(mut value: Value) -> Value {
    const REMARKS: [&str; 5] = ["warnings", "corrections", "matched", "rebuilt", "filters"];
    match &mut value {
        Value::Object(fields) => {
            fields.retain(|name, field| {
                !(field.is_null()
                    || (REMARKS.contains(&name.as_str())
                        && field.as_array().is_some_and(Vec::is_empty)))
            });
            fields
                .values_mut()
                .for_each(|field| *field = without_blanks(field.take()));
        }
        Value::Array(items) => items
            .iter_mut()
            .for_each(|item| *item = without_blanks(item.take())),
        _ => {}
    }
    value
}

/// How much of a view can be searched, and if not all by meaning, why.
pub fn index_state(library: &Library, model: &Manifest, coverage: Coverage) -> Value {
    let (state, reason) = match library.models().check(model) {
        Err(error) if coverage.chunks > 0 => (
            "keyword-only",
            Some(format!("{} {}", error.cause, error.next_step)),
        ),
        _ if coverage.is_complete() => ("ready", None),
        _ => {
            let share = 100 * coverage.embedded / coverage.chunks;
            (
                "embedding",
                Some(format!(
                    "All notes are searched by keyword, and {share}% of their text by meaning so far."
                )),
            )
        }
    };
    json!({ "state": state, "chunks": coverage.chunks, "embeddedChunks": coverage.embedded, "reason": reason })
}

/// Counts the attached files whose text a search lacks.
pub fn unread_files(view: &View) -> Value {
    let (mut pending, mut unreadable) = (0, 0);
    for attachment in view.notes().flat_map(|(_, record)| &record.attachments) {
        match attachment.state {
            FileState::Ready => {}
            // A photo without text lacks nothing.
            FileState::NoText if attachment.files.is_empty() => {}
            FileState::Pending | FileState::NotDownloaded => pending += 1,
            _ => unreadable += 1,
        }
    }
    json!({ "filesPending": (pending > 0).then_some(pending), "filesUnreadable": (unreadable > 0).then_some(unreadable) })
}

/// The notes that are indexed, and those whose body could not be read.
pub fn note_counts(view: &View) -> Value {
    let live = || {
        view.notes()
            .map(|(_, record)| record)
            .filter(|record| !record.header.trashed)
    };
    let skipped = live().filter_map(|record| {
        Some(json!({ "id": record.header.id, "title": record.header.title, "reason": record.problem.as_ref()? }))
    });
    let skipped: Vec<Value> = skipped.collect();
    json!({ "notes": live().count() - skipped.len(), "skippedTotal": skipped.len(), "skipped": skipped[..skipped.len().min(100)] })
}
