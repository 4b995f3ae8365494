//! Installs the Shortcut, and gets the user's consent to it on a scratch note.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use serde::Serialize;

use super::shortcut::INSTALL;
use super::{Editor, content};
use crate::app::{Operation, SHORTCUT};
use crate::base::error::{Code, Error, Result};
use crate::library::{Library, Place, no_such_id};
use crate::note::Body;

/// A person has this many times as long to answer as Notes has.
const PATIENCE: u32 = 6;
const TRIAL: &str = "The Shortcut works.";

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Installed {
    pub shortcut: &'static str,
    /// It makes real checklists and headings on this system.
    pub reads_markdown: bool,
}

/// `prompt` tells the user what to do next.
pub fn install_shortcut(library: &Library, prompt: impl Fn(&str)) -> Result<Installed> {
    let app = library.app();
    let patience = app.timeout() * PATIENCE;
    if !app.has_shortcut()? {
        app.offer_shortcut(&library.settings().data_dir.join("shortcut"))?;
        prompt("Click Add Shortcut in the window that opens.");
        let deadline = Instant::now() + patience;
        while !app.has_shortcut()? {
            if Instant::now() > deadline {
                return Err(Error::new(
                    Code::AppFailed,
                    "The Shortcut was not added.",
                    INSTALL,
                ));
            }
            std::thread::sleep(Duration::from_secs(1));
        }
    }
    prompt("It is now tried on a scratch note. If macOS asks, click Always Allow.");
    Editor::open(library, &RefCell::default())?.try_shortcut(patience)?;
    Ok(Installed {
        shortcut: SHORTCUT,
        reads_markdown: app.reads_markdown(),
    })
}

impl Editor<'_> {
    /// Consent is asked by the first run that reaches a note. The note ends in Recently Deleted.
    fn try_shortcut(&self, patience: Duration) -> Result<()> {
        self.check_not_scripted("the Shortcut")?;
        let title = format!("applenotes scratch {:06x}", fastrand::u32(..1 << 24));
        let folder = self.destination(&Place::default())?;
        let header = self.create_in(&folder, vec![content::title_line(&title)])?;
        let census = self.library.census()?;
        let counted = census
            .by_script_id(&header.script_id)
            .ok_or_else(no_such_id)?;
        let note = self.library.counted(counted)?.ok_or_else(no_such_id)?;
        let before = self.unchanged(&note)?;
        self.app()?
            .within(patience)
            .run_shortcut(Operation::Append, &title, TRIAL)?;
        let has_arrived = self
            .once_it_shows(&note, &before, &Body::of_text(TRIAL))
            .is_some();
        self.relocate(std::iter::once(Ok(note)), None)?.remove(0)?;
        if !has_arrived {
            return Err(Error::new(
                Code::AutomationDenied,
                "The Shortcut is installed, but did not change its scratch note.",
                INSTALL,
            ));
        }
        Ok(())
    }
}
