//! What `setup` found or did.

use std::fmt::{self, Display};

use serde::Serialize;

use super::FULL_DISK_ACCESS_PANE;

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Report {
    /// No client was named.
    Survey {
        clients: Vec<InstalledClient>,
    },
    Registration(Registration),
}

impl Report {
    pub fn mentions_full_disk_access(&self) -> bool {
        let Self::Registration(registration) = self else {
            return false;
        };
        let mut steps = registration.next_steps.iter();
        steps.any(|step| step.contains(FULL_DISK_ACCESS_PANE))
    }
}

#[derive(Debug, Serialize)]
pub struct InstalledClient {
    pub name: String,
    pub registered: bool,
    /// The program that it starts under our name.
    pub command: Option<String>,
}

/// The server was added to one client, or taken out of it.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Registration {
    pub client: String,
    pub command: String,
    pub args: Vec<String>,
    #[serde(flatten)]
    pub method: Method,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub next_steps: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub enum Method {
    ByHand {
        snippet: Snippet,
    },
    Edited {
        files: Vec<ChangedFile>,
        dry_run: bool,
    },
}

#[derive(Debug, Serialize)]
pub struct Snippet {
    /// What to do with the text, and in which file.
    #[serde(rename = "where")]
    pub instruction: String,
    pub text: String,
}

#[derive(Debug, Serialize)]
pub struct ChangedFile {
    pub path: String,
    pub change: Change,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    Unchanged,
    Created,
    Removed,
    Updated,
}

impl Display for Change {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}
