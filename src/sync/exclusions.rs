//! Which folders and notes `exclude_folders` and `exclude_tags` keep out.
//!
//! A folder that once matched stays out by its id, so renaming it exposes nothing. A note in Recently
//! Deleted that may have come from such a folder stays out too, and so does a tagged note once it is locked.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::base::files;
use crate::base::limits::FOLDER_DEPTH;
use crate::config::IndexSettings;
use crate::index::Index;
use crate::note::{Folder, FolderPath, Header, Outline};
use crate::text::case::{self, same_name};
use crate::text::words;

/// For each entry of a setting, the settings files that have it. It holds until they have all lifted it.
type Holders = BTreeMap<String, BTreeSet<PathBuf>>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Exclusions {
    version: u32,
    /// The folders that each entry of the setting has matched.
    folders: BTreeMap<String, BTreeSet<String>>,
    #[serde(default)]
    files: Holders,
    #[serde(default)]
    tags: Holders,
    /// Those that the folders keep out.
    pub notes: BTreeSet<String>,
    /// Those that the tags keep out, each with the time of its creation.
    #[serde(default)]
    pub tagged: BTreeMap<String, Timestamp>,
}

impl Default for Exclusions {
    fn default() -> Self {
        Self {
            version: 2,
            folders: BTreeMap::new(),
            files: Holders::new(),
            tags: Holders::new(),
            notes: BTreeSet::new(),
            tagged: BTreeMap::new(),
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
        let entries = settings.exclude_folders.iter().map(key);
        let files = with_entries_of(settings, entries, &self.files);
        let tags = settings.exclude_tags.iter().map(|tag| case::key(tag));

        let matched = |name: &String| {
            let mut ids = self.folders.get(name).cloned().unwrap_or_default();
            // Lower case has lost which letters the entry had: İ, for one.
            let own = settings
                .exclude_folders
                .iter()
                .find(|entry| key(entry) == *name);
            let entry = own.cloned().unwrap_or_else(|| FolderPath::parse(name));
            let named = outline
                .folders
                .iter()
                .filter(|folder| names(&entry, folder));
            ids.extend(named.map(|folder| folder.id.clone()));
            (name.clone(), ids)
        };
        Self {
            folders: files.keys().map(matched).collect(),
            files,
            tags: with_entries_of(settings, tags, &self.tags),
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

    /// An entry that protects nothing: it has never matched a folder, or only smart ones, which own no notes.
    pub fn idle_entry<'a>(
        &self,
        settings: &'a IndexSettings,
        outline: &Outline,
    ) -> Option<&'a FolderPath> {
        let is_smart = |id: &String| outline.folders.iter().any(|own| own.smart && own.id == *id);
        let is_idle = |entry: &&FolderPath| self.folders[&key(entry)].iter().all(is_smart);
        // Notes makes that folder at the first delete.
        let may_come = |entry: &&FolderPath| names_trash(entry);
        settings
            .exclude_folders
            .iter()
            .filter(|entry| !may_come(entry))
            .find(is_idle)
    }

    pub fn has_tags(&self) -> bool {
        !self.tags.is_empty()
    }

    pub fn has_any_of(&self, tags: &[String]) -> bool {
        tags.iter()
            .any(|tag| self.tags.contains_key(&case::key(tag)))
    }

    /// For a note whose tags cannot be read. Locking gives a note a new id, and keeps its dates.
    pub fn was_tagged(&self, note: &Header) -> bool {
        let is_as_old = |created: &Timestamp| *created == note.created;
        self.tagged.contains_key(&note.id) || (note.locked && self.tagged.values().any(is_as_old))
    }
}

fn key(entry: &FolderPath) -> String {
    entry.to_string().to_lowercase()
}

fn with_entries_of(
    settings: &IndexSettings,
    entries: impl Iterator<Item = String>,
    known: &Holders,
) -> Holders {
    let mut holders = known.clone();
    for files in holders.values_mut() {
        files.remove(&settings.file);
    }
    for entry in entries {
        holders
            .entry(entry)
            .or_default()
            .insert(settings.file.clone());
    }
    holders.retain(|_, files| !files.is_empty());
    holders
}

/// At any depth, and with or without its account. Hiding too much is the smaller harm.
fn names(entry: &FolderPath, folder: &Folder) -> bool {
    let whole = FolderPath([std::slice::from_ref(&folder.account), &folder.path.0].concat());
    let as_one_name = FolderPath(vec![entry.0.join("/")]);
    let ends_with = |end: &FolderPath| whole.ends_with(end, is_like);
    ends_with(entry) || ends_with(&as_one_name) || (folder.trash && names_trash(entry))
}

/// Its own name depends on the system's language.
fn names_trash(entry: &FolderPath) -> bool {
    same_name(&entry.to_string(), "Recently Deleted")
}

/// Whether a path is one that the entries keep out, whether or not there is such a folder.
pub fn covers(entries: &[FolderPath], path: &FolderPath) -> bool {
    entries
        .iter()
        .any(|entry| path.passes_through(entry, is_like))
}

/// The same but for accents, spaces, punctuation and emoji.
fn is_like(a: &str, b: &str) -> bool {
    let letters = words::of(a).concat();
    same_name(a, b) || (!letters.is_empty() && letters == words::of(b).concat())
}
