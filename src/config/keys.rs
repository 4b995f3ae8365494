//! The keys of the settings file. docs/settings.md describes each.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::lists::List;

/// The version of the file that this build reads.
pub const FORMAT: u32 = 1;

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Keys {
    pub version: Option<u32>,
    pub store: Option<PathBuf>,
    pub mail_store: Option<PathBuf>,
    pub source: Option<String>,
    pub data_dir: Option<PathBuf>,
    pub backup_dir: Option<PathBuf>,
    pub model_dir: Option<PathBuf>,
    pub app_programs: Option<PathBuf>,
    pub allow: Option<List>,
    pub allow_loss: Option<bool>,
    pub read_folders: Option<List>,
    pub write_folders: Option<List>,
    pub save_folders: Option<List>,
    pub exclude_folders: Option<List>,
    pub exclude_tags: Option<List>,
    pub secrets: Option<String>,
    pub model: Option<String>,
    pub rerank: Option<bool>,
    pub deep: Option<bool>,
    pub recognise_text: Option<bool>,
    pub languages: Option<List>,
    pub device: Option<String>,
    pub port: Option<u16>,
    pub model_idle_seconds: Option<u64>,
    pub pdf_timeout_seconds: Option<u64>,
    pub app_timeout_seconds: Option<u64>,
    pub vector_memory_mb: Option<usize>,
    pub result_bytes: Option<usize>,
    pub list_limit: Option<usize>,
    pub base64_mb: Option<u64>,
    pub log_level: Option<String>,
    pub llm_url: Option<String>,
    pub llm_model: Option<String>,
    pub llm_key_variable: Option<String>,
    pub llm_timeout_seconds: Option<u64>,
}

impl Keys {
    /// Each key's name, and whether the file sets it.
    pub fn names(&self) -> Vec<(String, bool)> {
        let Ok(serde_json::Value::Object(fields)) = serde_json::to_value(self) else {
            unreachable!("a struct whose text came from TOML")
        };
        fields
            .into_iter()
            .map(|(name, value)| (name, !value.is_null()))
            .collect()
    }

    /// The key whose name is most like this one.
    pub fn nearest_name(unknown: &str) -> String {
        let unknown = unknown.to_lowercase();
        let likeness = |name: &str| strsim::jaro_winkler(name, &unknown);
        let names = Self::default().names().into_iter().map(|(name, _)| name);
        names
            .max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
            .unwrap_or_default()
    }
}
