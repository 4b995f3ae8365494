//! What a client may see and do, as far as its own flags and settings say.

use serde::{Deserialize, Serialize};

use crate::note::FolderPath;

/// How much of the notes' secrets an assistant gets. Each is stricter than the one before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Secrets {
    Show,
    /// Only from the tools that read one note.
    #[default]
    Mask,
    Never,
}

impl Secrets {
    pub(super) const NAMES: [&str; 3] = ["show", "mask", "never"];

    pub(super) fn named(name: &str) -> Self {
        match name {
            "show" => Self::Show,
            "mask" => Self::Mask,
            _ => Self::Never,
        }
    }

    pub(super) fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }
}

/// The limits that the user has set, and no defaults. A bridge lays them over those of its server.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Limits {
    pub allow: Option<Vec<String>>,
    pub read_folders: Vec<FolderPath>,
    pub write_folders: Vec<FolderPath>,
    pub secrets: Option<Secrets>,
}
