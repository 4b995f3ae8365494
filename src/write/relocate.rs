//! Moves notes, to a folder or to Recently Deleted. One note's failure does not stop the others.

use std::time::{Duration, Instant};

use itertools::Itertools;
use serde_json::json;

use super::Editor;
use super::backup::{Backup, Reason};
use crate::app::{DELETE_NOTES, Failure, MOVE_NOTES, Outcome};
use crate::base::error::{Code, Error, Result};
use crate::index::NoteNumber;
use crate::library::Place;
use crate::note::Folder;
use crate::store::{StoredNote, Write};

/// Notes for one script, so that it ends well within its time limit.
const AT_ONCE: usize = 20;
/// No more are started after this, since clients give up on a call after about a minute.
const BUDGET: Duration = Duration::from_secs(35);

/// The backup, unless there was nothing to do.
pub type Relocated = Result<Option<Backup>>;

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
            self.check_scope(&stored.header.folder)?;
            self.check_kind(&stored.header).map(|()| stored)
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
        self.relocate(
            notes
                .into_iter()
                .map(|note| note.and_then(|note| self.writable(note))),
            None,
        )
    }

    /// Without a folder, it deletes.
    pub(super) fn relocate(
        &self,
        notes: impl Iterator<Item = Result<StoredNote>>,
        to: Option<&Folder>,
    ) -> Result<Vec<Relocated>> {
        self.app()?;
        let (started, mut outcomes) = (Instant::now(), Vec::<Relocated>::new());
        for notes in &notes.chunks(AT_ONCE) {
            let is_unsure = outcomes.iter().any(|outcome| {
                outcome
                    .as_ref()
                    .is_err_and(|error| error.code == Code::OutcomeUnknown)
            });
            if is_unsure || started.elapsed() > BUDGET {
                outcomes.extend(notes.map(|_| {
                    Err(Error::new(
                        Code::AppBusy,
                        "This note was not tried, because Notes is slow.",
                        "Call again with the notes that are left.",
                    ))
                }));
            } else {
                outcomes.extend(self.relocate_some(notes.collect(), to));
            }
        }
        Ok(outcomes)
    }

    fn relocate_some(&self, notes: Vec<Result<StoredNote>>, to: Option<&Folder>) -> Vec<Relocated> {
        let mut outcomes = Vec::new();
        let mut going = Vec::new();
        for (at, note) in notes.into_iter().enumerate() {
            outcomes.push(note.and_then(|note| match to {
                Some(to) if to.account != note.header.account => Err(Error::new(
                    Code::NotAllowed,
                    "A move between accounts makes a copy, which can lose content.",
                    "Move the note in Notes.app.",
                )),
                Some(to) if to.id == note.header.folder_id => Ok(None),
                _ => {
                    going.push((at, note));
                    Ok(None)
                }
            }));
        }
        if !going.is_empty()
            && let Err(error) = self.back_up_and_send(&going, to, &mut outcomes)
        {
            for (at, _) in &going {
                if let Ok(backup) = &outcomes[*at] {
                    outcomes[*at] = Err(backup
                        .as_ref()
                        .map_or_else(|| error.clone(), |backup| backup.named_in(error.clone())));
                }
            }
        }
        outcomes
    }

    fn back_up_and_send(
        &self,
        going: &[(usize, StoredNote)],
        to: Option<&Folder>,
        outcomes: &mut [Relocated],
    ) -> Result<()> {
        let ids = going
            .iter()
            .map(|(_, note)| note.header.script_id.as_str())
            .collect_vec();
        let reason = if to.is_some() {
            Reason::Move
        } else {
            Reason::Delete
        };
        let (mut sent, mut listed) = (Vec::new(), Vec::new());
        for ((at, note), live) in going.iter().zip(self.app()?.read_notes(&ids, false)?) {
            let folder = (!note.header.trashed)
                .then(|| self.store().script_id(&note.header.folder_id))
                .transpose()?;
            outcomes[*at] = live
                .map_err(Failure::of_read)
                .and_then(|live| self.back_up(note, &live, reason))
                .map(Some);
            if outcomes[*at].is_ok() {
                listed.push(json!({ "id": note.header.script_id, "folder": folder }));
                sent.push((
                    *at,
                    &note.header,
                    to.cloned()
                        .map_or_else(|| self.trash(&note.header.account), Ok)?,
                ));
            }
        }
        let replies: Vec<Outcome<()>> = match to {
            Some(to) => self.app()?.change(
                MOVE_NOTES,
                &json!({ "notes": listed, "to": self.store().script_id(&to.id)? }),
            ),
            None => self
                .app()?
                .change(DELETE_NOTES, &json!({ "notes": listed })),
        }?;
        for ((at, from, to), reply) in sent.into_iter().zip(replies) {
            match reply.result() {
                Ok(()) => self.store().remember(Write::Moved {
                    from: from.clone(),
                    to,
                }),
                Err(failure) => outcomes[at] = Err(failure.of_change()),
            }
        }
        Ok(())
    }
}
