//! Changes notes through Notes.app. Every change passes through an `Editor`, which holds the one
//! write lock and asks the `Scope`. When in doubt it refuses.

mod append;
mod attach;
mod backup;
mod compare;
mod content;
mod create;
mod destination;
mod diff;
mod draft;
mod edit;
mod folders;
mod guard;
mod html;
mod install;
mod markdown;
mod merge;
mod notes_markdown;
mod pick;
mod readback;
mod rebuild;
mod relocate;
mod restore;
mod revert;
mod revision;
mod rewrite;
mod secrets;
mod sharing;
mod shortcut;
mod shortcut_append;
mod spare;
mod tagged;
mod tags;
mod trial;
mod undo;
mod update;
mod versions;

pub use append::{Addition, Position};
pub use draft::{Draft, Format};
pub use edit::Edit;
pub use install::{Installed, install_shortcut};
pub use rewrite::Changed;
pub use spare::interrupted_changes;
pub use tags::Retagging;
pub use undo::{Extent, Step, Subject};
pub use update::{Consent, PARTIAL, Rename};

use std::cell::{Cell, OnceCell, RefCell};
use std::fs::File;
use std::time::{Duration, Instant};

use jiff::Timestamp;

use crate::app::{App, Failure, Proof};
use crate::base::error::{Code, Error, Result};
use crate::index::{NoteNumber, View};
use crate::library::backups::Backup;
use crate::library::{Library, Progress, Scope, Stage};
use crate::note::Header;
use crate::store::{Store, StoredNote, is_mail_id};

/// For one note of a batch: its backup, unless there was nothing to do.
pub type Outcome = Result<Option<Backup>>;

pub struct Editor<'a> {
    library: &'a Library,
    /// Made under the lock, so it shows every earlier write.
    pub view: View,
    /// What the caller should tell the user.
    pub warnings: &'a RefCell<Vec<String>>,
    scope: Scope,
    /// The user has said yes to other people seeing this change.
    pub may_share: bool,
    /// A person at a terminal is told what an assistant must not learn.
    pub is_person: bool,
    /// Returns whether the caller still wants the rest of a batch.
    pub progress: &'a dyn Fn(Progress) -> bool,
    /// Marks this call's changes, so that they are undone together.
    call: String,
    is_undoing: Cell<bool>,
    /// Not even a spare copy that is left over may be deleted.
    is_dry_run: Cell<bool>,
    default_account: OnceCell<String>,
    proof: OnceCell<Result<Proof>>,
    _turn: File,
}

impl<'a> Editor<'a> {
    pub fn open(library: &'a Library, warnings: &'a RefCell<Vec<String>>) -> Result<Self> {
        library.app().check()?;
        let turn = take_turn(library)?;
        library.store().refresh();
        let view = library.view()?;
        warnings.borrow_mut().extend_from_slice(&view.warnings);
        Ok(Self {
            library,
            view,
            warnings,
            scope: library.current_scope(),
            may_share: false,
            is_person: false,
            progress: &|_| true,
            call: format!("{:016x}", fastrand::u64(..)),
            is_undoing: Cell::new(false),
            is_dry_run: Cell::new(false),
            default_account: OnceCell::new(),
            proof: OnceCell::new(),
            _turn: turn,
        })
    }

    /// For ids and for our own writes. Notes are read through the view or the census.
    fn store(&self) -> &Store {
        self.library.store()
    }

    /// Notes.app, once it has answered a harmless read.
    fn app(&self) -> Result<&App> {
        self.default_account()?;
        Ok(self.library.app())
    }

    fn default_account(&self) -> Result<&str> {
        if self.default_account.get().is_none() {
            let _ = self.default_account.set(self.library.app().probe()?);
        }
        Ok(self.default_account.get().expect("just set"))
    }

    fn warn(&self, warning: impl Into<String>) {
        self.warnings.borrow_mut().push(warning.into());
    }

    fn warn_of_all(&self, warnings: &[&str]) {
        for warning in warnings {
            self.warn(*warning);
        }
    }

    fn goes_on(&self, done: usize, total: usize) -> bool {
        (self.progress)(Progress {
            stage: Stage::Changing,
            done: done as u64,
            total: total as u64,
        })
    }

    fn scope(&self) -> &Scope {
        &self.scope
    }

    /// A note of the view as it is stored now, if it may be changed.
    fn writable(&self, note: NoteNumber) -> Result<StoredNote> {
        let stored = self.library.stored(&self.view, note)?;
        self.check_writable(&stored.header)?;
        Ok(stored)
    }

    fn check_writable(&self, note: &Header) -> Result<()> {
        if note.trashed {
            return Err(Error::new(
                Code::NotAllowed,
                "The note is in Recently Deleted, where deleting it again would be final.",
                "To change it, first take it out with move-notes or restore-note.",
            ));
        }
        self.scope().check_write(&note.folder)?;
        self.check_kind(note)
    }

    fn check_kind(&self, note: &Header) -> Result<()> {
        if is_mail_id(&note.id) {
            return Err(mail_is_read_only());
        }
        if note.locked {
            return Err(Failure::Locked.of_read());
        }
        if note.shared {
            self.warn(format!(
                "{:?} is shared, so other people see this change.",
                note.title
            ));
        }
        Ok(())
    }

    fn check_not_scripted(&self, what: &str) -> Result<()> {
        if !self.store().is_scripted() {
            return Ok(());
        }
        Err(Error::new(
            Code::NotAllowed,
            format!(
                "With source = \"automation\" there is no way to see what {what} would destroy."
            ),
            "Do it in Notes.app, or grant Full Disk Access and remove that setting.",
        ))
    }
}

/// A date as scripts give it.
fn script_date(unix_seconds: i64) -> Timestamp {
    Timestamp::from_second(unix_seconds).unwrap_or_default()
}

/// For the rest of a batch.
fn not_tried() -> Error {
    Error::new(
        Code::AppBusy,
        "This note was not tried, because Notes stopped answering or the call was cancelled.",
        "Call again with the notes that are left.",
    )
}

/// A batch that has changed nothing fails as a whole if the user's yes would help, so that they are asked.
fn ask_for_consent<'o>(
    has_changed: bool,
    mut errors: impl Iterator<Item = &'o Error>,
) -> Result<()> {
    match errors.find(|error| error.needs_consent) {
        Some(refusal) if !has_changed => Err(refusal.clone()),
        _ => Ok(()),
    }
}

fn is_unknown(outcome: &Outcome) -> bool {
    matches!(outcome, Err(error) if error.code == Code::OutcomeUnknown)
}

fn mail_is_read_only() -> Error {
    Error::new(
        Code::NotAllowed,
        "IMAP and Exchange accounts are read-only here.",
        "Use an iCloud or On My Mac account.",
    )
}

/// Notes works through one event at a time, and a guard holds only while no one else writes.
fn take_turn(library: &Library) -> Result<File> {
    let deadline = Instant::now() + library.app().timeout();
    loop {
        if let Some(turn) = library.try_write_lock()? {
            return Ok(turn);
        }
        if Instant::now() > deadline {
            return Err(Error::new(
                Code::AppBusy,
                "Another change is still under way, so this one was not started.",
                "Try again.",
            ));
        }
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[cfg(test)]
mod tests;
