//! A look at the store, the settings and the index. It writes nothing.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::exclusions::Exclusions;
use super::plan::Bodies;
use super::{Plan, Synced, Syncer, stamp};
use crate::base::error::{Code, Error, Result};
use crate::config::IndexSettings;
use crate::index::{Commit, Found};
use crate::store::{Version, is_mail_id};

/// The store, the settings and the index at one moment, and what lies between them.
pub(super) struct Survey {
    pub index_settings: IndexSettings,
    pub version: Version,
    pub found: Found,
    /// As they are on disk. The plan has them as they should be.
    exclusions: Exclusions,
    pub plan: Plan,
}

impl Syncer {
    pub(super) fn survey(&self, redo: &[String], rebuild: bool, bodies: Bodies) -> Result<Survey> {
        let index_settings = self.settings_file.index_settings()?;
        // Before the scan, so that a save during it is noticed afterwards.
        let version = self.store.version()?;
        let found = self.index.read(&stamp(&index_settings))?;
        let found = if rebuild { Found::Nothing } else { found };
        let exclusions = Exclusions::read(&self.index);
        let plan = Plan::new(
            &self.store,
            found.commit().map(Arc::as_ref),
            &index_settings,
            &exclusions,
            redo,
            bodies,
        )?;
        // The entries are about the user's own notes, and not about the sample.
        if plan.idle_exclusion.is_some() && !self.is_demo {
            return Err(Error::new(
                Code::InvalidSettings,
                "An entry of exclude_folders matches no folder, so nothing is shown.",
                "The user can correct it. In a terminal, `applenotes folders` says which entry it is.",
            ));
        }
        Ok(Survey {
            index_settings,
            version,
            found,
            exclusions,
            plan,
        })
    }

    /// Whether a survey still describes the index, the store and the settings.
    pub(super) fn still_holds(&self, survey: &Survey) -> Result<bool> {
        let found = self.index.read(&stamp(&survey.index_settings))?;
        let is_same_index = match &survey.found {
            Found::Commit(commit) => found.is(commit),
            Found::Nothing => matches!(found, Found::Nothing),
            // It may have been a write under way.
            Found::Unusable(_) => false,
        };
        Ok(is_same_index
            && self.store.version()? == survey.version
            && self.settings_file.index_settings()? == survey.index_settings)
    }

    /// The commit, if there is nothing to write.
    pub(super) fn up_to_date_commit(&self, survey: &Survey) -> Option<Arc<Commit>> {
        let commit = survey.found.commit()?;
        let is_up_to_date = survey.plan.changes_nothing_in(commit)
            && !survey.changes_exclusions()
            && self.has_model_of(&survey.index_settings);
        is_up_to_date.then(|| commit.clone())
    }
}

impl Survey {
    pub fn changes_exclusions(&self) -> bool {
        self.plan.exclusions != self.exclusions
    }

    /// For a commit that the plan has been applied to.
    pub fn synced(&self, commit: Arc<Commit>) -> Synced {
        let mut warnings = Vec::new();
        let mut withheld = FxHashSet::default();
        if let Some(error) = &self.plan.mail_error {
            warnings.push(format!(
                "Notes of IMAP and Exchange accounts are left out. {error}"
            ));
            withheld = mail_ids(&commit);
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

    /// The commit that was found, less whatever the plan would hide.
    pub fn before_the_plan(&self) -> Option<Synced> {
        let commit = self.found.commit()?;
        let mut synced = self.synced(commit.clone());
        synced.withheld.extend(self.plan.withheld(commit));
        Some(synced)
    }
}

/// Of the notes, folders and accounts that come from the mail store.
fn mail_ids(commit: &Commit) -> FxHashSet<String> {
    let outline = &commit.state.outline;
    let notes = commit.records().map(|record| &record.header.id);
    let folders = outline.folders.iter().map(|folder| &folder.id);
    let accounts = outline.accounts.iter().map(|account| &account.id);
    let ids = notes.chain(folders).chain(accounts);
    ids.filter(|id| is_mail_id(id)).cloned().collect()
}
