//! Runs one of the scripts in `scripts/`. Its request and its reply travel as JSON.

use std::process::Command;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{App, Failure};
use crate::base::error::{Error, Result};
use crate::base::process::{self, Exit, Input, Limits};

const READ_TRIES: u32 = 3;

/// The whole source of the script with this name.
macro_rules! source {
    ($name:literal) => {
        concat!(
            include_str!("scripts/prelude.js"),
            include_str!(concat!("scripts/", $name, ".js")),
            concat!("function run() { return answer(", $name, "); }")
        )
    };
}
pub(super) use source;

/// What a script, or one item of its batch, came to.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Outcome<T> {
    Ok(T),
    Error(i32),
}

impl<T> Outcome<T> {
    fn result(self) -> Result<T, Failure> {
        match self {
            Self::Ok(value) => Ok(value),
            Self::Error(number) => Err(Failure::of(number)),
        }
    }

    pub fn results(batch: Vec<Self>) -> Vec<Result<T, Failure>> {
        batch.into_iter().map(Self::result).collect()
    }
}

impl App {
    /// For a script that changes nothing, and so may be tried again.
    pub(super) fn read<Reply: DeserializeOwned>(
        &self,
        source: &'static str,
        request: &impl Serialize,
    ) -> Result<Reply> {
        let mut tries = 1;
        loop {
            match self.run(source, request)? {
                Err(failure) if failure.is_passing() && tries < READ_TRIES => {
                    std::thread::sleep(Duration::from_millis(300) * tries);
                    tries += 1;
                }
                outcome => return outcome.map_err(Failure::of_read),
            }
        }
    }

    /// For a script that must run once at most.
    pub(super) fn change<Reply: DeserializeOwned>(
        &self,
        source: &'static str,
        request: &impl Serialize,
    ) -> Result<Reply> {
        self.run(source, request)?.map_err(Failure::of_change)
    }

    /// The outer error means that the script never started.
    fn run<Reply: DeserializeOwned>(
        &self,
        source: &'static str,
        request: &impl Serialize,
    ) -> Result<Result<Reply, Failure>> {
        let mut command = Command::new(self.check()?.join("osascript"));
        command.args(["-l", "JavaScript", "-e", source]);
        let request = serde_json::to_vec(request).map_err(Error::internal)?;
        let exit = process::run(
            command,
            Input::Bytes(request),
            Limits::of_time(self.timeout),
        )?;
        Ok(match exit {
            Exit::Succeeded { stdout } => parse_reply(&stdout),
            Exit::Failed { stderr, .. } => {
                Err(Failure::in_message(&String::from_utf8_lossy(&stderr)))
            }
            Exit::Stopped(_) => Err(Failure::Silent),
        })
    }
}

/// The parser's own error is dropped, since it could quote a note.
fn parse_reply<Reply: DeserializeOwned>(output: &[u8]) -> Result<Reply, Failure> {
    let outcome: Outcome<Reply> = serde_json::from_slice(output).map_err(|_| Failure::Other(0))?;
    outcome.result()
}
