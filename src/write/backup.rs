//! Backups: one folder for each, complete and on disk before the change that it precedes.
//! They are the user's data, and nothing here removes one unasked. docs/writing.md gives the format.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::guard::{DecodedNote, Losses};
use super::{Editor, content, html, script_date};
use crate::app::{Failure, LiveNote};
use crate::base::error::{Code, Error, Result};
use crate::base::files;
use crate::export;
use crate::index::NoteNumber;
use crate::library::Library;
use crate::note::{Attachment, Block, Body, FolderPath, Header};
use crate::store::{self, StoredNote};
use crate::text::case::same_name;

const FORMAT: u32 = 1;
const MANIFEST: &str = "backup.json";
const REBUILT: &str = "rebuilt.html";

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Reason {
    Asked,
    Rewrite,
    // Through the Shortcut, which puts nothing at risk.
    Append,
    Move,
    Delete,
}

impl fmt::Display for Reason {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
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
    /// The note was in Recently Deleted. Where this is missing, only the folder's id can say so.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub trashed: bool,
    pub created: Timestamp,
    pub modified: Timestamp,
    /// What the note had that a restore cannot bring back.
    pub not_restorable: Vec<String>,
}

impl Backup {
    fn new(header: Header, reason: Reason, losses: &Losses) -> Self {
        let made = Timestamp::now();
        let random = fastrand::u32(..1 << 24);
        Self {
            version: FORMAT,
            id: format!("{}-{random:06x}", made.strftime("%Y%m%d-%H%M%S")),
            made,
            reason,
            note_id: header.id,
            script_id: header.script_id,
            title: header.title,
            account: header.account,
            folder_id: header.folder_id,
            folder: header.folder,
            trashed: header.trashed,
            created: header.created,
            modified: header.modified,
            not_restorable: losses.all(),
        }
    }

    pub fn path(&self, library: &Library) -> PathBuf {
        library.settings().backup_dir.join(&self.id)
    }

    /// Those that the caller may see, newest first.
    pub fn all(library: &Library) -> Result<Vec<Self>> {
        let excluded = library.index_settings()?.exclude_folders;
        let excluded_ids = library.excluded_folders()?;
        let scope = library.current_scope();
        let mut all = Self::on_disk(library);
        all.retain(|backup| {
            scope.may_read(&backup.folder)
                && !backup.folder.is_within_any(&excluded, same_name)
                && !excluded_ids.contains(&backup.folder_id)
        });
        all.sort_by_key(|backup| std::cmp::Reverse(backup.made));
        Ok(all)
    }

    /// Those of hidden and excluded folders too.
    fn on_disk(library: &Library) -> Vec<Self> {
        let read = |path: &PathBuf| {
            files::read_json::<Self>(&path.join(MANIFEST))
                .filter(|backup| path.file_name() == Some(backup.id.as_ref()))
        };
        let all = files::children(&library.settings().backup_dir);
        all.iter().filter_map(read).collect()
    }

    /// One by one, since `backup_dir` may hold other things too. Returns how many there were.
    pub fn remove_all(library: &Library) -> Result<usize> {
        let all = Self::on_disk(library);
        for backup in &all {
            files::remove(&backup.path(library))?;
        }
        Ok(all.len())
    }

    /// The id is only compared, and never becomes a path.
    pub(super) fn find(library: &Library, id: &str) -> Result<Self> {
        let backup = Self::all(library)?
            .into_iter()
            .find(|backup| backup.id.eq_ignore_ascii_case(id.trim()))
            .ok_or_else(Self::missing)?;
        if backup.version > FORMAT {
            return Err(Error::new(
                Code::BackupFailed,
                "A newer applenotes made this backup.",
                "Update applenotes.",
            ));
        }
        Ok(backup)
    }

    /// Points to this backup, if the error leaves open whether the note was changed.
    pub(super) fn named_in(&self, mut error: Error) -> Error {
        if error.code == Code::OutcomeUnknown {
            error.next_step += &format!(" The backup {} has the note as it was.", self.id);
        }
        error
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
            .map_err(Failure::of_read)
    }

