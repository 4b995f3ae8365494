//! Hugging Face: the address of a model's file, and its place in the cache that all its clients share.

use std::env;
use std::io::Read;
use std::path::PathBuf;
use std::time::Duration;

use super::manifest::{Manifest, ModelFile};

const ENDPOINT: &str = "https://huggingface.co";
const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);
/// For each read, and not for the whole file.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(180);

/// The file's bytes. The request carries no token, since the models are public.
pub fn open(model: &Manifest, file: &ModelFile) -> reqwest::Result<impl Read + use<>> {
    let endpoint = env::var("HF_ENDPOINT").unwrap_or(ENDPOINT.into());
    let url = format!(
        "{}/{}/resolve/{}/{}",
        endpoint.trim_end_matches('/'),
        model.repository,
        model.revision,
        file.name
    );
    let client = reqwest::blocking::Client::builder()
        .user_agent("applenotes")
        .connect_timeout(CONNECT_TIMEOUT)
        .timeout(SILENCE_TIMEOUT)
        .build()?;
    client.get(url).send()?.error_for_status()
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
