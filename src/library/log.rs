//! Which client was given which notes, and what it changed. It holds ids, and no text or query.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Library;
use crate::base::error::{Error, Result};
use crate::base::files;

pub const FORMAT: u32 = 1;
/// The earlier first. When the later is full, it takes the earlier's place.
const FILES: [&str; 2] = ["log.old.jsonl", "log.jsonl"];
const FILE_BYTES: u64 = if cfg!(test) { 64 << 10 } else { 2 << 20 };

#[derive(Debug, Serialize, Deserialize)]
pub struct Entry {
    pub format: u32,
    pub time: Timestamp,
    /// As it names itself.
    pub client: String,
    pub tool: String,
    /// The call changed notes or folders, or wrote files.
    pub changed: bool,
    pub notes: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub backups: Vec<String>,
    /// The code of its error.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

impl Library {
    /// One write for each line, so that the lines of two processes never mix.
    pub fn record(&self, entry: &Entry) -> Result<()> {
        files::private_folder(&self.settings.data_dir)?;
        let [earlier, path] = self.log_files();
        if path.metadata().is_ok_and(|file| file.len() >= FILE_BYTES) {
            // Another process may have done it just now.
            let _ = fs::rename(&path, earlier);
        }
        let line = serde_json::to_string(entry).map_err(Error::internal)? + "\n";
        let file = OpenOptions::new().append(true).create(true).open(&path);
        file.and_then(|mut file| file.write_all(line.as_bytes()))
            .map_err(Error::io(&path))
    }

    /// Oldest first. A line that a crash has cut short is skipped.
    pub fn log(&self) -> Vec<Entry> {
        let texts = self
            .log_files()
            .map(|path| fs::read(path).unwrap_or_default());
        let lines = texts
            .iter()
            .flat_map(|text| text.split(|byte| *byte == b'\n'));
        lines
            .filter_map(|line| serde_json::from_slice(line).ok())
            .collect()
    }

    pub(super) fn remove_log(&self) -> Result<()> {
        self.log_files()
            .iter()
            .try_for_each(|path| files::remove(path))
    }

    fn log_files(&self) -> [PathBuf; 2] {
        FILES.map(|name| self.settings.data_dir.join(name))
    }
}
