//! The values in force, and where each came from.

use std::fmt::{self, Display};
use std::path::Path;
use std::time::Duration;

use serde::{Serialize, Serializer};

use super::{IndexSettings, MEGABYTE, Settings, keys};
use crate::base::error::Result;

/// A key, and the id of the flag that outranks it.
const FLAGS: [(&str, &str); 7] = [
    ("store", "store"),
    ("data_dir", "data_dir"),
    ("model_dir", "model_dir"),
    ("allow", "allow"),
    ("read_folders", "read_folder"),
    ("write_folders", "write_folder"),
    ("log_level", "log"),
];
const SET_BY_DEMO: [&str; 4] = ["store", "mail_store", "data_dir", "backup_dir"];

/// What `applenotes config` shows.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub file: String,
    pub file_exists: bool,
    #[serde(serialize_with = "as_map")]
    settings: Vec<(String, Setting)>,
}

impl Report {
    /// Every key that the file may have, with its setting.
    pub fn entries(&self) -> impl Iterator<Item = (&str, &Setting)> {
        self.settings
            .iter()
            .map(|(key, setting)| (key.as_str(), setting))
    }
}

fn as_map<S: Serializer>(entries: &[(String, Setting)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(entries.iter().map(|(key, setting)| (key, setting)))
}

#[derive(Debug, Serialize)]
pub struct Setting {
    pub value: Option<Value>,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    Flag,
    Variable,
    File,
    Default,
}

impl Display for Origin {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Value {
    Switch(bool),
    Number(u64),
    Text(String),
    List(Vec<String>),
}

/// Quoted and bracketed, so that it can be pasted into the file.
impl Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}

impl Settings {
    /// `given` tells by a flag's id whether it came as a flag or as a variable.
    pub fn described(&self, given: &dyn Fn(&str) -> Option<Origin>) -> Result<Report> {
        let keys = self.file.keys_at_start();
        let index_settings = self.file.index_settings_in(keys)?;
        let mut settings = Vec::new();
        for (key, is_in_file) in keys.names() {
            let otherwise = if is_in_file {
                Origin::File
            } else {
                Origin::Default
            };
            let setting = Setting {
                value: self.value(&key, &index_settings),
                origin: self.override_of(&key, given).unwrap_or(otherwise),
            };
            settings.push((key, setting));
        }
        Ok(Report {
            file: self.file.path.to_string_lossy().into_owned(),
            file_exists: self.file.path.exists(),
            settings,
        })
    }

    /// The flag or variable that outranks a key, if one was given.
    fn override_of(&self, key: &str, given: &dyn Fn(&str) -> Option<Origin>) -> Option<Origin> {
        if self.demo
            && SET_BY_DEMO.contains(&key)
            && let Some(origin) = given("demo")
        {
            return Some(origin);
        }
        let (_, flag) = FLAGS.iter().find(|(outranked, _)| *outranked == key)?;
        given(flag)
    }

    fn value(&self, key: &str, index_settings: &IndexSettings) -> Option<Value> {
        let llm = self.llm.as_ref();
        Some(match key {
            "version" => Value::Number(keys::FORMAT.into()),
            "store" => path(&self.store),
            "mail_store" => path(self.mail_store.as_ref()?),
            "source" if self.through_app => text("automation"),
            "source" => text("store"),
            "data_dir" => path(&self.data_dir),
            "backup_dir" => path(&self.backup_dir),
            "model_dir" => path(self.model_dir.as_ref()?),
            "app_programs" => path(self.app_programs.as_ref()?),
            "allow" => list(&self.allow),
            "allow_loss" => Value::Switch(self.allow_loss),
            "read_folders" => list(&self.read_folders),
            "write_folders" => list(&self.write_folders),
            "save_folders" => list(self.save_folders.iter().map(|folder| folder.display())),
            "exclude_folders" => list(&index_settings.exclude_folders),
            "exclude_tags" => list(&index_settings.exclude_tags),
            "secrets" => text(self.secrets.name()),
            "model" => text(&index_settings.model().name),
            "deep" => Value::Switch(self.deep),
            "recognise_text" => Value::Switch(self.recognise_text),
            "rerank" => Value::Switch(self.rerank),
            "languages" => list(&index_settings.languages),
            "device" if self.use_gpu => text("auto"),
            "device" => text("cpu"),
            "port" => Value::Number(self.port.into()),
            "model_idle_seconds" => seconds(self.model_idle),
            "pdf_timeout_seconds" => seconds(self.pdf_timeout),
            "app_timeout_seconds" => seconds(self.app_timeout),
            "vector_memory_mb" => Value::Number((self.vector_memory / MEGABYTE) as u64),
            "result_bytes" => Value::Number(self.result_bytes as u64),
            "list_limit" => Value::Number(self.list_limit as u64),
            "base64_mb" => Value::Number(self.base64_bytes / MEGABYTE as u64),
            "log_level" => text(self.log_level),
            "llm_url" => text(&llm?.shown_url()),
            "llm_model" => text(llm?.model.as_ref()?),
            "llm_key_variable" => text(llm?.key_variable.as_ref()?),
            "llm_timeout_seconds" => seconds(llm?.timeout),
            _ => unreachable!("the key {key} is missing from this list"),
        })
    }
}

fn text(text: &str) -> Value {
    Value::Text(text.to_owned())
}

fn path(path: &Path) -> Value {
    text(&path.to_string_lossy())
}

fn seconds(duration: Duration) -> Value {
    Value::Number(duration.as_secs())
}

fn list(items: impl IntoIterator<Item = impl Display>) -> Value {
    Value::List(items.into_iter().map(|item| item.to_string()).collect())
}
