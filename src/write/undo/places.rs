//! Undoes moves and deletes. A note that the user has moved since stays where they put it.

use itertools::Itertools;

use super::notes::Changes;
use crate::app::Failure;
use crate::base::error::{Code, Error, Result};
use crate::library::backups::Backup;
use crate::note::{Folder, FolderPath, Header};
use crate::store::StoredNote;
use crate::write::Editor;
use crate::write::relocate::{in_folder, shared_is_not_deleted};

/// Notes for one script that only reads.
const AT_ONCE: usize = 100;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Return {
    Stayed,
    Moved,
    /// That is done last, since a note in Recently Deleted cannot be changed.
    ToTrash,
}

/// Where a note is or was.
#[derive(Clone, Copy)]
enum Spot<'a> {
    Trash,
    Folder(&'a str, &'a FolderPath),
}

impl<'a> Spot<'a> {
    fn new(is_trash: bool, id: &'a str, path: &'a FolderPath) -> Self {
        if is_trash {
            Self::Trash
        } else {
            Self::Folder(id, path)
        }
    }

    fn is(self, other: Self) -> bool {
        match (self, other) {
            (Self::Trash, Self::Trash) => true,
            (Self::Folder(id, path), Self::Folder(other_id, other_path)) => {
                id == other_id || path == other_path
            }
            _ => false,
        }
    }
}

/// The move whose start the note is to return to, unless it is there.
fn first_move<'a>(note: &'a Header, moves: &[&'a Backup]) -> Result<Option<&'a Backup>> {
    let now = Spot::new(note.trashed, &note.folder_id, &note.folder);
    let (mut spot, mut first) = (now, None);
    for backup in moves {
        let from = Spot::new(backup.trashed, &backup.folder_id, &backup.folder);
        let moved_to = backup.change.as_ref().and_then(|own| own.moved_to.as_ref());
        if spot.is(moved_to.map_or(Spot::Trash, |to| Spot::Folder(&to.id, &to.path))) {
            (spot, first) = (from, Some(*backup));
        } else if !spot.is(from) && first.is_none() {
            return Err(Error::new(
                Code::Conflict,
                "The note has been moved since, so it stays where it is.",
                "move-notes can put it anywhere.",
            ));
        } else if !spot.is(from) {
            break;
        }
    }
    Ok(first.filter(|_| !spot.is(now)))
}

impl Editor<'_> {
    /// An outcome for each note, whose header then says where it is.
    pub(super) fn return_notes(&self, notes: &mut [Changes]) -> Result<Vec<Result<Return>>> {
        let mut outcomes = Vec::new();
        let mut homes: Vec<(Folder, Vec<usize>)> = Vec::new();
        for (at, note) in notes.iter().enumerate() {
            let header = &note.stored.header;
            let mut plan = || match first_move(header, &note.moves())? {
                None => Ok(Return::Stayed),
                Some(first) if first.trashed => Ok(Return::ToTrash),
                Some(first) => {
                    self.check_movable(header)?;
                    let is_it = |(home, _): &&mut (Folder, _)| home.id == first.folder_id;
                    match homes.iter_mut().find(is_it) {
                        Some((_, going)) => going.push(at),
                        None => homes.push((self.home_or_planned(first)?, vec![at])),
                    }
                    Ok(Return::Moved)
                }
            };
            outcomes.push(plan());
        }
        self.check_stayers(notes, &mut outcomes)?;

        for (home, going) in homes {
            let stored = going.iter().map(|at| Ok(notes[*at].stored.clone()));
            let moved = match self.is_dry_run.get() {
                true => stored.map(|_| Ok(None)).collect(),
                false => self
                    .relocate(stored, Some(&home))
                    .unwrap_or_else(|error| vec![Err(error); going.len()]),
            };
            for (at, outcome) in going.into_iter().zip(moved) {
                match outcome {
                    Ok(_) => notes[at].stored.header = in_folder(&notes[at].stored.header, &home),
                    Err(error) => outcomes[at] = Err(error),
                }
            }
        }
        Ok(outcomes)
    }

    /// A dry run makes no folder that is missing.
    fn home_or_planned(&self, backup: &Backup) -> Result<Folder> {
        if !self.is_dry_run.get() {
            return self.home(backup);
        }
        self.scope().check_write(&backup.folder)?;
        Ok(Folder {
            id: backup.folder_id.clone(),
            path: backup.folder.clone(),
            ..Folder::default()
        })
    }

    /// After a kill, a note may have moved although the store does not show it yet.
    fn check_stayers(&self, notes: &[Changes], outcomes: &mut [Result<Return>]) -> Result<()> {
        let seems_home = |at: &usize| {
            let note = &notes[*at];
            matches!(outcomes[*at], Ok(Return::Stayed))
                && !note.moves().is_empty()
                && !note.stored.header.trashed
        };
        for batch in (0..notes.len())
            .filter(seems_home)
            .collect_vec()
            .chunks(AT_ONCE)
        {
            let headers = batch
                .iter()
                .map(|at| &notes[*at].stored.header)
                .collect_vec();
            let ids = headers
                .iter()
                .map(|note| note.script_id.as_str())
                .collect_vec();
            for (at, note, folder) in
                itertools::izip!(batch, headers, self.app()?.note_folders(&ids)?)
            {
                if folder != self.store().script_id(&note.folder_id).ok() {
                    outcomes[*at] = Err(Failure::Misplaced.of_read());
                }
            }
        }
        Ok(())
    }

    /// Whether each one had to be moved.
    pub(super) fn trash(&self, notes: Vec<StoredNote>) -> Result<Vec<Result<bool>>> {
        let check = |note: &Header| {
            if note.trashed {
                return Ok(false);
            }
            self.check_not_scripted("a delete")?;
            match note.shared {
                true => Err(shared_is_not_deleted()),
                false => self.check_writable(note).map(|()| true),
            }
        };
        let mut outcomes = notes.iter().map(|note| check(&note.header)).collect_vec();
        let going = outcomes
            .iter()
            .positions(|own| matches!(own, Ok(true)))
            .collect_vec();
        if !going.is_empty() && !self.is_dry_run.get() {
            let deleted = self.relocate(going.iter().map(|at| Ok(notes[*at].clone())), None)?;
            for (at, outcome) in going.into_iter().zip(deleted) {
                outcomes[at] = outcome.map(|_| true);
            }
        }
        Ok(outcomes)
    }
}
