//! Fragile parsers run in a child process, so that no file can hang, crash or bloat the server.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use rustix::process::{Resource, Rlimit, setrlimit};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{file_types, pdf};
use crate::base::error::{Error, Result};
use crate::base::process::{self, Exit, Input, Limits};
use crate::note::FileState;

const MEMORY_BYTES: u64 = 1 << 30;

#[derive(Serialize, Deserialize)]
pub enum Job {
    /// The text of a file, by the reader of this name.
    Read { reader: String },
    /// The text of a PDF, as benches/pdf_text.py asks for it. So does a server of release 0.1,
    /// which starts this binary after an upgrade.
    Text,
    /// A page of a PDF.
    Picture { page: usize },
}

impl Job {
    /// Set in the child's environment, to its job and its seconds. It is no part of the command line.
    pub const VARIABLE: &str = "APPLENOTES_INTERNAL_PDF_JOB";
}

/// A bad file gives a state. Only a fault on our side is an error.
pub fn run<T: DeserializeOwned>(
    job: Job,
    file: &Path,
    timeout: Duration,
) -> Result<Result<T, FileState>> {
    let Ok(input) = File::open(file) else {
        return Ok(Err(FileState::Damaged));
    };
    if cfg!(test) {
        return Err(Error::internal(
            "The child would run every test again, so such files belong in tests/it",
        ));
    }
    let request = serde_json::to_string(&(job, timeout.as_secs())).map_err(Error::internal)?;
    let mut command = Command::new(process::own_program()?);
    command.env(Job::VARIABLE, request);
    let limits = Limits {
        time: timeout,
        memory_bytes: Some(MEMORY_BYTES),
    };
    Ok(match process::run(command, Input::File(input), limits)? {
        Exit::Succeeded { stdout } => {
            serde_json::from_slice(&stdout).unwrap_or(Err(FileState::Damaged))
        }
        Exit::Failed { .. } => Err(FileState::Damaged),
        Exit::Stopped => Err(FileState::TooLarge),
    })
}

/// The child's side: the file comes on stdin, and the outcome goes to stdout as JSON.
pub fn serve(request: &str) -> io::Result<()> {
    let (job, seconds): (Job, u64) = serde_json::from_str(request)?;
    // Should the parent be killed, this still ends an endless loop.
    let cpu_seconds = Some(seconds + 5);
    setrlimit(
        Resource::Cpu,
        Rlimit {
            current: cpu_seconds,
            maximum: cpu_seconds,
        },
    )?;

    let mut file = Vec::new();
    io::stdin().read_to_end(&mut file)?;
    let output = io::stdout().lock();
    match job {
        Job::Read { reader } => serde_json::to_writer(output, &read(&reader, file))?,
        Job::Text => serde_json::to_writer(output, &read("pdf", file))?,
        Job::Picture { page } => serde_json::to_writer(output, &pdf::picture(file, page))?,
    }
    Ok(())
}

fn read(reader: &str, file: Vec<u8>) -> Result<Vec<String>, FileState> {
    let reader = file_types::reader_named(reader).ok_or(FileState::Unsupported)?;
    (reader.read)(file)
}
