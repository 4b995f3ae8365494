//! The first step of any sync: bring the text index level with the store, in one commit.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use rustc_hash::FxHashSet;

use super::document::Document;
use super::exclusions::Exclusions;
use super::{Plan, Syncer, stamp};
use crate::base::crash;
use crate::base::error::{Code, Error, Result};
use crate::config::IndexSettings;
use crate::index::{Commit, Found, Lock, State};
use crate::note::Outline;
use crate::store::{Version, is_mail_id};
use crate::text::language::Detected;

/// Notes whose language is looked at.
const LANGUAGE_SAMPLE: usize = 300;
/// How long a search waits for the lock. A process that is suspended in a terminal can hold it for days.
const PATIENCE: Duration = Duration::from_secs(10);
const PATIENCE_ONCE_STUCK: Duration = Duration::from_millis(100);

/// A commit, and how far it can be trusted.
#[derive(Clone)]
pub struct Synced {
    pub commit: Arc<Commit>,
    pub index_settings: IndexSettings,
    /// The ids of what is in the commit but must not be shown.
    pub withheld: FxHashSet<String>,
    pub warnings: Vec<String>,
    /// The folder id of each note that iCloud has yet to download.
    pub not_downloaded: Vec<String>,
    /// Why the commit is behind the store.
    pub failure: Option<Error>,
    version: Version,
}

/// The store, the settings and the index at one moment, and what lies between them.
struct Survey {
    index_settings: IndexSettings,
    version: Version,
    found: Found,
    exclusions: Exclusions,
    plan: Plan,
}

impl Syncer {
    /// Syncs if anything has changed. If the index cannot be written just now, the last commit
    /// serves, less whatever has since been locked, moved or removed.
    pub fn text(&self) -> Result<Arc<Synced>> {
        let mut last = self.last.lock();
        let index_settings = self.settings.index_settings()?;
        let outcome = self.store.version().and_then(|version| match &*last {
            Some(last)
                if last.version == version
                    && last.index_settings == index_settings
                    && last.failure.is_none()
                    && self.index.read(&stamp(&index_settings))?.is(&last.commit) =>
            {
                Ok(last.clone())
            }
            _ => {
                let failure = last.as_ref().and_then(|last| last.failure.as_ref());
                let is_stuck = failure.is_some_and(|failure| failure.code == Code::IndexBusy);
                self.sync(
                    &[],
                    false,
                    Some(if is_stuck {
                        PATIENCE_ONCE_STUCK
                    } else {
                        PATIENCE
                    }),
                )
                .map(Arc::new)
            }
        });
        match (outcome, &*last) {
            (Ok(synced), _) => Ok(last.insert(synced).clone()),
            (Err(error), Some(last))
                if error.code == Code::StoreBusy && last.index_settings == index_settings =>
            {
                Ok(Arc::new(Synced::clone(last).behind(error)))
            }
            (Err(error), _) => Err(error),
        }
    }

    /// Looks at every note whether or not the store says it changed. Any failure is an error.
    pub fn text_in_full(&self, redo: &[String], rebuild: bool) -> Result<Arc<Synced>> {
        let mut last = self.last.lock();
        let synced = last
            .insert(Arc::new(self.sync(redo, rebuild, None)?))
            .clone();
        synced.failure.clone().map_or(Ok(synced), Err)
    }

    pub fn last(&self) -> Option<Arc<Synced>> {
        self.last.lock().clone()
    }

    /// The folders that are not excluded, without a look at the index.
    pub fn outline(&self) -> Result<Outline> {
        Ok(Plan::new(
            &self.store,
            None,
            &self.settings.index_settings()?.exclude_folders,
            &Exclusions::read(&self.index),
            &[],
        )?
        .outline)
    }

    pub fn is_excluded(&self, folder_id: &str) -> bool {
        Exclusions::read(&self.index).has_folder(folder_id)
    }

