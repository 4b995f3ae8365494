//! Installs and runs the Shortcut, which adds to a note without rewriting it.

use std::ffi::OsStr;
use std::io::Write;
use std::path::Path;
use std::process::Command;

use serde::Serialize;
use tempfile::NamedTempFile;

use super::{App, workflow};
use crate::base::error::{Code, Error, Result};
use crate::base::files;
use crate::base::process::{self, Exit, Input, Limits};

pub const SHORTCUT: &str = "applenotes write";
/// From this version on, Notes' actions read Markdown and can add a checklist item.
const FIRST_WITH_MARKDOWN: u32 = 26;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Operation {
    /// A note in the default folder.
    Create,
    Append,
    /// One unticked checklist item.
    Item,
}

#[derive(Serialize)]
struct Request<'a> {
    operation: Operation,
    title: &'a str,
    text: &'a str,
}

impl App {
    pub fn has_shortcut(&self) -> Result<bool> {
        let names = self.output_of("shortcuts", &["list"])?.unwrap_or_default();
        Ok(names.lines().any(|name| name.trim() == SHORTCUT))
    }

    pub fn reads_markdown(&self) -> bool {
        let version = self
            .output_of("sw_vers", &["-productVersion"])
            .ok()
            .flatten()
            .unwrap_or_default();
        let major = version
            .trim()
            .split('.')
            .next()
            .and_then(|major| major.parse::<u32>().ok());
        major.is_some_and(|major| major >= FIRST_WITH_MARKDOWN)
    }

    /// The exit status says nothing, so the caller must look at the note afterwards.
    pub fn run_shortcut(&self, operation: Operation, title: &str, text: &str) -> Result<()> {
        let file = input_file(&Request {
            operation,
            title,
            text,
        })
        .map_err(Error::io(&std::env::temp_dir()))?;
        let arguments = [
            OsStr::new("run"),
            SHORTCUT.as_ref(),
            "-i".as_ref(),
            file.path().as_ref(),
        ];
        self.output_of("shortcuts", &arguments).map(drop)
    }

    /// Signs the Shortcut into a folder, and has Shortcuts offer it to the user.
    pub fn offer_shortcut(&self, folder: &Path) -> Result<()> {
        files::private_folder(folder)?;
        // The file's name becomes the Shortcut's.
        let (unsigned, signed) = (
            folder.join("unsigned.shortcut"),
            folder.join(format!("{SHORTCUT}.shortcut")),
        );
        std::fs::write(&unsigned, workflow::property_list(self.reads_markdown()))
            .map_err(Error::io(&unsigned))?;
        files::remove(&signed)?;
        let options = ["sign", "--mode", "anyone", "-i"].map(OsStr::new);
        let paths = [unsigned.as_os_str(), "-o".as_ref(), signed.as_os_str()];
        self.output_of("shortcuts", &[&options[..], &paths].concat())?;
        if !signed.exists() {
            return Err(Error::new(
                Code::AppFailed,
                "The Shortcut could not be signed.",
                "Signing needs a network connection and an iCloud account. Check both, and try again.",
            ));
        }
        self.output_of("open", &[&signed]).map(drop)
    }

    /// `None` if the program failed, or took too long.
    fn output_of(&self, program: &str, arguments: &[impl AsRef<OsStr>]) -> Result<Option<String>> {
        let mut command = Command::new(self.check()?.join(program));
        command.args(arguments);
        Ok(
            match process::run(command, Input::Nothing, Limits::of_time(self.timeout))? {
                Exit::Succeeded { stdout } => Some(String::from_utf8_lossy(&stdout).into_owned()),
                _ => None,
            },
        )
    }
}

/// Shortcuts takes the input's type from its extension, and drops a `.json` file in silence.
fn input_file(request: &Request) -> std::io::Result<NamedTempFile> {
    let mut file = tempfile::Builder::new().suffix(".txt").tempfile()?;
    file.write_all(&serde_json::to_vec(request)?)?;
    Ok(file)
}
