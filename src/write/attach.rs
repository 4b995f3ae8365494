//! Attaches files, from the folders that the user has opened to us.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::Editor;
use super::guard::DecodedNote;
use super::shortcut::not_shown;
use crate::app::{Job, Operation, Pick, Proof};
use crate::base::error::{Code, Error, Result};
use crate::base::files::real_path;
use crate::base::limits::{ATTACHMENT_BYTES, FILES_AT_ONCE};
use crate::export;

impl Editor<'_> {
    /// Their real paths, if all of them may be attached.
    pub(super) fn attachable(&self, paths: &[String]) -> Result<Vec<PathBuf>> {
        if paths.len() > FILES_AT_ONCE {
            return Err(Error::argument(
                format!("There are {} files.", paths.len()),
                format!("Pass up to {FILES_AT_ONCE} at a time."),
            ));
        }
        paths
            .iter()
            .map(|path| self.attachable_file(Path::new(path)))
            .collect()
    }

    fn attachable_file(&self, path: &Path) -> Result<PathBuf> {
        let settings = self.library.settings();
        let real = export::destination(path, Some(&settings.save_folders), self.store().folder())?;
        // An attachment can be read, and these hold the text of hidden notes.
        let is_in = |folder: &PathBuf| real.starts_with(real_path(folder));
        let is_part_of = |store: &PathBuf| {
            let store = real_path(store);
            real.to_string_lossy()
                .starts_with(&*store.to_string_lossy())
        };
        if is_in(&settings.data_dir) || is_in(&settings.backup_dir) || is_part_of(&settings.store) {
            return Err(Error::new(
                Code::NotAllowed,
                "That file is part of the notes' database, index or backups.",
                "Choose another file.",
            ));
        }
        match real.metadata() {
            Ok(file) if file.is_file() && file.len() <= ATTACHMENT_BYTES => Ok(real),
            Ok(file) if file.is_file() => Err(Error::argument(
                format!(
                    "{} is larger than {} MB.",
                    path.display(),
                    ATTACHMENT_BYTES >> 20
                ),
                "Attach it in Notes.app.",
            )),
            _ => Err(Error::new(
                Code::NotFound,
                format!("There is no file {}.", path.display()),
                "Give the whole path of a file, and not of a folder.",
            )),
        }
    }

    /// Scripts cannot see such a file, so this waits for the store to show it.
    pub(super) fn attach(
        &self,
        note: &DecodedNote,
        proof: &Proof,
        pick: &Pick,
        files: &[PathBuf],
    ) -> Result<()> {
        if files.is_empty() {
            return Ok(());
        }
        let jobs = files.iter().map(|file| file_job(file)).collect_vec();
        self.run_all(proof, pick, &jobs)?;
        let wanted = note.body.attachments.len() + files.len();
        let saved = self.saved_as(&note.stored.header, self.patient_deadline(), |_, body| {
            body.attachments.len() >= wanted
        });
        saved.map(drop).map_err(|_| not_shown())
    }
}

pub fn file_job(file: &Path) -> Job<'_> {
    Job {
        file: Some(file),
        ..Job::new(Operation::File, "-")
    }
}
