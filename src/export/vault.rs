//! An export folder. It knows the files that we wrote, and replaces no others, nor ours once edited.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::paths::safe_name;
use crate::base::error::{Error, Result};

/// It gains a line with each file, so that an export which is cut short still knows its own.
const LEDGER: &str = ".applenotes-export.jsonl";

/// The file of a note or attachment, and its line in the ledger.
#[derive(Clone, Serialize, Deserialize)]
pub struct LedgerEntry {
    version: u32,
    /// The id of the note or attachment, and the path that it has unless that is taken.
    owner: (String, PathBuf),
    pub path: PathBuf,
    /// Of the file as we wrote it.
    hash: String,
}

/// Paths are relative to its root.
pub struct Vault {
    root: PathBuf,
    earlier: BTreeMap<(String, PathBuf), LedgerEntry>,
    ledger: File,
    folders: HashMap<(PathBuf, String), PathBuf>,
    /// Folded, as a file system that ignores case sees them.
    taken: HashSet<String>,
    /// The last number given to each name, so that many equal titles cost linear time.
    numbers: HashMap<String, usize>,
}

impl Vault {
    pub fn open(root: &Path) -> Result<Self> {
        let lines = fs::read(root.join(LEDGER)).unwrap_or_default();
        let entries = lines
            .split(|byte| *byte == b'\n')
            .filter_map(|line| serde_json::from_slice::<LedgerEntry>(line).ok());
        // Anyone may have edited the ledger, so it gives only a name beside the one wanted.
        let is_beside = |entry: &LedgerEntry| {
            let (_, wanted) = &entry.owner;
            let name = entry.path.file_name();
            name.is_some_and(|name| wanted.with_file_name(name) == entry.path)
        };
        let earlier: BTreeMap<_, _> = entries
            .filter(is_beside)
            .map(|entry| (entry.owner.clone(), entry))
            .collect();
        let rewrite = || -> io::Result<File> {
            fs::create_dir_all(root)?;
            let mut ledger = tempfile::NamedTempFile::new_in(root)?;
            earlier
                .values()
                .try_for_each(|entry| entry.add_to(&mut ledger))?;
            Ok(ledger.persist(root.join(LEDGER))?)
        };
        Ok(Self {
            root: root.to_owned(),
            ledger: rewrite().map_err(Error::io(root))?,
            earlier,
            folders: HashMap::new(),
            taken: HashSet::new(),
            numbers: HashMap::new(),
        })
    }

    /// Makes a folder for a path of names. It never goes through a link.
    pub fn folder<'a>(&mut self, names: impl IntoIterator<Item = &'a String>) -> Result<PathBuf> {
        let mut path = PathBuf::new();
        for name in names {
            let key = (path, name.clone());
            if !self.folders.contains_key(&key) {
                let free = self.free_name(&key.0, &safe_name(name), "", fs::Metadata::is_dir);
                fs::create_dir_all(self.root.join(&free)).map_err(Error::io(&self.root))?;
                self.folders.insert(key.clone(), free);
            }
            path = self.folders[&key].clone();
        }
        Ok(path)
    }

    /// The file that `id` had at an earlier export, or else a new one: its own name, or that with a number.
    pub fn reserve(&mut self, id: &str, folder: &Path, name: &str) -> LedgerEntry {
        let owner = (id.to_owned(), folder.join(name));
        if let Some(entry) = self.earlier.get(&owner)
            && self.is_unedited(entry)
            && self.taken.insert(folded(&entry.path))
        {
            return entry.clone();
        }
        let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
        LedgerEntry {
            version: 1,
            owner,
            path: self.free_name(folder, stem, extension, |_| false),
            hash: String::new(),
        }
    }

    /// Takes the first path that is free, or that holds what `may_use` accepts.
    fn free_name(
        &mut self,
        folder: &Path,
        stem: &str,
        extension: &str,
        may_use: fn(&fs::Metadata) -> bool,
    ) -> PathBuf {
        let plain = folder.join(format!("{stem}{extension}"));
        loop {
            let number = self
                .numbers
                .entry(folded(&plain))
                .and_modify(|number| *number += 1)
                .or_insert(1);
            let path = if *number == 1 {
                plain.clone()
            } else {
                folder.join(format!("{stem} {number}{extension}"))
            };
            let there = self.root.join(&path).symlink_metadata().ok();
            if there.as_ref().is_none_or(may_use) && self.taken.insert(folded(&path)) {
                return path;
            }
        }
    }

    fn is_unedited(&self, entry: &LedgerEntry) -> bool {
        let whole = self.root.join(&entry.path);
        !entry.hash.is_empty()
            && !whole.is_symlink()
            && hash(&whole).is_ok_and(|now| now == entry.hash)
    }

    pub fn write(&mut self, entry: &LedgerEntry, content: &mut dyn Read) -> Result<()> {
        let whole = self.root.join(&entry.path);
        let mut write = || {
            if self.is_unedited(entry) {
                fs::remove_file(&whole)?;
            }
            io::copy(content, &mut File::create_new(&whole)?)?;
            let written = LedgerEntry {
                hash: hash(&whole)?,
                ..entry.clone()
            };
            written.add_to(&mut self.ledger)
        };
        write().map_err(Error::io(&whole))
    }
}

impl LedgerEntry {
    fn add_to(&self, ledger: &mut impl Write) -> io::Result<()> {
        ledger.write_all((serde_json::to_string(self)? + "\n").as_bytes())
    }
}

fn folded(path: &Path) -> String {
    path.to_string_lossy()
        .to_uppercase()
        .to_lowercase()
        .nfc()
        .collect()
}

fn hash(path: &Path) -> io::Result<String> {
    let mut hasher = blake3::Hasher::new();
    hasher.update_reader(File::open(path)?)?;
    Ok(hasher.finalize().to_hex()[..32].to_owned())
}
