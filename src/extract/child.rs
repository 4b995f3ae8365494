//! PDFs are read by a child process, so that no file can hang, crash or bloat the server.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Resource, Rlimit, setrlimit};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};
use wait_timeout::ChildExt;

use super::pdf;
use crate::base::error::{Error, Result};
use crate::note::FileState;

const MEMORY_BYTES: u64 = 1 << 30;

#[derive(Serialize, Deserialize)]
pub enum Job {
    Text,
    Picture { page: usize },
}

impl Job {
    /// Set in the child's environment, to its job and its seconds. It is no part of the command line.
    pub const VARIABLE: &str = "APPLENOTES_INTERNAL_PDF_JOB";
}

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
            "The child would run every test again, so PDFs belong in tests/it",
        ));
    }
    let program = std::env::current_exe().map_err(Error::internal)?;
    let mut child = Command::new(&program)
        .env(
            Job::VARIABLE,
            serde_json::to_string(&(job, timeout.as_secs())).map_err(Error::internal)?,
        )
        .stdin(input)
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .map_err(Error::io(&program))?;
    let mut output = child.stdout.take().expect("piped");
    let reader = std::thread::spawn(move || {
        let mut bytes = Vec::new();
        output.read_to_end(&mut bytes).map(|_| bytes)
    });
    if !ends_within_limits(&mut child, timeout).map_err(Error::io(&program))? {
        let _ = child.kill().and_then(|()| child.wait());
        return Ok(Err(FileState::TooLarge));
    }
    let bytes = reader.join().ok().and_then(Result::ok).unwrap_or_default();
    Ok(serde_json::from_slice(&bytes).unwrap_or(Err(FileState::Damaged)))
}

/// The parent watches the memory, since macOS enforces no limit on it.
fn ends_within_limits(child: &mut Child, timeout: Duration) -> std::io::Result<bool> {
    let (deadline, pid, mut system) = (
        Instant::now() + timeout,
        Pid::from_u32(child.id()),
        System::new(),
    );
    while child.wait_timeout(Duration::from_millis(25))?.is_none() {
        system.refresh_processes_specifics(
            ProcessesToUpdate::Some(&[pid]),
            true,
            ProcessRefreshKind::nothing().with_memory(),
        );
        if Instant::now() > deadline
            || system
                .process(pid)
                .is_some_and(|process| process.memory() > MEMORY_BYTES)
        {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The child's side: the PDF comes on stdin, and the outcome goes to stdout as JSON.
pub fn serve(request: &str) -> std::io::Result<()> {
    let (job, seconds): (Job, u64) = serde_json::from_str(request)?;
    // Should the parent be killed, this still ends an endless loop.
    setrlimit(
        Resource::Cpu,
        Rlimit {
            current: Some(seconds + 5),
            maximum: Some(seconds + 5),
        },
    )?;
    let mut file = Vec::new();
    std::io::stdin().read_to_end(&mut file)?;
    let output = std::io::stdout().lock();
    Ok(match job {
        Job::Text => serde_json::to_writer(output, &pdf::text(file)),
        Job::Picture { page } => serde_json::to_writer(output, &pdf::picture(file, page)),
    }?)
}
