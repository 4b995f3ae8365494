//! What each server found when it tried the store. Grants differ by program, so a terminal cannot
//! find that out for itself.

use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::Check;
use crate::base::digest;
use crate::base::error::{Error, Result};
use crate::base::files;
use crate::config::Settings;
use crate::library::Library;
use crate::store::Host;

/// After this the client is taken to be out of use.
const REMEMBERED: SignedDuration = SignedDuration::from_hours(14 * 24);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Report {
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
    let (store, path) = (
        library.settings().store.clone(),
        file(&library.settings, &host.name),
    );
    let granted = match failure {
        None => host
            .needs_own_grant
            .then(|| signature(&host.binary))
            .flatten(),
        Some(_) => files::read_json::<Report>(&path).and_then(|earlier| earlier.granted),
    };
    let failure = failure.map(|error| (error.cause.clone(), error.next_step.clone()));
    files::private_folder(&library.settings().data_dir)?;
    files::private_folder(&folder(&library.settings))?;
    files::write_json(
        &path,
        &Report {
            version: 1,
            host: host.name.clone(),
            store,
            at: Timestamp::now(),
            failure,
            binary: host.binary.clone(),
            granted,
        },
    )
}

/// What macOS ties a grant to: the designated requirement, which for an ad-hoc signature is the binary's hash.
fn signature(binary: &Path) -> Option<String> {
    if cfg!(all(target_os = "macos", not(test))) {
        let output = std::process::Command::new("/usr/bin/codesign")
            .args(["-d", "-r-"])
            .arg(binary)
            .output()
            .ok()?;
        return Some(String::from_utf8_lossy(&output.stdout).into_owned());
    }
    files::Identity::of(binary)
        .ok()
        .map(|identity| format!("{identity:?}"))
}

pub(super) fn checks(library: &Library) -> Vec<Check> {
    let mut reports: Vec<Report> = files::children(&folder(&library.settings))
        .iter()
        .filter_map(|path| files::read_json(path))
        .collect();
    reports.retain(|report| {
        report.store == library.settings().store
            && Timestamp::now().duration_since(report.at) < REMEMBERED
    });
    reports.sort_by(|a, b| a.host.cmp(&b.host));
    let access = |Report {
                      host, at, failure, ..
                  }: &Report| match failure {
        None => Check::ok(
            "server",
            format!(
                "Under {host} it could read the store on {}.",
                at.strftime("%F")
            ),
        ),
        Some((cause, fix)) => Check::failed(
            "server",
            format!(
                "Under {host} it could not read the store on {}. {cause}",
                at.strftime("%F")
            ),
            format!(
                "{fix} If you no longer use it there, delete {}.",
                file(&library.settings, host).display()
            ),
        ),
    };
    let mut checks: Vec<Check> = reports.iter().map(access).collect();
    let mut own_grants = reports
        .iter()
        .filter(|report| report.granted.is_some())
        .peekable();
    let has_own_grant = own_grants.peek().is_some();
    checks.push(match own_grants.find(|report| signature(&report.binary) != report.granted) {
        Some(Report { binary, host, .. }) => Check::failed(
            "signature",
            format!("{} has changed since it was given Full Disk Access, which voids the grant.", binary.display()),
            format!("In System Settings > Privacy & Security > Full Disk Access, remove it and add it again. Then restart {host}."),
        ),
        None if has_own_grant => Check::ok("signature", "The binary is the one that was given access."),
        None => Check::skipped("signature", "No grant is known to depend on it."),
    });
    checks
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::error::Code;
    use crate::testing::World;

    #[test]
    fn a_terminal_sees_another_servers_denial_and_a_changed_binary() {
        let world = World::with(&["One"]);
        let host = Host {
            name: "Claude".into(),
            needs_own_grant: true,
            binary: world.path("binary"),
            program: String::new(),
        };
        let failed = || {
            checks(&world.library)
                .iter()
                .filter(|check| check.fix.is_some())
                .map(|check| check.name)
                .collect::<Vec<_>>()
        };
        std::fs::write(&host.binary, "one").unwrap();
        record(&world.library, &host, None).unwrap();
        assert!(failed().is_empty());
        std::fs::write(&host.binary, "another").unwrap();
        assert_eq!(failed(), ["signature"]);
        record(
            &world.library,
            &host,
            Some(&Error::new(Code::StoreDenied, "No.", "Grant it.")),
        )
        .unwrap();
        assert_eq!(failed(), ["server", "signature"]);
        record(&world.library, &host, None).unwrap();
        assert!(failed().is_empty());
        record(
            &world.library,
            &host,
            Some(&Error::new(Code::StoreDenied, "No.", "Grant it.")),
        )
        .unwrap();
        forget(&world.library.settings, &host).unwrap();
        assert!(failed().is_empty());
    }
}
