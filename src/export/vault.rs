//! An export folder. It knows the files that we wrote, and touches no others, nor ours once edited.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::{self, File, FileTimes};
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::paths::{Draft, safe_name};
use crate::note::Header;

/// It gains a line before each file is put in place, so an export that is cut short knows its own.
const LEDGER: &str = ".applenotes-export.jsonl";
const DRAFT: &str = ".applenotes-export.partial";

/// The id of a note or attachment, and the path that it has unless that is taken.
type Owner = (String, PathBuf);

/// The file of a note or attachment, and its line in the ledger.
#[derive(Clone, Serialize, Deserialize)]
pub struct LedgerEntry {
    version: u32,
    owner: Owner,
    pub path: PathBuf,
    /// Of the file as we wrote it.
    hash: String,
}

/// Paths are relative to its root.
pub struct Vault {
    root: PathBuf,
    /// The files of earlier exports that are still as we wrote them.
    ours: BTreeMap<Owner, LedgerEntry>,
    ledger: File,
    folders: HashMap<(PathBuf, String), PathBuf>,
    /// Folded, as a file system that ignores case sees them.
    taken: HashSet<String>,
    /// The last number given to each name, so that many equal titles cost linear time.
    numbers: HashMap<String, usize>,
    /// Folders that may have become empty.
    left: Vec<PathBuf>,
    _turn: File,
}

impl Vault {
    pub fn open(root: &Path) -> io::Result<Self> {
        fs::create_dir_all(root)?;
        let turn = File::open(root)?;
        turn.lock()?;
        let lines = fs::read(root.join(LEDGER)).unwrap_or_default();
        let entries = lines
            .split(|byte| *byte == b'\n')
            .filter_map(|line| serde_json::from_slice::<LedgerEntry>(line).ok());
        let intact = entries.filter(|entry| entry.is_plausible(root) && entry.is_unedited(root));
        let ours: BTreeMap<_, _> = intact.map(|entry| (entry.owner.clone(), entry)).collect();

        let mut ledger = Draft::new(root.join(DRAFT))?;
        ours.values()
            .try_for_each(|entry| entry.add_to(&mut ledger.file))?;
        Ok(Self {
            root: root.to_owned(),
            ledger: ledger.put(&root.join(LEDGER))?,
            ours,
            folders: HashMap::new(),
            taken: HashSet::new(),
            numbers: HashMap::new(),
            left: Vec::new(),
            _turn: turn,
        })
    }

    pub fn has(&self, id: &str, wanted: &Path) -> bool {
        self.ours.contains_key(&(id.to_owned(), wanted.to_owned()))
    }

    /// The files whose note or attachment fails a test.
    pub fn stale(&self, is_live: impl Fn(&str) -> bool) -> Vec<LedgerEntry> {
        self.ours
            .values()
            .filter(|entry| !is_live(&entry.owner.0))
            .cloned()
            .collect()
    }

    pub fn remove(&mut self, entry: &LedgerEntry) -> io::Result<()> {
        self.ours.remove(&entry.owner);
        self.left.extend(entry.path.parent().map(Path::to_owned));
        if entry.is_unedited(&self.root) {
            fs::remove_file(self.root.join(&entry.path))
        } else {
            Ok(())
        }
    }

    /// Removes what `id` had under other names, in the same format. Gives how many files that was.
    pub fn remove_former(&mut self, id: &str, wanted: &[PathBuf]) -> io::Result<usize> {
        let own = self
            .ours
            .range((id.to_owned(), PathBuf::new())..)
            .take_while(|((owner, _), _)| owner == id);
        let is_former = |path: &PathBuf| {
            let has_same_format = |new: &PathBuf| {
                path.extension()
                    .is_none_or(|own| Some(own) == new.extension())
            };
            !wanted.contains(path) && wanted.iter().any(has_same_format)
        };
        let former: Vec<LedgerEntry> = own
            .filter(|((_, path), _)| is_former(path))
            .map(|(_, entry)| entry.clone())
            .collect();
        former.iter().try_for_each(|entry| self.remove(entry))?;
        Ok(former.len())
    }

