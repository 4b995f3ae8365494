//! Compares the store with a commit. It writes nothing.

use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::exclusions::Exclusions;
use crate::base::error::{Error, Result};
use crate::config::IndexSettings;
use crate::index::Commit;
use crate::note::{Folder, FolderPath, Header, Outline};
use crate::store::{Store, StoredNote, is_mail_id};

pub struct Plan {
    /// New or changed notes.
    pub put: Vec<StoredNote>,
    /// The ids of notes that are gone for good, or excluded.
    pub remove: Vec<String>,
    pub outline: Outline,
    pub exclusions: Exclusions,
    pub hidden: Hidden,
    /// An entry of `exclude_folders` that protects nothing.
    pub idle_exclusion: Option<FolderPath>,
    pub mail_error: Option<Error>,
    pub not_downloaded: Vec<String>,
}

/// What the store has and the settings keep out.
#[derive(Default)]
pub struct Hidden {
    pub folders: Vec<Folder>,
    /// They are in those folders, or have an excluded tag.
    pub notes: Vec<Header>,
    /// They are in Recently Deleted, and may have come from those folders.
    pub trashed: Vec<Header>,
}

/// Through Notes.app each body costs an event, so only work that needs them asks for them.
#[derive(Clone, Copy, PartialEq)]
pub enum Bodies {
    Fetched,
    AsScanned,
}

impl Plan {
    /// `redo` names notes to index again although the store has not changed them.
    pub fn new(
        store: &Store,
        commit: Option<&Commit>,
        settings: &IndexSettings,
        known: &Exclusions,
        redo: &[String],
        bodies: Bodies,
    ) -> Result<Self> {
        let mut unchanged = Vec::new();
        let mut put = Vec::new();
        let scan = store.scan(|note| {
            let id = &note.header.id;
            let indexed = commit.and_then(|commit| commit.record_of(id));
            match indexed {
                Some(record) if record.fingerprint == note.fingerprint() && !redo.contains(id) => {
                    unchanged.push(record)
                }
                _ => put.push(note),
            }
        })?;

        let mut outline = scan.outline;
        // A store that cannot be read is not an empty one.
        if let Some(commit) = commit
            && scan.mail_error.is_some()
        {
            unchanged.extend(
                commit
                    .records()
                    .filter(|record| is_mail_id(&record.header.id)),
            );
            copy_mail_outline(&commit.state.outline, &mut outline);
        }

        let mut exclusions = known.updated(settings, &outline);
        let idle_exclusion = exclusions.idle_entry(settings, &outline).cloned();
        let rule = FolderRule {
            folders: exclusions.folder_ids(&outline),
            is_new: !exclusions.has_same_folders(known),
            known,
            commit,
        };
        let mut hidden = Hidden::default();
        let is_excluded = |folder: &mut Folder| rule.folders.contains(&folder.id);
        hidden
            .folders
            .extend(outline.folders.extract_if(.., is_excluded));

        let mut kept_out = Vec::new();
        let records = unchanged.extract_if(.., |record| rule.keeps_out(&record.header));
        kept_out.extend(records.map(|record| record.header.clone()));
        kept_out.extend(
            put.extract_if(.., |note| rule.keeps_out(&note.header))
                .map(|note| note.header),
        );
        exclusions.notes = kept_out.iter().map(|note| note.id.clone()).collect();
        let is_in_excluded = |note: &Header| rule.folders.contains(&note.folder_id);
        (hidden.notes, hidden.trashed) = kept_out.into_iter().partition(is_in_excluded);

        if bodies == Bodies::Fetched {
            store.fetch(&mut put)?;
        }
        if exclusions.has_tags() {
            let is_tagged = |note: &mut StoredNote| match note.tags() {
                Some(tags) => exclusions.has_any_of(&tags),
                None => known.was_tagged(&note.header),
            };
            let mut tagged = put
                .extract_if(.., is_tagged)
                .map(|note| note.header)
                .collect_vec();
            let records = unchanged.extract_if(.., |record| exclusions.has_any_of(&record.tags));
            tagged.extend(records.map(|record| record.header.clone()));
            tagged.extend(hidden.trashed.extract_if(.., |note| known.was_tagged(note)));
            exclusions.tagged = tagged
                .iter()
                .map(|note| (note.id.clone(), note.created))
                .collect();
            hidden.notes.append(&mut tagged);
        }

        // Should two rows share an id, the first one stands for it, at every sync alike.
        let mut present: FxHashSet<&str> = unchanged
            .iter()
            .map(|record| record.header.id.as_str())
            .collect();
        let is_first: Vec<bool> = put
            .iter()
            .map(|note| present.insert(&note.header.id))
            .collect();
        let indexed = commit.into_iter().flat_map(Commit::records);
        let indexed_ids = indexed.map(|record| &record.header.id);
        let remove = indexed_ids
            .filter(|id| !present.contains(id.as_str()))
            .cloned()
            .collect();
        let mut is_first = is_first.into_iter();
        put.retain(|_| is_first.next() == Some(true));
        Ok(Self {
            put,
            remove,
            outline,
            exclusions,
            hidden,
            idle_exclusion,
            mail_error: scan.mail_error,
            not_downloaded: scan.not_downloaded,
        })
    }

