//! Fragile parsers run in a child process, so that no file can hang, crash or bloat the server.

use std::io::{self, Read};
use std::process::Command;
use std::time::Duration;

use rustix::process::{Resource, Rlimit, Signal, setrlimit};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::picture::{LONGEST_SIDE, Picture};
use super::reader::Reading;
use super::{file_types, pdf, recognition};
use crate::base::error::{Error, Result};
use crate::base::power;
use crate::base::process::{self, Exit, Input, Limit, Limits};
use crate::note::FileState;

const MEMORY_BYTES: u64 = 1 << 30;
/// They come from outside, as at a shutdown, and say nothing about the file.
const INTERRUPTIONS: [Signal; 4] = [Signal::HUP, Signal::INT, Signal::KILL, Signal::TERM];

#[derive(Serialize, Deserialize)]
pub enum Job {
    /// The text of a file, by the reader of this name.
    Read { reader: String },
    /// A page of a PDF.
    Picture { page: usize },
    /// Where a line, and words in it, stand on a page of a PDF.
    Locate {
        page: usize,
        line: String,
        words: Vec<String>,
    },
    /// The text in a page of a PDF, or else in a picture.
    Recognise { page: Option<usize> },
}

impl Job {
    /// Set in the child's environment, to its job and its CPU seconds. It is no part of the command line.
    pub const VARIABLE: &str = "APPLENOTES_INTERNAL_PDF_JOB";
}

#[derive(Clone, Copy)]
pub struct Allowance {
    /// A file that needs more is too large.
    pub cpu_time: Duration,
    /// By the clock. On a busy machine any file can take longer, so it is then still `Pending`.
    pub patience: Duration,
}

/// A bad file gives a state. Only a fault on our side is an error.
pub fn run<T: DeserializeOwned>(
    job: Job,
    input: Input,
    allowance: Allowance,
) -> Result<Result<T, FileState>> {
    if cfg!(test) {
        return Err(Error::internal(
            "The child would run every test again, so such files belong in tests/it",
        ));
    }
    let request =
        serde_json::to_string(&(job, allowance.cpu_time.as_secs())).map_err(Error::internal)?;
    let mut command = Command::new(process::own_program()?);
    command.env(Job::VARIABLE, request);
    let limits = Limits {
        time: allowance.patience,
        memory_bytes: Some(MEMORY_BYTES),
    };
    Ok(match process::run(command, input, limits)? {
        Exit::Succeeded { stdout } => {
            serde_json::from_slice(&stdout).unwrap_or(Err(FileState::Damaged))
        }
        Exit::Failed {
            signal: Some(Signal::XCPU),
            ..
        }
        | Exit::Stopped(Limit::Memory) => Err(FileState::TooLarge),
        Exit::Failed {
            signal: Some(signal),
            ..
        } if INTERRUPTIONS.contains(&signal) => Err(FileState::Pending),
        Exit::Stopped(Limit::Time) => Err(FileState::Pending),
        Exit::Failed { .. } => Err(FileState::Damaged),
    })
}

/// The child's side: the file comes on stdin, and the outcome goes to stdout as JSON.
pub fn serve(request: &str) -> io::Result<()> {
    let (job, seconds): (Job, u64) = serde_json::from_str(request)?;
    let limit = |current, maximum| Rlimit {
        current: Some(current),
        maximum: Some(maximum),
    };
    setrlimit(Resource::Cpu, limit(seconds, seconds + 5))?;
    // The signal at that limit would leave the file's text in a core dump.
    setrlimit(Resource::Core, limit(0, 0))?;

    let mut file = Vec::new();
    io::stdin().read_to_end(&mut file)?;
    let output = io::stdout().lock();
    match job {
        Job::Read { reader } => serde_json::to_writer(output, &read(&reader, file))?,
        Job::Picture { page } => serde_json::to_writer(
            output,
            &pdf::draw(file, page, LONGEST_SIDE).and_then(Picture::new),
        )?,
        Job::Locate { page, line, words } => {
            serde_json::to_writer(output, &pdf::regions(file, page, &line, &words))?
        }
        Job::Recognise { page } => {
            power::lower_priority();
            let text = match page {
                Some(page) => recognition::of_pdf_page(file, page),
                None => recognition::of_picture(file),
            };
            serde_json::to_writer(output, &text)?;
        }
    }
    Ok(())
}

fn read(reader: &str, file: Vec<u8>) -> Reading {
    let reader = file_types::reader_named(reader).ok_or(FileState::Unsupported)?;
    (reader.read)(file)
}
