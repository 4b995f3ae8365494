//! Finds, makes and deletes folders.

use itertools::Itertools;
use serde_json::json;

use super::{Editor, content, mail_is_read_only};
use crate::app::{CREATE_FOLDER, DELETE_FOLDER, Failure};
use crate::base::error::{Code, Error, Result, some_of};
use crate::base::limits::FOLDER_DEPTH;
use crate::library::Place;
use crate::note::{Account, Folder, FolderPath, Outline};
use crate::store::{Write, is_mail_id};

impl Editor<'_> {
    /// Every folder that is not excluded. A write folder, and those above it, need not be readable.
    fn outline(&self) -> Result<Outline> {
        Ok(self.library.syncer.text()?.commit.state.outline.clone())
    }

    /// Where a note is to go. A write folder that is missing is made.
    pub(super) fn destination(&self, place: &Place) -> Result<Folder> {
        let roots = &self.library.settings().write_folders;
        let (outline, named) = (
            self.outline()?,
            place.folder.as_deref().map(FolderPath::parse),
        );
        let account = self.named_account(&outline, place)?;
        let path = match (
            named,
            if roots.is_empty() {
                self.scope()
            } else {
                roots
            },
        ) {
            (Some(path), _) => path,
            (None, [only]) => only.clone(),
            (None, []) => {
                let account = self.account_or_default(&outline, account)?;
                let own = || {
                    outline
                        .folders
                        .iter()
                        .filter(|folder| folder.account == account.name)
                };
                let default = own().find(|folder| folder.default).cloned();
                return default.ok_or_else(|| {
                    self.unclear(Code::NotFound, "The account has no default folder.", own())
                });
            }
            (None, several) => {
                return Err(Error::argument(
                    "Several folders may be written to, so folder is required.",
                    format!("Use one of: {}.", some_of(several)),
                ));
            }
        };
        let folder = match self.existing(&outline, &path, account) {
            Err(error) if error.code == Code::NotFound && self.is_write_root(&path) => {
                self.make(&outline, &path, account)?.0
            }
            found => found?,
        };
        self.check_ordinary(&folder)?;
        // Scripts cannot tell an empty smart folder from an ordinary one, and only we can vouch for a new one.
        if !folder.default
            && !self.store().is_surely_ordinary(&folder.id)?
            && !self.made_by_us(&folder)
        {
            return Err(Error::new(
                Code::NotAllowed,
                "With source = \"automation\", that folder cannot be told from a smart one or the trash, where a note would be lost.",
                "If it is an ordinary folder, put one note there in Notes.app first.",
            ));
        }
        Ok(folder)
    }

    fn made_folders(&self) -> std::path::PathBuf {
        self.library.syncer.index.beside("folders")
    }

    fn made_by_us(&self, folder: &Folder) -> bool {
        crate::base::files::read_json::<Vec<String>>(&self.made_folders())
            .is_some_and(|ids| ids.contains(&folder.id))
    }

    /// A whole path, or else the end of one.
    fn existing(
        &self,
        outline: &Outline,
        path: &FolderPath,
        account: Option<&Account>,
    ) -> Result<Folder> {
        let in_account = outline
            .folders
            .iter()
            .filter(|folder| account.is_none_or(|account| folder.account == account.name));
        let known = in_account
            .filter(|folder| self.is_readable(folder) || self.is_write_root(&folder.path))
            .collect_vec();
        let mut found = known
            .iter()
            .copied()
            .filter(|folder| folder.path.is(path))
            .collect_vec();
        if found.is_empty() && !self.is_write_root(path) {
            found = known
                .iter()
                .copied()
                .filter(|folder| folder.path.ends_with(path))
                .collect();
        }
        if found.iter().any(|folder| self.is_writable(folder)) {
            found.retain(|folder| self.is_writable(folder));
        }
        match found[..] {
            [only] => self.check_scope(&only.path).map(|()| only.clone()),
            [] => Err(self.unclear(
                Code::NotFound,
                &format!("There is no folder \"{path}\"; create-folder makes one."),
                known.into_iter(),
            )),
            _ => Err(self.unclear(
                Code::Ambiguous,
                &format!("Several folders match \"{path}\"."),
                found.into_iter(),
            )),
        }
    }

    fn is_write_root(&self, path: &FolderPath) -> bool {
        self.library
            .settings()
            .write_folders
            .iter()
            .any(|root| root.is(path))
    }

    fn is_readable(&self, folder: &Folder) -> bool {
        folder
            .path
            .is_in_scope(&self.library.settings().read_folders)
    }

    fn is_writable(&self, folder: &Folder) -> bool {
        folder.path.is_in_scope(self.scope()) && !is_mail_id(&folder.id)
    }

    fn unclear<'f>(
        &self,
        code: Code,
        cause: &str,
        candidates: impl Iterator<Item = &'f Folder>,
    ) -> Error {
        let usable =
            candidates.filter(|folder| self.is_writable(folder) && !folder.trash && !folder.smart);
        let usable = usable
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

    fn named_account<'o>(
        &self,
        outline: &'o Outline,
        place: &Place,
    ) -> Result<Option<&'o Account>> {
        let name = place.account_name(&self.view)?;
        Ok(outline
            .accounts
            .iter()
            .find(|account| Some(account.name.as_str()) == name))
    }

    /// The default account of Notes may be one of mail, which we do not write to.
    fn account_or_default<'o>(
        &self,
        outline: &'o Outline,
        named: Option<&'o Account>,
    ) -> Result<&'o Account> {
        let own = || {
            outline
                .accounts
                .iter()
                .filter(|account| !is_mail_id(&account.id))
        };
        let default = self.default_account()?;
        let account = named.or_else(|| own().find(|account| account.name == default));
        let account = account
            .or_else(|| own().find(|account| account.kind == "icloud"))
            .or_else(|| own().next());
        account
            .filter(|account| !is_mail_id(&account.id))
            .ok_or_else(mail_is_read_only)
    }

    /// The folder, and whether it is new.
    pub fn create_folder(&self, place: &Place) -> Result<(Folder, bool)> {
        let (outline, path, settings) = (
            self.outline()?,
            required_path(place)?,
            &self.library.settings,
        );
        self.check_scope(&path)?;
        // The answer would say whether a hidden folder exists.
        if !path.is_in_scope(&settings.read_folders) && !self.is_write_root(&path) {
            return Err(Error::new(
                Code::NotAllowed,
                "That is outside the folders that this server may read.",
                format!("It may read: {}.", some_of(&settings.read_folders)),
            ));
        }
        self.make(&outline, &path, self.named_account(&outline, place)?)
    }

    fn make(
        &self,
        outline: &Outline,
        path: &FolderPath,
        account: Option<&Account>,
    ) -> Result<(Folder, bool)> {
        self.check_scope(path)?;
        path.0
            .iter()
            .try_for_each(|name| content::check_name(name, "folder name"))?;
        if path.0.len() >= FOLDER_DEPTH {
            return Err(Error::argument(
                "The path is too deep.",
                format!("Use fewer than {FOLDER_DEPTH} names."),
            ));
        }
        if self
            .library
            .index_settings()?
            .exclude_folders
            .iter()
            .any(|root| path.is_within(root))
        {
            return Err(Error::new(
                Code::NotAllowed,
                "The settings keep this server out of that folder.",
                "Use another.",
            ));
        }
        // The account that has most of the path already, if only one has.
        let on_the_way = outline
            .folders
            .iter()
            .filter(|folder| path.is_within(&folder.path) && !is_mail_id(&folder.id));
        let holder = on_the_way
            .max_set_by_key(|folder| folder.path.0.len())
            .into_iter()
            .map(|folder| &folder.account)
            .all_equal_value()
            .ok();
        let account = account.or_else(|| {
            outline
                .accounts
                .iter()
                .find(|account| Some(&account.name) == holder)
        });
        let account = self.account_or_default(outline, account)?;
        let (mut parent, mut is_new): (Option<Folder>, _) = (None, false);
        for depth in 1..=path.0.len() {
            let wanted = FolderPath(path.0[..depth].to_vec());
            let known = outline
                .folders
                .iter()
                .find(|folder| folder.account == account.name && folder.path.is(&wanted));
            is_new = known.is_none();
            let folder = known.cloned().map_or_else(
                || self.add_folder(account, parent.as_ref(), &path.0[depth - 1]),
                Ok,
            )?;
            self.check_ordinary(&folder)?;
            parent = Some(folder);
        }
        Ok((parent.expect("a path has a name"), is_new))
    }

    fn add_folder(&self, account: &Account, parent: Option<&Folder>, name: &str) -> Result<Folder> {
        let (kind, above) =
            parent.map_or(("accounts", &account.id), |parent| ("folders", &parent.id));
        let request =
            json!({ "kind": kind, "parent": self.store().script_id(above)?, "name": name });
        let above = parent
            .map(|parent| parent.path.0.clone())
            .unwrap_or_default();
        let folder = Folder {
            id: self.app()?.change(CREATE_FOLDER, &request)?,
            parent_id: parent.map(|parent| parent.id.clone()),
            path: FolderPath([above, vec![name.to_owned()]].concat()),
            account: account.name.clone(),
            shared: parent.is_some_and(|parent| parent.shared),
            ..Folder::default()
        };
        self.store().remember(Write::FolderCreated(folder.clone()));
        if self.store().is_scripted() {
            let mut ids: Vec<String> =
                crate::base::files::read_json(&self.made_folders()).unwrap_or_default();
            ids.push(folder.id.clone());
            crate::base::files::write_json(&self.made_folders(), &ids)?;
        }
        Ok(folder)
    }

    pub fn delete_folder(&self, place: &Place) -> Result<Folder> {
        self.check_not_scripted("deleting a folder")?;
        let outline = self.outline()?;
        let folder = self.existing(
            &outline,
            &required_path(place)?,
            self.named_account(&outline, place)?,
        )?;
        if folder.default || folder.shared || folder.smart || folder.trash || is_mail_id(&folder.id)
        {
            return Err(Error::new(
                Code::NotAllowed,
                "Only an ordinary folder can be deleted: no default, shared, smart or mail folder, nor Recently Deleted.",
                "Delete it in Notes.app.",
            ));
        }
        if self
            .view
            .notes()
            .any(|(_, record)| record.header.folder_id == folder.id)
        {
            return Err(Failure::NotEmpty.of_read());
        }
        self.app()?.change::<()>(
            DELETE_FOLDER,
            &json!({ "id": self.store().script_id(&folder.id)? }),
        )?;
        self.store().remember(Write::FolderDeleted(folder.clone()));
        Ok(folder)
    }

    /// Where deleted notes of an account go. Notes makes that folder at the first delete.
    pub(super) fn trash(&self, account: &str) -> Result<Folder> {
        let known =
            self.outline()?.folders.into_iter().find(|folder| {
                folder.trash && folder.parent_id.is_none() && folder.account == account
            });
        Ok(known.unwrap_or_else(|| Folder {
            path: FolderPath::parse("Recently Deleted"),
            account: account.into(),
            trash: true,
            ..Folder::default()
        }))
    }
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