    /// Whether the store or the settings have changed since the last sync. Cheap enough to poll.
    pub fn is_behind(&self) -> bool {
        self.last().is_none_or(|last| {
            last.failure.is_some()
                || self.store.version().ok() != Some(last.version)
                || self.settings.index_settings().ok().as_ref() != Some(&last.index_settings)
        })
    }

    /// The last commit, if there is one, and what a sync would change. It starts no work.
    pub fn pending(&self) -> Result<(IndexSettings, Option<Synced>, Plan)> {
        let survey = self.survey(&[], false)?;
        let synced = survey.found.commit().map(|commit| {
            let mut synced = survey.synced(commit.clone());
            synced.withheld.extend(survey.plan.withheld(commit));
            synced
        });
        Ok((survey.index_settings, synced, survey.plan))
    }

    fn survey(&self, redo: &[String], rebuild: bool) -> Result<Survey> {
        let index_settings = self.settings.index_settings()?;
        // Before the scan, so that a save during it is noticed afterwards.
        let version = self.store.version()?;
        let found = self.index.read(&stamp(&index_settings))?;
        let found = if rebuild { Found::Nothing } else { found };
        let exclusions = Exclusions::read(&self.index);
        let plan = Plan::new(
            &self.store,
            found.commit().map(Arc::as_ref),
            &index_settings.exclude_folders,
            &exclusions,
            redo,
        )?;
        Ok(Survey {
            index_settings,
            version,
            found,
            exclusions,
            plan,
        })
    }

    /// `patience` shortens the wait for the lock, if there is a commit to serve meanwhile.
    fn sync(&self, redo: &[String], rebuild: bool, patience: Option<Duration>) -> Result<Synced> {
        // The store is read before the lock is taken, so a process without access holds no one up.
        let mut survey = self.survey(redo, rebuild)?;
        if let Some(commit) = self.level_commit(&survey) {
            return Ok(survey.synced(commit));
        }
        self.store.fetch(&mut survey.plan.put)?;
        let patience = patience
            .filter(|_| survey.found.commit().is_some())
            .unwrap_or(Duration::MAX);
        let written = self.index.lock_within(patience).and_then(|lock| {
            let found = self.index.read(&stamp(&survey.index_settings))?;
            let same_commit = survey.found.commit().map_or(
                matches!((&found, &survey.found), (Found::Nothing, Found::Nothing)),
                |commit| found.is(commit),
            );
            if !same_commit
                || self.store.version()? != survey.version
                || self.settings.index_settings()? != survey.index_settings
            {
                survey = self.survey(redo, rebuild)?;
                self.store.fetch(&mut survey.plan.put)?;
            }
            if rebuild {
                self.index.remove(&lock)?;
            }
            self.level_commit(&survey)
                .map_or_else(|| self.write(&lock, &survey), Ok)
        });
        if written
            .as_ref()
            .is_err_and(|error| error.code != Code::IndexBusy)
        {
            // The cause may be damage to a file that was whole when we opened it.
            self.index.forget();
        }
        match (written, survey.found.commit()) {
            (Ok(commit), _) => Ok(survey.synced(commit)),
            (Err(error), Some(commit)) if matches!(error.code, Code::Io | Code::IndexBusy) => {
                let mut synced = survey.synced(commit.clone()).behind(error);
                synced.withheld.extend(survey.plan.withheld(commit));
                Ok(synced)
            }
            (Err(error), _) => Err(error),
        }
    }

    /// The commit, if there is nothing to write.
    fn level_commit(
        &self,
        Survey {
            index_settings,
            found,
            exclusions,
            plan,
            ..
        }: &Survey,
    ) -> Option<Arc<Commit>> {
        let is_level = |commit: &&Arc<Commit>| {
            plan.changes_nothing_in(commit)
                && plan.exclusions == *exclusions
                && self.index.stamped_model() == Some(index_settings.model().id())
        };
        found.commit().filter(is_level).cloned()
    }

