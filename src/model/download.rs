//! Finds a model's files on this machine, or fetches them once.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use hf_hub::progress::{DownloadEvent, Progress, ProgressEvent, ProgressHandler};
use sha2::{Digest, Sha256};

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

impl ProgressHandler for Received {
    fn on_progress(&self, event: &ProgressEvent) {
        let bytes = match event {
            ProgressEvent::Download(DownloadEvent::Progress { files }) => {
                files.iter().map(|file| file.bytes_completed).sum()
            }
            ProgressEvent::Download(DownloadEvent::AggregateProgress {
                bytes_completed, ..
            }) => *bytes_completed,
            _ => 0,
        };
        self.0.fetch_max(bytes, Relaxed);
    }
}

impl Source {
    /// Never uses the network.
    pub fn local(&self, model: &Manifest) -> Result<ModelFiles> {
        Ok(ModelFiles {
            tokenizer: self.checked(model, &model.tokenizer)?,
            weights: self.checked(model, &model.weights)?,
        })
    }

    /// Fetches the files that are missing or wrong.
    pub fn download(&self, model: &Manifest, received: &Arc<Received>) -> Result<()> {
        for file in [&model.tokenizer, &model.weights] {
            if self.folder.is_none() && self.checked(model, file).is_err() {
                let (owner, name) = hf_hub::split_id(&model.repository);
                let fetch = || {
                    let client = hf_hub::HFClient::builder()
                        .retry_max_attempts(2)
                        .build_sync()?;
                    (client.model(owner, name).download_file())
                        .filename(&file.name)
                        .revision(&model.revision)
                        .force_download(self.path(model, file).exists())
                        .maybe_progress(
                            std::ptr::eq(file, &model.weights)
                                .then(|| Progress::from(received.clone())),
                        )
                        .send()
                };
                fetch().map_err(|error| {
                    Error::new(
                        Code::ModelUnavailable,
                        format!("The model {} could not be downloaded: {error}.", model.title()),
                        "Run `applenotes index` when online, or set model_dir to a folder that holds the model.",
                    )
                })?;
            }
        }
        Ok(())
    }

    /// Read straight from the hub's cache layout, since its client takes longer to start than a search.
    fn path(&self, model: &Manifest, file: &ModelFile) -> PathBuf {
        let cached = || {
            let repository = format!("models--{}", model.repository.replace('/', "--"));
            hf_hub::resolve_cache_dir()
                .join(repository)
                .join("snapshots")
                .join(&model.revision)
        };
        self.folder.clone().unwrap_or_else(cached).join(&file.name)
    }

    fn checked(&self, model: &Manifest, file: &ModelFile) -> Result<PathBuf> {
        let path = self.path(model, file);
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
        let identity = files::Identity::of(&path).map_err(|_| match self.folder {
            Some(_) => unavailable(format!("{} is missing.", path.display())),
            None => unavailable(format!(
                "The model {} is not downloaded yet.",
                model.title()
            )),
        })?;
        let mark = self
            .marks
            .join(format!("{:016x}", digest::of(&(identity, &file.sha256))));
        if !mark.exists() {
            if identity.bytes != file.bytes || sha256(&path)? != file.sha256 {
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

fn sha256(path: &Path) -> Result<String> {
    let (mut file, mut hasher, mut block) = (
        fs::File::open(path).map_err(Error::io(path))?,
        Sha256::new(),
        vec![0; 1 << 20],
    );
    while let length @ 1.. = std::io::Read::read(&mut file, &mut block).map_err(Error::io(path))? {
        hasher.update(&block[..length]);
    }
    Ok(hex::encode(hasher.finalize()))
}
