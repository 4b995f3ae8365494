//! The first step of any sync: bring the text index up to date with the store, in one commit.

use std::sync::Arc;
use std::time::Duration;

use super::exclusions::Exclusions;
use super::survey::Survey;
use super::{Bodies, Census, Plan, Synced, Syncer, stamp};
use crate::base::error::{Code, Result};
use crate::config::IndexSettings;
use crate::index::{Commit, Lock};
use crate::note::{FolderPath, Outline};

/// How long a search waits for the lock. A process that is suspended in a terminal can hold it for days.
const PATIENCE: Duration = Duration::from_secs(10);
const PATIENCE_ONCE_STUCK: Duration = Duration::from_millis(100);

impl Syncer {
    /// Syncs if anything has changed. If the index cannot be written just now, the last commit
    /// serves, less whatever has since been locked, moved or removed.
    pub fn text(&self) -> Result<Arc<Synced>> {
        let mut last = self.last.lock();
        let index_settings = self.settings_file.index_settings()?;
        let outcome = self.sync_if_behind(last.as_ref(), &index_settings);
        match (outcome, &*last) {
            (Ok(synced), _) => Ok(last.insert(synced).clone()),
            (Err(error), Some(last))
                if error.code == Code::StoreBusy
                    && last.index_settings == index_settings
                    && last.commit.is_intact() =>
            {
                Ok(Arc::new(Synced::clone(last).behind(error)))
            }
            (Err(error), _) => Err(error),
        }
    }

    fn sync_if_behind(
        &self,
        last: Option<&Arc<Synced>>,
        index_settings: &IndexSettings,
    ) -> Result<Arc<Synced>> {
        let version = self.store.version()?;
        if let Some(last) = last
            && last.version == version
            && last.index_settings == *index_settings
            && last.failure.is_none()
            && self.index.read(&stamp(index_settings))?.is(&last.commit)
        {
            return Ok(last.clone());
        }
        let failure = last.and_then(|last| last.failure.as_ref());
        let is_stuck = failure.is_some_and(|failure| failure.code == Code::IndexBusy);
        let patience = if is_stuck {
            PATIENCE_ONCE_STUCK
        } else {
            PATIENCE
        };
        self.sync(&[], false, patience).map(Arc::new)
    }

    /// Looks at every note whether or not the store says it changed. Any failure is an error.
    pub fn text_in_full(&self, redo: &[String], rebuild: bool) -> Result<Arc<Synced>> {
        let mut last = self.last.lock();
        let synced = Arc::new(self.sync(redo, rebuild, Duration::MAX)?);
        *last = Some(synced.clone());
        match &synced.failure {
            Some(failure) => Err(failure.clone()),
            None => Ok(synced),
        }
    }

    pub fn last(&self) -> Option<Arc<Synced>> {
        self.last.lock().clone()
    }

    /// The folders that are not excluded, without a look at the index.
    pub fn outline(&self) -> Result<Outline> {
        let (mut outline, exclusions) = self.exclusions_now()?;
        let excluded = exclusions.folder_ids(&outline);
        outline
            .folders
            .retain(|folder| !excluded.contains(&folder.id));
        Ok(outline)
    }

    /// An entry of `exclude_folders` that protects nothing.
    pub fn idle_exclusion(&self) -> Result<Option<FolderPath>> {
        let settings = self.settings_file.index_settings()?;
        if settings.exclude_folders.is_empty() || self.is_demo {
            return Ok(None);
        }
        let (outline, exclusions) = self.exclusions_now()?;
        Ok(exclusions.idle_entry(&settings, &outline).cloned())
    }

    fn exclusions_now(&self) -> Result<(Outline, Exclusions)> {
        let settings = self.settings_file.index_settings()?;
        let outline = self.store.scan(drop)?.outline;
        let exclusions = Exclusions::read(&self.index).updated(&settings, &outline);
        Ok((outline, exclusions))
    }

    /// Every note and folder as the store has them now. It starts no work.
    pub fn census(&self, bodies: Bodies) -> Result<Census> {
        let survey = self.survey(&[], false, bodies)?;
        Ok(Census::new(
            survey.found.commit().map(Arc::as_ref),
            survey.plan,
        ))
    }

    /// Whether the store or the settings have changed since the last sync. Cheap enough to poll.
    pub fn is_behind(&self) -> bool {
        self.last().is_none_or(|last| {
            last.failure.is_some()
                || self.store.version().ok() != Some(last.version)
                || self.settings_file.index_settings().ok().as_ref() != Some(&last.index_settings)
        })
    }

    /// The last commit, if there is one, and what a sync would change. It starts no work.
    pub fn pending(&self) -> Result<(IndexSettings, Option<Synced>, Plan)> {
        let survey = self.survey(&[], false, Bodies::AsScanned)?;
        let synced = survey.before_the_plan();
        Ok((survey.index_settings, synced, survey.plan))
    }

    /// `patience` shortens the wait for the lock, if there is a commit to serve meanwhile.
    fn sync(&self, redo: &[String], rebuild: bool, patience: Duration) -> Result<Synced> {
        // The store is read before the lock is taken, so a process without access holds no one up.
        let mut survey = self.survey(redo, rebuild, Bodies::Fetched)?;
        if let Some(commit) = self.up_to_date_commit(&survey) {
            return Ok(survey.synced(commit));
        }

        let can_serve = survey.found.commit().is_some();
        let patience = if can_serve { patience } else { Duration::MAX };
        let lock = self.index.lock_within(patience);
        let written = lock.and_then(|lock| self.sync_locked(&lock, &mut survey, redo, rebuild));
        let error = match written {
            Ok(commit) => return Ok(survey.synced(commit)),
            Err(error) => error,
        };
        if error.code != Code::IndexBusy {
            // The cause may be damage to a file that was whole when we opened it.
            self.index.forget();
        }
        match survey.before_the_plan() {
            Some(synced) if matches!(error.code, Code::Io | Code::IndexBusy) => {
                Ok(synced.behind(error))
            }
            _ => Err(error),
        }
    }

    /// Takes the survey again if anything changed during the wait for the lock.
    fn sync_locked(
        &self,
        lock: &Lock,
        survey: &mut Survey,
        redo: &[String],
        rebuild: bool,
    ) -> Result<Arc<Commit>> {
        if !self.still_holds(survey)? {
            *survey = self.survey(redo, rebuild, Bodies::Fetched)?;
        }
        if rebuild {
            self.index.remove(lock)?;
        }
        match self.up_to_date_commit(survey) {
            Some(commit) => Ok(commit),
            None => self.write(lock, survey),
        }
    }
}
