//! Moves notes, to a folder or to Recently Deleted. One note's failure does not stop the others.

use std::time::{Duration, Instant};

use itertools::Itertools;

use super::Editor;
use crate::app::{Failure, NoteToMove};
use crate::base::error::{Code, Error, Result};
use crate::index::NoteNumber;
use crate::library::Place;
use crate::library::backups::{Backup, Reason};
use crate::note::{Folder, FolderPath, Header, Outline};
use crate::store::{StoredNote, Write};

/// Notes for one script, so that it ends well within its time limit.
const AT_ONCE: usize = 20;
/// No more are started after this, since clients give up on a call after about a minute.
const BUDGET: Duration = Duration::from_secs(35);

/// The backup, unless there was nothing to do.
pub type Relocated = Result<Option<Backup>>;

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
    ) -> Result<(Folder, Vec<Relocated>)> {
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

    pub fn delete_notes(&self, notes: Vec<Result<NoteNumber>>) -> Result<Vec<Relocated>> {
        // The trash is known only by its name there, and a second delete is final.
        self.check_not_scripted("a delete")?;
        let deletable = |note: NoteNumber| match self.view.record(note).header.shared {
            true => Err(shared_is_not_deleted()),
            false => self.writable(note),
        };
        self.relocate(notes.into_iter().map(|note| note.and_then(deletable)), None)
    }

    /// Without a folder, it deletes.
    pub(super) fn relocate(
        &self,
        notes: impl Iterator<Item = Result<StoredNote>>,
        to: Option<&Folder>,
    ) -> Result<Vec<Relocated>> {
        if let Some(folder) = to {
            self.check_sharing_of_folder(folder)?;
        }
        self.app()?;
        let started = Instant::now();
        let mut outcomes = Vec::new();
        for batch in &notes.chunks(AT_ONCE) {
            if outcomes.iter().any(is_unknown) || started.elapsed() > BUDGET {
                outcomes.extend(batch.map(|_| Err(not_tried())));
            } else {
                outcomes.extend(self.relocate_batch(batch.collect(), to));
            }
        }
        Ok(outcomes)
    }

    fn relocate_batch(
        &self,
        notes: Vec<Result<StoredNote>>,
        to: Option<&Folder>,
    ) -> Vec<Relocated> {
        let mut outcomes: Vec<Relocated> = Vec::new();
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
        if let Err(error) = self.back_up_and_send(&going, to, &mut outcomes) {
            for Going { index, .. } in going {
                outcomes[index] = match &outcomes[index] {
                    Ok(Some(backup)) => Err(backup.named_in(error.clone())),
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
        outcomes: &mut [Relocated],
    ) -> Result<()> {
        let reason = if to.is_some() {
            Reason::Move
        } else {
            Reason::Delete
        };
        let ids = going
            .iter()
            .map(|going| going.note.header.script_id.as_str())
            .collect_vec();
        let live_notes = self.app()?.read_notes(&ids, false)?;
        let outline = self.outline()?;

        let mut request = Vec::new();
        let mut sent = Vec::new();
        for (&Going { index, ref note }, live) in going.iter().zip(live_notes) {
            let note_to_move = self.note_to_move(&note.header)?;
            let live = live.map_err(Failure::of_read);
            outcomes[index] = live
                .and_then(|live| self.back_up(note, &live, reason))
                .map(Some);
            if outcomes[index].is_err() {
                continue;
            }
            let destination = match to {
                Some(folder) => folder.clone(),
                None => trash_of(&note.header.account, &outline),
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
            match reply {
                Ok(()) => self.store().remember(Write::Moved { from, to }),
                Err(failure) => outcomes[index] = Err(failure.of_change()),
            }
        }
        Ok(())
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

/// Where deleted notes of an account go. Notes makes that folder at the first delete.
fn trash_of(account: &str, outline: &Outline) -> Folder {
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

fn is_unknown(outcome: &Relocated) -> bool {
    matches!(outcome, Err(error) if error.code == Code::OutcomeUnknown)
}

fn not_tried() -> Error {
    Error::new(
        Code::AppBusy,
        "This note was not tried, because Notes is slow.",
        "Call again with the notes that are left.",
    )
}

fn between_accounts() -> Error {
    Error::new(
        Code::NotAllowed,
        "A move between accounts makes a copy, which can lose content.",
        "Move the note in Notes.app.",
    )
}

/// Who owns a share cannot be told, and nothing shows that its delete can be undone.
fn shared_is_not_deleted() -> Error {
    Error::new(
        Code::NotAllowed,
        "The note is shared, and deleting a shared note may be final.",
        "Delete it in Notes.app, which says what that does.",
    )
}
