//! Each test goes from a tool call, through the real scripts, to the stand-in for Notes.app.

mod app;
mod attach;
mod automation;
mod backups;
mod conflicts;
mod content;
mod edit;
mod folders;
mod forgetting;
mod guard;
mod identity;
mod leaks;
mod mcp;
mod merge;
mod names;
mod rebuild;
mod relocate;
mod round_trip;
mod scope;
mod self_test;
mod sharing;
mod shortcut;
mod tags;
mod trial;
mod undo;
mod update;

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::app::stand_in::{SYSTEMS, StandIn};
use crate::base::error::Error;
use crate::base::files;
use crate::note::Body;
use crate::testing::{World, field};

const NONE: [&str; 0] = [];

fn world(notes: &[&str]) -> (World, StandIn) {
    let mut world = World::with(notes);
    let notes = StandIn::of(&mut world);
    (world, notes)
}

fn with_shortcut(sources: &[&str], system: &str) -> (World, StandIn) {
    let (world, notes) = world(sources);
    notes.add_shortcut(&world, system);
    (world, notes)
}

fn edit(id: &str, find: &str, replace: &str) -> Value {
    json!({ "id": id, "edits": [{ "find": find, "replace": replace }] })
}

impl World {
    fn content(&self, id: impl Into<Value>) -> String {
        self.note(id)["content"].as_str().unwrap().to_owned()
    }

    /// Of the notes outside Recently Deleted, in order.
    fn titles(&self) -> Vec<String> {
        field(
            &self.call("list-notes", json!({ "sort": "title", "limit": 500 }))["notes"],
            "title",
        )
    }

    fn undo(&self, calls: usize) -> Value {
        self.call("undo-changes", json!({ "last": calls }))
    }

    /// As the store has it.
    fn body(&self, id: &str) -> Body {
        self.library
            .store()
            .note(id)
            .unwrap()
            .unwrap()
            .body()
            .unwrap()
    }

    fn refusal(&self, tool: &str, arguments: Value) -> Error {
        self.try_call(tool, arguments).unwrap_err()
    }

    fn note(&self, id: impl Into<Value>) -> Value {
        self.call("get-note", json!({ "id": id.into() }))
    }

    fn append(&self, id: &str, content: &str) -> Value {
        self.call("append-note", json!({ "id": id, "content": content }))
    }

    /// The files of our writes that Notes has yet to save.
    fn pending_writes(&self) -> Vec<PathBuf> {
        files::children(&self.library.syncer().index.folder().join("writes"))
    }
}

fn warns(result: &Value, words: &str) -> bool {
    result["warnings"].to_string().contains(words)
}

/// Of the first note in the result of a move or a delete.
fn first_error_code(batch: &Value) -> Value {
    batch["results"][0]["error"]["code"].clone()
}
