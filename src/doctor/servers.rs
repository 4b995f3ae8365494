//! What each server found when it tried the store. Grants differ by program, so a terminal cannot
//! find that out for itself.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::Check;
use crate::base::digest;
use crate::base::error::{Error, Result};
use crate::base::files;
use crate::base::process::{self, Exit, Input, Limits};
use crate::config::Settings;
use crate::library::Library;
use crate::store::Host;

/// After this the client is taken to be out of use.
const REMEMBERED: SignedDuration = SignedDuration::from_hours(14 * 24);
const CODESIGN_TIMEOUT: Duration = Duration::from_secs(30);

/// A server's last try at the store, as it is kept on disk.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Attempt {
    version: u32,
    host: String,
    store: PathBuf,
    at: Timestamp,
    /// The cause and the next step.
    failure: Option<(String, String)>,
    binary: PathBuf,
    /// The binary's signature when it last had access, if the grant is its own.
    granted: Option<String>,
}

fn folder(settings: &Settings) -> PathBuf {
    settings.data_dir.join("servers")
}

fn file(settings: &Settings, host: &str) -> PathBuf {
    let name = digest::of_bytes(format!("{host}\n{}", settings.store.display()).as_bytes());
    folder(settings).join(format!("{name:016x}.json"))
}

/// For a host that now goes through `serve`, and needs no access of its own.
pub fn forget(settings: &Settings, host: &Host) -> Result<()> {
    files::remove(&file(settings, &host.name))
}

pub fn record(library: &Library, host: &Host, failure: Option<&Error>) -> Result<()> {
    let settings = library.settings();
    let path = file(settings, &host.name);
    let granted = match failure {
        Some(_) => files::read_json::<Attempt>(&path).and_then(|earlier| earlier.granted),
        None if host.needs_own_grant => signature(&host.binary),
        None => None,
    };
    let attempt = Attempt {
        version: 1,
        host: host.name.clone(),
        store: settings.store.clone(),
        at: Timestamp::now(),
        failure: failure.map(|error| (error.cause.clone(), error.next_step.clone())),
        binary: host.binary.clone(),
        granted,
    };
    files::private_folder(&settings.data_dir)?;
    files::private_folder(&folder(settings))?;
    files::write_json(&path, &attempt)
}

/// What macOS ties a grant to: the designated requirement, which for an ad-hoc signature is the binary's hash.
fn signature(binary: &Path) -> Option<String> {
    if cfg!(all(target_os = "macos", not(test))) {
        let mut codesign = Command::new("/usr/bin/codesign");
        codesign.args(["-d", "-r-"]).arg(binary);
        let limits = Limits::of_time(CODESIGN_TIMEOUT);
        return match process::run(codesign, Input::Nothing, limits).ok()? {
            Exit::Succeeded { stdout } => Some(String::from_utf8_lossy(&stdout).into_owned()),
            // The binary is unsigned, or gone.
            Exit::Failed { .. } => Some(String::new()),
            Exit::Stopped(_) => None,
        };
    }
    files::Identity::of(binary)
        .ok()
        .map(|identity| format!("{identity:?}"))
}

pub(super) fn checks(library: &Library) -> Vec<Check> {
    let settings = library.settings();
    let attempts = recent_attempts(settings);
    let mut checks = Vec::new();
    for attempt in &attempts {
        checks.push(check_access(settings, attempt));
    }
    checks.push(check_signature(&attempts));
    checks
}

/// At this store, in the order of their hosts.
fn recent_attempts(settings: &Settings) -> Vec<Attempt> {
    let is_recent = |attempt: &Attempt| Timestamp::now().duration_since(attempt.at) < REMEMBERED;
    let mut attempts: Vec<Attempt> = files::children(&folder(settings))
        .iter()
        .filter_map(|path| files::read_json(path))
        .collect();
    attempts.retain(|attempt| attempt.store == settings.store && is_recent(attempt));
    attempts.sort_by(|a, b| a.host.cmp(&b.host));
    attempts
}

fn check_access(settings: &Settings, attempt: &Attempt) -> Check {
    let host = &attempt.host;
    let day = attempt.at.strftime("%F");
    let Some((cause, next_step)) = &attempt.failure else {
        let detail = format!("Under {host} it could read the store on {day}.");
        return Check::ok("server", detail);
    };
    let file = file(settings, host);
    Check::failed(
        "server",
        format!("Under {host} it could not read the store on {day}. {cause}"),
        format!(
            "{next_step} If you no longer use it there, delete {}.",
            file.display()
        ),
    )
}

fn check_signature(attempts: &[Attempt]) -> Check {
    let with_own_grant = || attempts.iter().filter(|attempt| attempt.granted.is_some());
    if with_own_grant().next().is_none() {
        return Check::skipped("signature", "No grant is known to depend on it.");
    }
    let changed = with_own_grant().find(|attempt| signature(&attempt.binary) != attempt.granted);
    let Some(Attempt { binary, host, .. }) = changed else {
        return Check::ok("signature", "The binary is the one that was given access.");
    };
    Check::failed(
        "signature",
        format!(
            "{} has changed since it was given Full Disk Access, which voids the grant.",
            binary.display()
        ),
        format!(
            "In System Settings > Privacy & Security > Full Disk Access, remove it and add it again. Then restart {host}."
        ),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::error::Code;
    use crate::testing::World;

    /// A server that has its own grant, and has just read the store.
    fn granted_server() -> (World, Host) {
        let world = World::with(&["One"]);
        let host = Host {
            name: "Claude".into(),
            needs_own_grant: true,
            binary: world.path("binary"),
            program: String::new(),
        };
        std::fs::write(&host.binary, "one").unwrap();
        record(&world.library, &host, None).unwrap();
        (world, host)
    }

    fn deny(world: &World, host: &Host) {
        let denial = Error::new(Code::StoreDenied, "No.", "Grant it.");
        record(&world.library, host, Some(&denial)).unwrap();
    }

    fn failed(world: &World) -> Vec<String> {
        let checks = checks(&world.library).into_iter();
        let failed = checks.filter(|check| check.fix.is_some());
        failed.map(|check| check.name).collect()
    }

    #[test]
    fn a_changed_binary_voids_its_grant() {
        let (world, host) = granted_server();
        assert!(failed(&world).is_empty());
        std::fs::write(&host.binary, "another").unwrap();
        assert_eq!(failed(&world), ["signature"]);
    }

    #[test]
    fn a_terminal_sees_another_servers_denial_until_it_has_access_again() {
        let (world, host) = granted_server();
        std::fs::write(&host.binary, "another").unwrap();
        deny(&world, &host);
        assert_eq!(failed(&world), ["server", "signature"]);
        record(&world.library, &host, None).unwrap();
        assert!(failed(&world).is_empty());
    }

    #[test]
    fn a_forgotten_server_is_not_reported() {
        let (world, host) = granted_server();
        deny(&world, &host);
        forget(world.library.settings(), &host).unwrap();
        assert!(failed(&world).is_empty());
    }
}
