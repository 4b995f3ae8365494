//! Moves notes, to a folder or to Recently Deleted. One note's failure does not stop the others.

use itertools::Itertools;

use super::tagged::Tagged;
use super::{Editor, Outcome, is_unknown, not_tried};
use crate::app::{Failure, NoteToMove};
use crate::base::error::{Code, Error, Result};
use crate::index::NoteNumber;
use crate::library::Place;
use crate::library::backups::{Backup, Reason};
use crate::library::history::{Change, MovedTo};
use crate::note::{Folder, FolderPath, Header, Outline};
use crate::store::{StoredNote, Write};

/// Notes for one script, so that it ends well within its time limit.
const AT_ONCE: usize = 20;

/// A note that is to move.
struct Going {
    /// Its place among the outcomes.
    index: usize,
    note: StoredNote,
}

/// A note that has its backup, and is named in the script's request.
struct Sent {
    index: usize,
    from: Header,
    to: Folder,
}

impl Editor<'_> {
    pub fn move_notes(
        &self,
        notes: Vec<Result<NoteNumber>>,
        place: &Place,
    ) -> Result<(Folder, Vec<Outcome>)> {
        let to = self.destination(place)?;
        if to.shared {
            self.warn("The folder is shared, so other people see the notes moved there.");
        }
        let movable = |note: NoteNumber| {
            let stored = self.library.stored(&self.view, note)?;
            self.scope().check_write(&stored.header.folder)?;
            self.check_kind(&stored.header)?;
            Ok(stored)
        };
        let outcomes = self.relocate(
            notes.into_iter().map(|note| note.and_then(movable)),
            Some(&to),
        )?;
        Ok((to, outcomes))
    }

    pub fn delete_notes(&self, notes: Vec<Result<NoteNumber>>) -> Result<Vec<Outcome>> {
        // The trash is known only by its name there, and a second delete is final.
        self.check_not_scripted("a delete")?;
        let deletable = |note: NoteNumber| match self.view.record(note).header.shared {
            true => Err(shared_is_not_deleted()),
            false => self.writable(note),
        };
        self.relocate(notes.into_iter().map(|note| note.and_then(deletable)), None)
    }

    /// For a note that goes back to where it was. The trash is outside every scope.
    pub(super) fn check_movable(&self, note: &Header) -> Result<()> {
        self.check_kind(note)?;
        match note.trashed {
            true => Ok(()),
            false => self.scope().check_write(&note.folder),
        }
    }

    /// Without a folder, it deletes.
    pub(super) fn relocate(
        &self,
        notes: impl ExactSizeIterator<Item = Result<StoredNote>>,
        to: Option<&Folder>,
    ) -> Result<Vec<Outcome>> {
        if let Some(folder) = to {
            self.check_sharing_of_folder(folder)?;
        }
        self.app()?;
        let (total, outline) = (notes.len(), self.outline()?);
        let mut outcomes = Vec::new();
        for batch in &notes.chunks(AT_ONCE) {
            if outcomes.iter().any(is_unknown) || !self.goes_on(outcomes.len(), total) {
                outcomes.extend(batch.map(|_| Err(not_tried())));
            } else {
                outcomes.extend(self.relocate_batch(batch.collect(), to, &outline));
            }
        }
        Ok(outcomes)
    }

    fn relocate_batch(
        &self,
        notes: Vec<Result<StoredNote>>,
        to: Option<&Folder>,
        outline: &Outline,
    ) -> Vec<Outcome> {
        let mut outcomes: Vec<Outcome> = Vec::new();
        let mut going = Vec::new();
        for (index, note) in notes.into_iter().enumerate() {
            let outcome = match (note, to) {
                (Err(error), _) => Err(error),
                (Ok(note), Some(to)) if to.account != note.header.account => {
                    Err(between_accounts())
                }
                (Ok(note), Some(to)) if to.id == note.header.folder_id => Ok(None),
                (Ok(note), _) => {
                    going.push(Going { index, note });
                    Ok(None)
                }
            };
            outcomes.push(outcome);
        }
        if going.is_empty() {
            return outcomes;
        }
        // A failure of the whole batch is that of each note that has none of its own.
        if let Err(error) = self.back_up_and_send(&going, to, outline, &mut outcomes) {
            for Going { index, .. } in going {
                outcomes[index] = match &mut outcomes[index] {
                    Ok(Some(backup)) => Err(self.failed(backup, error.clone())),
                    Ok(None) => Err(error.clone()),
                    Err(_) => continue,
                };
            }
        }
        outcomes
    }

    fn back_up_and_send(
        &self,
        going: &[Going],
        to: Option<&Folder>,
        outline: &Outline,
        outcomes: &mut [Outcome],
    ) -> Result<()> {
        let ids = going
            .iter()
            .map(|going| going.note.header.script_id.as_str())
            .collect_vec();
        let live_notes = self.app()?.read_notes(&ids)?;

        let mut request = Vec::new();
        let mut sent = Vec::new();
        for (&Going { index, ref note }, live) in going.iter().zip(live_notes) {
            let note_to_move = self.note_to_move(&note.header)?;
            let live = live.map_err(Failure::of_read);
            outcomes[index] = live
                .and_then(|live| match to {
                    Some(to) => self.record_move(note, to),
                    None => self.back_up(note, &live, Reason::Delete, Some(self.new_change())),
                })
                .map(Some);
            if outcomes[index].is_err() {
                continue;
            }
            let destination = match to {
                Some(folder) => folder.clone(),
                None => trash_of(&note.header.account, outline),
            };
            request.push(note_to_move);
            sent.push(Sent {
                index,
                from: note.header.clone(),
                to: destination,
            });
        }

        let replies = match to {
            Some(to) => self
                .app()?
                .move_notes(&request, &self.store().script_id(&to.id)?)?,
            None => self.app()?.delete_notes(&request)?,
        };
        for (Sent { index, from, to }, reply) in sent.into_iter().zip(replies) {
            match (reply, &mut outcomes[index]) {
                (Err(failure), Ok(Some(backup))) => {
                    outcomes[index] = Err(self.failed(backup, failure.of_change()));
                }
                _ => self.store().remember(Write::Moved { from, to }),
            }
        }
        Ok(())
    }

    fn record_move(&self, stored: &StoredNote, to: &Folder) -> Result<Backup> {
        let note = &stored.header;
        let body = note.trashed.then(|| stored.body().ok()).flatten();
        if note.trashed && !self.is_undoing.get() {
            self.warn("restore-note never deletes, so only undo-changes puts a note back in Recently Deleted.");
        }
        let change = Change {
            moved_to: Some(MovedTo {
                id: to.id.clone(),
                path: to.path.clone(),
                words: body.map(|body| Tagged::of(&body.blocks).words()),
            }),
            ..self.new_change()
        };
        let backup = Backup::new(note.clone(), Reason::Move, Vec::new(), Some(change));
        self.keep_record(backup, None)
    }

    fn note_to_move(&self, note: &Header) -> Result<NoteToMove> {
        let folder = if note.trashed {
            None
        } else {
            Some(self.store().script_id(&note.folder_id)?)
        };
        Ok(NoteToMove {
            id: note.script_id.clone(),
            folder,
        })
    }
}

pub fn in_folder(note: &Header, folder: &Folder) -> Header {
    Header {
        folder_id: folder.id.clone(),
        folder: folder.path.clone(),
        trashed: false,
        ..note.clone()
    }
}

/// Where deleted notes of an account go. Notes makes that folder at the first delete.
pub fn trash_of(account: &str, outline: &Outline) -> Folder {
    let is_it =
        |folder: &&Folder| folder.trash && folder.parent_id.is_none() && folder.account == account;
    let known = outline.folders.iter().find(is_it);
    known.cloned().unwrap_or_else(|| Folder {
        path: FolderPath::parse("Recently Deleted"),
        account: account.into(),
        trash: true,
        ..Folder::default()
    })
}

fn between_accounts() -> Error {
    Error::new(
        Code::NotAllowed,
        "A move between accounts makes a copy, which can lose content.",
        "Move the note in Notes.app.",
    )
}

/// Who owns a share cannot be told, and nothing shows that its delete can be undone.
pub fn shared_is_not_deleted() -> Error {
    Error::new(
        Code::NotAllowed,
        "The note is shared, and deleting a shared note may be final.",
        "Delete it in Notes.app, which says what that does.",
    )
}
