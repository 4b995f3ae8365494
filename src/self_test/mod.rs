//! Runs each operation for real, on notes that it makes in a scratch folder.

use serde_json::{Value, json};

use crate::base::error::{Error, Result};
use crate::library::Library;
use crate::tools::{Caller, Toolbox};

const AWKWARD: &str = "\"quotes\" \\ $(echo) `tick` <script> & -dash 🎉 שלום";

struct Run<'a> {
    library: &'a Library,
    steps: Vec<Value>,
}

/// It stops at the first step that fails, since each builds on the one before.
pub fn run(library: &Library) -> Result<Value> {
    library.app().probe()?;
    let folder = format!("applenotes self-test {:04x}", fastrand::u16(..));
    let mut run = Run {
        library,
        steps: Vec::new(),
    };
    let passed = run.all(&folder).is_some();
    let left = match passed {
        true => "The test's notes are in Recently Deleted, and `applenotes backups` lists their backups.".into(),
        false => format!("Delete the folder \"{folder}\" in Notes.app when you have looked at it."),
    };
    Ok(json!({ "healthy": passed, "checks": run.steps, "advice": left }))
}

impl Run<'_> {
    fn all(&mut self, folder: &str) -> Option<()> {
        let inner = format!("{folder}/Inner");
        let has = |wanted: &'static str| {
            move |note: &Value| {
                note["content"]
                    .as_str()
                    .is_some_and(|text| text.contains(wanted))
            }
        };
        let is_done = |batch: &Value| batch["failed"] == 0;
        let any = |_: &Value| true;

        self.step(
            "Create folders",
            "create-folder",
            json!({ "folder": inner }),
            |made| made["created"] == true,
        )?;
        let note =
            json!({ "title": folder, "content": AWKWARD, "format": "text", "folder": folder });
        let id = self.step("Create a note", "create-note", note, |made| {
            !made["warnings"].to_string().contains("differs")
        })?["id"]
            .take();
        let read = json!({ "id": id, "format": "text" });
        self.step("Read it back", "get-note", read.clone(), has(AWKWARD))?;
        self.step("Show it", "show-in-notes", json!({ "id": id }), any)?;
        self.step(
            "Get the selection",
            "get-selected-notes",
            json!({}),
            |selected| selected["total"] == 1,
        )?;
        let revision = self.step(
            "Append",
            "append-note",
            json!({ "id": id, "content": "quokka" }),
            any,
        )?["revision"]
            .take();
        self.step(
            "Search",
            "search-notes",
            json!({ "query": "quokka", "mode": "keyword", "folder": folder }),
            |found| found["results"][0].is_object(),
        )?;
        let backup = self.step(
            "Update",
            "update-note",
            json!({ "id": id, "revision": revision, "content": "wombat" }),
            any,
        )?["backup"]
            .take();
        self.step("Restore", "restore-note", json!({ "backup": backup }), any)?;
        self.step(
            "Read the restored text",
            "get-note",
            read.clone(),
            has("quokka"),
        )?;
        self.step("Back up", "backup-note", json!({ "id": id }), any)?;
        if self.library.app().has_shortcut().unwrap_or(false) {
            self.step(
                "Append through the Shortcut",
                "append-note",
                json!({ "id": id, "content": "- [ ] milk" }),
                |made| !made["warnings"].to_string().contains("checklists"),
            )?;
        }
        self.step(
            "Move",
            "move-notes",
            json!({ "ids": [id], "folder": inner }),
            is_done,
        )?;
        let deleted = self.step("Delete", "delete-notes", json!({ "ids": [id] }), is_done)?;
        self.step(
            "Refuse a second delete",
            "delete-notes",
            json!({ "ids": [id] }),
            |batch| batch["failed"] == 1,
        )?;
        self.step(
            "Undo the delete",
            "restore-note",
            json!({ "backup": deleted["results"][0]["backup"] }),
            |note| note["trashed"].is_null(),
        )?;
        self.step(
            "Delete again",
            "delete-notes",
            json!({ "ids": [id] }),
            is_done,
        )?;
        self.step(
            "Delete the inner folder",
            "delete-folder",
            json!({ "folder": inner }),
            any,
        )?;
        self.step(
            "Delete the scratch folder",
            "delete-folder",
            json!({ "folder": folder }),
            any,
        )
        .map(drop)
    }

    fn step(
        &mut self,
        name: &str,
        tool: &str,
        arguments: Value,
        is_right: impl Fn(&Value) -> bool,
    ) -> Option<Value> {
        // Notes stalls when it is sent scripts too fast.
        std::thread::sleep(std::time::Duration::from_millis(if cfg!(test) {
            0
        } else {
            700
        }));
        let outcome = Toolbox::everything()
            .call(self.library, Caller::PROGRAM, tool, arguments)
            .and_then(|reply| match is_right(&reply.value) {
                true => Ok(reply.value),
                false => Err(Error::internal(format!(
                    "Unexpected result {}",
                    reply.value
                ))),
            });
        self.steps.push(match &outcome {
            Ok(_) => json!({ "name": name, "status": "ok" }),
            Err(error) => json!({ "name": name, "status": "failed", "detail": error.cause, "fix": error.next_step }),
        });
        outcome.ok()
    }
}
