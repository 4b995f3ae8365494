//! Checks each thing that can go wrong, and gives its fix. The report holds no note text, title or
//! folder name, so that it can be pasted into a bug report.

mod app;
mod check;
mod clients;
mod model;
mod notes;
pub mod servers;
mod speed;

pub use check::{Check, Status};

use schemars::JsonSchema;
use serde::Serialize;

use crate::library::Library;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Report {
    pub healthy: bool,
    pub version: String,
    pub checks: Vec<Check>,
}

pub fn report(library: &Library, with_speed: bool) -> Report {
    // These can each be slow, and the whole report takes under a second.
    let mut checks = std::thread::scope(|scope| {
        let automation = scope.spawn(|| app::automation(library));
        let shortcut = scope.spawn(|| app::shortcut(library));
        let model = scope.spawn(|| model::checks(library));
        let mut checks = notes::checks(library);
        checks.extend(model.join().unwrap_or_default());
        checks.extend(automation.join());
        checks.extend(shortcut.join());
        checks
    });
    checks.extend(app::interruptions(library));
    checks.push(clients::check());
    checks.extend(servers::checks(library));
    if with_speed {
        checks.push(speed::check(library));
    }
    hide_home_folder(&mut checks);
    Report {
        healthy: checks.iter().all(|check| check.status != Status::Failed),
        version: version(),
        checks,
    }
}

/// Its path has the user's name.
fn hide_home_folder(checks: &mut [Check]) {
    let home = format!("{}/", dirs::home_dir().unwrap_or_default().display());
    let is_root_or_unknown = home.len() <= 2;
    if is_root_or_unknown {
        return;
    }
    for check in checks {
        for text in check.detail.iter_mut().chain(&mut check.fix) {
            *text = text.replace(&home, "~/");
        }
    }
}

fn version() -> String {
    let own = env!("CARGO_PKG_VERSION");
    let system = sysinfo::System::long_os_version().unwrap_or_default();
    format!("applenotes {own} on {system} ({})", std::env::consts::ARCH)
}
