//! Search Apple Notes by meaning. The product is the `applenotes` binary: its interfaces are the
//! command line and MCP, and this crate offers nothing but its entry point.

mod app;
mod base;
#[cfg(feature = "bench")]
#[doc(hidden)]
pub mod bench;
mod cli;
mod config;
mod discover;
mod doctor;
mod export;
mod extract;
mod fixture;
mod index;
mod library;
mod math;
mod mcp;
mod model;
mod note;
mod search;
mod secrets;
mod self_test;
mod setup;
mod store;
mod sync;
#[cfg(test)]
mod testing;
mod text;
mod tools;
mod web;
mod write;

use std::process::ExitCode;

/// Runs the command line of this process.
#[doc(hidden)]
pub fn run() -> ExitCode {
    if let Ok(job) = std::env::var(extract::Job::VARIABLE) {
        return extract::serve(&job).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS);
    }
    // Learnt now, before an upgrade can replace the file.
    let _ = base::process::own_program();
    cli::run()
}
