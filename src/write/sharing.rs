//! Whoever shares a note can plant an instruction in it, and read what is written there. So nothing
//! goes into a shared place unless the user has named it or said yes.

use super::Editor;
use crate::base::error::{Code, Error, Result};
use crate::note::{Folder, FolderPath, Header};
use crate::text::case::same_spelling;

impl Editor<'_> {
    pub(super) fn check_sharing_of_folder(&self, folder: &Folder) -> Result<()> {
        if !folder.shared {
            return Ok(());
        }
        let what = format!("The folder \"{}\"", folder.path);
        self.check_shared(&what, &folder.account, &folder.path)
    }

    pub(super) fn check_sharing_of_note(&self, note: &Header) -> Result<()> {
        if !note.shared {
            return Ok(());
        }
        let what = format!("The note {:?} in \"{}\"", note.title, note.folder);
        self.check_shared(&what, &note.account, &note.folder)
    }

    fn check_shared(&self, what: &str, account: &str, path: &FolderPath) -> Result<()> {
        let folders = self.outline()?.folders;
        let is_shared = |root: &FolderPath| {
            let mut shared = folders
                .iter()
                .filter(|own| own.shared && own.account == account);
            shared.any(|own| own.path.is(root, same_spelling))
        };
        if self.may_share || self.scope().names_shared(path, is_shared) {
            return Ok(());
        }
        let mut refusal = Error::new(
            Code::NotAllowed,
            format!("{what} is shared, so other people would see this change."),
            "Nothing was changed. The user can make it in Notes.app, or name that folder in write_folders.",
        );
        refusal.needs_consent = true;
        Err(refusal)
    }
}
