//! Outputs as lines for a person: aligned, with colour only on a terminal.

pub mod changes;
pub mod connections;
pub mod hits;
pub mod notes;
mod plain;
pub mod setup;
pub mod upkeep;

use console::style;

pub use self::plain::one_line;
use self::plain::{inert, remark};
use crate::app::Ability;
use crate::base::error::Error;

pub fn error(error: &Error) -> String {
    let label = style(format!("error ({}):", error.code))
        .for_stderr()
        .red()
        .bold();
    format!(
        "{label} {}\n{}\n",
        inert(&error.cause),
        inert(&error.next_step)
    )
}

/// The lines of an output, then its warnings.
pub fn text(lines: Vec<String>, warnings: &[String]) -> String {
    let lines = lines
        .into_iter()
        .chain(warnings.iter().map(|warning| remark(warning)));
    lines.map(|line| format!("{}\n", line.trim_end())).collect()
}

pub fn self_test(report: &crate::self_test::Report) -> Vec<String> {
    let mut lines = setup::checks(&report.checks);
    lines.push(inert(&report.advice));
    lines
}

pub fn shortcut(installed: &crate::write::Installed) -> Vec<String> {
    vec![
        format!(
            "The Shortcut \"{}\" was tried on build {} of macOS.",
            installed.shortcut,
            inert(&installed.build)
        ),
        Ability::described(&installed.abilities),
    ]
}
