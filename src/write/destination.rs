//! Finds the folder and the account that a change is meant for.

use itertools::Itertools;

use super::{Editor, mail_is_read_only};
use crate::base::error::{Code, Error, Result, some_of};
use crate::library::Place;
use crate::note::{Account, Folder, FolderPath, Outline};
use crate::store::is_mail_id;
use crate::text::case::{self, Compare, same_spelling};

impl Editor<'_> {
    /// Every folder that is not excluded. A write folder, and those above it, need not be readable.
    pub(super) fn outline(&self) -> Result<Outline> {
        self.library.sync_text()?;
        self.library.outline()
    }

    /// Where a note is to go. A write folder that is missing is made.
    pub(super) fn destination(&self, place: &Place) -> Result<Folder> {
        let outline = self.outline()?;
        let account = self.named_account(&outline, place)?;
        let path = match (&place.folder, self.scope().write_roots()) {
            (Some(named), _) => FolderPath::parse(named),
            (None, []) => return self.default_folder(&outline, account),
            (None, [only]) => only.clone(),
            (None, several) => {
                return Err(Error::argument(
                    "Several folders may be written to, so folder is required.",
                    format!("Use one of: {}.", some_of(several)),
                ));
            }
        };
        let to_make = self.respelled(&outline, &path, account);
        let may_make = self.is_write_folder(&to_make, same_spelling);
        let folder = match self.existing(&outline, &path, account) {
            Err(error) if error.code == Code::NotFound && may_make => {
                let (made, _) = self.make_folders(&outline, &to_make, account)?;
                made
            }
            found => found?,
        };
        self.check_ordinary(&folder)?;
        // Scripts cannot tell an empty smart folder from an ordinary one, and only we can vouch for a new one.
        let is_surely_ordinary = folder.default
            || self.store().is_surely_ordinary(&folder.id)?
            || self.made_by_us(&folder);
        if !is_surely_ordinary {
            return Err(Error::new(
                Code::NotAllowed,
                "With source = \"automation\", that folder cannot be told from a smart one or the trash, where a note would be lost.",
                "If it is an ordinary folder, put one note there in Notes.app first.",
            ));
        }
        Ok(folder)
    }

    fn default_folder(&self, outline: &Outline, account: Option<&Account>) -> Result<Folder> {
        let account = self.account_or_default(outline, account)?;
        let own = outline
            .folders
            .iter()
            .filter(|folder| folder.account == account.name)
            .collect_vec();
        match own.iter().copied().find(|folder| folder.default) {
            Some(default) => Ok(default.clone()),
            None => Err(self.unclear(Code::NotFound, "The account has no default folder.", &own)),
        }
    }

    /// The folder with this whole path, or else the one whose path ends so.
    pub(super) fn existing(
        &self,
        outline: &Outline,
        path: &FolderPath,
        account: Option<&Account>,
    ) -> Result<Folder> {
        let known = outline
            .folders
            .iter()
            .filter(|folder| account.is_none_or(|account| folder.account == account.name))
            .filter(|folder| self.may_know_of(&folder.path))
            .collect_vec();
        let mut found = case::closest(|same| {
            let mut found = known.clone();
            found.retain(|folder| folder.path.is(path, same));
            if found.is_empty() && !self.is_write_folder(path, same) {
                found.extend(
                    known
                        .iter()
                        .filter(|folder| folder.path.ends_with(path, same)),
                );
            }
            found
        });
        if found.iter().any(|folder| self.is_writable(folder)) {
            found.retain(|folder| self.is_writable(folder));
        }
        match found[..] {
            [only] => {
                self.scope().check_write(&only.path)?;
                Ok(only.clone())
            }
            [] => {
                let cause = format!("There is no folder \"{path}\"; create-folder makes one.");
                Err(self.unclear(Code::NotFound, &cause, &known))
            }
            _ => {
                let cause = format!("Several folders match \"{path}\".");
                Err(self.unclear(Code::Ambiguous, &cause, &found))
            }
        }
    }

    /// With the quotes and dashes of the folders that exist, so that none gets a look-alike beside it.
    pub(super) fn respelled(
        &self,
        outline: &Outline,
        path: &FolderPath,
        account: Option<&Account>,
    ) -> FolderPath {
        let existing = outline
            .folders
            .iter()
            .filter(|folder| account.is_none_or(|account| folder.account == account.name))
            .map(|folder| &folder.path);
        path.respelled(&existing.chain(self.scope().write_folders()).collect_vec())
    }

    /// Whether the caller may learn that this folder exists.
    pub(super) fn may_know_of(&self, path: &FolderPath) -> bool {
        self.scope().may_read(path) || self.is_write_folder(path, same_spelling)
    }

    fn is_write_folder(&self, path: &FolderPath, same: Compare) -> bool {
        self.scope()
            .write_folders()
            .iter()
            .any(|root| root.is(path, same))
    }

    fn is_writable(&self, folder: &Folder) -> bool {
        self.scope().may_write(&folder.path) && !is_mail_id(&folder.id)
    }

    /// An error that lists those of the candidates that a note could go to.
    fn unclear(&self, code: Code, cause: &str, candidates: &[&Folder]) -> Error {
        let usable = candidates
            .iter()
            .filter(|folder| self.is_writable(folder) && !folder.trash && !folder.smart)
            .map(|folder| format!("{} (account {})", folder.path, folder.account))
            .sorted();
        Error::new(
            code,
            cause,
            format!("Pass folder and account as one of: {}.", some_of(usable)),
        )
    }

    pub(super) fn check_ordinary(&self, folder: &Folder) -> Result<()> {
        match folder {
            _ if is_mail_id(&folder.id) => Err(mail_is_read_only()),
            Folder { smart: true, .. } => Err(Error::new(
                Code::NotAllowed,
                format!(
                    "\"{}\" is a smart folder. Notes hides or deletes what is put there.",
                    folder.path
                ),
                "Use an ordinary folder.",
            )),
            Folder { trash: true, .. } => Err(Error::new(
                Code::NotAllowed,
                "That is Recently Deleted.",
                "Use an ordinary folder, or delete-notes.",
            )),
            _ => Ok(()),
        }
    }

    pub(super) fn named_account<'o>(
        &self,
        outline: &'o Outline,
        place: &Place,
    ) -> Result<Option<&'o Account>> {
        let name = place.account_name(&self.view)?;
        Ok(name.and_then(|name| account_named(outline, name)))
    }

    /// The default account of Notes may be one of mail, which we do not write to.
    pub(super) fn account_or_default<'o>(
        &self,
        outline: &'o Outline,
        named: Option<&'o Account>,
    ) -> Result<&'o Account> {
        let is_writable = |account: &&Account| !is_mail_id(&account.id);
        let writable = || outline.accounts.iter().filter(is_writable);
        let default_name = self.default_account()?;
        named
            .or_else(|| writable().find(|account| account.name == default_name))
            .or_else(|| writable().find(|account| account.kind == "icloud"))
            .or_else(|| writable().next())
            .filter(is_writable)
            .ok_or_else(mail_is_read_only)
    }
}

pub fn account_named<'o>(outline: &'o Outline, name: &str) -> Option<&'o Account> {
    outline.accounts.iter().find(|account| account.name == name)
}
