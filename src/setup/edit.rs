//! A planned change to one file.

use std::fs::Permissions;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::report::Change;
use crate::base::error::{Error, Result};
use crate::base::files;

const BYTE_ORDER_MARK: char = '\u{feff}';

pub struct Edit {
    pub path: PathBuf,
    before: Option<String>,
    /// `None` removes the file.
    after: Option<String>,
}

impl Edit {
    /// `change` sees the text without a byte-order mark and with plain line ends. The file keeps its own.
    pub fn of(path: PathBuf, change: impl FnOnce(&str) -> Result<Option<String>>) -> Result<Self> {
        let before = match std::fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            read => Some(read.map_err(Error::io(&path))?),
        };
        let text = before.as_deref().unwrap_or_default();
        let plain = text
            .trim_start_matches(BYTE_ORDER_MARK)
            .replace("\r\n", "\n");
        let after = match change(&plain)? {
            Some(changed) if changed == plain => before.clone(),
            Some(changed) => Some(in_style_of(text, changed)),
            None => None,
        };
        Ok(Self {
            path,
            before,
            after,
        })
    }

    /// Keeps what this edit replaces, in a new file beside it.
    pub fn backup(&self) -> Option<Self> {
        if self.change() != Change::Updated {
            return None;
        }
        let mut paths = (1..).map(|number| self.path.with_added_extension(format!("{number}.bak")));
        Some(Self {
            path: paths.find(|path| path.symlink_metadata().is_err())?,
            before: None,
            after: self.before.clone(),
        })
    }

    pub fn change(&self) -> Change {
        match (&self.before, &self.after) {
            (before, after) if before == after => Change::Unchanged,
            (None, _) => Change::Created,
            (_, None) => Change::Removed,
            _ => Change::Updated,
        }
    }

    pub fn apply(&self) -> Result<()> {
        match &self.after {
            _ if self.before == self.after => Ok(()),
            Some(text) => replace(&self.path, text.as_bytes(), None).map_err(Error::io(&self.path)),
            None => files::remove(&self.path),
        }
    }
}

/// Gives `text` the line ends and the byte-order mark of `original`.
fn in_style_of(original: &str, mut text: String) -> String {
    if original.contains("\r\n") {
        text = text.replace('\n', "\r\n");
    }
    if original.starts_with(BYTE_ORDER_MARK) {
        text.insert(0, BYTE_ORDER_MARK);
    }
    text
}

/// In one step, and through any link: people keep these files in other places. Unless
/// `permissions` are given, the file keeps its own.
pub fn replace(
    path: &Path,
    content: &[u8],
    permissions: Option<Permissions>,
) -> std::io::Result<()> {
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let folder = path.parent().unwrap_or(&path);
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(content)?;
    let kept = path.metadata().ok().map(|old| old.permissions());
    if let Some(permissions) = permissions.or(kept) {
        file.as_file().set_permissions(permissions)?;
    }
    file.as_file().sync_all()?;
    Ok(file.persist(&path).map(drop)?)
}
