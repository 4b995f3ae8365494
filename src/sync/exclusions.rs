//! Which folders and notes `exclude_folders` keeps out.
//!
//! A folder that once matched stays out by its id, so renaming it exposes nothing. A note in Recently
//! Deleted that may have come from such a folder stays out too.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::base::files;
use crate::base::limits::FOLDER_DEPTH;
use crate::config::IndexSettings;
use crate::index::Index;
use crate::note::{FolderPath, Outline};
use crate::text::case::same_name;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Exclusions {
    version: u32,
    /// The folders that each entry of the setting has matched.
    folders: BTreeMap<String, BTreeSet<String>>,
    /// The settings files that have each entry. It holds until they have all lifted it.
    #[serde(default)]
    files: BTreeMap<String, BTreeSet<PathBuf>>,
    pub notes: BTreeSet<String>,
}

impl Default for Exclusions {
    fn default() -> Self {
        Self {
            version: 1,
            folders: BTreeMap::new(),
            files: BTreeMap::new(),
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

    /// Adds what the entries match now, and drops those that no settings file has any more.
    pub fn updated(&self, settings: &IndexSettings, outline: &Outline) -> Self {
        let mut files = self.files.clone();
        for having in files.values_mut() {
            having.remove(&settings.file);
        }
        for entry in &settings.exclude_folders {
            files
                .entry(entry.to_string().to_lowercase())
                .or_default()
                .insert(settings.file.clone());
        }
        files.retain(|_, files| !files.is_empty());

        let matched = |name: &String| {
            let mut ids = self.folders.get(name).cloned().unwrap_or_default();
            // Lower case has lost which letters the entry had: İ, for one.
            let own = settings
                .exclude_folders
                .iter()
                .find(|entry| entry.to_string().to_lowercase() == *name);
            let path = own.cloned().unwrap_or_else(|| FolderPath::parse(name));
            // Look-alikes stay out too, since hiding too much is the smaller harm.
            ids.extend(
                outline
                    .folders
                    .iter()
                    .filter(|folder| folder.path.is(&path, same_name))
                    .map(|folder| folder.id.clone()),
            );
            (name.clone(), ids)
        };
        Self {
            folders: files.keys().map(matched).collect(),
            files,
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

    /// Whether an entry is a smart folder, which owns no notes and so protects none.
    pub fn names_a_smart_folder(&self, outline: &Outline) -> bool {
        let is_named = |id: &String| self.folders.values().any(|ids| ids.contains(id));
        let mut folders = outline.folders.iter();
        folders.any(|folder| folder.smart && is_named(&folder.id))
    }

    /// Entries that have never matched a folder, and so protect nothing.
    pub fn unmatched(&self) -> usize {
        self.folders.values().filter(|ids| ids.is_empty()).count()
    }

    pub fn is_empty(&self) -> bool {
        self.folders.is_empty()
    }
}
