//! Finds a model's files on this machine, or fetches them once.

use std::fs;
use std::hash::Hash;
use std::os::unix::fs::symlink;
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
                let fetch = || {
                    repository(model)?
                        .download_file()
                        .filename(&file.name)
                        .revision(&model.revision)
                        .force_download(self.path(model, file).is_some())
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
                        "Run `applenotes index` when online, or set model_dir to a folder that holds the model.").with_source(error)
                })?;
            }
        }
        Ok(())
    }

    fn path(&self, model: &Manifest, file: &ModelFile) -> Option<PathBuf> {
        if let Some(folder) = &self.folder {
            // Both models' files have the same names.
            let subfolder = if model.is_reranker() {
                model.title()
            } else {
                ""
            };
            return Some(folder.join(subfolder).join(&file.name));
        }
        // The hub's client takes longer to start than a search, so its answer is kept as a link.
        let link = self.mark(&(hf_hub::resolve_cache_dir(), &file.sha256));
        if link.exists() {
            return fs::read_link(&link).ok();
        }
        let cached = repository(model)
            .and_then(|repository| {
                repository
                    .download_file()
                    .filename(&file.name)
                    .revision(&model.revision)
                    .local_files_only(true)
                    .send()
            })
            .ok()?;
        // Without the link, the client is only asked again.
        let _ = fs::remove_file(&link);
        let _ = files::private_folder(&self.marks).map(|()| symlink(&cached, &link));
        Some(cached)
    }

    fn mark(&self, key: &impl Hash) -> PathBuf {
        self.marks.join(format!("{:016x}", digest::of(key)))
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
        let mark = self.mark(&(identity, &file.sha256));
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

fn repository(
    model: &Manifest,
) -> hf_hub::HFResult<hf_hub::HFRepositorySync<hf_hub::RepoTypeModel>> {
    let (owner, name) = hf_hub::split_id(&model.repository);
    let client = hf_hub::HFClient::builder()
        .retry_max_attempts(2)
        .build_sync()?;
    Ok(client.model(owner, name))
}

fn sha256(path: &Path) -> Result<String> {
    let mut file = fs::File::open(path).map_err(Error::io(path))?;
    let mut hasher = Sha256::new();
    let mut block = vec![0; 1 << 20];
    while let length @ 1.. = std::io::Read::read(&mut file, &mut block).map_err(Error::io(path))? {
        hasher.update(&block[..length]);
    }
    Ok(hex::encode(hasher.finalize()))
}
