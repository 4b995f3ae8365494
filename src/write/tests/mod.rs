//! Each test goes from a tool call, through the real scripts, to the stand-in for Notes.app.

mod app;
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
mod names;
mod relocate;
mod round_trip;
mod scope;
mod self_test;
mod sharing;
mod shortcut;
mod update;

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::app::stand_in::StandIn;
use crate::base::error::Error;
use crate::base::files;
use crate::testing::World;

const NONE: [&str; 0] = [];

fn world(notes: &[&str]) -> (World, StandIn) {
    let mut world = World::with(notes);
    let notes = StandIn::of(&mut world);
    (world, notes)
}

impl World {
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
