//! Why a store cannot be read, and what its owner can do about it.

use std::io::ErrorKind;
use std::path::Path;

use rusqlite::ErrorCode;

use super::Host;
use crate::base::error::{Code, Error};

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    File(#[from] std::io::Error),
    #[error(transparent)]
    Sqlite(#[from] rusqlite::Error),
    #[error("not a database of Notes")]
    NotNotes,
    #[error("lacks {0}")]
    Lacks(String),
}

const POINT_AT_STORE: &str =
    "Point --store at a NoteStore.sqlite, or leave it out to use the one of Notes.app.";

impl Failure {
    pub fn explain(self, store: &Path) -> Error {
        self.advice(store).with_source(self)
    }

    fn advice(&self, store: &Path) -> Error {
        let path = store.display();
        let sqlite = match self {
            Self::Sqlite(error) => error.sqlite_error_code(),
            _ => None,
        };
        match (self, sqlite) {
            (Self::File(error), _)
                if error.kind() == ErrorKind::PermissionDenied || hidden_by_macos(store) =>
            {
                denied(store)
            }
            (
                _,
                Some(ErrorCode::CannotOpen | ErrorCode::PermissionDenied | ErrorCode::ReadOnly),
            ) => denied(store),
            (Self::File(error), _) if error.kind() == ErrorKind::NotFound => Error::new(
                Code::StoreMissing,
                format!("There is no Notes database at {path}."),
                "On a Mac, open Notes.app once. Otherwise pass --store with the path of a NoteStore.sqlite, \
                 or try the sample library with --demo.",
            ),
            (_, Some(ErrorCode::NotADatabase)) => Error::new(
                Code::StoreNotSqlite,
                format!("{path} is not a SQLite database."),
                POINT_AT_STORE,
            ),
            (Self::NotNotes, _) => Error::new(
                Code::StoreNotNotes,
                format!("{path} is a SQLite database, but not one of Apple Notes."),
                POINT_AT_STORE,
            ),
            (Self::Lacks(what), _) => Error::new(
                Code::StoreSchema,
                format!("{path} lacks {what}, so its notes cannot be read."),
                "Update applenotes. If that does not help, report this message with your macOS version.",
            ),
            (_, Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked)) => Error::new(
                Code::StoreBusy,
                "Notes is holding its database.",
                "Try again in a moment.",
            ),
            (other, _) => Error::new(
                Code::StoreDamaged,
                format!("Cannot read {path}: {other}."),
                "Check that Notes.app opens and shows your notes, then try again.",
            ),
        }
    }
}

/// Without Full Disk Access the file can look absent, but listing its folder is still refused.
fn hidden_by_macos(store: &Path) -> bool {
    store.parent().is_some_and(|folder| {
        folder
            .read_dir()
            .is_err_and(|error| error.kind() == ErrorKind::PermissionDenied)
    })
}

fn denied(store: &Path) -> Error {
    Error::new(
        Code::StoreDenied,
        format!(
            "There is no permission to read {}. macOS guards it with Full Disk Access.",
            store.display()
        ),
        Host::find().access_steps()
            + " If you cannot grant it, put source = \"automation\" in the settings, which reads less, through Notes.app.",
    )
}
