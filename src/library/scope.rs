//! Which folders this process may read and change. A `View` holds only notes that may be read.

use itertools::Itertools;

use super::Library;
use crate::base::error::{Code, Error, Result, some_of};
use crate::config::{Limits, Secrets, Settings};
use crate::note::{FolderPath, Outline};
use crate::text::case::{same_name, same_spelling};

/// An empty list of folders is the whole library.
#[derive(Clone)]
pub struct Scope {
    pub(super) read: Vec<FolderPath>,
    write: Vec<FolderPath>,
    /// The write folders of the server itself. A bridge cannot add to them.
    named_by_user: Vec<FolderPath>,
}

impl Scope {
    pub(super) fn new(settings: &Settings) -> Self {
        Self {
            read: settings.read_folders.clone(),
            write: settings.write_folders.clone(),
            named_by_user: settings.write_folders.clone(),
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
            named_by_user: respelled(&self.named_by_user),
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

    /// Whether the user has named this shared place for changes. To name a private folder above it is not that.
    pub fn names_shared(&self, path: &FolderPath, is_shared: impl Fn(&FolderPath) -> bool) -> bool {
        let mut roots = self.named_by_user.iter();
        roots.any(|root| {
            path.is(root, same_spelling) || (path.is_within(root, same_spelling) && is_shared(root))
        })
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

/// The folders that lie in both, where none is the whole library. `None` if no folder does.
fn common(own: &[FolderPath], asked: &[FolderPath]) -> Option<Vec<FolderPath>> {
    if own.is_empty() || asked.is_empty() {
        return Some([own, asked].concat());
    }
    let deeper = |(own, asked): (&FolderPath, &FolderPath)| {
        if own.is_within(asked, same_name) {
            return Some(own.clone());
        }
        // With the server's own spelling, so that no look-alike of its folder gets in.
        let below = asked
            .0
            .get(own.0.len()..)
            .filter(|_| asked.is_within(own, same_name))?;
        Some(FolderPath([&own.0, below].concat()))
    };
    let both = own
        .iter()
        .cartesian_product(asked)
        .filter_map(deeper)
        .collect_vec();
    (!both.is_empty()).then_some(both)
}

impl Library {
    /// The same notes, with only what both its own settings and `limits` allow. The flag says
    /// whether any folder is left to change.
    pub fn narrowed(&self, limits: &Limits) -> Result<(Self, bool)> {
        let read = common(&self.scope.read, &limits.read_folders).ok_or_else(|| {
            Error::new(
                Code::InvalidSettings,
                "`applenotes serve` may read none of these read folders.",
                format!(
                    "Name folders inside its own: {}.",
                    some_of(&self.scope.read)
                ),
            )
        })?;
        let asked_to_write = match limits.write_folders.as_slice() {
            [] => &limits.read_folders,
            named => named,
        };
        let write = match self.scope.write.is_empty() && limits.write_folders.is_empty() {
            true => Some(Vec::new()),
            false => common(self.scope.write_roots(), asked_to_write),
        };
        let (mut library, may_write) = (self.clone(), write.is_some());
        library.settings.read_folders.clone_from(&read);
        library.settings.secrets = self
            .settings
            .secrets
            .max(limits.secrets.unwrap_or(Secrets::Show));
        library.scope.read = read;
        library.scope.write = write.unwrap_or_else(|| self.scope.write.clone());
        Ok((library, may_write))
    }

    /// Refuses an entry of `exclude_folders` that hides nothing. If the store cannot be read, each call says that instead.
    pub fn check_exclusions(&self) -> Result<()> {
        let Ok(Some(entry)) = self.syncer.idle_exclusion() else {
            return Ok(());
        };
        let folders = self.outline()?.folders;
        let choices = folders
            .iter()
            .filter(|folder| !folder.trash && !folder.smart);
        let paths = choices
            .map(|folder| folder.path.to_string())
            .sorted()
            .dedup();
        Err(Error::new(
            Code::InvalidSettings,
            format!(
                "exclude_folders has \"{entry}\", which matches no folder that holds notes, and so would hide nothing."
            ),
            format!(
                "Correct it in {}. The folders are: {}.",
                self.settings.file.path.display(),
                paths.format(", ")
            ),
        ))
    }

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
