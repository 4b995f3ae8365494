//! Makes backups: one folder for each, complete and on disk before the change that it precedes.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::guard::{DecodedNote, Losses};
use super::{Editor, content, html, script_date};
use crate::app::{Failure, LiveNote};
use crate::base::error::{Code, Error, Result};
use crate::base::files;
use crate::export;
use crate::index::NoteNumber;
use crate::library::Library;
use crate::library::backups::{AS_NOTES_GAVE_IT, Backup, MANIFEST, Reason, SCRATCH_PREFIX};
use crate::note::{Attachment, Block, Body};
use crate::store::{self, StoredNote};

const REBUILT: &str = "rebuilt.html";

impl Backup {
    /// Points to this backup, if the error leaves open whether the note was changed.
    pub(super) fn named_in(&self, mut error: Error) -> Error {
        if error.code == Code::OutcomeUnknown {
            error.next_step += &format!(" The backup {} has the note as it was.", self.id);
        }
        error
    }

    pub(super) fn blocks(&self, library: &Library) -> Result<Vec<Block>> {
        let path = self.path(library).join(REBUILT);
        if !path.exists() && (self.erased || self.reason == Reason::Move) {
            let why = if self.erased {
                "it was erased when its note was locked"
            } else {
                "it is of a move"
            };
            return Err(Error::new(
                Code::BackupFailed,
                format!("That backup holds no text: {why}."),
                "`applenotes backups` lists the others.",
            ));
        }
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
        let not_restorable = if reason == Reason::Move {
            Vec::new()
        } else {
            note.losses.all()
        };
        let backup = Backup::new(note.stored.header.clone(), reason, not_restorable);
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
    let scratch = tempfile::TempDir::with_prefix_in(SCRATCH_PREFIX, folder)?;
    // A move puts no text at risk.
    if backup.reason != Reason::Move {
        write_content(scratch.path(), note, live, attached)?;
    }
    let manifest = serde_json::to_vec_pretty(backup)?;
    durable(&scratch.path().join(MANIFEST), |file| {
        file.write_all(&manifest)
    })?;
    File::open(scratch.path())?.sync_all()?;
    fs::rename(scratch.path(), folder.join(&backup.id))?;
    File::open(folder)?.sync_all()
}

fn write_content(
    folder: &Path,
    note: &DecodedNote,
    live: &LiveNote,
    attached: &[AttachedFile],
) -> io::Result<()> {
    let put = |name: &str, bytes: &[u8]| durable(&folder.join(name), |file| file.write_all(bytes));
    put(AS_NOTES_GAVE_IT, live.html.as_bytes())?;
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
        durable(&folder.join(name), copy)?;
    }
    Ok(())
}

fn durable(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    let mut file = File::create_new(path)?;
    fill(&mut file)?;
    file.sync_all()
}
