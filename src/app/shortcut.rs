//! Runs the Shortcut that appends without rewriting. docs/writing.md has its steps.

use std::io::Write;
use std::process::Command;

use serde::Serialize;
use tempfile::NamedTempFile;

use super::App;
use crate::base::error::{Error, Result};
use crate::base::process::{self, Exit, Input, Limits};

pub const SHORTCUT: &str = "applenotes append";

#[derive(Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ShortcutLine {
    Text(String),
    /// An unticked checklist item.
    Item(String),
}

impl ShortcutLine {
    pub fn text(&self) -> &str {
        match self {
            Self::Text(text) | Self::Item(text) => text,
        }
    }
}

#[derive(Serialize)]
struct Request<'a> {
    title: &'a str,
    lines: &'a [ShortcutLine],
}

impl App {
    pub fn has_shortcut(&self) -> Result<bool> {
        let mut command = self.shortcuts()?;
        command.arg("list");
        let exit = process::run(command, Input::Nothing, Limits::of_time(self.timeout))?;
        let Exit::Succeeded { stdout } = exit else {
            return Ok(false);
        };
        let names = String::from_utf8_lossy(&stdout);
        Ok(names.lines().any(|name| name.trim() == SHORTCUT))
    }

    /// Adds lines to the note with this title. The exit status says nothing, so the caller must
    /// look at the note afterwards.
    pub fn run_shortcut(&self, title: &str, lines: &[ShortcutLine]) -> Result<()> {
        let file =
            input_file(&Request { title, lines }).map_err(Error::io(&std::env::temp_dir()))?;
        let mut command = self.shortcuts()?;
        command.args(["run", SHORTCUT, "-i"]).arg(file.path());
        process::run(command, Input::Nothing, Limits::of_time(self.timeout))?;
        Ok(())
    }

    fn shortcuts(&self) -> Result<Command> {
        Ok(Command::new(self.check()?.join("shortcuts")))
    }
}

fn input_file(request: &Request) -> std::io::Result<NamedTempFile> {
    let mut file = tempfile::Builder::new().suffix(".json").tempfile()?;
    file.write_all(&serde_json::to_vec(request)?)?;
    Ok(file)
}
