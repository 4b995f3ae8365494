//! Installs and runs the Shortcut, which changes a note without rewriting it.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Serialize;

use super::workflow::{self, Operation};
use super::{App, plist};
use crate::base::error::{Code, Error, Result};
use crate::base::process::{self, Exit, Input, Limits};
use crate::base::{digest, files};

/// Signing fails at random.
const SIGNING_TRIES: u32 = 3;

/// How the Shortcut finds a note, since it can use no id.
#[derive(Clone, Debug)]
pub struct Pick {
    pub name: String,
    /// Plain words from below the title.
    pub phrase: Option<String>,
}

pub struct Job<'a> {
    pub operation: Operation,
    pub text: &'a str,
    pub tags: &'a [String],
    pub file: Option<&'a Path>,
}

impl<'a> Job<'a> {
    pub fn new(operation: Operation, text: &'a str) -> Self {
        Self {
            operation,
            text,
            tags: &[],
            file: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ran {
    /// Its guard did not find exactly that note, so nothing was done.
    Refused,
    /// That says nothing of the outcome, which only the note can show.
    Ended,
    /// It may be waiting for the user, and act later.
    Failed,
}

/// Every key is always there, since Shortcuts asks the user for one that is missing.
#[derive(Serialize)]
struct Request<'a> {
    operation: Operation,
    guard: &'a str,
    title: &'a str,
    phrase: &'a str,
    text: &'a str,
    tags: &'a [String],
}

/// The Shortcut as it can be made for this Mac.
pub struct Design {
    /// A second import of one name makes both unusable, so each design has a name of its own.
    pub name: String,
    pub operations: Vec<Operation>,
    property_list: String,
}

impl Design {
    fn with(operations: Vec<Operation>) -> Self {
        let property_list = plist::xml(&workflow::of(&operations));
        let mark = digest::of_bytes(property_list.as_bytes()) >> 48;
        Self {
            name: format!("applenotes write {mark:04x}"),
            operations,
            property_list,
        }
    }
}

impl App {
    pub fn system_build(&self) -> Result<String> {
        let build = self.output_of("sw_vers", &["-buildVersion"])?;
        Ok(build.unwrap_or_default().trim().to_owned())
    }

    pub fn shortcuts_named(&self, name: &str) -> Result<usize> {
        let names = self.output_of("shortcuts", &["list"])?.unwrap_or_default();
        Ok(names.lines().filter(|own| own.trim() == name).count())
    }

    /// The fullest first. Shortcuts imports none with an action that Notes lacks, and some Macs
    /// sign none with the Markdown actions.
    pub fn designs(&self) -> Vec<Design> {
        let listed = fs::read_to_string(&self.notes_actions).ok();
        let is_listed = |operation: &Operation| match (operation.intent(), &listed) {
            (Some(intent), Some(listed)) => listed.contains(intent),
            _ => true,
        };
        let all: Vec<Operation> = Operation::ALL.into_iter().filter(is_listed).collect();
        let mut fewer = all.clone();
        fewer.retain(|own| !matches!(own, Operation::AppendByAction | Operation::CreateByAction));
        let mut choices = vec![all, fewer];
        choices.dedup();
        choices.into_iter().map(Design::with).collect()
    }

    /// Signs the first design that can be signed, and has Shortcuts offer it to the user.
    pub fn offer_shortcut(&self, designs: Vec<Design>, folder: &Path) -> Result<Design> {
        files::private_folder(folder)?;
        for design in designs {
            if let Some(signed) = self.sign(&design, folder)? {
                self.output_of("open", &[signed])?;
                return Ok(design);
            }
        }
        Err(Error::new(
            Code::AppFailed,
            "The Shortcut could not be signed.",
            "Signing needs a network connection and an iCloud account. Check both, and try again.",
        ))
    }

    fn sign(&self, design: &Design, folder: &Path) -> Result<Option<PathBuf>> {
        let unsigned = folder.join("unsigned.shortcut");
        // The file's name becomes the Shortcut's.
        let signed = folder.join(format!("{}.shortcut", design.name));
        fs::write(&unsigned, &design.property_list).map_err(Error::io(&unsigned))?;
        files::remove(&signed)?;
        let options = ["sign", "--mode", "anyone", "-i"].map(OsStr::new);
        let paths = [unsigned.as_os_str(), "-o".as_ref(), signed.as_os_str()];
        for _ in 0..SIGNING_TRIES {
            self.output_of("shortcuts", &[&options[..], &paths].concat())?;
            if signed.exists() {
                return Ok(Some(signed));
            }
        }
        Ok(None)
    }

    /// For an operation that creates, `note` gives the new title.
    pub fn run_shortcut(&self, shortcut: &str, note: &Pick, job: &Job) -> Result<Ran> {
        let request = Request {
            operation: job.operation,
            guard: match note.phrase {
                Some(_) => workflow::BY_PHRASE,
                None => workflow::BY_NAME,
            },
            title: &note.name,
            phrase: note.phrase.as_ref().unwrap_or(&note.name),
            text: job.text,
            tags: job.tags,
        };
        let folder = tempfile::tempdir().map_err(Error::io(&std::env::temp_dir()))?;
        // Shortcuts takes the input's type from its extension, and may drop a `.json` file in silence.
        let (input, output) = (folder.path().join("in.txt"), folder.path().join("out.txt"));
        files::write_json(&input, &request)?;

        let mut arguments = ["run", shortcut].map(OsStr::new).to_vec();
        for path in std::iter::once(input.as_path()).chain(job.file) {
            arguments.extend(["-i".as_ref(), path.as_os_str()]);
        }
        arguments.extend(["-o".as_ref(), output.as_os_str()]);
        let has_ended = self.output_of("shortcuts", &arguments)?.is_some();
        let said = fs::read_to_string(&output).unwrap_or_default();
        Ok(match has_ended {
            true if said.trim() == workflow::REFUSED => Ran::Refused,
            true => Ran::Ended,
            false => Ran::Failed,
        })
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
