//! Checks that an assistant's settings name the server, at a path that exists.

use std::path::Path;

use itertools::Itertools;

use super::Check;
use crate::setup::{self, InstalledClient};

pub fn check() -> Check {
    let clients = setup::survey();
    for InstalledClient { name, command, .. } in &clients {
        if let Some(command) = command.as_deref().filter(|command| is_gone(command)) {
            return Check::failed(
                "clients",
                format!("{name} starts {command}, which is gone."),
                format!("Run `applenotes setup {name}` again."),
            );
        }
    }
    let registered = clients.iter().filter(|client| client.registered);
    let names = registered.map(|client| &client.name).join(", ");
    if names.is_empty() {
        return Check::warning(
            "clients",
            "No client's settings name the server.",
            "Unless you use a plugin, run `applenotes setup`.",
        );
    }
    Check::ok("clients", format!("Registered with {names}."))
}

/// A bare name is looked up in the client's own PATH, which we cannot know.
fn is_gone(command: &str) -> bool {
    command.starts_with('/') && !Path::new(command).exists()
}
