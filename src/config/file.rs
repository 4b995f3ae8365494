//! The settings file. docs/settings.md describes each key.

use std::io::ErrorKind;
use std::ops::Range;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{comma_separated, folder_paths};
use crate::base::error::{Code, Error, Result, some_of};
use crate::model::Manifest;
use crate::note::FolderPath;
use crate::text::language::Language;

/// The version of the file that this build reads.
pub const FORMAT: u32 = 1;

#[derive(Debug, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct File {
    pub version: Option<u32>,
    pub store: Option<PathBuf>,
    pub mail_store: Option<PathBuf>,
    pub source: Option<String>,
    pub data_dir: Option<PathBuf>,
    pub backup_dir: Option<PathBuf>,
    pub model_dir: Option<PathBuf>,
    pub allow: Option<List>,
    pub allow_loss: Option<bool>,
    pub read_folders: Option<List>,
    pub write_folders: Option<List>,
    pub save_folders: Option<List>,
    pub exclude_folders: Option<List>,
    pub model: Option<String>,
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

impl File {
    /// Each key, and whether the file sets it.
    pub fn keys(&self) -> Vec<(String, bool)> {
        let serde_json::Value::Object(fields) = serde_json::json!(self) else {
            unreachable!("a struct")
        };
        fields
            .into_iter()
            .map(|(key, value)| (key, !value.is_null()))
            .collect()
    }
}

#[derive(Debug, Deserialize, Serialize)]
#[serde(
    untagged,
    expecting = "expected a quoted text or a list of them, such as [\"one\", \"two\"]"
)]
pub enum List {
    One(String),
    Many(Vec<String>),
}

impl List {
    pub fn items(list: Option<Self>) -> Vec<String> {
        match list {
            None => Vec::new(),
            Some(Self::One(item)) => vec![item],
            Some(Self::Many(items)) => items,
        }
    }
}

/// What shapes the index. All processes must agree on it, so it comes from the file alone.
#[derive(Clone, Debug, PartialEq, Hash)]
pub struct IndexSettings {
    model: &'static str,
    /// Empty means that they are detected.
    pub languages: Vec<Language>,
    pub exclude_folders: Vec<FolderPath>,
}

impl IndexSettings {
    pub fn model(&self) -> &'static Manifest {
        Manifest::named(self.model).expect("checked when the file was read")
    }
}

#[derive(Clone, Debug)]
pub struct SettingsFile {
    pub path: PathBuf,
    /// The user named it, so its absence is a mistake.
    pub(super) required: bool,
}

/// The line, from 1, on which a parser's error starts.
pub fn line_at(source: &str, span: Option<Range<usize>>) -> usize {
    1 + source
        .bytes()
        .take(span.map_or(0, |span| span.start))
        .filter(|byte| *byte == b'\n')
        .count()
}

impl SettingsFile {
    pub(super) fn read(&self) -> Result<File> {
        let source = match std::fs::read_to_string(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound && !self.required => String::new(),
            Err(error) if error.kind() == ErrorKind::InvalidData => {
                return Err(self.invalid("it is not UTF-8 text", "Save it as UTF-8."));
            }
            other => other.map_err(|error| {
                self.invalid(&error.to_string(), "Check the path given to --config.")
            })?,
        };
        let file: File =
            toml::from_str(&source).map_err(|error| self.malformed(&source, &error))?;
        match file.version {
            Some(version) if version > FORMAT => {
                Err(self.invalid(&format!("it has version {version}"), "Update applenotes."))
            }
            _ => Ok(file),
        }
    }

    fn malformed(&self, source: &str, error: &toml::de::Error) -> Error {
        let line = line_at(source, error.span());
        if let Some((unknown, _)) = error
            .message()
            .strip_prefix("unknown field `")
            .and_then(|rest| rest.split_once('`'))
        {
            let likeness = |key: &String| strsim::jaro_winkler(key, &unknown.to_lowercase());
            let nearest = File::default()
                .keys()
                .into_iter()
                .map(|(key, _)| key)
                .max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
            let hint = format!(
                "Did you mean {}? docs/settings.md lists the keys.",
                nearest.unwrap_or_default()
            );
            return self.invalid(&format!("line {line}: there is no key {unknown:?}"), &hint);
        }
        let hint = match source
            .lines()
            .nth(line - 1)
            .is_some_and(|line| line.contains(['“', '”', '‘', '’']))
        {
            true => "Replace the curly quotes with straight ones (\").",
            false => "Correct that line; docs/settings.md lists the keys.",
        };
        self.invalid(&format!("line {line}: {}", error.message()), hint)
    }

    /// Read anew at each sync, so that a running server obeys a new exclusion.
    pub fn index_settings(&self) -> Result<IndexSettings> {
        let file = self.read()?;
        let names: Vec<&'static str> = Manifest::all()
            .iter()
            .map(|model| model.name.as_str())
            .collect();
        let language = |name: &String| {
            Language::named(name).ok_or_else(|| {
                self.invalid(
                    &format!("there is no stemmer for the language {name:?}"),
                    &format!("Use any of: {}.", some_of(Language::all())),
                )
            })
        };
        Ok(IndexSettings {
            model: file
                .model
                .as_deref()
                .and_then(Manifest::named)
                .map_or_else(
                    || self.choice("model", &file.model, &names),
                    |model| Ok(&model.name),
                )?,
            languages: comma_separated(&List::items(file.languages))
                .iter()
                .map(language)
                .collect::<Result<_>>()?,
            exclude_folders: folder_paths(&List::items(file.exclude_folders), "exclude_folders")?,
        })
    }

    pub fn chooses_automation(&self) -> Result<bool> {
        Ok(self.choice("source", &self.read()?.source, &["store", "automation"])? == "automation")
    }

    /// One of a few words, in any letter case. The first is the default.
    pub(super) fn choice(
        &self,
        key: &str,
        value: &Option<String>,
        words: &[&'static str],
    ) -> Result<&'static str> {
        let Some(value) = value else {
            return Ok(words[0]);
        };
        let word = words
            .iter()
            .find(|word| word.eq_ignore_ascii_case(value.trim()));
        word.copied().ok_or_else(|| {
            self.invalid(
                &format!("there is no {key} {value:?}"),
                &format!("Use one of: {}.", some_of(words)),
            )
        })
    }

    pub(super) fn invalid(&self, cause: &str, next_step: &str) -> Error {
        Error::new(
            Code::InvalidSettings,
            format!(
                "The settings in {} cannot be used: {cause}.",
                self.path.display()
            ),
            next_step,
        )
    }
}
