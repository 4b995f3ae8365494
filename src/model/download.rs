//! Finds a model's files on this machine, or fetches them once.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use sha2::{Digest, Sha256};

use super::hub::{self, Transfer};
use super::manifest::{Manifest, ModelFile};
use crate::base::digest;
use crate::base::error::{Code, Error, Result};
use crate::base::files;

/// Tries that bring no new byte, before a download is given up.
const MOST_FAILURES: u32 = 2;

pub struct ModelFiles {
    pub tokenizer: PathBuf,
    pub weights: PathBuf,
}

#[derive(Clone)]
pub struct Source {
    /// The user's own copy of the files. With one, nothing is ever downloaded.
    pub folder: Option<PathBuf>,
    /// Holds a mark for each file whose checksum was right, so that it is hashed once, and
    /// which arithmetic was the faster.
    pub marks: PathBuf,
}

/// Bytes of the weights that have arrived.
#[derive(Default)]
pub struct Received(pub AtomicU64);

impl Source {
    /// Never uses the network.
    pub fn local(&self, model: &Manifest) -> Result<ModelFiles> {
        Ok(ModelFiles {
            tokenizer: self.checked(model, &model.tokenizer)?,
            weights: self.checked(model, &model.weights)?,
        })
    }

    /// Fetches the files that are missing or wrong.
    pub fn download(&self, model: &Manifest, received: &Received) -> Result<()> {
        if self.folder.is_some() {
            return Ok(());
        }
        let uncounted = &Received::default();
        for (file, received) in [(&model.tokenizer, uncounted), (&model.weights, received)] {
            self.fetch(model, file, received).map_err(|error| {
                let title = model.title();
                Error::new(
                    Code::ModelUnavailable,
                    format!("The model {title} could not be downloaded: {error}."),
                    "Run `applenotes index` when online, or set model_dir to a folder that holds the model.",
                )
                .with_source(error)
            })?;
        }
        Ok(())
    }

    /// The file gets its name only once it is whole and right.
    fn fetch(&self, model: &Manifest, file: &ModelFile, received: &Received) -> io::Result<()> {
        if self.checked(model, file).is_ok() {
            return Ok(());
        }
        if hub::is_offline() {
            return Err(io::Error::other("HF_HUB_OFFLINE is set"));
        }
        let path = hub::cached_path(model, file);
        let folder = path.parent().unwrap_or(&path);
        fs::create_dir_all(folder)?;
        // Several clients may start us at once. One downloads, and the others find its file.
        let turn = File::open(folder)?;
        turn.lock()?;
        if self.checked(model, file).is_ok() {
            return Ok(());
        }

        let partial = path.with_added_extension("incomplete");
        let (mut furthest, mut failures) = (length_of(&partial), 0);
        while let Err(error) = complete(model, file, &partial, received) {
            // A connection can drop any number of times, as long as each gets further.
            if length_of(&partial) > furthest {
                furthest = length_of(&partial);
                continue;
            }
            failures += 1;
            if failures == MOST_FAILURES || error.kind() == io::ErrorKind::TimedOut {
                return Err(error);
            }
        }
        fs::rename(partial, path)
    }

    fn path(&self, model: &Manifest, file: &ModelFile) -> Option<PathBuf> {
        match &self.folder {
            // All models' files have the same names.
            Some(folder) if model.is_reranker() || model.is_deep() => {
                Some(folder.join(model.title()).join(&file.name))
            }
            Some(folder) => Some(folder.join(&file.name)),
            None => Some(hub::cached_path(model, file)).filter(|path| path.exists()),
        }
    }

    fn checked(&self, model: &Manifest, file: &ModelFile) -> Result<PathBuf> {
        let unavailable = |cause: String| {
            let next_step = match &self.folder {
                Some(_) => format!(
                    "Put {} of {} at revision {} there, or unset model_dir.",
                    file.name, model.repository, model.revision
                ),
                None => format!(
                    "Run `applenotes index`, which downloads it ({} MB).",
                    model.weights.bytes / 1_000_000
                ),
            };
            Error::new(Code::ModelUnavailable, cause, next_step)
        };
        let not_downloaded = || {
            unavailable(format!(
                "The model {} is not downloaded yet.",
                model.title()
            ))
        };
        let path = self.path(model, file).ok_or_else(not_downloaded)?;
        let identity = files::Identity::of(&path)
            .map_err(|_| unavailable(format!("{} is missing.", path.display())))?;
        let mark = digest::of(&(identity, &file.sha256));
        let mark = self.marks.join(format!("{mark:016x}"));
        if !mark.exists() {
            if identity.bytes != file.bytes
                || sha256(&path).map_err(Error::io(&path))? != file.sha256
            {
                return Err(unavailable(format!(
                    "{} has the wrong checksum.",
                    path.display()
                )));
            }
            // Without the mark, the file is only hashed again.
            let _ = files::private_folder(&self.marks).map(|()| fs::write(mark, ""));
        }
        Ok(path)
    }
}

/// Adds what `partial` lacks. It is kept if the transfer breaks, and removed if it is wrong.
fn complete(
    model: &Manifest,
    file: &ModelFile,
    partial: &Path,
    received: &Received,
) -> io::Result<()> {
    let mut length = length_of(partial);
    if length < file.bytes {
        let mut transfer = Transfer::open(model, file, length)?;
        let mut output = File::options().append(true).create(true).open(partial)?;
        if !transfer.resumes() {
            length = 0;
            output.set_len(0)?;
        }
        while length < file.bytes
            && let Some(part) = transfer.next_part()?
        {
            output.write_all(part.as_ref())?;
            length += part.as_ref().len() as u64;
            received.0.store(length.min(file.bytes), Relaxed);
        }
        output.sync_all()?;
    }
    if sha256(partial)? == file.sha256 {
        return Ok(());
    }
    fs::remove_file(partial)?;
    Err(io::Error::other(format!(
        "{} arrived with the wrong checksum",
        file.name
    )))
}

fn length_of(path: &Path) -> u64 {
    path.metadata().map_or(0, |file| file.len())
}

fn sha256(path: &Path) -> io::Result<String> {
    let (mut input, mut hasher) = (File::open(path)?, Sha256::new());
    let mut block = vec![0; 1 << 20];
    while let length @ 1.. = input.read(&mut block)? {
        hasher.update(&block[..length]);
    }
    Ok(hex::encode(hasher.finalize()))
}
