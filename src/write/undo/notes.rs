//! Undoes the changes to notes: first where they are, then what they hold, then that they exist.

use itertools::Itertools;

use super::Step;
use super::places::Return;
use crate::base::error::{Code, Error, Result};
use crate::library::backups::{Backup, Reason};
use crate::library::no_such_id;
use crate::store::StoredNote;
use crate::sync::Census;
use crate::write::guard::DecodedNote;
use crate::write::revert::{Reverted, retagging};
use crate::write::tagged::{Tagged, native_tags};
use crate::write::versions::Versions;
use crate::write::{Editor, not_tried};

/// One note, and its changes.
pub(super) struct Changes {
    pub stored: StoredNote,
    /// Newest first, each with its place among the steps.
    pub all: Vec<(usize, Backup)>,
    /// An earlier undo that was cut short. It is reversed first, and is no step.
    unfinished: Option<Backup>,
}

const OF_TEXT: [Reason; 2] = [Reason::Rewrite, Reason::Append];
const OF_CONTENT: [Reason; 3] = [Reason::Rewrite, Reason::Append, Reason::Tag];
const OF_PLACE: [Reason; 2] = [Reason::Move, Reason::Delete];

impl Changes {
    fn of_kind(&self, reasons: &[Reason]) -> Vec<&Backup> {
        let own = self
            .unfinished
            .iter()
            .chain(self.all.iter().map(|(_, backup)| backup));
        own.filter(|backup| reasons.contains(&backup.reason))
            .collect()
    }

    pub fn moves(&self) -> Vec<&Backup> {
        self.of_kind(&OF_PLACE)
    }

    fn report(&self, steps: &mut [Step], reasons: &[Reason], outcome: &Result<bool>) {
        let own = self
            .all
            .iter()
            .filter(|(_, backup)| reasons.contains(&backup.reason));
        own.for_each(|(at, _)| steps[*at].outcome = outcome.clone());
    }
}

