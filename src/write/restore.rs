//! Brings a note back to what one backup has, and keeps what the user has typed since.

use jiff::SignedDuration;

use super::guard::DecodedNote;
use super::relocate::in_folder;
use super::revert::Reverted;
use super::rewrite::Plan;
use super::tagged::{Tagged, without};
use super::versions::Versions;
use super::{Changed, Editor, merge};
use crate::app::Failure;
use crate::base::error::{Code, Result};
use crate::library::Place;
use crate::library::backups::{Backup, Reason};
use crate::library::history::Stage;
use crate::note::{Body, Folder, Header};
use crate::store::StoredNote;
use crate::sync::{Census, Fate};

/// A note that was last changed this soon after a backup was changed by us.
const TIME_TO_WRITE: SignedDuration = SignedDuration::from_secs(10);

impl Editor<'_> {
    /// A moved or deleted note is moved back, whole. A changed one is rewritten. One that is gone is made anew.
    pub fn restore(&self, id: &str, allow_loss: bool) -> Result<Changed> {
        let unfinished = self.settle_spares()?;
        let (backup, census) = (Backup::find(self.library, id)?, self.library.census()?);
        let Some(stored) = self.current(&backup, &census)? else {
            return self.make_anew(&backup);
        };
        self.check_movable(&stored.header)?;
        if matches!(backup.reason, Reason::Move | Reason::Delete) {
            return self.restore_place(stored, &backup);
        }

        let mut changes = self.changes_from(&backup, &census)?;
        if !changes.iter().any(Backup::is_interrupted) {
            self.check_is_not_among(&unfinished, &stored.header)?;
        }
        // To undo a repair would clear the note again.
        self.is_undoing
            .set(changes.iter().any(Backup::is_interrupted));
        let changed =
            self.restore_content(DecodedNote::of(stored)?, &backup, &changes, allow_loss)?;
        if self.is_undoing.get() {
            for change in &mut changes {
                self.mark(change, |change| change.undone = true)?;
            }
            self.settle_spares()?;
        }
        Ok(changed)
    }

    fn restore_place(&self, stored: StoredNote, backup: &Backup) -> Result<Changed> {
        // Undoing a move out of the trash would be a delete, which needs a permission of its own.
        if !stored.header.trashed && self.was_trashed(backup) {
            self.warn("The note came from Recently Deleted. A restore never deletes, so it stays where it is; delete-notes puts it back.");
            return Ok(Changed::new(stored.header, None));
        }
        self.move_home(stored, backup)
    }

    /// The backup's change and our later ones to the same text, newest first.
    fn changes_from(&self, backup: &Backup, census: &Census) -> Result<Vec<Backup>> {
        let mut all = Backup::changes(self.library, census)?;
        all.retain(|own| {
            let is_same_note = own.script_id == backup.script_id || own.note_id == backup.note_id;
            let is_of_text = matches!(own.reason, Reason::Rewrite | Reason::Append)
                && backup.reason != Reason::Tag;
            own.stage() != Stage::Failed
                && (own.id == backup.id || (is_same_note && is_of_text && own.made > backup.made))
        });
        Ok(all)
    }

    fn restore_content(
        &self,
        note: DecodedNote,
        backup: &Backup,
        changes: &[Backup],
        allow_loss: bool,
    ) -> Result<Changed> {
        let reverted = match self.merged(&note, backup, changes, allow_loss) {
            Err(error) if error.code == Code::Conflict && allow_loss => {
                self.as_backed_up(&note, backup)?
            }
            Err(mut error) if error.code == Code::Conflict => {
                error.next_step += " If the user accepts the loss, repeat the call with allowLoss.";
                return Err(error);
            }
            other => other?,
        };
        // Before the move, so that a refusal leaves everything as it was.
        let plan = self.plan_reversion(&note, &reverted, allow_loss)?;
        let mut changed = match note.stored.header.trashed {
            true => self.move_home(note.stored, backup)?,
            false => Changed::new(note.stored.header, None),
        };
        if let Some(plan) = plan {
            changed = self.rewrite(moved(plan, changed.note))?;
            self.warn_of_unrestored(backup);
        } else if let Some(backup) = self.revert_tags(&changed.note, &reverted)? {
            changed.backup = Some(backup);
        }
        Ok(changed)
    }

    fn merged(
        &self,
        note: &DecodedNote,
        backup: &Backup,
        changes: &[Backup],
        allow_loss: bool,
    ) -> Result<Reverted> {
        let mut reverted = self.reverted(note, &Vec::from_iter(changes))?;
        if backup.change.is_some() {
            return Ok(reverted);
        }
        let mut whole = self.as_backed_up(note, backup)?;
        whole.secrets.append(&mut reverted.secrets);
        let (then, now) = (&whole.content, &reverted.content);
        // Formats 1 and 2 have only what a script could write, and not what the change made of it.
        if !Versions::is_exact(self.library, backup) {
            let copy = backup.path(self.library).join("note.md");
            let way_round = format!("Copy what you need from {} in Notes.app.", copy.display());
            self.guard(&note.losses, allow_loss, &way_round)?;
        }
        if backup.reason != Reason::Asked {
            let last_typed = changes
                .last()
                .map_or(note.stored.header.modified, |own| own.modified);
            let is_ours = last_typed <= backup.made + TIME_TO_WRITE || then.has_text_of(now);
            return if is_ours {
                Ok(whole)
            } else {
                Err(self.changed_since(then, now, &whole.secrets))
            };
        }
        let (blocks, replaces) = merge::with_new_lines(&then.blocks, &[], &now.blocks);
        if replaces {
            return Err(self.changed_since(then, now, &whole.secrets));
        }
        let tags = [then.tags.clone(), without(&now.tags, &then.tags)].concat();
        whole.content = Tagged { blocks, tags };
        Ok(whole)
    }

    fn as_backed_up(&self, note: &DecodedNote, backup: &Backup) -> Result<Reverted> {
        let versions = Versions::of(self.library, backup)?;
        let mut whole = self.reverted(note, &[])?;
        whole.content = Tagged::of(&versions.before);
        whole.has_heading_styles = versions.had_heading_styles;
        whole.secrets = versions.secrets;
        Ok(whole)
    }

    pub(super) fn make_anew(&self, backup: &Backup) -> Result<Changed> {
        let versions = Versions::of(self.library, backup)?;
        if backup.reason == Reason::Tag {
            return Err(Failure::Missing.of_read());
        }
        let changed = self.create_in(&self.home(backup)?, Body::of(versions.before))?;
        self.warn(
            "The note was gone, so this is a new one, with a new id. Any tags in it are text.",
        );
        self.warn_of_unrestored(backup);
        Ok(changed)
    }

    fn move_home(&self, stored: StoredNote, backup: &Backup) -> Result<Changed> {
        let home = self.home(backup)?;
        let note = in_folder(&stored.header, &home);
        let mut outcomes = self.relocate(std::iter::once(Ok(stored)), Some(&home))?;
        Ok(Changed::new(note, outcomes.remove(0)?))
    }

    /// The backup's note, unless it is gone for good. A backup is no way to a note that is now hidden or locked.
    pub(super) fn current(&self, backup: &Backup, census: &Census) -> Result<Option<StoredNote>> {
        match backup.fate(census) {
            Fate::Present(note) if self.is_within_reach(note)? => self
                .library
                .counted(note)?
                .ok_or_else(Backup::missing)
                .map(Some),
            Fate::Present(_) | Fate::Hidden | Fate::Locked(None) => Err(Backup::missing()),
            Fate::Locked(Some(_)) | Fate::PerhapsLocked => Err(Failure::Locked.of_read()),
            Fate::Gone => Ok(None),
        }
    }

    /// The trash is outside every scope. A note there is ours to take only while it is as a backup of ours has it.
    fn is_within_reach(&self, note: &Header) -> Result<bool> {
        if self.view.number_of(&note.id).is_some() {
            return Ok(true);
        }
        if !note.trashed {
            return Ok(false);
        }
        let has_it_as_it_is =
            |other: &Backup| other.script_id == note.script_id && other.modified == note.modified;
        Ok(Backup::all(self.library)?.iter().any(has_it_as_it_is))
    }

    fn was_trashed(&self, backup: &Backup) -> bool {
        backup.trashed || self.folder_of(backup).is_some_and(|folder| folder.trash)
    }

    fn folder_of(&self, backup: &Backup) -> Option<&Folder> {
        let folders = &self.view.outline.folders;
        folders.iter().find(|folder| folder.id == backup.folder_id)
    }

    /// The folder that the note was in, under its present name, or made again. In place of the
    /// trash, it is the folder that new notes go to.
    pub(super) fn home(&self, backup: &Backup) -> Result<Folder> {
        let accounts = &self.view.outline.accounts;
        let has_account = accounts
            .iter()
            .any(|account| account.name == backup.account);
        let account = has_account.then(|| backup.account.clone());
        if self.was_trashed(backup) {
            return self.destination(&Place {
                folder: None,
                account,
            });
        }
        if let Some(folder) = self.folder_of(backup) {
            self.scope().check_write(&folder.path)?;
            self.check_ordinary(folder)?;
            return Ok(folder.clone());
        }
        let folder = Some(backup.folder.to_string());
        let (made, _) = self.create_folder(&Place { folder, account })?;
        Ok(made)
    }

    fn warn_of_unrestored(&self, backup: &Backup) {
        if !backup.not_restorable.is_empty() {
            self.warn(format!(
                "The text is back, but these could not be brought back as they were: {}. Attached files and the raw body are in {}.",
                backup.not_restorable.join("; "),
                backup.path(self.library).display()
            ));
        }
    }
}

/// A move changes nothing that the plan has judged.
fn moved(mut plan: Plan, header: Header) -> Plan {
    plan.note.stored.header = header;
    plan
}
