//! Reads Apple's databases into `note` types. Nothing here writes to them.

mod body;
mod database;
mod embedded;
mod failure;
mod folders;
mod gallery;
mod graph;
mod host;
pub mod html;
mod mail;
mod notes;
pub mod proto;
mod recent;
mod rule;
mod schema;
mod scripted;
mod stored;
mod table;
mod transcript;

pub use host::Host;
pub use recent::Write;
pub use stored::StoredNote;

use std::path::{Path, PathBuf};

use self::database::Database;
use self::recent::Journal;
use self::scripted::Scripted;
use self::stored::Content;
use crate::app::App;
use crate::base::digest;
use crate::base::error::{Code, Error, Result};
use crate::note::Outline;

/// One library, with our own recent writes laid over it.
pub struct Store {
    notes: Database,
    mail: Option<Database>,
    /// If set, it is read instead of the databases.
    scripted: Option<Scripted>,
    journal: Journal,
}

/// Differs after Notes has saved anything, a file was replaced, or we have written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Version(u64);

/// What a pass over the store found, apart from the notes.
#[derive(Default)]
pub struct Scan {
    pub outline: Outline,
    /// The folder id of each note that iCloud has yet to download.
    pub not_downloaded: Vec<String>,
    /// Why the notes of IMAP and Exchange accounts could not be read.
    pub mail_error: Option<Error>,
}

impl Store {
    /// `writes` is a folder for our recent writes.
    pub fn new(
        notes: PathBuf,
        mail: Option<PathBuf>,
        through: Option<App>,
        writes: PathBuf,
    ) -> Self {
        Self {
            notes: Database::new(notes),
            mail: mail.map(Database::new),
            scripted: through.map(Scripted::new),
            journal: Journal { folder: writes },
        }
    }

    /// The folder that holds the database and all attached files.
    pub fn folder(&self) -> &Path {
        self.notes.path().parent().unwrap_or(Path::new(""))
    }

    /// Whether it is read through Notes.app, which shows only part of a note.
    pub fn is_scripted(&self) -> bool {
        self.scripted.is_some()
    }

    /// Through Notes.app, only a folder whose own notes name it is known to be neither smart nor the trash.
    pub fn is_surely_ordinary(&self, folder_id: &str) -> Result<bool> {
        self.scripted.as_ref().map_or(Ok(true), |scripted| {
            scripted.is_named_by_its_notes(folder_id)
        })
    }

    pub fn version(&self) -> Result<Version> {
        let source = match &self.scripted {
            Some(scripted) => scripted.version()?,
            None => digest::of(&(
                self.notes.version()?,
                self.mail.as_ref().and_then(|mail| mail.version().ok()),
            )),
        };
        Ok(Version(source ^ self.journal.version()))
    }

    /// Makes the next read ask Notes.app again, if that is the source.
    pub fn refresh(&self) {
        self.scripted.iter().for_each(Scripted::forget);
    }

    /// Gives `visit` every note, undecoded. It runs inside the transaction, so it must be quick.
    /// Before a note's body is read, pass it through `fetch`.
    pub fn scan(&self, mut visit: impl FnMut(StoredNote)) -> Result<Scan> {
        let mut scan = Scan::default();
        let mut overlay = self.journal.overlay();
        self.read(None, &mut scan, &mut |note| {
            overlay.pass(note).into_iter().for_each(&mut visit)
        })?;
        overlay
            .finish(&mut scan.outline, true)
            .into_iter()
            .for_each(visit);
        Ok(scan)
    }

    pub fn note(&self, id: &str) -> Result<Option<StoredNote>> {
        let mut scan = Scan::default();
        let mut overlay = self.journal.overlay();
        let mut found = Vec::new();
        self.read(Some(id), &mut scan, &mut |note| {
            found.extend(overlay.pass(note))
        })?;
        found.extend(overlay.finish(&mut scan.outline, false));
        found.retain(|note| note.header.id == id);
        self.fetch(&mut found)?;
        Ok(found.pop())
    }

    fn read(
        &self,
        only: Option<&str>,
        scan: &mut Scan,
        visit: &mut dyn FnMut(StoredNote),
    ) -> Result<()> {
        if let Some(scripted) = &self.scripted {
            return scripted.read(only, &mut scan.outline, visit);
        }
        if only.is_none_or(|id| !is_mail_id(id)) {
            self.notes
                .read(|database| notes::read(database, self.folder(), only, scan, visit))?;
        }
        if let Some(mail) = self.mail.as_ref().filter(|_| only.is_none_or(is_mail_id)) {
            let outcome =
                mail.read(|database| mail::read(database, only, &mut scan.outline, visit));
            // Most people have no such account, and no such file.
            scan.mail_error = outcome
                .err()
                .filter(|error| error.code != Code::StoreMissing);
        }
        Ok(())
    }

    /// Gets the bodies that a scan through Notes.app left out, since each costs an event.
    pub fn fetch(&self, notes: &mut [StoredNote]) -> Result<()> {
        self.scripted
            .as_ref()
            .map_or(Ok(()), |scripted| scripted.fetch(notes))
    }

    /// The id by which scripts know a note, folder, account or attachment. iCloud can change it, so
    /// it is looked up just before each use.
    pub fn script_id(&self, id: &str) -> Result<String> {
        match is_script_id(id) {
            true => Ok(id.to_owned()),
            false => self
                .notes
                .read(|database| schema::script_id(database, id))?
                .ok_or_else(|| {
                    Error::new(
                        Code::NotFound,
                        "It was removed from Notes just now.",
                        "Look it up again.",
                    )
                }),
        }
    }

    /// Whether, at the last pass, Notes had saved all of our writes.
    pub fn has_caught_up(&self) -> bool {
        self.journal.is_empty()
    }

    /// Shows a change that Notes has made and may not have saved yet.
    pub fn remember(&self, write: Write) {
        // The change itself is done, and must not be reported as failed.
        if let Err(error) = self.journal.record(write) {
            tracing::warn!("{error}");
        }
    }

    pub fn not_uploaded(&self) -> Result<Vec<String>> {
        if self.is_scripted() {
            Ok(Vec::new())
        } else {
            self.notes.read(notes::not_uploaded)
        }
    }
}

/// Such an id stands in where there is no identifier, and no link can be made from it.
pub fn is_script_id(id: &str) -> bool {
    id.starts_with("x-coredata://")
}

/// Whether a note, folder or account belongs to an IMAP or Exchange account.
pub fn is_mail_id(id: &str) -> bool {
    is_script_id(id) && !id.contains("/IC")
}

#[cfg(test)]
mod tests;
