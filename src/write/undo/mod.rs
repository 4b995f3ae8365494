//! Reverses the latest calls. All changes to one note are reversed together, with one rewrite at most.

mod folders;
mod notes;
mod places;

use itertools::Itertools;
use jiff::Timestamp;

use super::{Editor, ask_for_consent};
use crate::base::error::Result;
use crate::library::backups::Backup;
use crate::library::history::{FolderChange, Stage};
use crate::note::Header;
use crate::sync::{self, Census};

#[derive(Clone, Copy)]
pub enum Extent {
    Since(Timestamp),
    /// A number of calls.
    Last(usize),
}

pub enum Subject {
    Note(Box<Backup>),
    Folder(FolderChange),
}

/// One change, and what has come of undoing it.
pub struct Step {
    /// 1 for the latest call.
    pub call: usize,
    pub subject: Subject,
    /// Unless it is gone, or may not be seen.
    pub note: Option<Header>,
    /// What the change did to the text. Only a dry run has it.
    pub diff: Option<String>,
    /// Whether there was anything to do.
    pub outcome: Result<bool>,
}

impl Subject {
    pub fn made(&self) -> Timestamp {
        match self {
            Self::Note(backup) => backup.made,
            Self::Folder(change) => change.made,
        }
    }

    fn call(&self) -> &str {
        match self {
            Self::Note(backup) => backup.change.as_ref().map_or("", |own| &own.call),
            Self::Folder(change) => &change.call,
        }
    }
}

impl Step {
    fn backup(&self) -> Option<&Backup> {
        match &self.subject {
            Subject::Note(backup) => Some(backup),
            Subject::Folder(_) => None,
        }
    }
}

impl Editor<'_> {
    /// Newest first. A change that fails stays in the history, so the same call can be made again.
    pub fn undo(&self, extent: Extent, is_dry_run: bool) -> Result<Vec<Step>> {
        self.is_undoing.set(true);
        self.is_dry_run.set(is_dry_run);
        let unfinished = self.settle_spares()?;
        let census = self.library.census()?;
        let mut steps = self.history(&census, extent)?;

        // In this order, each note has a folder to return to, and each folder is empty in time.
        self.make_deleted_folders(&mut steps);
        self.undo_notes(&census, &mut steps, unfinished)?;
        self.delete_made_folders(&mut steps)?;
        if !is_dry_run {
            let has_changed = steps.iter().any(|step| matches!(step.outcome, Ok(true)));
            ask_for_consent(
                has_changed,
                steps.iter().filter_map(|step| step.outcome.as_ref().err()),
            )?;
            for step in steps.iter_mut().filter(|step| step.outcome.is_ok()) {
                match &mut step.subject {
                    Subject::Note(backup) => self.mark(backup, |change| change.undone = true)?,
                    Subject::Folder(change) => self.library.forget_folder_change(change)?,
                }
            }
            self.settle_spares()?;
        }
        Ok(steps)
    }

    fn history(&self, census: &Census, extent: Extent) -> Result<Vec<Step>> {
        let is_in_force = |backup: &Backup| {
            let change = backup.change.as_ref();
            change.is_some_and(|own| !own.undone && !own.is_undo && own.stage != Stage::Failed)
        };
        let notes = Backup::changes(self.library, census)?
            .into_iter()
            .filter(is_in_force);
        let excluded = self.library.index_settings()?.exclude_folders;
        let folders = self.library.folder_changes()?.into_iter();
        let folders = folders
            .filter(|own| self.may_know_of(&own.path) && !sync::is_excluded(&excluded, &own.path));
        let all = (notes.map(|backup| Subject::Note(Box::new(backup))))
            .chain(folders.map(Subject::Folder))
            .sorted_by_key(|subject| std::cmp::Reverse(subject.made()));

        let mut steps = Vec::new();
        let calls = all.chunk_by(|subject| subject.call().to_owned());
        for ((_, subjects), call) in calls.into_iter().zip(1..) {
            let subjects = subjects.collect_vec();
            let is_within = match extent {
                Extent::Since(time) => subjects[0].made() >= time,
                Extent::Last(calls) => call <= calls,
            };
            if !is_within {
                break;
            }
            steps.extend(subjects.into_iter().map(|subject| Step {
                call,
                subject,
                note: None,
                diff: None,
                outcome: Ok(true),
            }));
        }
        Ok(steps)
    }
}
