//! The scripts that change something, with their requests and replies. All ids are script ids.

use serde::{Deserialize, Serialize};

use super::script::{Outcome, source};
use super::{App, Failure, ObjectKind};
use crate::base::error::Result;

/// What Notes says of a note that it has just written.
#[derive(Deserialize)]
pub struct WrittenNote {
    pub id: String,
    pub name: String,
    pub text: String,
    /// In Unix seconds.
    pub created: i64,
    pub modified: i64,
}

#[derive(Serialize)]
pub struct NoteToMove {
    pub id: String,
    /// Where the caller saw it, or `None` for the trash. A note that has left is not touched.
    pub folder: Option<String>,
}

impl App {
    pub fn create_note(&self, folder: &str, html: &str) -> Result<WrittenNote> {
        #[derive(Serialize)]
        struct Request<'a> {
            folder: &'a str,
            html: &'a str,
        }
        self.change(source!("createNote"), &Request { folder, html })
    }

    /// Replaces the whole body, if the note's date is still `modified`.
    pub fn rewrite_note(&self, id: &str, modified: i64, html: &str) -> Result<WrittenNote> {
        #[derive(Serialize)]
        struct Request<'a> {
            id: &'a str,
            modified: i64,
            html: &'a str,
        }
        self.change(source!("rewriteNote"), &Request { id, modified, html })
    }

    /// Leaves only `html` in a scratch note and deletes it, if it still has its name and folder.
    pub fn discard_note(
        &self,
        id: &str,
        name: &str,
        folder: &str,
        html: &str,
    ) -> Result<WrittenNote> {
        #[derive(Serialize)]
        struct Request<'a> {
            id: &'a str,
            name: &'a str,
            folder: &'a str,
            html: &'a str,
        }
        self.change(
            source!("discardNote"),
            &Request {
                id,
                name,
                folder,
                html,
            },
        )
    }

    /// An outcome for each note, in order.
    pub fn move_notes(&self, notes: &[NoteToMove], to: &str) -> Result<Vec<Result<(), Failure>>> {
        #[derive(Serialize)]
        struct Request<'a> {
            notes: &'a [NoteToMove],
            to: &'a str,
        }
        let batch = self.change(source!("moveNotes"), &Request { notes, to })?;
        Ok(Outcome::results(batch))
    }

    /// Moves them to Recently Deleted. An outcome for each note, in order.
    pub fn delete_notes(&self, notes: &[NoteToMove]) -> Result<Vec<Result<(), Failure>>> {
        #[derive(Serialize)]
        struct Request<'a> {
            notes: &'a [NoteToMove],
        }
        let batch = self.change(source!("deleteNotes"), &Request { notes })?;
        Ok(Outcome::results(batch))
    }

    /// The new folder's id. `kind` says whether `parent` is an account or a folder.
    pub fn create_folder(&self, kind: ObjectKind, parent: &str, name: &str) -> Result<String> {
        #[derive(Serialize)]
        struct Request<'a> {
            kind: ObjectKind,
            parent: &'a str,
            name: &'a str,
        }
        self.change(source!("createFolder"), &Request { kind, parent, name })
    }

    /// Refuses a folder that is not empty.
    pub fn delete_folder(&self, id: &str) -> Result<()> {
        #[derive(Serialize)]
        struct Request<'a> {
            id: &'a str,
        }
        self.change(source!("deleteFolder"), &Request { id })
    }
}
