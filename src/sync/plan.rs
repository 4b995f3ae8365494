//! Compares the store with a commit. It writes nothing.

use rustc_hash::FxHashSet;

use super::exclusions::Exclusions;
use crate::base::error::{Error, Result};
use crate::index::{Commit, Record};
use crate::note::{FolderPath, Outline};
use crate::store::{Store, StoredNote, is_mail_id};

pub struct Plan {
    /// New or changed notes.
    pub put: Vec<StoredNote>,
    /// The ids of notes that are gone for good, or excluded.
    pub remove: Vec<String>,
    pub outline: Outline,
    pub exclusions: Exclusions,
    pub mail_error: Option<Error>,
    pub not_downloaded: Vec<String>,
}

impl Plan {
    /// `redo` names notes to index again although the store has not changed them.
    pub fn new(
        store: &Store,
        commit: Option<&Commit>,
        excluded: &[FolderPath],
        known: &Exclusions,
        redo: &[String],
    ) -> Result<Self> {
        let mut unchanged = Vec::new();
        let mut put = Vec::new();
        let scan = store.scan(|note| {
            match commit.and_then(|commit| indexed(commit, &note.header.id)) {
                Some(record)
                    if record.fingerprint == note.fingerprint()
                        && !redo.contains(&note.header.id) =>
                {
                    unchanged.push(&record.header)
                }
                _ => put.push(note),
            }
        })?;

        let mut outline = scan.outline;
        // A store that cannot be read is not an empty one.
        if let Some(commit) = commit.filter(|_| scan.mail_error.is_some()) {
            unchanged.extend(
                commit
                    .records()
                    .map(|record| &record.header)
                    .filter(|header| is_mail_id(&header.id)),
            );
            outline.accounts.extend(
                commit
                    .state
                    .outline
                    .accounts
                    .iter()
                    .filter(|account| is_mail_id(&account.id))
                    .cloned(),
            );
            outline.folders.extend(
                commit
                    .state
                    .outline
                    .folders
                    .iter()
                    .filter(|folder| is_mail_id(&folder.id))
                    .cloned(),
            );
        }

        let mut exclusions = known.updated(excluded, &outline);
        if !exclusions.is_empty() {
            let folders = exclusions.folder_ids(&outline);
            outline
                .folders
                .retain(|folder| !folders.contains(&folder.id));
            let headers = unchanged
                .iter()
                .copied()
                .chain(put.iter().map(|note| &note.header));
            // The store does not say where a trashed note was. It is let in only if we saw it elsewhere.
            let is_new_exclusion = !exclusions.has_same_folders(known);
            let was_elsewhere = |id: &String| {
                let seen = commit.and_then(|commit| indexed(commit, id));
                !known.notes.contains(id)
                    && seen.is_some_and(|seen| !(is_new_exclusion && seen.header.trashed))
            };
            let kept_out = headers.filter(|header| {
                folders.contains(&header.folder_id)
                    || (header.trashed && !folders.is_empty() && !was_elsewhere(&header.id))
            });
            exclusions.notes = kept_out.map(|header| header.id.clone()).collect();
            unchanged.retain(|header| !exclusions.notes.contains(&header.id));
            put.retain(|note| !exclusions.notes.contains(&note.header.id));
        }

        // Should two rows share an id, the first one stands for it, at every sync alike.
        let mut present: FxHashSet<&str> =
            unchanged.iter().map(|header| header.id.as_str()).collect();
        let is_first: Vec<bool> = put
            .iter()
            .map(|note| present.insert(&note.header.id))
            .collect();
        let indexed = commit
            .into_iter()
            .flat_map(Commit::records)
            .map(|record| &record.header.id);
        let remove = indexed
            .filter(|id| !present.contains(id.as_str()))
            .cloned()
            .collect();
        let put = put
            .into_iter()
            .zip(is_first)
            .filter_map(|(note, is_first)| is_first.then_some(note))
            .collect();
        Ok(Self {
            put,
            remove,
            outline,
            exclusions,
            mail_error: scan.mail_error,
            not_downloaded: scan.not_downloaded,
        })
    }

    pub fn changes_nothing_in(&self, commit: &Commit) -> bool {
        self.put.is_empty() && self.remove.is_empty() && self.outline == commit.state.outline
    }

    /// Whether text that is in the commit must leave our files.
    pub fn owes_erase(&self, commit: &Commit) -> bool {
        let newly_locked = |note: &StoredNote| {
            note.header.locked
                && indexed(commit, &note.header.id).is_some_and(|record| !record.header.locked)
        };
        !self.remove.is_empty() || self.put.iter().any(newly_locked)
    }

    /// What must not be shown from a commit that this plan could not be applied to.
    pub fn withheld(&self, commit: &Commit) -> FxHashSet<String> {
        let is_risky = |note: &&StoredNote| {
            indexed(commit, &note.header.id).is_some_and(|record| {
                record.header.locked != note.header.locked
                    || record.header.folder != note.header.folder
            })
        };
        let folders = commit
            .state
            .outline
            .folders
            .iter()
            .filter(|folder| !self.outline.folders.contains(folder));
        let notes = self
            .put
            .iter()
            .filter(is_risky)
            .map(|note| &note.header.id)
            .chain(&self.remove);
        notes
            .chain(folders.map(|folder| &folder.id))
            .cloned()
            .collect()
    }
}

fn indexed<'a>(commit: &'a Commit, id: &str) -> Option<&'a Record> {
    commit.number_of(id).map(|number| commit.record(number))
}
