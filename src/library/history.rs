//! What an undo needs to know of each change. That of a note is part of its backup, and those of
//! folders have one file beside the backups. Both are written under the write lock.

use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::Library;
use super::backups::{Backup, Reason};
use crate::base::error::{Code, Error, Result};
use crate::base::files;
use crate::note::FolderPath;
use crate::sync::Census;

const FORMAT: u32 = 1;
const FOLDER_CHANGES: &str = "folder-changes.json";
/// A note that has not appeared by then was never made.
const TIME_TO_APPEAR: SignedDuration = SignedDuration::from_mins(10);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Change {
    /// The same for all changes of one call.
    pub call: String,
    pub stage: Stage,
    /// An undo made it, so no later undo reverses it.
    pub is_undo: bool,
    pub undone: bool,
    /// It is a rewrite that only adds.
    pub appends: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moved_to: Option<MovedTo>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pinned: Option<bool>,
    /// The title of the note that holds the content while the real one is rebuilt.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spare: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    /// It may or may not have been made.
    #[default]
    Started,
    /// The note may lack what the spare copy has.
    Cleared,
    Done,
    /// Nothing was changed.
    Failed,
}

/// A folder's id changes when Notes first saves it, and its path when it is renamed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MovedTo {
    pub id: String,
    pub path: FolderPath,
    /// For a note from Recently Deleted, a digest of its words. It goes back only with the same.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub words: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FolderChange {
    pub call: String,
    pub made: Timestamp,
    pub account: String,
    pub path: FolderPath,
    /// Or else it was deleted.
    pub was_created: bool,
}

#[derive(Serialize, Deserialize)]
struct FolderChanges {
    version: u32,
    changes: Vec<FolderChange>,
}

impl Library {
    /// Those that have not been undone, oldest first.
    pub fn folder_changes(&self) -> Result<Vec<FolderChange>> {
        match files::read_json::<FolderChanges>(&self.folder_changes_file()) {
            Some(file) if file.version > FORMAT => Err(Error::new(
                Code::BackupFailed,
                "A newer applenotes made these backups.",
                "Update applenotes.",
            )),
            file => Ok(file.map(|file| file.changes).unwrap_or_default()),
        }
    }

    pub fn record_folder_change(&self, change: FolderChange) -> Result<()> {
        self.save_folder_changes([self.folder_changes()?, vec![change]].concat())
    }

    pub fn forget_folder_change(&self, change: &FolderChange) -> Result<()> {
        let mut changes = self.folder_changes()?;
        changes.retain(|own| own != change);
        self.save_folder_changes(changes)
    }

    fn save_folder_changes(&self, changes: Vec<FolderChange>) -> Result<()> {
        files::private_folder(&self.settings.backup_dir)?;
        let file = FolderChanges {
            version: FORMAT,
            changes,
        };
        files::write_json(&self.folder_changes_file(), &file)
    }

    pub(super) fn folder_changes_file(&self) -> PathBuf {
        self.settings.backup_dir.join(FOLDER_CHANGES)
    }

    /// A process that was killed while it made a note never learnt the note's id. Without it, the
    /// record could be neither undone, nor erased when the note is locked.
    pub fn identify_new_notes(&self, all: &mut [Backup], census: &Census) -> Result<()> {
        for at in 0..all.len() {
            let record = &all[at];
            if record.reason != Reason::Create || !record.script_id.is_empty() {
                continue;
            }
            let period = record.made - SignedDuration::from_secs(1)..record.made + TIME_TO_APPEAR;
            let is_unclaimed = |script_id: &str| {
                let mut creations = all.iter().filter(|own| own.reason == Reason::Create);
                creations.all(|own| own.script_id != script_id)
            };
            let found = census.made_within(&period, &record.title, is_unclaimed);
            match found.filter(|_| record.stage() != Stage::Failed) {
                Some(note) => {
                    let record = &mut all[at];
                    (record.note_id, record.script_id, record.created) = note;
                    record.save(self)?;
                }
                None if Timestamp::now() > period.end => files::remove(&record.path(self))?,
                None => {}
            }
        }
        Ok(())
    }
}