impl Editor<'_> {
    pub(super) fn undo_notes(
        &self,
        census: &Census,
        steps: &mut [Step],
        unfinished: Vec<Backup>,
    ) -> Result<()> {
        let mut notes = self.changes_by_note(census, steps, unfinished);
        let mut to_trash = Vec::new();
        // A note that we made needs only to go, unless the user has typed in it.
        for note in notes
            .extract_if(.., |note| !note.of_kind(&[Reason::Create]).is_empty())
            .collect_vec()
        {
            match self.check_only_we_wrote(&note) {
                Ok(()) => to_trash.push(note),
                Err(error) => {
                    note.report(steps, &[Reason::Create], &Err(error));
                    notes.push(note);
                }
            }
        }

        let returns = self.return_notes(&mut notes)?;
        let total = notes.len();
        for (done, (mut note, returned)) in notes.into_iter().zip(returns).enumerate() {
            let returned = returned.and_then(|own| match own {
                Return::ToTrash => self.check_is_as_it_was_in_trash(&note).map(|()| own),
                _ => Ok(own),
            });
            if self.goes_on(done, total) || note.of_kind(&OF_CONTENT).is_empty() {
                self.undo_content(&mut note, steps)?;
            } else {
                note.report(steps, &OF_CONTENT, &Err(not_tried()));
            }
            let outcome = match returned {
                Ok(Return::ToTrash) => self.back_to_trash(&note),
                other => other.map(|own| own == Return::Moved),
            };
            note.report(steps, &OF_PLACE, &outcome);
        }

        let outcomes = self.trash(to_trash.iter().map(|note| note.stored.clone()).collect())?;
        for (mut note, outcome) in to_trash.into_iter().zip(outcomes) {
            note.all
                .iter()
                .for_each(|(at, _)| steps[*at].outcome = outcome.clone());
            if outcome.is_ok() {
                self.close_unfinished(&mut note)?;
            }
        }
        Ok(())
    }

    /// A step whose note cannot be reached gets its outcome here.
    fn changes_by_note(
        &self,
        census: &Census,
        steps: &mut [Step],
        unfinished: Vec<Backup>,
    ) -> Vec<Changes> {
        let mut found = Vec::new();
        for at in 0..steps.len() {
            let Some(backup) = steps[at].backup().cloned() else {
                continue;
            };
            match self.current(&backup, census) {
                Ok(Some(stored)) => {
                    steps[at].note = Some(stored.header.clone());
                    steps[at].diff = self.diff_of(&backup);
                    found.push((stored, (at, backup)));
                }
                Ok(None) => steps[at].outcome = self.undo_for_gone_note(&backup, steps),
                Err(error) if error.code == Code::NotFound => {
                    steps[at].outcome = Err(out_of_reach())
                }
                Err(error) => steps[at].outcome = Err(error),
            }
        }
        let by_note = found
            .into_iter()
            .into_group_map_by(|(stored, _)| stored.header.id.clone());
        let changes = |own: Vec<(StoredNote, (usize, Backup))>| {
            let (mut stored, all): (Vec<_>, Vec<_>) = own.into_iter().unzip();
            let stored = stored.swap_remove(0);
            let is_of_it = |own: &&Backup| {
                own.script_id == stored.header.script_id
                    && all.iter().all(|(_, step)| step.id != own.id)
            };
            let unfinished = unfinished.iter().find(is_of_it).cloned();
            Changes {
                stored,
                all,
                unfinished,
            }
        };
        by_note
            .into_values()
            .map(changes)
            .sorted_by_key(|note| note.all[0].0)
            .collect()
    }

    fn diff_of(&self, backup: &Backup) -> Option<String> {
        if !self.is_dry_run.get() || !OF_CONTENT.contains(&backup.reason) {
            return None;
        }
        let versions = Versions::of(self.library, backup).ok()?;
        let diff = self.difference(&versions.before, &versions.after?, &versions.secrets);
        (!diff.is_empty()).then_some(diff)
    }

    fn undo_for_gone_note(&self, backup: &Backup, steps: &[Step]) -> Result<bool> {
        let made_it =
            |own: &Backup| own.reason == Reason::Create && own.script_id == backup.script_id;
        if backup.script_id.is_empty() {
            Err(Error::new(
                Code::Conflict,
                "That call was cut short, and Notes shows no such note yet.",
                "Try again in a moment. After ten minutes it counts as never made.",
            ))
        } else if steps.iter().filter_map(Step::backup).any(made_it) {
            Ok(false)
        } else if backup.reason != Reason::Delete
            || backup.is_of_hidden_note(&self.library.census()?)
        {
            Err(out_of_reach())
        } else if self.is_dry_run.get() {
            Ok(true)
        } else {
            self.make_anew(backup).map(|_| true)
        }
    }

    fn check_only_we_wrote(&self, note: &Changes) -> Result<()> {
        let decoded = DecodedNote::of(note.stored.clone())?;
        if !decoded.stored.header.trashed {
            self.unchanged(&decoded.stored)?;
        }
        let reverted = self.reverted(&decoded, &note.of_kind(&OF_CONTENT))?;
        let made = Versions::of(self.library, note.of_kind(&[Reason::Create])[0])?;
        let made = Tagged::of(&made.after.unwrap_or_default());
        if reverted.content.words() == made.words() {
            return Ok(());
        }
        Err(self.changed_since(&made, &reverted.content, &reverted.secrets))
    }

    /// If the text cannot be put back, the tags and the pin still are.
    fn undo_content(&self, note: &mut Changes, steps: &mut [Step]) -> Result<()> {
        if !note.of_kind(&OF_TEXT).is_empty() {
            let outcome = self.revert(note, &OF_CONTENT);
            note.report(steps, &OF_CONTENT, &outcome);
            if outcome.is_ok() {
                return self.close_unfinished(note);
            }
        }
        if !note.of_kind(&[Reason::Tag]).is_empty() {
            note.report(steps, &[Reason::Tag], &self.revert(note, &[Reason::Tag]));
        }
        Ok(())
    }

    fn revert(&self, note: &Changes, reasons: &[Reason]) -> Result<bool> {
        let header = &note.stored.header;
        self.check_writable(header)?;
        let decoded = DecodedNote::of(note.stored.clone())?;
        let reverted = self.reverted(&decoded, &note.of_kind(reasons))?;
        let plan = self.plan_reversion(&decoded, &reverted, false)?;
        if self.is_dry_run.get() {
            return Ok(plan.is_some() || self.could_retag(&decoded, &reverted)?);
        }
        let rewritten = plan.map(|plan| self.rewrite(plan)).transpose()?;
        Ok(self.revert_tags(header, &reverted)?.is_some() || rewritten.is_some())
    }

    fn could_retag(&self, note: &DecodedNote, reverted: &Reverted) -> Result<bool> {
        let needed = retagging(&native_tags(&note.body.blocks), reverted).abilities();
        for ability in &needed {
            self.shortcut_with(*ability, &note.stored.header.account)?;
        }
        Ok(!needed.is_empty())
    }

    fn close_unfinished(&self, note: &mut Changes) -> Result<()> {
        match &mut note.unfinished {
            Some(backup) if !self.is_dry_run.get() => {
                self.mark(backup, |change| change.undone = true)
            }
            _ => Ok(()),
        }
    }

    /// A note that we took out of Recently Deleted stays out if the user has typed in it since.
    fn check_is_as_it_was_in_trash(&self, note: &Changes) -> Result<()> {
        let first_move = note.moves().into_iter().rfind(|own| own.trashed);
        let then = first_move.and_then(|own| own.change.as_ref()?.moved_to.as_ref()?.words);
        let decoded = DecodedNote::of(note.stored.clone())?;
        self.unchanged(&decoded.stored)?;
        let mut later = note.of_kind(&OF_CONTENT);
        later.retain(|own| first_move.is_some_and(|first| own.made > first.made));
        if then == Some(self.reverted(&decoded, &later)?.content.words()) {
            return Ok(());
        }
        Err(Error::new(
            Code::Conflict,
            "The note came from Recently Deleted and has been changed since, so it stays.",
            "delete-notes puts it back.",
        ))
    }

    fn back_to_trash(&self, note: &Changes) -> Result<bool> {
        let stored = self.reread(&note.stored.header).ok_or_else(no_such_id)?;
        self.trash(vec![stored])?.remove(0)
    }
}

fn out_of_reach() -> Error {
    Error::new(
        Code::NotFound,
        "The note of this change is gone, or this server may no longer see it.",
        "The user can undo the change in Notes.app.",
    )
}
