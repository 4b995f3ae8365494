//! Settings that hold several names.

use serde::{Deserialize, Serialize};

use crate::base::error::{Code, Error, Result};
use crate::note::FolderPath;

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(
    untagged,
    expecting = "expected a quoted text or a list of them, such as [\"one\", \"two\"]"
)]
pub enum List {
    One(String),
    Many(Vec<String>),
}

impl List {
    pub fn items(list: &Option<Self>) -> Vec<String> {
        match list {
            None => Vec::new(),
            Some(Self::One(item)) => vec![item.clone()],
            Some(Self::Many(items)) => items.clone(),
        }
    }
}

/// Splits at commas. `\,` is a comma inside a name.
pub fn comma_separated(lists: &[String]) -> Vec<String> {
    let mut items = Vec::new();
    for list in lists {
        let masked = list.replace("\\,", "\0");
        items.extend(masked.split(',').map(|item| item.trim().replace('\0', ",")));
    }
    items
}

/// An empty path would cover every folder, which is never what was meant.
pub fn folder_paths(names: &[String], setting: &str) -> Result<Vec<FolderPath>> {
    let paths: Vec<FolderPath> = names.iter().map(|name| FolderPath::parse(name)).collect();
    if paths.iter().any(|path| path.0.is_empty()) {
        return Err(Error::new(
            Code::InvalidSettings,
            format!("There is an empty name in {setting}."),
            "Name a folder, or leave it out.",
        ));
    }
    Ok(paths)
}
