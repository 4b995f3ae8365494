//! What a command prints, as JSON or for a person.

use std::io::Write;
use std::process::ExitCode;

use serde::Serialize;

use super::show;
use crate::base::error::{Error, Result};

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Json,
    ForPeople,
}

#[derive(Default)]
pub struct Printout {
    pub text: String,
    /// A check that the command made has failed.
    pub has_failed: bool,
}

impl Style {
    /// `show` gives the lines for a person.
    pub fn render<T: Serialize>(
        self,
        output: &T,
        show: impl FnOnce(&T) -> Vec<String>,
    ) -> Result<Printout> {
        let text = match self {
            Self::Json => serde_json::to_string_pretty(output).map_err(Error::internal)? + "\n",
            Self::ForPeople => show::text(show(output), &[]),
        };
        Ok(Printout {
            text,
            has_failed: false,
        })
    }
}

impl Printout {
    pub fn failed_unless(self, is_healthy: bool) -> Self {
        Self {
            has_failed: !is_healthy,
            ..self
        }
    }

    /// A reader that has had enough, such as `head`, is no failure.
    pub fn print(&self) -> ExitCode {
        let mut stdout = std::io::stdout().lock();
        match stdout
            .write_all(self.text.as_bytes())
            .and_then(|()| stdout.flush())
        {
            Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
                let _ = writeln!(std::io::stderr(), "Cannot write the output: {error}");
                ExitCode::FAILURE
            }
            _ if self.has_failed => ExitCode::FAILURE,
            _ => ExitCode::SUCCESS,
        }
    }
}

impl From<String> for Printout {
    fn from(text: String) -> Self {
        Self {
            text,
            has_failed: false,
        }
    }
}
