//! Backups: one folder for each, complete and on disk before the change that it precedes.
//! They are the user's data, and nothing here removes one unasked. docs/writing.md gives the format.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::guard::Losses;
use super::{Editor, content, html};
use crate::app::LiveNote;
use crate::base::error::{Code, Error, Result};
use crate::base::files;
use crate::export;
use crate::index::NoteNumber;
use crate::library::Library;
use crate::note::{Block, Body, FolderPath};
use crate::store::{self, StoredNote};

const FORMAT: u32 = 1;
const MANIFEST: &str = "backup.json";
const REBUILT: &str = "rebuilt.html";

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Reason {
    Asked,
    Rewrite,
    /// Through the Shortcut, which puts nothing at risk.
    Append,
    Move,
    Delete,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Backup {
    pub version: u32,
    pub id: String,
    pub made: Timestamp,
    pub reason: Reason,
    pub note_id: String,
    pub script_id: String,
    pub title: String,
    pub account: String,
    pub folder_id: String,
    pub folder: FolderPath,
    pub created: Timestamp,
    pub modified: Timestamp,
    /// What the note had that a restore cannot bring back.
    pub not_restorable: Vec<String>,
}

impl Backup {
    pub fn path(&self, library: &Library) -> PathBuf {
        library.settings().backup_dir.join(&self.id)
    }

    /// Those that the caller may see, newest first.
    pub fn all(library: &Library) -> Result<Vec<Self>> {
        let (excluded, mut all) = (
            library.index_settings()?.exclude_folders,
            Self::in_scope(library),
        );
        all.retain(|backup| !excluded.iter().any(|root| backup.folder.is_within(root)));
        all.sort_by_key(|backup| std::cmp::Reverse(backup.made));
        Ok(all)
    }

    /// Those of excluded folders too.
    fn in_scope(library: &Library) -> Vec<Self> {
        let read = |path: &PathBuf| {
            files::read_json::<Self>(&path.join(MANIFEST))
                .filter(|backup| path.file_name() == Some(backup.id.as_ref()))
        };
        let all = files::children(&library.settings().backup_dir);
        all.iter()
            .filter_map(read)
            .filter(|it| it.folder.is_in_scope(&library.settings().read_folders))
            .collect()
    }

    /// One by one, since `backup_dir` may hold other things too. Returns how many there were.
    pub fn remove_all(library: &Library) -> Result<usize> {
        let all = Self::in_scope(library);
        all.iter()
            .try_for_each(|backup| files::remove(&backup.path(library)))
            .map(|()| all.len())
    }

    /// The id is only compared, and never becomes a path.
    pub(super) fn find(library: &Library, id: &str) -> Result<Self> {
        match Self::all(library)?
            .into_iter()
            .find(|backup| backup.id.eq_ignore_ascii_case(id.trim()))
        {
            Some(backup) if backup.version > FORMAT => Err(Error::new(
                Code::BackupFailed,
                "A newer applenotes made this backup.",
                "Update applenotes.",
            )),
            backup => backup.ok_or_else(Self::missing),
        }
    }

    pub(super) fn missing() -> Error {
        Error::new(
            Code::NotFound,
            "There is no such backup.",
            "Use the id that a change returned, or one from `applenotes backups`.",
        )
    }

    pub(super) fn blocks(&self, library: &Library) -> Result<Vec<Block>> {
        let path = self.path(library).join(REBUILT);
        let source = fs::read_to_string(&path).map_err(Error::io(&path))?;
        Ok(store::html::decode(&source)
            .map_err(Error::io(&path))?
            .blocks)
    }
}

impl Editor<'_> {
    pub fn back_up_note(&self, note: NoteNumber) -> Result<Backup> {
        let stored = self.library.stored(&self.view, note)?;
        self.back_up(&stored, &self.live(&stored)?, Reason::Asked)
    }

    pub(super) fn live(&self, note: &StoredNote) -> Result<LiveNote> {
        let mut live = self.app()?.read_notes(&[&note.header.script_id], false)?;
        live.pop()
            .ok_or_else(|| Error::internal("The script gave no note"))?
            .map_err(|failure| failure.of_read())
    }

    pub(super) fn back_up(
        &self,
        note: &StoredNote,
        live: &LiveNote,
        reason: Reason,
    ) -> Result<Backup> {
        // The raw blob and Notes' HTML still preserve a body that we cannot decode.
        let body = note
            .body()
            .or_else(|_| store::html::decode(&live.html).map_err(Error::internal))?;
        let (header, made, losses) = (note.header.clone(), Timestamp::now(), Losses::of(&body));
        let backup = Backup {
            version: FORMAT,
            id: format!(
                "{}-{:06x}",
                made.strftime("%Y%m%d-%H%M%S"),
                fastrand::u32(..1 << 24)
            ),
            made,
            reason,
            note_id: header.id,
            script_id: header.script_id,
            title: header.title,
            account: header.account,
            folder_id: header.folder_id,
            folder: header.folder,
            created: header.created,
            modified: header.modified,
            not_restorable: losses
                .content
                .into_iter()
                .chain(losses.styling.into_iter().map(String::from))
                .collect(),
        };
        let attached = self.attached_files(&body, reason)?;
        let folder = &self.library.settings().backup_dir;
        let write = || -> io::Result<()> {
            files::private_folder(folder).map_err(|error| io::Error::other(error.cause))?;
            let scratch = tempfile::tempdir_in(folder)?;
            let put = |name: &str, bytes: &[u8]| {
                durable(&scratch.path().join(name), |file| file.write_all(bytes))
            };
            put("note.html", live.html.as_bytes())?;
            put("note.md", body.to_markdown().as_bytes())?;
            put(
                REBUILT,
                html::of(&content::as_kept(body.blocks.clone())).as_bytes(),
            )?;
            for (id, blob) in note.blobs() {
                put(
                    &if id.is_empty() {
                        "body.bin".into()
                    } else {
                        format!("object {}.bin", export::safe_name(id))
                    },
                    blob,
                )?;
            }
            for (name, source) in &attached {
                durable(&scratch.path().join(name), |file| {
                    io::copy(&mut File::open(source)?, file).map(drop)
                })?;
            }
            put(MANIFEST, &serde_json::to_vec_pretty(&backup)?)?;
            File::open(scratch.path())?.sync_all()?;
            fs::rename(scratch.path(), folder.join(&backup.id))?;
            File::open(folder)?.sync_all()
        };
        write().map_err(|error| {
            Error::new(
                Code::BackupFailed,
                format!(
                    "No backup could be written to {}, so nothing was changed: {error}.",
                    folder.display()
                ),
                "Check the free space and the permissions there, or set backup_dir.",
            )
        })?;
        Ok(backup)
    }

    /// The files that the change puts at risk, each with its name in the backup.
    fn attached_files(&self, body: &Body, reason: Reason) -> Result<Vec<(String, PathBuf)>> {
        let at_risk = !matches!(reason, Reason::Move | Reason::Append);
        let mut found = Vec::new();
        for attachment in body
            .attachments
            .iter()
            .filter(|attachment| at_risk && attachment.url.is_none())
        {
            let located = attachment
                .each_file()
                .map(|paths| self.library.extractor().locate(paths));
            let located: Vec<_> = located.collect();
            let is_whole = located.iter().all(Option::is_some);
            for (path, _) in located.into_iter().flatten() {
                found.push((
                    format!(
                        "attachment {} {}",
                        found.len() + 1,
                        export::attachment_file_name(attachment, &path)
                    ),
                    path,
                ));
            }
            let cause = format!(
                "The attachment {:?} is not on this Mac, so it cannot be backed up.",
                attachment.name
            );
            match reason {
                _ if is_whole => {}
                Reason::Rewrite => {
                    return Err(Error::new(
                        Code::BackupFailed,
                        cause,
                        "Nothing was changed. Open the note in Notes.app, so that iCloud downloads it.",
                    ));
                }
                _ => self.warn(cause),
            }
        }
        Ok(found)
    }
}

fn durable(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    let mut file = File::create_new(path)?;
    fill(&mut file)?;
    file.sync_all()
}