    /// The folder for a path of names. It never goes through a link, and is made by the first write.
    pub fn folder<'a>(&mut self, names: impl IntoIterator<Item = &'a String>) -> PathBuf {
        let mut path = PathBuf::new();
        for name in names {
            let key = (path, name.clone());
            if !self.folders.contains_key(&key) {
                let free = self.free_name(&key.0, &safe_name(name), "", fs::Metadata::is_dir);
                self.folders.insert(key.clone(), free);
            }
            path = self.folders[&key].clone();
        }
        path
    }

    /// The file that `id` had at an earlier export, or else a new one: its own name, or that with a number.
    pub fn reserve(&mut self, id: &str, wanted: &Path) -> LedgerEntry {
        let owner = (id.to_owned(), wanted.to_owned());
        if let Some(entry) = self.ours.get(&owner)
            && self.taken.insert(folded(&entry.path))
        {
            return entry.clone();
        }
        let name = wanted.file_name().unwrap_or_default().to_string_lossy();
        let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
        let path = self.free_name(wanted.parent().unwrap_or(wanted), stem, extension, |_| {
            false
        });
        LedgerEntry {
            version: 1,
            owner,
            path,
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

    /// The file appears whole or not at all, with the note's dates.
    pub fn write(
        &mut self,
        entry: &LedgerEntry,
        content: &mut dyn Read,
        note: &Header,
    ) -> io::Result<()> {
        let whole = self.root.join(&entry.path);
        self.left.extend(entry.path.parent().map(Path::to_owned));
        fs::create_dir_all(whole.parent().unwrap_or(&self.root))?;
        let mut draft = Draft::new(self.root.join(DRAFT))?;
        io::copy(content, &mut draft.file)?;
        draft.file.set_times(times_of(note))?;
        let written = LedgerEntry {
            hash: hash(&self.root.join(DRAFT))?,
            ..entry.clone()
        };
        if whole.symlink_metadata().is_ok() && !entry.is_unedited(&self.root) {
            return Err(io::ErrorKind::AlreadyExists.into());
        }
        if written.hash != entry.hash {
            written.add_to(&mut self.ledger)?;
        }
        draft.put(&whole).map(drop)
    }

    /// Removes the folders that this export has left empty.
    pub fn close(mut self) {
        self.left.sort();
        self.left.dedup();
        for folder in self.left.iter().flat_map(|folder| folder.ancestors()) {
            if !folder.as_os_str().is_empty() {
                let _ = fs::remove_dir(self.root.join(folder));
            }
        }
    }
}

impl LedgerEntry {
    /// Anyone may have edited the ledger, so it must name a file inside the folder, beside the one wanted.
    fn is_plausible(&self, root: &Path) -> bool {
        let is_beside = self
            .path
            .file_name()
            .is_some_and(|name| self.owner.1.with_file_name(name) == self.path);
        let goes_down = self
            .path
            .components()
            .all(|name| matches!(name, Component::Normal(_)));
        let mut steps = self
            .path
            .ancestors()
            .filter(|step| !step.as_os_str().is_empty());
        is_beside && goes_down && !steps.any(|step| root.join(step).is_symlink())
    }

    fn is_unedited(&self, root: &Path) -> bool {
        let whole = root.join(&self.path);
        !self.hash.is_empty()
            && !whole.is_symlink()
            && whole.is_file()
            && hash(&whole).is_ok_and(|now| now == self.hash)
    }

    fn add_to(&self, ledger: &mut impl Write) -> io::Result<()> {
        ledger.write_all((serde_json::to_string(self)? + "\n").as_bytes())
    }
}

fn times_of(note: &Header) -> FileTimes {
    let system_time =
        |time: Timestamp| SystemTime::try_from(time).unwrap_or(SystemTime::UNIX_EPOCH);
    let times = FileTimes::new().set_modified(system_time(note.modified));
    #[cfg(target_os = "macos")]
    let times = std::os::macos::fs::FileTimesExt::set_created(times, system_time(note.created));
    times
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
