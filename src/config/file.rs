//! Reads the settings file, and says what is wrong with it.

use std::borrow::Cow;
use std::io::ErrorKind;
use std::ops::Range;
use std::path::{Path, PathBuf};

use toml_edit::DocumentMut;

use super::keys::{FORMAT, Keys};
use super::lists::{List, comma_separated, folder_paths};
use super::locations::{default_settings_file, whole};
use crate::base::error::{Code, Error, Result, some_of};
use crate::model::Manifest;
use crate::note::FolderPath;
use crate::text::language::Language;

const USUAL_EXCLUDED_TAG: &str = "noai";

/// What shapes the index. All processes must agree on it, so it comes from the file alone.
#[derive(Clone, Debug, PartialEq, Hash)]
pub struct IndexSettings {
    model: &'static str,
    /// Empty means that they are detected.
    pub languages: Vec<Language>,
    pub exclude_folders: Vec<FolderPath>,
    /// Without `#`.
    pub exclude_tags: Vec<String>,
    /// Where they come from, with links resolved.
    pub file: PathBuf,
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
    required: bool,
    text_at_start: String,
    keys_at_start: Box<Keys>,
}

impl SettingsFile {
    /// Reads the file that the user named, or else the usual one.
    pub(super) fn open(named: Option<&Path>) -> Result<Self> {
        let mut file = Self {
            path: named.map_or_else(default_settings_file, whole),
            required: named.is_some(),
            text_at_start: String::new(),
            keys_at_start: Box::default(),
        };
        file.text_at_start = file.read()?;
        *file.keys_at_start = file.parse(&file.text_at_start)?;
        Ok(file)
    }

    pub(super) fn keys_at_start(&self) -> &Keys {
        &self.keys_at_start
    }

    /// An edit is noticed by the text, since two edits can leave the same size and date.
    fn keys_now(&self) -> Result<Cow<'_, Keys>> {
        let text = self.read()?;
        if text == self.text_at_start {
            return Ok(Cow::Borrowed(self.keys_at_start()));
        }
        self.parse(&text).map(Cow::Owned)
    }

    /// As the file is now, so that a running server obeys a new exclusion.
    pub fn index_settings(&self) -> Result<IndexSettings> {
        let keys = self.keys_now()?;
        self.index_settings_in(&keys)
    }

    /// As the file is now.
    pub fn chooses_automation(&self) -> Result<bool> {
        let keys = self.keys_now()?;
        self.chooses_automation_in(&keys)
    }

    /// Adds to `exclude_folders`. The rest of the file stays as it is.
    pub fn exclude(&self, folders: &[FolderPath]) -> Result<()> {
        let text = self.read()?;
        let mut names = List::items(&self.parse(&text)?.exclude_folders);
        names.extend(folders.iter().map(FolderPath::to_string));
        let mut document: DocumentMut = text.parse().map_err(Error::io(&self.path))?;
        document["exclude_folders"] = toml_edit::value(toml_edit::Array::from_iter(names));
        std::fs::create_dir_all(self.path.parent().unwrap_or(&self.path))
            .and_then(|()| std::fs::write(&self.path, document.to_string()))
            .map_err(Error::io(&self.path))
    }

    pub(super) fn index_settings_in(&self, keys: &Keys) -> Result<IndexSettings> {
        let model = self.model(keys.model.as_deref())?;
        let names = comma_separated(&List::items(&keys.languages));
        let languages = names.iter().map(|name| self.language(name));
        let excluded = List::items(&keys.exclude_folders);
        Ok(IndexSettings {
            model,
            languages: languages.collect::<Result<_>>()?,
            exclude_folders: folder_paths(&excluded, "exclude_folders")?,
            exclude_tags: tags(&keys.exclude_tags),
            file: crate::base::files::real_path(&self.path),
        })
    }

    pub(super) fn chooses_automation_in(&self, keys: &Keys) -> Result<bool> {
        let source = self.choice("source", keys.source.as_deref(), &["store", "automation"])?;
        Ok(source == "automation")
    }

    fn model(&self, name: Option<&str>) -> Result<&'static str> {
        if let Some(model) = name.and_then(Manifest::named) {
            return Ok(&model.name);
        }
        let mut names = Vec::new();
        for model in Manifest::embedders() {
            names.push(model.name.as_str());
        }
        self.choice("model", name, &names)
    }

    fn language(&self, name: &str) -> Result<Language> {
        Language::named(name).ok_or_else(|| {
            self.invalid(
                &format!("there is no stemmer for the language {name:?}"),
                &format!("Use any of: {}.", some_of(Language::all())),
            )
        })
    }

    /// One of a few words, in any letter case. The first is the default.
    pub(super) fn choice(
        &self,
        key: &str,
        value: Option<&str>,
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

    fn read(&self) -> Result<String> {
        let error = match std::fs::read_to_string(&self.path) {
            Ok(text) => return Ok(text),
            Err(error) => error,
        };
        let invalid = match error.kind() {
            ErrorKind::NotFound if !self.required => return Ok(String::new()),
            ErrorKind::InvalidData => self.invalid("it is not UTF-8 text", "Save it as UTF-8."),
            _ => self.invalid(&error.to_string(), "Check the path given to --config."),
        };
        Err(invalid.with_source(error))
    }

    fn parse(&self, text: &str) -> Result<Keys> {
        let keys: Keys = toml::from_str(text).map_err(|mut error| {
            let malformed = self.malformed(text, &error);
            // The parser would quote the line, which may hold a password.
            error.set_input(None);
            malformed.with_source(error)
        })?;
        match keys.version {
            Some(version) if version > FORMAT => {
                Err(self.invalid(&format!("it has version {version}"), "Update applenotes."))
            }
            _ => Ok(keys),
        }
    }

    fn malformed(&self, text: &str, error: &toml::de::Error) -> Error {
        let line = line_at(text, error.span());
        if let Some(unknown) = unknown_key(error) {
            let nearest = Keys::nearest_name(unknown);
            return self.invalid(
                &format!("line {line}: there is no key {unknown:?}"),
                &format!("Did you mean {nearest}? docs/settings.md lists the keys."),
            );
        }
        let faulty_line = text.lines().nth(line - 1).unwrap_or_default();
        let hint = if faulty_line.contains(['“', '”', '‘', '’']) {
            "Replace the curly quotes with straight ones (\")."
        } else {
            "Correct that line; docs/settings.md lists the keys."
        };
        self.invalid(&format!("line {line}: {}", error.message()), hint)
    }

    pub(super) fn invalid(&self, cause: &str, next_step: &str) -> Error {
        let path = self.path.display();
        Error::new(
            Code::InvalidSettings,
            format!("The settings in {path} cannot be used: {cause}."),
            next_step,
        )
    }
}

/// A tag has no space in it, so "#diary #private" is two.
fn tags(key: &Option<List>) -> Vec<String> {
    if key.is_none() {
        return vec![USUAL_EXCLUDED_TAG.into()];
    }
    let items = List::items(key);
    let names = items.iter().flat_map(|item| item.split([',', '#', ' ']));
    names
        .filter(|name| !name.is_empty())
        .map(str::to_owned)
        .collect()
}

fn unknown_key(error: &toml::de::Error) -> Option<&str> {
    let rest = error.message().strip_prefix("unknown field `")?;
    let (key, _) = rest.split_once('`')?;
    Some(key)
}

/// The line, from 1, on which a parser's error starts.
pub fn line_at(source: &str, span: Option<Range<usize>>) -> usize {
    let start = span.map_or(0, |span| span.start);
    let before = source.bytes().take(start);
    1 + before.filter(|byte| *byte == b'\n').count()
}
