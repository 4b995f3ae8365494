//! What a person has yet to do once a client has the server.

use itertools::Itertools;

use super::FULL_DISK_ACCESS_PANE;
use super::clients::Client;
use super::program::Program;
use crate::base::error::Result;
use crate::config::Settings;

pub fn after_setup(
    client: Client,
    connects: bool,
    program: &Program,
    settings: &Settings,
) -> Vec<String> {
    let mut steps = match (settings.demo, connects) {
        (true, _) => Vec::new(),
        (_, true) => permissions("the terminal in which you keep `applenotes serve` running"),
        _ => permissions(&grant_holder(client, program)),
    };
    steps.push(restart(&[client], "say \"index my notes\""));
    steps.push(format!(
        "An assistant sends what it reads to its provider, and the index is a readable copy of your notes. \
         To keep notes from both, tag them #noai, or set exclude_folders in {}.",
        settings.file.path.display()
    ));
    steps.extend(lasting_copy(program));
    steps
}

/// For all the clients of these names together.
pub fn after_first_run(names: &[String]) -> Result<Vec<String>> {
    let clients = Client::all().filter(|client| names.contains(&client.name()));
    let (clients, program) = (clients.collect_vec(), Program::find()?);
    if clients.is_empty() {
        return Ok(Vec::new());
    }
    let mut holders = clients.iter().map(|client| grant_holder(*client, &program));
    let mut steps = permissions(&holders.join(", and to "));
    steps.push(restart(&clients, "ask about your notes"));
    steps.extend(lasting_copy(&program));
    Ok(steps)
}

fn permissions(holder: &str) -> Vec<String> {
    vec![
        format!(
            "Give Full Disk Access to {holder}. This opens the pane: open \"{FULL_DISK_ACCESS_PANE}\""
        ),
        "When a note is first shown or changed, macOS asks whether that program may control Notes."
            .into(),
    ]
}

fn restart(clients: &[Client], then: &str) -> String {
    let titles = clients.iter().map(|client| client.title()).join(" and ");
    format!("Restart {titles}, and {then}. If that fails, run `applenotes doctor`.")
}

fn lasting_copy(program: &Program) -> Option<String> {
    Some(format!(
        "This applenotes runs from a cache, so the client gets a copy: {}. Use that path for commands too. \
         To upgrade it, run `setup` from a newer version.",
        program.copy.as_ref()?.display()
    ))
}

/// The program that macOS holds responsible for the server.
fn grant_holder(client: Client, program: &Program) -> String {
    let title = client.title();
    match client {
        Client::ClaudeDesktop => format!(
            "{} itself (a grant to Claude does not count)",
            program.command()
        ),
        Client::ClaudeCode | Client::Codex | Client::Hermes => {
            format!("the terminal or editor in which you run {title}")
        }
        _ => title.into(),
    }
}
