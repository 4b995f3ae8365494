//! The outputs of `purge` and `backups`, which only a person may run.

use jiff::Timestamp;
use serde::Serialize;

use crate::base::error::Result;
use crate::library::Library;
use crate::write::backup::{Backup, Reason};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Purged {
    pub removed: usize,
    pub bytes: u64,
    pub other_indexes: usize,
    pub backups_removed: usize,
}

pub fn purge(library: &Library, all: bool, with_backups: bool) -> Result<Purged> {
    let backups_removed = if with_backups {
        Backup::remove_all(library)?
    } else {
        0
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
}

pub fn backups(library: &Library) -> Result<Backups> {
    let describe = |backup: Backup| BackupRow {
        path: backup.path(library).display().to_string(),
        backup: backup.id,
        made: backup.made,
        reason: backup.reason,
        id: backup.note_id,
        title: backup.title,
        folder: backup.folder.to_string(),
    };
    Ok(Backups {
        backups: Backup::all(library)?.into_iter().map(describe).collect(),
    })
}
