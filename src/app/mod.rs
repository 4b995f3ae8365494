//! Talks to Notes.app, through fixed scripts and one Shortcut. It alone knows osascript.

mod abilities;
mod actions;
mod changes;
mod failure;
mod plist;
mod reads;
mod script;
mod shortcut;
#[cfg(test)]
pub mod stand_in;
mod workflow;

pub use abilities::{Abilities, Ability, Dialect, Proof, ShortcutState};
pub use changes::{NoteToMove, WrittenNote};
pub use failure::Failure;
pub use reads::{ListedAccount, ListedFolder, ListedNote, LiveNote, ObjectKind};
pub use shortcut::{Design, Job, Pick, Ran};
pub use workflow::Operation;

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::base::error::{Code, Error, Result};

const NOTES_METADATA: &str =
    "/System/Applications/Notes.app/Contents/Resources/Metadata.appintents";
const ACTION_LIST: &str = "extract.actionsdata";

#[derive(Clone, Debug)]
pub struct App {
    /// The folder of `osascript` and `shortcuts`, or why Notes.app cannot be used.
    programs: Result<PathBuf, &'static str>,
    /// The file that lists the actions that Notes gives to Shortcuts.
    notes_actions: PathBuf,
    timeout: Duration,
}

impl App {
    /// Notes.app would change its own library, so with any other store it is never asked.
    pub fn new(is_apples_store: bool, timeout: Duration) -> Self {
        let programs = match (cfg!(target_os = "macos"), is_apples_store) {
            (false, _) => Err("This needs Notes.app, which runs only on macOS."),
            (true, false) => {
                Err("This goes through Notes.app, and the store in use is not that of Notes.app.")
            }
            (true, true) => Ok("/usr/bin".into()),
        };
        Self {
            programs,
            notes_actions: Path::new(NOTES_METADATA).join(ACTION_LIST),
            timeout,
        }
    }

    /// Runs the programs in a folder instead of those of macOS.
    pub fn stand_in(programs: PathBuf, timeout: Duration) -> Self {
        Self {
            notes_actions: programs.join(ACTION_LIST),
            programs: Ok(programs),
            timeout,
        }
    }

    pub fn within(&self, timeout: Duration) -> Self {
        Self {
            timeout,
            ..self.clone()
        }
    }

    pub fn timeout(&self) -> Duration {
        self.timeout
    }

    pub fn check(&self) -> Result<&PathBuf> {
        self.programs.as_ref().map_err(|cause| {
            Error::new(
                Code::AppUnavailable,
                *cause,
                "Run it on your Mac, without --store or --demo. Nothing was changed.",
            )
        })
    }
}
