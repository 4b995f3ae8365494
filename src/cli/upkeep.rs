//! The outputs of `purge`, `backups` and `log`, which only a person may run.

use jiff::Timestamp;
use serde::Serialize;

use crate::base::error::Result;
use crate::library::Library;
use crate::library::backups::{Backup, Reason};
use crate::library::log::Entry;
use crate::tools::shared::is_false;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Purged {
    pub removed: usize,
    pub bytes: u64,
    pub other_indexes: usize,
    pub backups_removed: usize,
}

pub fn purge(library: &Library, all: bool, backups: bool, hidden_backups: bool) -> Result<Purged> {
    let backups_removed = match (backups, hidden_backups) {
        (true, _) => Backup::remove_all(library)?,
        (false, true) => Backup::remove_hidden(library)?,
        (false, false) => 0,
    };
    let purged = library.purge(all)?;
    Ok(Purged {
        removed: purged.indexes,
        bytes: purged.bytes,
        other_indexes: purged.others,
        backups_removed,
    })
}

#[derive(Serialize)]
pub struct Backups {
    pub backups: Vec<BackupRow>,
}

#[derive(Serialize)]
pub struct BackupRow {
    pub backup: String,
    pub made: Timestamp,
    pub reason: Reason,
    pub id: String,
    pub title: String,
    pub folder: String,
    pub path: String,
    /// Its note was locked, so its text is gone.
    #[serde(skip_serializing_if = "is_false")]
    pub erased: bool,
}

pub fn backups(library: &Library) -> Result<Backups> {
    library.prune_backups()?;
    let describe = |backup: Backup| BackupRow {
        path: backup.path(library).display().to_string(),
        backup: backup.id,
        made: backup.made,
        reason: backup.reason,
        erased: backup.erased,
        id: backup.note_id,
        title: backup.title,
        folder: backup.folder.to_string(),
    };
    Ok(Backups {
        backups: Backup::all(library)?.into_iter().map(describe).collect(),
    })
}

#[derive(Serialize)]
pub struct Log {
    /// Oldest first.
    pub entries: Vec<Entry>,
    pub total: usize,
}

pub fn log(library: &Library, limit: usize) -> Log {
    let mut entries = library.log();
    let total = entries.len();
    entries.drain(..total.saturating_sub(limit));
    Log { entries, total }
}
