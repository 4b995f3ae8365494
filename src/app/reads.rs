//! The scripts that change nothing, with their requests and replies. All ids are script ids.

use serde::{Deserialize, Serialize};

use super::script::{Outcome, source};
use super::{App, Failure, WrittenNote};
use crate::base::error::Result;

/// Each is sent as the name of the collection in which scripts find it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum ObjectKind {
    #[serde(rename = "notes")]
    Note,
    #[serde(rename = "folders")]
    Folder,
    #[serde(rename = "accounts")]
    Account,
    #[serde(rename = "attachments")]
    Attachment,
}

/// A note as Notes.app has it right now.
#[derive(Debug, Deserialize)]
pub struct LiveNote {
    pub html: String,
    pub text: String,
    /// In Unix seconds.
    pub modified: i64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ListedAccount {
    pub id: String,
    pub name: String,
    pub default_folder: Option<String>,
    pub folders: Vec<ListedFolder>,
}

#[derive(Deserialize)]
pub struct ListedFolder {
    pub id: String,
    pub name: String,
    pub parent: Option<String>,
    /// The folder that its first note, or else its last, says it is in.
    pub holder: Option<String>,
    pub notes: Vec<ListedNote>,
}

#[derive(Deserialize)]
pub struct ListedNote {
    pub id: String,
    pub title: Option<String>,
    pub created: i64,
    pub modified: i64,
    pub locked: bool,
    pub shared: bool,
}

#[derive(Serialize)]
struct NoArguments {}

#[derive(Serialize)]
struct Notes<'a> {
    ids: &'a [&'a str],
}

impl App {
    /// The name of the default account. It goes before any change, so that a permission prompt meets a read.
    pub fn probe(&self) -> Result<String> {
        self.read(source!("probe"), &NoArguments {})
    }

    pub fn list_library(&self) -> Result<Vec<ListedAccount>> {
        self.read(source!("listLibrary"), &NoArguments {})
    }

    /// The ids of the notes that the user has selected.
    pub fn selected_notes(&self) -> Result<Vec<String>> {
        self.read(source!("selectedNotes"), &NoArguments {})
    }

    /// An outcome for each id, in order.
    pub fn read_notes(&self, ids: &[&str]) -> Result<Vec<Result<LiveNote, Failure>>> {
        let batch = self.read(source!("readNotes"), &Notes { ids })?;
        Ok(Outcome::results(batch))
    }

    /// The folder of each note, in order. One in Recently Deleted may have none.
    pub fn note_folders(&self, ids: &[&str]) -> Result<Vec<Option<String>>> {
        self.read(source!("noteFolders"), &Notes { ids })
    }

    pub fn note_ids(&self, folder: &str) -> Result<Vec<String>> {
        #[derive(Serialize)]
        struct Request<'a> {
            folder: &'a str,
        }
        self.read(source!("noteIds"), &Request { folder })
    }

    /// The one note with this title that a folder has beside the known ones.
    pub fn new_note(
        &self,
        folder: &str,
        known: &[String],
        title: &str,
    ) -> Result<Option<WrittenNote>> {
        #[derive(Serialize)]
        struct Request<'a> {
            folder: &'a str,
            known: &'a [String],
            title: &'a str,
        }
        self.read(
            source!("newNote"),
            &Request {
                folder,
                known,
                title,
            },
        )
    }

    /// Brings it to the user's screen; `separately` in a window of its own.
    pub fn show(&self, kind: ObjectKind, id: &str, separately: bool) -> Result<()> {
        #[derive(Serialize)]
        struct Request<'a> {
            kind: ObjectKind,
            id: &'a str,
            separately: bool,
        }
        self.read(
            source!("showObject"),
            &Request {
                kind,
                id,
                separately,
            },
        )
    }
}
