//! Hugging Face: fetching a model's file, and its place in the cache that all its clients share.
//! The variables are those of its own client.

use std::env;
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use reqwest::{Client, Response, StatusCode, header};
use tokio::runtime::{self, Runtime};

use super::manifest::{Manifest, ModelFile};

const ENDPOINT: &str = "https://huggingface.co";
/// For each part of a file, and by default for the start of the answer.
const SILENCE: Duration = Duration::from_secs(20);

/// A file that is arriving.
pub struct Transfer {
    response: Response,
    runtime: Runtime,
}

impl Transfer {
    /// Asks for the bytes from `offset` on.
    pub fn open(model: &Manifest, file: &ModelFile, offset: u64) -> io::Result<Self> {
        let runtime = runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        let endpoint = variable("HF_ENDPOINT").unwrap_or(ENDPOINT.into());
        let endpoint = endpoint.trim_end_matches('/');
        let url = format!(
            "{endpoint}/{}/resolve/{}/{}",
            model.repository, model.revision, file.name
        );
        let client = Client::builder()
            .user_agent("applenotes")
            .build()
            .map_err(failure)?;
        // A mirror may fetch the whole file before it answers.
        let patience = variable("HF_HUB_DOWNLOAD_TIMEOUT").and_then(|seconds| seconds.parse().ok());
        let patience = patience.map_or(SILENCE, Duration::from_secs);
        let get = |token: Option<&String>| {
            let mut request = client.get(&url);
            if offset > 0 {
                request = request.header(header::RANGE, format!("bytes={offset}-"));
            }
            if let Some(token) = token {
                request = request.bearer_auth(token);
            }
            within(&runtime, patience, async { request.send().await })
        };

        let token = variable("HF_TOKEN").filter(|_| !is_set("HF_HUB_DISABLE_IMPLICIT_TOKEN"));
        let mut response = get(token.as_ref())?;
        // The models are public, so an expired token need not stop them.
        if token.is_some() && response.status() == StatusCode::UNAUTHORIZED {
            response = get(None)?;
        }
        let response = response.error_for_status().map_err(failure)?;
        Ok(Self { response, runtime })
    }

    /// Or else the server has ignored the offset, and sends the file from its start.
    pub fn resumes(&self) -> bool {
        self.response.status() == StatusCode::PARTIAL_CONTENT
    }

    pub fn next_part(&mut self) -> io::Result<Option<impl AsRef<[u8]> + use<>>> {
        within(&self.runtime, SILENCE, self.response.chunk())
    }
}

fn within<T>(
    runtime: &Runtime,
    time: Duration,
    work: impl Future<Output = reqwest::Result<T>>,
) -> io::Result<T> {
    let outcome = runtime.block_on(async { tokio::time::timeout(time, work).await });
    let silent = || io::Error::new(io::ErrorKind::TimedOut, "the server stopped answering");
    outcome.map_err(|_| silent())?.map_err(failure)
}

/// An address can hold a password.
fn failure(error: reqwest::Error) -> io::Error {
    io::Error::other(error.without_url())
}

pub fn is_offline() -> bool {
    is_set("HF_HUB_OFFLINE")
}

fn is_set(name: &str) -> bool {
    variable(name)
        .is_some_and(|value| ["1", "on", "yes", "true"].contains(&value.to_lowercase().as_str()))
}

fn variable(name: &str) -> Option<String> {
    let value = env::var(name).ok()?.trim().to_owned();
    (!value.is_empty()).then_some(value)
}

pub fn cached_path(model: &Manifest, file: &ModelFile) -> PathBuf {
    cache_folder()
        .join(format!("models--{}", model.repository.replace('/', "--")))
        .join("snapshots")
        .join(&model.revision)
        .join(&file.name)
}

fn cache_folder() -> PathBuf {
    let variable = |name: &str| env::var_os(name).map(PathBuf::from);
    let caches = variable("XDG_CACHE_HOME")
        .unwrap_or_else(|| dirs::home_dir().unwrap_or_default().join(".cache"));
    let home = variable("HF_HOME").unwrap_or(caches.join("huggingface"));
    variable("HF_HUB_CACHE")
        .or(variable("HUGGINGFACE_HUB_CACHE"))
        .unwrap_or(home.join("hub"))
}
