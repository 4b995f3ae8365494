//! Which folders and notes `exclude_folders` keeps out.
//!
//! A folder that once matched stays out by its id, so renaming it exposes nothing. A note in Recently
//! Deleted that may have come from such a folder stays out too.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::base::files;
use crate::base::limits::FOLDER_DEPTH;
use crate::index::Index;
use crate::note::{FolderPath, Outline};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Exclusions {
    version: u32,
    /// The folders that each entry of the setting has matched.
    folders: BTreeMap<String, BTreeSet<String>>,
    pub notes: BTreeSet<String>,
}

impl Default for Exclusions {
    fn default() -> Self {
        Self {
            version: 1,
            folders: BTreeMap::new(),
            notes: BTreeSet::new(),
        }
    }
}

/// Nothing can rebuild this list after a rename, so it is kept twice.
const FILES: [&str; 2] = ["excluded", "excluded-copy"];

impl Exclusions {
    pub fn read(index: &Index) -> Self {
        FILES
            .iter()
            .find_map(|name| files::read_json(&index.beside(name)))
            .unwrap_or_default()
    }

    pub fn write(&self, index: &Index) -> Result<()> {
        FILES
            .iter()
            .try_for_each(|name| files::write_json(&index.beside(name), self))
    }

    pub fn has_same_folders(&self, other: &Self) -> bool {
        self.folders == other.folders
    }

    /// Adds what the entries match now, and drops entries that have left the setting.
    pub fn updated(&self, entries: &[FolderPath], outline: &Outline) -> Self {
        let matched = |entry: &FolderPath| {
            let name = entry.to_string().to_lowercase();
            let mut ids = self.folders.get(&name).cloned().unwrap_or_default();
            let folders = outline
                .folders
                .iter()
                .filter(|folder| folder.path.is(entry));
            ids.extend(folders.map(|folder| folder.id.clone()));
            (name, ids)
        };
        Self {
            folders: entries.iter().map(matched).collect(),
            ..Self::default()
        }
    }

    /// The ids of the excluded folders and of all below them.
    pub fn folder_ids(&self, outline: &Outline) -> BTreeSet<String> {
        let roots: BTreeSet<&String> = self.folders.values().flatten().collect();
        if roots.is_empty() {
            return BTreeSet::new();
        }
        let parents: BTreeMap<&String, &String> = outline
            .folders
            .iter()
            .filter_map(|folder| Some((&folder.id, folder.parent_id.as_ref()?)))
            .collect();
        let mut ids: BTreeSet<String> = roots.iter().copied().cloned().collect();
        for folder in &outline.folders {
            let ancestors = std::iter::successors(Some(&folder.id), |id| parents.get(id).copied());
            // A damaged store can have a circle of parents.
            if ancestors
                .take(FOLDER_DEPTH * 64)
                .any(|id| roots.contains(id))
            {
                ids.insert(folder.id.clone());
            }
        }
        ids
    }

    /// Entries that have never matched a folder, and so protect nothing.
    pub fn unmatched(&self) -> usize {
        self.folders.values().filter(|ids| ids.is_empty()).count()
    }

    pub fn has_folder(&self, id: &str) -> bool {
        self.folders.values().any(|ids| ids.contains(id))
    }

    pub fn is_empty(&self) -> bool {
        self.folders.is_empty()
    }
}
