//! Undoes a change from its backup.

use super::guard::{DecodedNote, Guarded};
use super::{Changed, Editor};
use crate::app::Failure;
use crate::base::error::Result;
use crate::library::Place;
use crate::library::backups::{Backup, Reason};
use crate::note::{Folder, Header};
use crate::store::StoredNote;
use crate::sync::Fate;

impl Editor<'_> {
    /// A moved or deleted note is moved back, whole. A changed one is rewritten. One that is gone is made anew.
    pub fn restore(&self, id: &str, allow_loss: bool) -> Result<Changed> {
        let backup = Backup::find(self.library, id)?;
        let Some(stored) = self.current(&backup)? else {
            return self.make_anew(&backup);
        };
        self.check_kind(&stored.header)?;
        if !stored.header.trashed {
            self.scope().check_write(&stored.header.folder)?;
        }

        let only_moved = matches!(backup.reason, Reason::Move | Reason::Delete);
        // Undoing a move out of the trash would be a delete, which needs a permission of its own.
        let stays = only_moved && !stored.header.trashed && self.was_trashed(&backup);
        let needs_move = (only_moved && !stays) || stored.header.trashed;
        let needs_rewrite = !only_moved && stored.header.modified != backup.modified;
        // Before the move, so that a refusal leaves everything as it was.
        let guarded = if needs_rewrite {
            Some(self.guard_restore(stored.clone(), &backup, allow_loss)?)
        } else {
            None
        };
        let in_place = if needs_move {
            self.move_home(stored, &backup)?
        } else {
            if stays {
                self.warn("The note came from Recently Deleted. A restore never deletes, so it stays where it is; delete-notes puts it back.");
            } else if guarded.is_none() {
                // The store may be behind, and the note not as the backup has it after all.
                self.unchanged(&stored)?;
            }
            Changed::new(stored.header, None)
        };
        let Some(guarded) = guarded else {
            return Ok(in_place);
        };
        let changed = self.rewrite(&guarded.moved(in_place.note), backup.blocks(self.library)?)?;
        self.warn_of_unrestored(&backup);
        Ok(changed)
    }

    fn make_anew(&self, backup: &Backup) -> Result<Changed> {
        let blocks = backup.blocks(self.library)?;
        let note = self.create_in(&self.home(backup)?, blocks)?;
        self.warn("The note was gone, so this is a new one, with a new id.");
        self.warn_of_unrestored(backup);
        Ok(Changed::new(note, None))
    }

    fn guard_restore(
        &self,
        stored: StoredNote,
        backup: &Backup,
        allow_loss: bool,
    ) -> Result<Guarded> {
        self.check_not_scripted("a rewrite")?;
        backup.blocks(self.library)?;
        self.check_sharing_of_note(&stored.header)?;
        let copy = backup.path(self.library).join("note.md");
        let way_round = format!("Copy what you need from {} in Notes.app.", copy.display());
        self.guard(DecodedNote::of(stored)?, allow_loss, &way_round)
    }

    fn move_home(&self, stored: StoredNote, backup: &Backup) -> Result<Changed> {
        let home = self.home(backup)?;
        let header = stored.header.clone();
        let mut outcomes = self.relocate(std::iter::once(Ok(stored)), Some(&home))?;
        let note = Header {
            folder_id: home.id,
            folder: home.path,
            trashed: false,
            ..header
        };
        Ok(Changed::new(note, outcomes.remove(0)?))
    }

    /// The backup's note, unless it is gone for good. A backup is no way to a note that is now hidden or locked.
    fn current(&self, backup: &Backup) -> Result<Option<StoredNote>> {
        match backup.fate(&self.library.census()?) {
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
    fn home(&self, backup: &Backup) -> Result<Folder> {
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
                "The text is back, but scripts cannot bring back these as they were: {}. Attached files and the raw body are in {}.",
                backup.not_restorable.join("; "),
                backup.path(self.library).display()
            ));
        }
    }
}
