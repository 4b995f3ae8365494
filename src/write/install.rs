//! Installs the Shortcut, and records what it can do on this build of macOS.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use serde::Serialize;

use super::Editor;
use super::shortcut::INSTALL;
use crate::app::{Abilities, Ability, Design, Proof};
use crate::base::error::{Code, Error, Result};
use crate::base::files;
use crate::library::Library;

/// A person has this many times as long to answer as Notes has.
const PATIENCE: u32 = 6;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Installed {
    pub shortcut: String,
    /// It makes real headings and lists on this system.
    pub reads_markdown: bool,
    pub build: String,
    pub abilities: Abilities,
}

/// `prompt` tells the user what to do next.
pub fn install_shortcut(library: &Library, prompt: impl Fn(&str)) -> Result<Installed> {
    let (patience, folder) = (
        library.app().timeout() * PATIENCE,
        library.shortcut_folder(),
    );
    let design = added_design(library, patience, &prompt)?;
    prompt(
        "Each ability is now tried on a scratch note, which takes a minute or two. Whenever macOS asks, click Always Allow.",
    );
    files::private_folder(&folder)?;
    Proof::forget(&folder)?;
    let warnings = RefCell::default();
    let proof = Editor::open(library, &warnings)?.try_abilities(&design, patience);
    warnings.borrow().iter().for_each(|warning| prompt(warning));
    let proof = proof?;
    proof.save(&folder)?;
    Ok(Installed {
        shortcut: proof.shortcut,
        reads_markdown: proof.abilities.contains(&Ability::Markdown),
        build: proof.build,
        abilities: proof.abilities,
    })
}

fn added_design(library: &Library, patience: Duration, prompt: impl Fn(&str)) -> Result<Design> {
    let app = library.app();
    for design in app.designs() {
        match app.shortcuts_named(&design.name)? {
            0 => {}
            1 => return Ok(design),
            _ => {
                return Err(Error::new(
                    Code::Ambiguous,
                    format!(
                        "Several Shortcuts are named {:?}, so none of them can be run.",
                        design.name
                    ),
                    "Delete all but one in the Shortcuts app, and run this again.",
                ));
            }
        }
    }
    let design = app.offer_shortcut(app.designs(), &library.shortcut_folder())?;
    prompt("Click Add Shortcut in the window that opens.");
    let deadline = Instant::now() + patience;
    while app.shortcuts_named(&design.name)? == 0 {
        if Instant::now() > deadline {
            return Err(Error::new(
                Code::AppFailed,
                "The Shortcut was not added.",
                INSTALL,
            ));
        }
        std::thread::sleep(Duration::from_secs(1));
    }
    Ok(design)
}
