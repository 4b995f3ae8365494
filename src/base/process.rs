//! Runs another program, with no shell, and stops it when it passes its limits.

use std::fs::File;
use std::io::{Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::LazyLock;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use rustix::process::Signal;
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};
use wait_timeout::ChildExt;

use crate::base::error::{Error, Result};

const MEMORY_CHECK_INTERVAL: Duration = Duration::from_millis(25);

/// The path of this binary, as it was at the first call: Linux gives none that works once an
/// upgrade has replaced the file.
pub fn own_program() -> Result<&'static Path> {
    static PATH: LazyLock<std::io::Result<PathBuf>> = LazyLock::new(std::env::current_exe);
    PATH.as_deref().map_err(Error::internal)
}

/// What the program reads on its standard input.
pub enum Input {
    Nothing,
    Bytes(Vec<u8>),
    File(File),
}

#[derive(Clone, Copy)]
pub struct Limits {
    pub time: Duration,
    /// The parent watches the memory, since macOS enforces no limit on it.
    pub memory_bytes: Option<u64>,
}

impl Limits {
    pub fn of_time(time: Duration) -> Self {
        Self {
            time,
            memory_bytes: None,
        }
    }
}

#[derive(Debug, PartialEq)]
pub enum Exit {
    Succeeded {
        stdout: Vec<u8>,
    },
    Failed {
        stderr: Vec<u8>,
        /// The one that ended it, if any.
        signal: Option<Signal>,
    },
    /// It passed a limit. What it had done by then is unknown.
    Stopped(Limit),
}

#[derive(Debug, PartialEq)]
pub enum Limit {
    Time,
    Memory,
}

/// An error means that the program never started.
pub fn run(mut command: Command, input: Input, limits: Limits) -> Result<Exit> {
    let (stdin, bytes_to_send) = match input {
        Input::Nothing => (Stdio::null(), Vec::new()),
        Input::Bytes(bytes) => (Stdio::piped(), bytes),
        Input::File(file) => (Stdio::from(file), Vec::new()),
    };
    command
        .stdin(stdin)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command
        .spawn()
        .map_err(Error::io(Path::new(command.get_program())))?;

    // Each pipe has a thread, since a full pipe would hold up both sides.
    if let Some(mut pipe) = child.stdin.take() {
        std::thread::spawn(move || pipe.write_all(&bytes_to_send));
    }
    let stdout = read_in_background(child.stdout.take().expect("piped"));
    let stderr = read_in_background(child.stderr.take().expect("piped"));

    let status = match wait_within(&mut child, limits) {
        Ok(status) => status,
        Err(limit) => {
            let _ = child.kill().and_then(|()| child.wait());
            return Ok(Exit::Stopped(limit));
        }
    };
    // A process that the program left behind could hold a pipe open for ever.
    let exit = if status.success() {
        let output = stdout.recv_timeout(limits.time);
        output.map(|stdout| Exit::Succeeded { stdout })
    } else {
        let output = stderr.recv_timeout(limits.time);
        let signal = status.signal().and_then(Signal::from_named_raw);
        output.map(|stderr| Exit::Failed { stderr, signal })
    };
    Ok(exit.unwrap_or(Exit::Stopped(Limit::Time)))
}

fn wait_within(child: &mut Child, limits: Limits) -> Result<ExitStatus, Limit> {
    let Some(memory_limit) = limits.memory_bytes else {
        return child
            .wait_timeout(limits.time)
            .ok()
            .flatten()
            .ok_or(Limit::Time);
    };
    let deadline = Instant::now() + limits.time;
    let mut system = System::new();
    loop {
        match child.wait_timeout(MEMORY_CHECK_INTERVAL) {
            Ok(Some(status)) => return Ok(status),
            Ok(None) if memory_of(child, &mut system) > memory_limit => return Err(Limit::Memory),
            Ok(None) if Instant::now() < deadline => {}
            _ => return Err(Limit::Time),
        }
    }
}

fn memory_of(child: &Child, system: &mut System) -> u64 {
    let pid = Pid::from_u32(child.id());
    let only_memory = ProcessRefreshKind::nothing().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, only_memory);
    system.process(pid).map_or(0, |process| process.memory())
}

fn read_in_background(mut pipe: impl Read + Send + 'static) -> Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        let _ = pipe.read_to_end(&mut bytes);
        sender.send(bytes)
    });
    receiver
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::error::Code;

    const AMPLE: Duration = Duration::from_secs(60);

    fn shell(script: &str, input: Input, limits: Limits) -> Exit {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", script]);
        run(command, input, limits).unwrap()
    }

    #[test]
    fn more_than_a_pipe_holds_goes_in_and_comes_out() {
        let bytes = vec![b'x'; 1 << 20];
        let exit = shell("cat", Input::Bytes(bytes.clone()), Limits::of_time(AMPLE));
        assert!(exit == Exit::Succeeded { stdout: bytes });
    }

    #[test]
    fn a_failure_gives_its_message() {
        let script = "printf no >&2; exit 1";
        let exit = shell(script, Input::Nothing, Limits::of_time(AMPLE));
        assert_eq!(
            exit,
            Exit::Failed {
                stderr: "no".into(),
                signal: None
            }
        );
    }

    #[test]
    fn a_slow_program_is_stopped() {
        let limits = Limits::of_time(Duration::from_millis(50));
        assert_eq!(
            shell("exec sleep 20", Input::Nothing, limits),
            Exit::Stopped(Limit::Time)
        );
    }

    #[test]
    fn a_program_that_takes_too_much_memory_is_stopped() {
        let limits = Limits {
            time: AMPLE,
            memory_bytes: Some(1),
        };
        assert_eq!(
            shell("exec sleep 20", Input::Nothing, limits),
            Exit::Stopped(Limit::Memory)
        );
    }

    #[test]
    fn a_missing_program_is_an_error() {
        let command = Command::new("/no/such/program");
        let error = run(command, Input::Nothing, Limits::of_time(AMPLE)).unwrap_err();
        assert_eq!(error.code, Code::Io);
    }
}
