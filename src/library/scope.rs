//! Which folders this process may read and change. A `View` holds only notes that may be read.

use super::Library;
use crate::base::error::{Code, Error, Result, some_of};
use crate::config::Settings;
use crate::note::{FolderPath, Outline};
use crate::text::case::same_spelling;

/// An empty list of folders is the whole library.
#[derive(Clone)]
pub struct Scope {
    pub(super) read: Vec<FolderPath>,
    write: Vec<FolderPath>,
}

impl Scope {
    pub(super) fn new(settings: &Settings) -> Self {
        Self {
            read: settings.read_folders.clone(),
            write: settings.write_folders.clone(),
        }
    }

    /// With the folders' own quotes and dashes. A folder that is spelled as in the settings is the
    /// one meant, so its look-alike stays outside.
    pub(super) fn respelled(&self, outline: &Outline) -> Self {
        let known: Vec<&FolderPath> = outline.folders.iter().map(|folder| &folder.path).collect();
        let respelled = |roots: &[FolderPath]| -> Vec<FolderPath> {
            roots.iter().map(|root| root.respelled(&known)).collect()
        };
        Self {
            read: respelled(&self.read),
            write: respelled(&self.write),
        }
    }

    /// Whether every folder may be read.
    pub fn is_whole(&self) -> bool {
        self.read.is_empty()
    }

    pub fn may_read(&self, path: &FolderPath) -> bool {
        path.is_in_scope(&self.read)
    }

    pub fn may_write(&self, path: &FolderPath) -> bool {
        path.is_in_scope(self.write_roots())
    }

    /// The folders that the user named for changes.
    pub fn write_folders(&self) -> &[FolderPath] {
        &self.write
    }

    /// The folders that may be changed. With no write folder, those that may be read.
    pub fn write_roots(&self) -> &[FolderPath] {
        if self.write.is_empty() {
            &self.read
        } else {
            &self.write
        }
    }

    pub fn check_write(&self, path: &FolderPath) -> Result<()> {
        if self.may_write(path) {
            return Ok(());
        }
        Err(Error::new(
            Code::NotAllowed,
            "That is outside the folders that this server may change.",
            format!(
                "It may change: {}. The user sets these with --write-folder.",
                some_of(self.write_roots())
            ),
        ))
    }
}

impl Library {
    /// The scope to test paths against. If the store cannot be read, it is as the settings spell it.
    pub fn current_scope(&self) -> Scope {
        if self.scope.write_roots().is_empty() {
            return self.scope.clone();
        }
        let outline = self.store().scan(drop).map(|scan| scan.outline);
        self.scope.respelled(&outline.unwrap_or_default())
    }

    /// Refuses a read folder that does not exist. If the store cannot be read, each call says that instead.
    pub fn check_scope(&self) -> Result<()> {
        if self.scope.is_whole() {
            return Ok(());
        }
        let Ok(outline) = self.syncer.outline() else {
            return Ok(());
        };
        let scope = self.scope.respelled(&outline);
        let existing = outline.folders.iter().map(|folder| &folder.path);
        // A write folder is made when it is first used.
        let known: Vec<&FolderPath> = existing.chain(&scope.write).collect();
        let is_unknown =
            |root: &&FolderPath| !known.iter().any(|path| path.is_within(root, same_spelling));
        let Some(unknown) = scope.read.iter().find(is_unknown) else {
            return Ok(());
        };
        let choices = outline
            .folders
            .iter()
            .filter(|folder| !folder.trash)
            .map(|folder| &folder.path);
        Err(Error::new(
            Code::InvalidSettings,
            format!("There is no folder \"{unknown}\" to read."),
            format!("Give a whole path, one of: {}.", some_of(choices)),
        ))
    }
}
