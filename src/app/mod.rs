//! Talks to Notes.app, through fixed scripts and one Shortcut. It alone knows osascript.

mod failure;
mod process;
#[cfg(test)]
pub mod stand_in;

pub use failure::Failure;

use std::io::Write;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::base::error::{Code, Error, Result};

/// The Shortcut that appends without rewriting. docs/writing.md has its steps.
pub const SHORTCUT: &str = "applenotes append";
const READ_TRIES: u32 = 3;

/// A script that changes nothing, and so may be tried again.
#[derive(Clone, Copy)]
pub struct Read(&'static str);

/// A script that is run once at most.
#[derive(Clone, Copy)]
pub struct Change(&'static str);

macro_rules! script {
    ($name:literal) => {
        concat!(
            include_str!("scripts/prelude.js"),
            include_str!(concat!("scripts/", $name, ".js")),
            concat!("function run() { return answer(", $name, "); }")
        )
    };
}

const PROBE: Read = Read(script!("probe"));
const READ_NOTES: Read = Read(script!("readNotes"));
pub const LIST_LIBRARY: Read = Read(script!("listLibrary"));
pub const SELECTED_NOTES: Read = Read(script!("selectedNotes"));
pub const SHOW_OBJECT: Read = Read(script!("showObject"));
pub const CREATE_NOTE: Change = Change(script!("createNote"));
pub const REWRITE_NOTE: Change = Change(script!("rewriteNote"));
pub const MOVE_NOTES: Change = Change(script!("moveNotes"));
pub const DELETE_NOTES: Change = Change(script!("deleteNotes"));
pub const CREATE_FOLDER: Change = Change(script!("createFolder"));
pub const DELETE_FOLDER: Change = Change(script!("deleteFolder"));

/// What a script, or one item of its batch, came to.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome<T> {
    Ok(T),
    Error(i32),
}

impl<T> Outcome<T> {
    pub fn result(self) -> Result<T, Failure> {
        match self {
            Self::Ok(value) => Ok(value),
            Self::Error(number) => Err(Failure::of(number)),
        }
    }
}

/// A note as Notes.app has it right now.
#[derive(Debug, Deserialize)]
pub struct LiveNote {
    pub html: String,
    pub text: String,
    /// In Unix seconds.
    pub modified: i64,
}

#[derive(Clone, Debug)]
pub struct App {
    /// The folder of `osascript` and `shortcuts`, or why Notes.app cannot be used.
    programs: Result<PathBuf, &'static str>,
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
        Self { programs, timeout }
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

    /// The name of the default account. It goes before any change, so that a permission prompt meets a read.
    pub fn probe(&self) -> Result<String> {
        self.read(PROBE, &json!({}))
    }

    pub fn read_notes(
        &self,
        ids: &[&str],
        with_images: bool,
    ) -> Result<Vec<Result<LiveNote, Failure>>> {
        let notes: Vec<Outcome<LiveNote>> = self.read(
            READ_NOTES,
            &json!({ "ids": ids, "withImages": with_images }),
        )?;
        Ok(notes.into_iter().map(Outcome::result).collect())
    }

    pub fn read<T: DeserializeOwned>(&self, Read(script): Read, request: &Value) -> Result<T> {
        let mut tries = 1;
        loop {
            match self.run(script, request)? {
                Err(failure) if failure.is_passing() && tries < READ_TRIES => {
                    std::thread::sleep(Duration::from_millis(300) * tries);
                    tries += 1;
                }
                outcome => return outcome.map_err(Failure::of_read),
            }
        }
    }

    pub fn change<T: DeserializeOwned>(
        &self,
        Change(script): Change,
        request: &Value,
    ) -> Result<T> {
        self.run(script, request)?.map_err(Failure::of_change)
    }

    fn run<T: DeserializeOwned>(
        &self,
        script: &'static str,
        request: &Value,
    ) -> Result<Result<T, Failure>> {
        let mut command = Command::new(self.check()?.join("osascript"));
        command.args(["-l", "JavaScript", "-e", script]);
        Ok(
            process::run(command, request.to_string().as_bytes(), self.timeout)?.and_then(
                |output| {
                    serde_json::from_slice::<Outcome<T>>(&output)
                        .map_err(|_| Failure::Other(0))?
                        .result()
                },
            ),
        )
    }

    pub fn has_shortcut(&self) -> Result<bool> {
        let mut command = Command::new(self.check()?.join("shortcuts"));
        command.arg("list");
        let names = process::run(command, &[], self.timeout)?.unwrap_or_default();
        Ok(String::from_utf8_lossy(&names)
            .lines()
            .any(|name| name.trim() == SHORTCUT))
    }

    /// Its exit status says nothing, so the caller must look at the note afterwards.
    pub fn run_shortcut(&self, input: &Value) -> Result<()> {
        let write = || {
            let mut file = tempfile::Builder::new().suffix(".json").tempfile()?;
            file.write_all(input.to_string().as_bytes()).map(|()| file)
        };
        let file = write().map_err(Error::io(&std::env::temp_dir()))?;
        let mut command = Command::new(self.check()?.join("shortcuts"));
        command.args(["run", SHORTCUT, "-i"]).arg(file.path());
        process::run(command, &[], self.timeout).map(drop)
    }
}
