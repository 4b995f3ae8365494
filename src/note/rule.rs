//! The rule by which a smart folder shows notes.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub enum Rule {
    All(Vec<Rule>),
    Any(Vec<Rule>),
    Not(Box<Rule>),
    Is(Trait),
    Tag(String),
    /// By its id, without its subfolders.
    Folder(String),
    Created(Period),
    Modified(Period),
    /// One that we cannot follow, by name. What it asks for is left out, since that may be a secret.
    Unknown(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub enum Trait {
    Pinned,
    Shared,
    Locked,
    Trashed,
    Tagged,
    WithAttachment,
    WithChecklist,
    WithOpenChecklist,
    WithFinishedChecklist,
}

#[derive(Clone, Copy, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub enum Period {
    Today,
    Yesterday,
    LastHours(u32),
    LastDays(u32),
    LastMonths(u32),
    /// Both ends included.
    Between(Timestamp, Timestamp),
}

impl Rule {
    /// The name of its first part that we cannot follow.
    pub fn unknown(&self) -> Option<&str> {
        match self {
            Self::All(rules) | Self::Any(rules) => rules.iter().find_map(Self::unknown),
            Self::Not(rule) => rule.unknown(),
            Self::Unknown(name) => Some(name),
            _ => None,
        }
    }
}
