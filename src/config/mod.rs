//! Flags, variables and the settings file, resolved into plain values.

mod file;
mod flags;
mod keys;
mod lists;
mod llm;
mod locations;
mod permissions;
mod report;

pub use file::{IndexSettings, SettingsFile, line_at};
pub use flags::Flags;
pub use llm::LlmSettings;
pub use locations::whole;
pub use permissions::{Limits, Secrets};
pub use report::{Origin, Report};

use std::path::PathBuf;
use std::time::Duration;

use self::lists::{List, comma_separated, folder_paths};
use self::locations::Locations;
use crate::base::error::Result;
use crate::base::limits;
use crate::note::FolderPath;

const MEGABYTE: usize = 1 << 20;
/// The first is the default.
const LOG_LEVELS: [&str; 6] = ["warn", "off", "error", "info", "debug", "trace"];

#[derive(Clone, Debug)]
pub struct Settings {
    pub file: SettingsFile,
    pub store: PathBuf,
    /// The store is the one of Notes.app.
    pub is_apples: bool,
    pub mail_store: Option<PathBuf>,
    pub data_dir: PathBuf,
    pub model_dir: Option<PathBuf>,
    pub demo: bool,
    pub allow: Vec<String>,
    /// Empty means the whole library.
    pub read_folders: Vec<FolderPath>,
    /// Empty means all that may be read.
    pub write_folders: Vec<FolderPath>,
    pub secrets: Secrets,
    /// Those of the four above that were given.
    pub limits: Limits,
    pub save_folders: Vec<PathBuf>,
    pub allow_loss: bool,
    pub backup_dir: PathBuf,
    /// How long Notes.app may take to answer.
    pub app_timeout: Duration,
    /// How long Notes usually takes to save a change, at most.
    pub save_time: Duration,
    /// A folder of programs that stand in for Notes.app.
    pub app_programs: Option<PathBuf>,
    /// Notes are read through Notes.app, and not from its database.
    pub through_app: bool,
    /// Text in one result, unless the caller asks for more.
    pub result_bytes: usize,
    pub list_limit: usize,
    pub base64_bytes: u64,
    pub port: u16,
    pub log_level: &'static str,
    pub llm: Option<LlmSettings>,
    pub rerank: bool,
    pub deep: bool,
    pub recognise_text: bool,
    pub use_gpu: bool,
    pub model_idle: Duration,
    pub vector_memory: usize,
    pub pdf_timeout: Duration,
}

impl Settings {
    pub fn resolve(flags: Flags) -> Result<Self> {
        let file = SettingsFile::open(flags.config.as_deref())?;
        let mut keys = file.keys_at_start().clone();
        file.index_settings_in(&keys)?;
        if flags.demo {
            // These describe the user's own notes, and not the sample.
            keys.read_folders = None;
            keys.write_folders = None;
            keys.backup_dir = None;
            keys.app_programs = None;
        }

        let locations = Locations::resolve(&flags, &keys);
        let through_app = file.chooses_automation_in(&keys)? && locations.is_apples;
        let app_programs = keys.app_programs.as_deref().map(whole);
        if app_programs.is_some() && locations.is_apples_by_any_path() {
            return Err(file.invalid(
                "app_programs is set, and the store is that of Notes.app",
                "Remove the key, or give --store a copy.",
            ));
        }
        let read_folders = folders(&flags.read_folder, &keys.read_folders, "the read folders")?;
        let write_folders = folders(
            &flags.write_folder,
            &keys.write_folders,
            "the write folders",
        )?;
        let log_level = flags.log.as_deref().or(keys.log_level.as_deref());
        let log_level = file.choice("log level", log_level, &LOG_LEVELS)?;
        let llm = LlmSettings::resolve(&file, &keys)?;
        let device = file.choice("device", keys.device.as_deref(), &["auto", "cpu"])?;
        let secrets = keys.secrets.as_deref();
        let secrets =
            secrets.map(|name| file.choice("secrets setting", Some(name), &Secrets::NAMES));
        let limits = Limits {
            allow: allowed(&flags.allow, &keys.allow),
            read_folders: read_folders.clone(),
            write_folders: write_folders.clone(),
            secrets: secrets.transpose()?.map(Secrets::named),
        };
        let rerank = keys.rerank.unwrap_or(true);
        let usual_tools = || vec!["read".into(), "app".into()];

        Ok(Self {
            file,
            store: locations.store,
            is_apples: locations.is_apples,
            mail_store: locations.mail_store,
            data_dir: locations.data_dir,
            model_dir: locations.model_dir,
            demo: flags.demo,
            allow: limits.allow.clone().unwrap_or_else(usual_tools),
            read_folders,
            write_folders,
            secrets: limits.secrets.unwrap_or_default(),
            limits,
            save_folders: locations.save_folders,
            allow_loss: keys.allow_loss.unwrap_or(false),
            backup_dir: locations.backup_dir,
            app_timeout: timeout(keys.app_timeout_seconds, 30),
            save_time: Duration::from_secs(5),
            app_programs,
            through_app,
            // Under 10,000 tokens in most scripts.
            result_bytes: keys.result_bytes.unwrap_or(28_000).max(1_000),
            list_limit: keys.list_limit.unwrap_or(50).clamp(1, limits::PAGE),
            base64_bytes: keys.base64_mb.unwrap_or(3).saturating_mul(MEGABYTE as u64),
            port: keys.port.unwrap_or(3741),
            log_level,
            llm,
            rerank,
            // Without `rerank` the formula alone orders a search, and it has no use for that model.
            deep: rerank && flags.deep.or(keys.deep).unwrap_or(!flags.demo),
            recognise_text: keys.recognise_text.unwrap_or(true),
            use_gpu: device == "auto",
            model_idle: Duration::from_secs(keys.model_idle_seconds.unwrap_or(300)),
            vector_memory: keys
                .vector_memory_mb
                .unwrap_or(256)
                .saturating_mul(MEGABYTE),
            pdf_timeout: timeout(keys.pdf_timeout_seconds, 30),
        })
    }
}

/// The folders of the flag, or else those of the key. `setting` names them in an error.
fn folders(flag: &[String], key: &Option<List>, setting: &str) -> Result<Vec<FolderPath>> {
    let names = if flag.is_empty() {
        List::items(key)
    } else {
        comma_separated(flag)
    };
    folder_paths(&names, setting)
}

fn allowed(flag: &[String], key: &Option<List>) -> Option<Vec<String>> {
    if flag.is_empty() {
        key.is_some().then(|| comma_separated(&List::items(key)))
    } else {
        Some(comma_separated(flag))
    }
}

fn timeout(seconds: Option<u64>, default: u64) -> Duration {
    Duration::from_secs(seconds.unwrap_or(default).clamp(1, 3600))
}

#[cfg(test)]
mod tests;
