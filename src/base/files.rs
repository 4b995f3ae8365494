//! Small operations on the files that we keep.

use std::fs::{self, DirBuilder, Permissions};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::base::error::{Error, Result};

/// Creates a folder that only its owner can enter, or makes an existing one so.
pub fn private_folder(path: &Path) -> Result<()> {
    const STICKY: u32 = 0o1000;
    DirBuilder::new()
        .recursive(true)
        .mode(0o700)
        .create(path)
        .map_err(Error::io(path))?;
    let mode = fs::metadata(path).map_err(Error::io(path))?.mode();
    // A sticky folder, such as /tmp, is everyone's and not ours to close.
    if mode & 0o077 != 0 && mode & STICKY == 0 {
        fs::set_permissions(path, Permissions::from_mode(0o700)).map_err(Error::io(path))?;
    }
    Ok(())
}

/// Replaces a file in one step, so that a reader or a crash sees the old content or the new.
pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    let write = || -> std::io::Result<()> {
        let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
        file.write_all(&serde_json::to_vec(value)?)?;
        file.as_file().sync_data()?;
        file.persist(path)?;
        Ok(())
    };
    write().map_err(Error::io(path))
}

/// `None` when the file is missing or damaged. For files that can be made again.
pub fn read_json<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

/// Removes a file or a folder, if it is there.
pub fn remove(path: &Path) -> Result<()> {
    let removed = if path.is_dir() {
        fs::remove_dir_all(path)
    } else {
        fs::remove_file(path)
    };
    match removed {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(Error::io(path)(error)),
        _ => Ok(()),
    }
}

/// The paths in a folder; none if it is missing.
pub fn children(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .collect()
}

/// Removes everything in a folder whose name `keep` rejects.
pub fn sweep(folder: &Path, keep: impl Fn(&str) -> bool) -> Result<()> {
    children(folder)
        .iter()
        .filter(|path| !keep(&path.file_name().unwrap_or_default().to_string_lossy()))
        .try_for_each(|path| remove(path))
}

/// Changes whenever a file is written to or replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Identity {
    inode: u64,
    pub bytes: u64,
    modified: (i64, i64),
}

impl Identity {
    pub fn of(path: &Path) -> std::io::Result<Self> {
        let file = fs::metadata(path)?;
        Ok(Self {
            inode: file.ino(),
            bytes: file.len(),
            modified: (file.mtime(), file.mtime_nsec()),
        })
    }
}

/// The files of a package folder, by their paths within it. Links are not followed.
pub fn in_package(package: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(package)
        .min_depth(1)
        .sort_by_file_name();
    let files = entries
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file());
    files
        .filter_map(|file| Some(file.path().strip_prefix(package).ok()?.to_owned()))
        .collect()
}

/// Of a file, or of each file of a package.
pub fn identities(path: &Path) -> Vec<Identity> {
    if path.is_file() {
        return Identity::of(path).into_iter().collect();
    }
    in_package(path)
        .iter()
        .flat_map(|name| Identity::of(&path.join(name)))
        .collect()
}

/// With links resolved. The file itself may be gone, or not there yet.
pub fn real_path(file: &Path) -> PathBuf {
    if let Ok(real) = file.canonicalize() {
        return real;
    }
    let real_folder = file.parent().and_then(|folder| folder.canonicalize().ok());
    match (real_folder, file.file_name()) {
        (Some(folder), Some(name)) => folder.join(name),
        _ => file.to_owned(),
    }
}