    pub fn changes_nothing_in(&self, commit: &Commit) -> bool {
        self.put.is_empty() && self.remove.is_empty() && self.outline == commit.state.outline
    }

    /// Whether text that is in the commit must leave our files.
    pub fn needs_erase(&self, commit: &Commit) -> bool {
        let newly_locked = |note: &StoredNote| {
            let indexed = commit.record_of(&note.header.id);
            note.header.locked && indexed.is_some_and(|record| !record.header.locked)
        };
        !self.remove.is_empty() || self.put.iter().any(newly_locked)
    }

    /// What must not be shown from a commit that this plan could not be applied to.
    pub fn withheld(&self, commit: &Commit) -> FxHashSet<String> {
        let mut withheld: FxHashSet<String> = self.remove.iter().cloned().collect();
        for StoredNote { header: now, .. } in &self.put {
            let Some(before) = commit.record_of(&now.id).map(|record| &record.header) else {
                continue;
            };
            if before.locked != now.locked || before.folder != now.folder {
                withheld.insert(now.id.clone());
            }
        }
        for folder in &commit.state.outline.folders {
            if !self.outline.folders.contains(folder) {
                withheld.insert(folder.id.clone());
            }
        }
        withheld
    }
}

fn copy_mail_outline(from: &Outline, to: &mut Outline) {
    let accounts = from
        .accounts
        .iter()
        .filter(|account| is_mail_id(&account.id));
    to.accounts.extend(accounts.cloned());
    let folders = from.folders.iter().filter(|folder| is_mail_id(&folder.id));
    to.folders.extend(folders.cloned());
}

/// Decides which notes the excluded folders keep out.
struct FolderRule<'a> {
    /// The ids of the excluded folders and of all below them.
    folders: BTreeSet<String>,
    /// Whether the excluded folders have changed since the last sync.
    is_new: bool,
    known: &'a Exclusions,
    commit: Option<&'a Commit>,
}

impl FolderRule<'_> {
    fn keeps_out(&self, note: &Header) -> bool {
        if self.folders.contains(&note.folder_id) {
            return true;
        }
        // The store does not say where a trashed note was. It is let in only if we saw it elsewhere.
        note.trashed && !self.folders.is_empty() && !self.was_seen_elsewhere(&note.id)
    }

    fn was_seen_elsewhere(&self, id: &str) -> bool {
        let Some(seen) = self.commit.and_then(|commit| commit.record_of(id)) else {
            return false;
        };
        let was_trashed_before_the_rule = self.is_new && seen.header.trashed;
        !self.known.notes.contains(id) && !was_trashed_before_the_rule
    }
}