    pub(super) fn back_up(
        &self,
        stored: &StoredNote,
        live: &LiveNote,
        reason: Reason,
    ) -> Result<Backup> {
        let live_body = || store::html::decode(&live.html).map_err(Error::internal);
        // The raw blob and Notes' HTML still preserve a body that we cannot decode.
        let body = stored.body().or_else(|_| live_body())?;
        let mut note = DecodedNote {
            stored: stored.clone(),
            losses: Losses::of(&body),
            body,
        };
        // What the user has typed since Notes last saved is only in the HTML.
        if live.modified > stored.header.modified.as_second() {
            note.stored.header.modified = script_date(live.modified);
            note.body.blocks = live_body()?.blocks;
        }
        self.back_up_decoded(&note, live, reason)
    }

    pub(super) fn back_up_decoded(
        &self,
        note: &DecodedNote,
        live: &LiveNote,
        reason: Reason,
    ) -> Result<Backup> {
        let backup = Backup::new(note.stored.header.clone(), reason, &note.losses);
        let attached = self.attached_files(&note.body, reason)?;
        let folder = &self.library.settings().backup_dir;
        write_backup(folder, &backup, note, live, &attached).map_err(|error| {
            Error::new(
                Code::BackupFailed,
                format!(
                    "No backup could be written to {}, so nothing was changed: {error}.",
                    folder.display()
                ),
                "Check the free space and the permissions there, or set backup_dir.",
            )
            .with_source(error)
        })?;
        Ok(backup)
    }

    /// The files that the change puts at risk.
    fn attached_files(&self, body: &Body, reason: Reason) -> Result<Vec<AttachedFile>> {
        let mut found = Vec::new();
        if matches!(reason, Reason::Move | Reason::Append) {
            return Ok(found);
        }
        let is_file = |attachment: &&Attachment| attachment.url.is_none();
        for attachment in body.attachments.iter().filter(is_file) {
            let mut is_whole = true;
            for paths in attachment.each_file() {
                let Some((source, _)) = self.library.extractor().locate(paths) else {
                    is_whole = false;
                    continue;
                };
                let own_name = export::attachment_file_name(attachment, &source);
                let name = format!("attachment {} {own_name}", found.len() + 1);
                found.push(AttachedFile { name, source });
            }
            if !is_whole {
                self.report_missing(attachment, reason)?;
            }
        }
        Ok(found)
    }

    /// Only a rewrite destroys an attachment for good, so only a rewrite is refused.
    fn report_missing(&self, attachment: &Attachment, reason: Reason) -> Result<()> {
        let cause = format!(
            "The attachment {:?} is not on this Mac, so it cannot be backed up.",
            attachment.name
        );
        if reason == Reason::Rewrite {
            return Err(Error::new(
                Code::BackupFailed,
                cause,
                "Nothing was changed. Open the note in Notes.app, so that iCloud downloads it.",
            ));
        }
        self.warn(cause);
        Ok(())
    }
}

struct AttachedFile {
    /// In the backup.
    name: String,
    source: PathBuf,
}

/// Fills a scratch folder and renames it, so that a backup is either whole or absent.
fn write_backup(
    folder: &Path,
    backup: &Backup,
    note: &DecodedNote,
    live: &LiveNote,
    attached: &[AttachedFile],
) -> io::Result<()> {
    files::private_folder(folder).map_err(|error| io::Error::other(error.cause))?;
    let scratch = tempfile::tempdir_in(folder)?;
    let put = |name: &str, bytes: &[u8]| {
        durable(&scratch.path().join(name), |file| file.write_all(bytes))
    };

    put("note.html", live.html.as_bytes())?;
    put("note.md", note.body.to_markdown().as_bytes())?;
    let rebuilt = html::of(&content::as_kept(note.body.blocks.clone()));
    put(REBUILT, rebuilt.as_bytes())?;
    for (id, blob) in note.stored.blobs() {
        let name = match id {
            "" => "body.bin".to_owned(),
            _ => format!("object {}.bin", export::safe_name(id)),
        };
        put(&name, blob)?;
    }
    for AttachedFile { name, source } in attached {
        let copy = |file: &mut File| io::copy(&mut File::open(source)?, file).map(drop);
        durable(&scratch.path().join(name), copy)?;
    }
    put(MANIFEST, &serde_json::to_vec_pretty(backup)?)?;

    File::open(scratch.path())?.sync_all()?;
    fs::rename(scratch.path(), folder.join(&backup.id))?;
    File::open(folder)?.sync_all()
}

fn durable(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    let mut file = File::create_new(path)?;
    fill(&mut file)?;
    file.sync_all()
}
