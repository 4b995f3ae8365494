//! Writes notes out as a folder of Markdown or of web pages, or as JSON.

mod json;
mod mirror;
mod pages;
mod paths;
mod vault;

pub use json::{is_json_file, json};
pub use mirror::Mirror;
pub use pages::PageFormat;
pub use paths::{attachment_file_name, copy_to_new_file, destination, page_file, safe_name};

use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;

use crate::note::{Body, Header};
use crate::store::StoredNote;

#[derive(Default, Serialize)]
pub struct Report {
    pub path: String,
    pub notes: usize,
    pub attachments: usize,
    pub skipped: Vec<Skipped>,
    /// Files of notes that were renamed or moved.
    pub moved: usize,
    /// Files of notes that are gone: those that stay, and those that were removed.
    pub stale: usize,
    pub pruned: usize,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Skipped {
    pub id: String,
    pub title: String,
    pub reason: String,
}

impl Report {
    fn new(path: &Path) -> Self {
        Self {
            path: path.to_string_lossy().into(),
            ..Self::default()
        }
    }

    fn skip(&mut self, note: &Header, reason: String) {
        self.skipped.push(Skipped {
            id: note.id.clone(),
            title: note.title.clone(),
            reason,
        });
    }

    /// Counts the note as exported, or as skipped if it has no body to give.
    fn body_of(&mut self, note: &StoredNote) -> Option<Body> {
        if note.header.locked {
            self.skip(&note.header, "It is locked.".into());
            return None;
        }
        match note.body() {
            Ok(body) => {
                self.notes += 1;
                if body.missing_objects > 0 {
                    self.warnings.push(format!("{:?} has an attachment that is missing from Notes' database, and so from the export.", note.header.title));
                }
                self.warnings.extend(body.table_warning(&note.header.title));
                Some(body)
            }
            Err(error) => {
                self.skip(&note.header, error.cause);
                None
            }
        }
    }
}
