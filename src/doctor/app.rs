//! Checks that Notes.app and the Shortcut can be run.

use std::time::Duration;

use itertools::Itertools;

use super::Check;
use crate::app::{Ability, ShortcutState};
use crate::base::error::Code;
use crate::library::Library;
use crate::library::backups::Backup;
use crate::write;

/// The whole report takes under a second.
const TIMEOUT: Duration = Duration::from_millis(800);

pub fn automation(library: &Library) -> Check {
    if let Some(programs) = &library.settings().app_programs {
        return Check::warning(
            "automation",
            format!(
                "app_programs is set, so changes go to the stand-in in {}.",
                programs.display()
            ),
            "Remove the key from the settings to use Notes.app.",
        );
    }
    match library.app().within(TIMEOUT).probe() {
        Ok(_) => Check::ok("automation", "Notes.app answers."),
        Err(error) if error.code == Code::AppUnavailable => {
            Check::skipped("automation", error.cause)
        }
        Err(error) if error.code == Code::AutomationUnanswered => Check::warning(
            "automation",
            "Notes.app did not answer at once. It may be starting, or macOS may be asking for permission.",
            "Answer any prompt, and run this again.",
        ),
        Err(error) => Check::warning(
            "automation",
            format!("Notes cannot be shown or changed. {}", error.cause),
            error.next_step,
        ),
    }
}

pub fn shortcut(library: &Library) -> Check {
    const FIX: &str = "Run `applenotes setup shortcut`.";
    let app = library.app().within(TIMEOUT);
    match app.shortcut_state(&library.shortcut_folder()) {
        Ok(ShortcutState::Proven(proof)) => {
            let detail = Ability::described(&proof.abilities);
            Check::ok(
                "shortcut",
                format!("Tried on build {} of macOS. {detail}", proof.build),
            )
        }
        Ok(ShortcutState::Untried) => Check::skipped(
            "shortcut",
            "It is not set up, so nothing can be ticked, tagged, pinned or attached.",
        )
        .with_fix(FIX),
        Ok(ShortcutState::Outdated) => Check::warning(
            "shortcut",
            "macOS or applenotes has been upgraded, so it is not used until it has been tried again.",
            FIX,
        ),
        Ok(ShortcutState::Missing(name)) => Check::warning(
            "shortcut",
            format!("\"{name}\" has been removed, or added twice."),
            FIX,
        ),
        Err(error) => Check::skipped("shortcut", error.cause),
    }
}

/// The report is for pasting into a bug report, so it names no note.
pub fn interruptions(library: &Library) -> Option<Check> {
    let interrupted = write::interrupted_changes(library).ok()?;
    let spares = interrupted.iter().filter_map(Backup::spare).join(", ");
    (!interrupted.is_empty()).then(|| {
        Check::warning(
            "changes",
            format!("A change was interrupted, so a note may lack its end. Its whole content is in the note titled: {spares}."),
            format!(
                "`applenotes undo`, or restore-note with the backup {}, puts it back and removes the copy.",
                interrupted.iter().map(|backup| &backup.id).join(", ")
            ),
        )
    })
}
