//! Finds a model's files on this machine, or fetches them once.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use sha2::{Digest, Sha256};

use super::hub;
use super::manifest::{Manifest, ModelFile};
use crate::base::digest;
use crate::base::error::{Code, Error, Result};
use crate::base::files;

pub struct ModelFiles {
    pub tokenizer: PathBuf,
    pub weights: PathBuf,
}

#[derive(Clone)]
pub struct Source {
    /// The user's own copy of the files. With one, nothing is ever downloaded.
    pub folder: Option<PathBuf>,
    /// Holds a mark for each file whose checksum was right, so that it is hashed once.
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
            let fetch = || self.fetch(model, file, received);
            // A connection can drop, so there is a second try.
            fetch().or_else(|_| fetch()).map_err(|error| {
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
        let path = hub::cached_path(model, file);
        let folder = path.parent().unwrap_or(&path);
        fs::create_dir_all(folder)?;
        // Several clients may start us at once. One downloads, and the others find its file.
        let turn = File::open(folder)?;
        turn.lock()?;
        if self.checked(model, file).is_ok() {
            return Ok(());
        }

        let body = hub::open(model, file).map_err(|error| io::Error::other(error.without_url()))?;
        // Its name is fixed, so that what a killed process leaves is overwritten.
        let partial = tempfile::TempPath::try_from_path(path.with_added_extension("incomplete"))?;
        let mut output = File::create(&partial)?;
        received.0.store(0, Relaxed);
        let checksum = sha256(body.take(file.bytes), |block| {
            received.0.fetch_add(block.len() as u64, Relaxed);
            output.write_all(block)
        })?;
        if checksum != file.sha256 {
            let problem = format!("{} arrived with the wrong checksum", file.name);
            return Err(io::Error::other(problem));
        }
        output.sync_all()?;
        Ok(partial.persist(&path)?)
    }

    fn path(&self, model: &Manifest, file: &ModelFile) -> Option<PathBuf> {
        match &self.folder {
            // Both models' files have the same names.
            Some(folder) if model.is_reranker() => {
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
            let checksum = || sha256(File::open(&path)?, |_| Ok(()));
            if identity.bytes != file.bytes || checksum().map_err(Error::io(&path))? != file.sha256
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

/// `on_block` sees each block as it is read.
fn sha256(
    mut input: impl Read,
    mut on_block: impl FnMut(&[u8]) -> io::Result<()>,
) -> io::Result<String> {
    let mut hasher = Sha256::new();
    let mut block = vec![0; 1 << 20];
    while let length @ 1.. = input.read(&mut block)? {
        hasher.update(&block[..length]);
        on_block(&block[..length])?;
    }
    Ok(hex::encode(hasher.finalize()))
}
