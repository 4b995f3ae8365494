//! Makes backups: one folder for each, complete and on disk before the change that it precedes.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::guard::{DecodedNote, Losses};
use super::versions::{VERSIONS, Versions};
use super::{Editor, merge, script_date};
use crate::app::{Failure, LiveNote};
use crate::base::error::{Code, Error, Result};
use crate::base::files;
use crate::base::files::in_package;
use crate::export;
use crate::index::NoteNumber;
use crate::library::backups::{AS_NOTES_GAVE_IT, Backup, MANIFEST, Reason, SCRATCH_PREFIX};
use crate::library::history::{Change, Stage};
use crate::note::{Attachment, Body, Header};
use crate::store::{self, StoredNote};

impl Backup {
    /// Points to this backup, if the error leaves open whether the note was changed.
    pub(super) fn named_in(&self, mut error: Error) -> Error {
        if error.code == Code::OutcomeUnknown {
            error.next_step += &format!(" The backup {} has the note as it was.", self.id);
        }
        error
    }
}

impl Editor<'_> {
    pub fn back_up_note(&self, note: NoteNumber) -> Result<Backup> {
        let stored = self.library.stored(&self.view, note)?;
        self.back_up(&stored, &self.live(&stored)?, Reason::Asked, None)
    }

    pub(super) fn live(&self, note: &StoredNote) -> Result<LiveNote> {
        let mut live = self.app()?.read_notes(&[&note.header.script_id])?;
        live.pop()
            .ok_or_else(|| Error::internal("The script gave no note"))?
            .map_err(Failure::of_read)
    }

    pub(super) fn back_up(
        &self,
        stored: &StoredNote,
        live: &LiveNote,
        reason: Reason,
        change: Option<Change>,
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
            let typed = live_body()?.blocks;
            note.body.blocks = match note.losses.is_empty() {
                true => typed,
                // The HTML lacks the ticks and the like.
                false => merge::with_new_lines(&note.body.blocks, &[], &typed).0,
            };
        }
        let lost = note.losses.beyond(&self.abilities(&stored.header.account));
        let backup = Backup::new(note.stored.header.clone(), reason, lost.all(), change);
        self.keep(backup, &note, live, &self.versions(&note, None)?)
    }

    /// The record of a change that is about to be made.
    pub(super) fn new_backup(&self, note: &Header, reason: Reason, lost: Vec<String>) -> Backup {
        Backup::new(note.clone(), reason, lost, Some(self.new_change()))
    }

    pub(super) fn new_change(&self) -> Change {
        Change {
            call: self.call.clone(),
            is_undo: self.is_undoing.get(),
            ..Change::default()
        }
    }

    pub(super) fn keep(
        &self,
        backup: Backup,
        note: &DecodedNote,
        live: &LiveNote,
        versions: &Versions,
    ) -> Result<Backup> {
        let attached = self.attached_files(&note.body, backup.reason)?;
        self.keep_with(backup, |folder| {
            write_content(folder, note, live, &attached)?;
            write_versions(folder, versions)
        })
    }

    /// For a change that puts no text at risk. A move has no versions either.
    pub(super) fn keep_record(
        &self,
        backup: Backup,
        versions: Option<&Versions>,
    ) -> Result<Backup> {
        self.keep_with(backup, |folder| {
            versions.map_or(Ok(()), |versions| write_versions(folder, versions))
        })
    }

    fn keep_with(
        &self,
        backup: Backup,
        fill: impl FnOnce(&Path) -> io::Result<()>,
    ) -> Result<Backup> {
        let folder = &self.library.settings().backup_dir;
        write_backup(folder, &backup, fill).map_err(|error| {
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

    pub(super) fn mark(&self, backup: &mut Backup, update: impl FnOnce(&mut Change)) -> Result<()> {
        backup.change.as_mut().map(update);
        backup.save(self.library)
    }

    /// The change itself is over, so a record that cannot be written only leaves an undo unsure of it.
    pub(super) fn conclude(&self, backup: &mut Backup, stage: Stage) {
        if let Err(error) = self.mark(backup, |change| change.stage = stage) {
            tracing::warn!("{error}");
        }
    }

    /// Records a failure that is known to have changed nothing, and points to the backup otherwise.
    pub(super) fn failed(&self, backup: &mut Backup, error: Error) -> Error {
        if error.code != Code::OutcomeUnknown {
            self.conclude(backup, Stage::Failed);
        }
        backup.named_in(error)
    }

    /// The files that the change puts at risk.
    fn attached_files(&self, body: &Body, reason: Reason) -> Result<Vec<AttachedFile>> {
        let mut found = Vec::new();
        if reason == Reason::Append {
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
                if source.is_dir() {
                    found.extend(in_package(&source).iter().map(|inner| AttachedFile {
                        name: format!("{name}/{}", inner.display()),
                        source: source.join(inner),
                    }));
                } else {
                    found.push(AttachedFile { name, source });
                }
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
    fill: impl FnOnce(&Path) -> io::Result<()>,
) -> io::Result<()> {
    files::private_folder(folder).map_err(|error| io::Error::other(error.cause))?;
    let scratch = tempfile::TempDir::with_prefix_in(SCRATCH_PREFIX, folder)?;
    let manifest = serde_json::to_vec_pretty(backup)?;
    durable(&scratch.path().join(MANIFEST), |file| {
        file.write_all(&manifest)
    })?;
    fill(scratch.path())?;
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
    for (id, blob) in note.stored.blobs() {
        let name = match id {
            "" => "body.bin".to_owned(),
            _ => format!("object {}.bin", export::safe_name(id)),
        };
        put(&name, blob)?;
    }
    for AttachedFile { name, source } in attached {
        let copy = |file: &mut File| io::copy(&mut File::open(source)?, file).map(drop);
        let path = folder.join(name);
        std::fs::create_dir_all(path.parent().unwrap_or(folder))?;
        durable(&path, copy)?;
    }
    Ok(())
}

fn write_versions(folder: &Path, versions: &Versions) -> io::Result<()> {
    let json = serde_json::to_vec(versions)?;
    durable(&folder.join(VERSIONS), |file| file.write_all(&json))
}

fn durable(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    let mut file = File::create_new(path)?;
    fill(&mut file)?;
    file.sync_all()
}
