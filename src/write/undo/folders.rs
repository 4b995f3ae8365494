//! Undoes the making and the deleting of folders.

use super::{Step, Subject};
use crate::base::error::Result;
use crate::library::Place;
use crate::library::history::FolderChange;
use crate::write::Editor;

impl Editor<'_> {
    pub(super) fn make_deleted_folders(&self, steps: &mut [Step]) {
        for (change, outcome) in of_folders(steps, false) {
            let place = Place {
                folder: Some(change.path.to_string()),
                account: Some(change.account.clone()),
            };
            *outcome = match self.is_dry_run.get() {
                true => self.scope().check_write(&change.path).map(|()| true),
                false => self.create_folder(&place).map(|(_, is_new)| is_new),
            };
        }
    }

    /// One that has something in it stays.
    pub(super) fn delete_made_folders(&self, steps: &mut [Step]) -> Result<()> {
        for (change, outcome) in of_folders(steps, true) {
            let mut folders = self.outline()?.folders.into_iter();
            *outcome = match folders
                .find(|own| own.account == change.account && own.path == change.path)
            {
                None => Ok(false),
                Some(_) if self.is_dry_run.get() => {
                    self.scope().check_write(&change.path).map(|()| true)
                }
                Some(folder) => self.remove_folder(&folder).map(|()| true),
            };
        }
        Ok(())
    }
}

fn of_folders(
    steps: &mut [Step],
    were_created: bool,
) -> impl Iterator<Item = (&FolderChange, &mut Result<bool>)> {
    steps
        .iter_mut()
        .filter_map(move |step| match &step.subject {
            Subject::Folder(change) if change.was_created == were_created => {
                Some((change, &mut step.outcome))
            }
            _ => None,
        })
}
