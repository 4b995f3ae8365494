//! Runs a program with no shell and a time limit.

use std::io::{Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use wait_timeout::ChildExt;

use super::Failure;
use crate::base::error::{Error, Result};

/// Its standard output. The outer error means that it never started.
pub fn run(
    mut command: Command,
    input: &[u8],
    timeout: Duration,
) -> Result<Result<Vec<u8>, Failure>> {
    let spawned = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn();
    let mut child = spawned.map_err(Error::io(Path::new(command.get_program())))?;
    let (mut stdin, input) = (child.stdin.take().expect("piped"), input.to_vec());
    std::thread::spawn(move || stdin.write_all(&input));
    let (output, errors) = (
        drain(child.stdout.take().expect("piped")),
        drain(child.stderr.take().expect("piped")),
    );
    Ok(match child.wait_timeout(timeout) {
        Ok(Some(status)) if status.success() => Ok(output.join().unwrap_or_default()),
        Ok(Some(_)) => Err(Failure::in_message(&String::from_utf8_lossy(
            &errors.join().unwrap_or_default(),
        ))),
        Ok(None) | Err(_) => {
            let _ = child.kill().and_then(|()| child.wait());
            Err(Failure::Silent)
        }
    })
}

fn drain(mut pipe: impl Read + Send + 'static) -> std::thread::JoinHandle<Vec<u8>> {
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        let _ = pipe.read_to_end(&mut bytes);
        bytes
    })
}
