//! Undoes a change from its backup.

use super::backup::{Backup, Reason};
use super::guard::Losses;
use super::{Changed, Editor};
use crate::app::Failure;
use crate::base::error::Result;
use crate::library::Place;
use crate::note::{Folder, Header};
use crate::store::StoredNote;

impl Editor<'_> {
    /// A moved or deleted note is moved back, whole. A changed one is rewritten. One that is gone is made anew.
    pub fn restore(&self, id: &str, allow_loss: bool) -> Result<Changed> {
        let backup = Backup::find(self.library, id)?;
        let current = self.current(&backup)?;
        let Some(mut stored) = current else {
            let note = self.create_in(&self.home(&backup)?, backup.blocks(self.library)?)?;
            self.warn("The note was gone, so this is a new one, with a new id.");
            self.warn_of_losses(&backup);
            return Ok(Changed { note, backup: None });
        };
        self.check_kind(&stored.header)?;
        if !stored.header.trashed {
            self.check_scope(&stored.header.folder)?;
        }

        let only_moved = matches!(backup.reason, Reason::Move | Reason::Delete);
        let needs_rewrite = !only_moved && stored.header.modified != backup.modified;
        let way_round = format!(
            "Copy what you need from {} in Notes.app.",
            backup.path(self.library).join("note.md").display()
        );
        // Before the move, so that a refusal leaves everything as it was.
        if needs_rewrite {
            self.check_not_scripted("a rewrite")?;
            Losses::of(&stored.body()?).check(
                allow_loss,
                self.library.settings().allow_loss,
                &way_round,
            )?;
        }
        let mut undone = None;
        if only_moved || stored.header.trashed {
            let home = self.home(&backup)?;
            undone = self
                .relocate([Ok(stored.clone())].into_iter(), Some(&home))?
                .remove(0)?;
            stored.header = Header {
                folder_id: home.id,
                folder: home.path,
                trashed: false,
                ..stored.header
            };
        }
        if !needs_rewrite {
            return Ok(Changed {
                note: stored.header,
                backup: undone,
            });
        }
        let changed = self.rewrite(
            &stored,
            &stored.body()?,
            backup.blocks(self.library)?,
            allow_loss,
            &way_round,
        )?;
        self.warn_of_losses(&backup);
        Ok(changed)
    }

    /// The backup's note, unless it is gone for good. A backup is no way to a note that is now hidden or locked.
    fn current(&self, backup: &Backup) -> Result<Option<StoredNote>> {
        let (mut found, mut is_locked) = (None, false);
        self.store().scan(|note| {
            // A new note gets its identifier later, and locking gives a note a new one.
            let is_as_old = note.header.created == backup.created;
            is_locked |= is_as_old && note.header.locked && note.header.title == backup.title;
            if note.header.id == backup.note_id
                || (is_as_old && note.header.script_id == backup.script_id)
            {
                found = Some(note.header);
            }
        })?;
        // The trash is outside every scope. A note there is ours to take only while it is as a backup of ours has it.
        let is_backed_up = |note: &Header| -> Result<bool> {
            let is_of_it = |other: &Backup| {
                other.script_id == note.script_id && other.modified == note.modified
            };
            Ok(!self.library.syncer.is_excluded(&backup.folder_id)
                && Backup::all(self.library)?.iter().any(is_of_it))
        };
        match found {
            Some(note)
                if self.view.number_of(&note.id).is_some()
                    || (note.trashed && is_backed_up(&note)?) =>
            {
                self.store().note(&note.id)
            }
            Some(_) => Err(Backup::missing()),
            None if is_locked => Err(Failure::Locked.of_read()),
            None if self.library.syncer.is_excluded(&backup.folder_id) => Err(Backup::missing()),
            None => Ok(None),
        }
    }

    /// The folder that the note was in, under its present name, or made again.
    fn home(&self, backup: &Backup) -> Result<Folder> {
        match self
            .view
            .outline
            .folders
            .iter()
            .find(|folder| folder.id == backup.folder_id)
        {
            Some(folder) => self
                .check_scope(&folder.path)
                .and_then(|()| self.check_ordinary(folder))
                .map(|()| folder.clone()),
            None => {
                let account = self
                    .view
                    .outline
                    .accounts
                    .iter()
                    .find(|account| account.name == backup.account);
                let place = Place {
                    folder: Some(backup.folder.to_string()),
                    account: account.map(|account| account.name.clone()),
                };
                Ok(self.create_folder(&place)?.0)
            }
        }
    }

    fn warn_of_losses(&self, backup: &Backup) {
        if !backup.not_restorable.is_empty() {
            self.warn(format!(
                "The text is back, but scripts cannot bring back these as they were: {}. Attached files and the raw body are in {}.",
                backup.not_restorable.join("; "),
                backup.path(self.library).display()
            ));
        }
    }
}
