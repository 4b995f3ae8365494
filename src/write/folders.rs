//! Makes and deletes folders.

use std::path::PathBuf;

use itertools::Itertools;
use jiff::Timestamp;

use super::destination::account_named;
use super::{Editor, content};
use crate::app::{App, Failure, ObjectKind};
use crate::base::error::{Code, Error, Result, some_of};
use crate::base::files;
use crate::base::limits::FOLDER_DEPTH;
use crate::library::Place;
use crate::library::history::FolderChange;
use crate::note::{Account, Folder, FolderPath, Outline};
use crate::store::{Write, is_mail_id};
use crate::sync;
use crate::text::case::same_spelling;

impl Editor<'_> {
    /// The folder, and whether it is new.
    pub fn create_folder(&self, place: &Place) -> Result<(Folder, bool)> {
        let outline = self.outline()?;
        let account = self.named_account(&outline, place)?;
        let path = self.respelled(&outline, &required_path(place)?, account);
        self.scope().check_write(&path)?;
        // The answer would say whether a hidden folder exists.
        if !self.may_know_of(&path) {
            let readable = some_of(&self.library.settings().read_folders);
            return Err(Error::new(
                Code::NotAllowed,
                "That is outside the folders that this server may read.",
                format!("It may read: {readable}."),
            ));
        }
        self.make_folders(&outline, &path, account)
    }

    /// Makes each folder of the path that is missing. Gives the last, and whether it is new.
    pub(super) fn make_folders(
        &self,
        outline: &Outline,
        path: &FolderPath,
        account: Option<&Account>,
    ) -> Result<(Folder, bool)> {
        self.check_new_path(path)?;
        let account = account.or_else(|| account_with_most_of(path, outline));
        let account = self.account_or_default(outline, account)?;

        let mut path_so_far = FolderPath::default();
        let mut parent: Option<Folder> = None;
        let mut is_new = false;
        for name in &path.0 {
            path_so_far.0.push(name.clone());
            let is_it = |folder: &&Folder| {
                folder.account == account.name && folder.path.is(&path_so_far, same_spelling)
            };
            let known = outline.folders.iter().find(is_it);
            is_new = known.is_none();
            let folder = match known {
                Some(known) => known.clone(),
                None => self.add_folder(account, parent.as_ref(), name)?,
            };
            self.check_ordinary(&folder)?;
            parent = Some(folder);
        }
        Ok((parent.expect("a path has a name"), is_new))
    }

    fn check_new_path(&self, path: &FolderPath) -> Result<()> {
        self.scope().check_write(path)?;
        for name in &path.0 {
            content::check_name(name, "folder name")?;
        }
        if path.0.len() >= FOLDER_DEPTH {
            return Err(Error::argument(
                "The path is too deep.",
                format!("Use fewer than {FOLDER_DEPTH} names."),
            ));
        }
        if sync::is_excluded(&self.library.index_settings()?.exclude_folders, path) {
            return Err(Error::new(
                Code::NotAllowed,
                "The settings keep this server out of that folder.",
                "Use another.",
            ));
        }
        Ok(())
    }

    fn add_folder(&self, account: &Account, parent: Option<&Folder>, name: &str) -> Result<Folder> {
        let (kind, above) = match parent {
            Some(parent) => (ObjectKind::Folder, &parent.id),
            None => (ObjectKind::Account, &account.id),
        };
        let above = self.store().script_id(above)?;
        let mut path = parent.map(|parent| parent.path.clone()).unwrap_or_default();
        path.0.push(name.to_owned());
        let mut folder = Folder {
            parent_id: parent.map(|parent| parent.id.clone()),
            path,
            account: account.name.clone(),
            shared: parent.is_some_and(|parent| parent.shared),
            ..Folder::default()
        };
        self.check_sharing_of_folder(&folder)?;
        folder.id = self.recorded(&folder, true, |app| app.create_folder(kind, &above, name))?;
        self.store().remember(Write::FolderCreated(folder.clone()));
        if self.store().is_scripted() {
            let mut ids = self.made_folders();
            ids.push(folder.id.clone());
            files::write_json(&self.made_folders_file(), &ids)?;
        }
        Ok(folder)
    }

    pub(super) fn made_by_us(&self, folder: &Folder) -> bool {
        self.made_folders().contains(&folder.id)
    }

    /// The ids of the folders that we made while notes were read through Notes.app.
    fn made_folders(&self) -> Vec<String> {
        files::read_json(&self.made_folders_file()).unwrap_or_default()
    }

    fn made_folders_file(&self) -> PathBuf {
        self.library.index_file("folders")
    }

    pub fn delete_folder(&self, place: &Place) -> Result<Folder> {
        self.check_not_scripted("deleting a folder")?;
        let outline = self.outline()?;
        let path = required_path(place)?;
        let folder = self.existing(&outline, &path, self.named_account(&outline, place)?)?;
        self.remove_folder(&folder)?;
        Ok(folder)
    }

    pub(super) fn remove_folder(&self, folder: &Folder) -> Result<()> {
        self.check_not_scripted("deleting a folder")?;
        self.scope().check_write(&folder.path)?;
        let is_special = folder.default || folder.shared || folder.smart || folder.trash;
        if is_special || is_mail_id(&folder.id) {
            return Err(Error::new(
                Code::NotAllowed,
                "Only an ordinary folder can be deleted: no default, shared, smart or mail folder, nor Recently Deleted.",
                "Delete it in Notes.app.",
            ));
        }
        if !self.library.census()?.is_empty(folder) {
            return Err(Failure::NotEmpty.of_read());
        }
        let id = self.store().script_id(&folder.id)?;
        self.recorded(folder, false, |app| app.delete_folder(&id))?;
        self.store().remember(Write::FolderDeleted(folder.clone()));
        Ok(())
    }

    /// Makes a change after it is on record for an undo.
    fn recorded<T>(
        &self,
        folder: &Folder,
        was_created: bool,
        change: impl FnOnce(&App) -> Result<T>,
    ) -> Result<T> {
        let app = self.app()?;
        if self.is_undoing.get() {
            return change(app);
        }
        let record = FolderChange {
            call: self.call.clone(),
            made: Timestamp::now(),
            account: folder.account.clone(),
            path: folder.path.clone(),
            was_created,
        };
        self.library.record_folder_change(record.clone())?;
        let outcome = change(app);
        if matches!(&outcome, Err(error) if error.code != Code::OutcomeUnknown) {
            self.library.forget_folder_change(&record)?;
        }
        outcome
    }
}

/// The account that has most of the path already, if only one has.
fn account_with_most_of<'o>(path: &FolderPath, outline: &'o Outline) -> Option<&'o Account> {
    let is_on_the_way =
        |folder: &&Folder| path.is_within(&folder.path, same_spelling) && !is_mail_id(&folder.id);
    let on_the_way = outline.folders.iter().filter(is_on_the_way);
    let deepest = on_the_way.max_set_by_key(|folder| folder.path.0.len());
    let mut accounts = deepest.iter().map(|folder| &folder.account);
    account_named(outline, accounts.all_equal_value().ok()?)
}

fn required_path(place: &Place) -> Result<FolderPath> {
    let path = place
        .folder
        .as_deref()
        .map(FolderPath::parse)
        .filter(|path| !path.0.is_empty());
    path.ok_or_else(|| {
        Error::argument(
            "The argument folder is missing.",
            "Give its path, such as Work/Plans.",
        )
    })
}
