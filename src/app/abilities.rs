//! What the Shortcut has been seen to do on this Mac. Nothing is assumed from a version number.

use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{App, Operation};
use crate::base::error::Result;
use crate::base::files;

/// Raise it when the Shortcut's actions or the trials change, so that users try again.
const VERSION: u32 = 1;
const FILE: &str = "abilities.json";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Ability {
    Append,
    Items,
    Tags,
    Pins,
    Files,
    Markdown,
    Checklists,
    Tables,
    Quotes,
    Dividers,
    Create,
}

pub type Abilities = BTreeSet<Ability>;

impl Ability {
    pub const ALL: [Self; 11] = [
        Self::Append,
        Self::Items,
        Self::Tags,
        Self::Pins,
        Self::Files,
        Self::Markdown,
        Self::Checklists,
        Self::Tables,
        Self::Quotes,
        Self::Dividers,
        Self::Create,
    ];

    /// Those that work, and those that do not.
    pub fn described(proven: &Abilities) -> String {
        let works = format!("It works for: {}.", proven.iter().join(", "));
        match Self::ALL
            .iter()
            .filter(|own| !proven.contains(own))
            .join(", ")
        {
            none if none.is_empty() => works,
            others => format!("{works} It does not for: {others}."),
        }
    }

    /// Notes reads Markdown only in iCloud.
    pub fn goes_by_markdown(self) -> bool {
        self >= Self::Markdown
    }
}

impl fmt::Display for Ability {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Append => "appending text",
            Self::Items => "adding checklist items",
            Self::Tags => "tags",
            Self::Pins => "pins",
            Self::Files => "attaching files",
            Self::Markdown => "headings and lists",
            Self::Checklists => "checklists with ticks",
            Self::Tables => "tables",
            Self::Quotes => "block quotes",
            Self::Dividers => "dividers",
            Self::Create => "new notes with such content",
        })
    }
}

/// How this Mac takes Markdown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Dialect {
    /// By actions of its own, and not by a flag of the actions for text.
    pub has_own_actions: bool,
    /// An empty line only parts two paragraphs, and does not become a line of the note.
    pub parts_paragraphs: bool,
}

impl Dialect {
    pub fn appending(self) -> Operation {
        match self.has_own_actions {
            true => Operation::AppendByAction,
            false => Operation::AppendByFlag,
        }
    }

    pub fn creating(self) -> Operation {
        match self.has_own_actions {
            true => Operation::CreateByAction,
            false => Operation::CreateByFlag,
        }
    }
}

/// The outcome of `applenotes setup shortcut`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Proof {
    version: u32,
    /// Of macOS.
    pub build: String,
    pub shortcut: String,
    pub dialect: Dialect,
    pub abilities: Abilities,
}

pub enum ShortcutState {
    Untried,
    /// macOS or applenotes has been upgraded since the trial.
    Outdated,
    /// Shortcuts has none of that name, or several.
    Missing(String),
    Proven(Proof),
}

impl Proof {
    pub fn untried(build: String, shortcut: String) -> Self {
        Self {
            version: VERSION,
            build,
            shortcut,
            dialect: Dialect::default(),
            abilities: Abilities::new(),
        }
    }

    pub fn save(&self, folder: &Path) -> Result<()> {
        files::private_folder(folder)?;
        files::write_json(&folder.join(FILE), self)
    }

    pub fn forget(folder: &Path) -> Result<()> {
        files::remove(&folder.join(FILE))
    }
}

impl App {
    pub fn shortcut_state(&self, folder: &Path) -> Result<ShortcutState> {
        self.check()?;
        let Some(proof) = files::read_json::<Proof>(&folder.join(FILE)) else {
            return Ok(ShortcutState::Untried);
        };
        Ok(
            if proof.version != VERSION || proof.build != self.system_build()? {
                ShortcutState::Outdated
            } else if self.shortcuts_named(&proof.shortcut)? != 1 {
                ShortcutState::Missing(proof.shortcut)
            } else {
                ShortcutState::Proven(proof)
            },
        )
    }
}