    fn write(
        &self,
        lock: &Lock,
        Survey {
            index_settings,
            found,
            exclusions,
            plan,
            ..
        }: &Survey,
    ) -> Result<Arc<Commit>> {
        let stamp = stamp(index_settings);
        if plan.exclusions != *exclusions {
            plan.exclusions.write(&self.index)?;
        }
        if self
            .index
            .stamped_model()
            .is_some_and(|model| model != stamp.model)
        {
            self.report_repair(format!(
                "The model is now {}, so every note is embedded again. Keyword search stays up.",
                index_settings.model().title()
            ));
        }
        let (mut writer, mut state) = match found {
            Found::Commit(commit) => {
                if self.index.stamped_model().as_ref() != Some(&stamp.model) {
                    self.index.restamp(lock, &stamp)?;
                }
                let erase_owed = commit.state.erase_owed || plan.owes_erase(commit);
                (
                    self.index.write_text(lock)?,
                    State {
                        erase_owed,
                        ..commit.state.clone()
                    },
                )
            }
            _ => {
                if let Found::Unusable(reason) = found {
                    self.report_repair(format!(
                        "The text index is rebuilt, because {reason}. Vectors that still fit are kept."
                    ));
                }
                // What the lost index held is unknown, so any vector may be of a note to forget.
                let erase_owed = self.index.has_more_than_text();
                (
                    self.index.restart_text(lock, &stamp)?,
                    State {
                        erase_owed,
                        ..State::default()
                    },
                )
            }
        };

        plan.remove.iter().for_each(|id| writer.remove(id));
        let mut samples = Vec::new();
        for (number, note) in plan.put.iter().enumerate() {
            let Document { record, text } = Document::new(note, &self.extractor);
            writer.put(&record, &text)?;
            if number.is_multiple_of(plan.put.len().div_ceil(LANGUAGE_SAMPLE)) {
                samples.push(text);
            }
        }
        if state.detected.evidence < Detected::SETTLED {
            if let Some(commit) = found.commit() {
                let is_replaced = |id: &String| {
                    plan.remove.contains(id) || plan.put.iter().any(|note| note.header.id == *id)
                };
                let kept = commit
                    .records()
                    .zip(0..)
                    .take(LANGUAGE_SAMPLE)
                    .filter(|(record, _)| !is_replaced(&record.header.id));
                samples.extend(kept.filter_map(|(_, note)| commit.text(note).ok()));
            }
            state.detected = Detected::from_samples(&samples);
        }
        crash::point()?;
        writer.commit(&State {
            outline: plan.outline.clone(),
            synced: Timestamp::now(),
            ..state
        })?;
        crash::point()?;
        writer.compact()?;
        writer.close()?;
        self.index
            .read(&stamp)?
            .commit()
            .cloned()
            .ok_or_else(|| Error::io(self.index.folder())("what was just written cannot be read"))
    }
}

impl Survey {
    fn synced(&self, commit: Arc<Commit>) -> Synced {
        let (mut warnings, mut withheld) = (Vec::new(), FxHashSet::default());
        if let Some(error) = &self.plan.mail_error {
            warnings.push(format!(
                "Notes of IMAP and Exchange accounts are left out. {error}"
            ));
            let outline = &commit.state.outline;
            let places = outline
                .accounts
                .iter()
                .map(|account| &account.id)
                .chain(outline.folders.iter().map(|folder| &folder.id));
            withheld.extend(
                commit
                    .records()
                    .map(|record| &record.header.id)
                    .chain(places)
                    .filter(|id| is_mail_id(id))
                    .cloned(),
            );
        }
        if self.plan.exclusions.unmatched() > 0 {
            warnings.push("An entry of exclude_folders matches no folder, so it hides nothing. Write the whole path, as `applenotes folders` shows it.".into());
        }
        Synced {
            commit,
            index_settings: self.index_settings.clone(),
            withheld,
            warnings,
            not_downloaded: self.plan.not_downloaded.clone(),
            failure: None,
            version: self.version,
        }
    }
}

impl Synced {
    fn behind(mut self, failure: Error) -> Self {
        self.warnings
            .push(format!("The latest changes may be missing. {failure}"));
        Self {
            failure: Some(failure),
            ..self
        }
    }
}
