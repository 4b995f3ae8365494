//! Checks that Notes.app and the Shortcut can be run.

use std::time::Duration;

use super::Check;
use crate::app::SHORTCUT;
use crate::base::error::Code;
use crate::library::Library;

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
    const FIX: &str = "It makes real checklists, and adds to any note without loss. Run `applenotes setup shortcut`.";
    match library.app().within(TIMEOUT).has_shortcut() {
        Ok(true) => Check::ok("shortcut", format!("\"{SHORTCUT}\" is installed.")),
        Ok(false) => {
            Check::skipped("shortcut", format!("\"{SHORTCUT}\" was not found.")).with_fix(FIX)
        }
        Err(error) => Check::skipped("shortcut", error.cause),
    }
}
