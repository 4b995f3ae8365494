//! Checks each thing that can go wrong, and gives its fix. The report holds no note text, title or
//! folder name, so that it can be pasted into a bug report.

pub mod servers;
mod speed;

use std::time::Duration;

use itertools::Itertools;
use serde::Serialize;
use serde_json::{Value, json};

use crate::app::SHORTCUT;
use crate::base::error::{Code, Error};
use crate::library::Library;
use crate::setup;

/// The whole report takes under a second.
const APP_PATIENCE: Duration = Duration::from_millis(800);

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Ok,
    /// Search works, but something else may not.
    Warning,
    Failed,
    Skipped,
}

#[derive(Serialize)]
struct Check {
    name: &'static str,
    status: Status,
    detail: String,
    fix: Option<String>,
}

impl Check {
    fn ok(name: &'static str, detail: impl Into<String>) -> Self {
        Self {
            name,
            status: Status::Ok,
            detail: detail.into(),
            fix: None,
        }
    }

    fn skipped(name: &'static str, detail: impl Into<String>) -> Self {
        Self {
            status: Status::Skipped,
            ..Self::ok(name, detail)
        }
    }

    fn warning(name: &'static str, detail: impl Into<String>, fix: impl Into<String>) -> Self {
        Self {
            name,
            status: Status::Warning,
            detail: detail.into(),
            fix: Some(fix.into()),
        }
    }

    fn failed(name: &'static str, detail: impl Into<String>, fix: impl Into<String>) -> Self {
        Self {
            status: Status::Failed,
            ..Self::warning(name, detail, fix)
        }
    }

    fn of_error(name: &'static str, error: Error) -> Self {
        Self::failed(name, error.cause, error.next_step)
    }
}

pub fn report(library: &Library, with_speed: bool) -> Value {
    let mut checks = std::thread::scope(|scope| {
        let others = [automation, shortcut].map(|check| scope.spawn(move || check(library)));
        let model = scope.spawn(|| model(library));
        let mut checks = store_and_index(library);
        checks.extend(model.join().into_iter().flatten());
        checks.extend(others.into_iter().flat_map(|thread| thread.join()));
        checks
    });
    checks.push(clients());
    checks.extend(servers::checks(library));
    checks.extend(with_speed.then(|| speed::check(library)));

    let home = format!("{}/", dirs::home_dir().unwrap_or_default().display());
    for text in checks
        .iter_mut()
        .flat_map(|check| [Some(&mut check.detail), check.fix.as_mut()])
        .flatten()
        .filter(|_| home.len() > 2)
    {
        *text = text.replace(&home, "~/");
    }
    let system = sysinfo::System::long_os_version().unwrap_or_default();
    let version = format!(
        "applenotes {} on {system} ({})",
        env!("CARGO_PKG_VERSION"),
        std::env::consts::ARCH
    );
    json!({ "healthy": checks.iter().all(|check| check.status != Status::Failed), "version": version, "checks": checks })
}

fn store_and_index(library: &Library) -> Vec<Check> {
    let readable = Check::ok(
        "store",
        format!(
            "{} can be read.",
            if library.settings().through_app {
                "Notes.app".into()
            } else {
                library.settings().store.to_string_lossy()
            }
        ),
    );
    let known = Check::ok("schema", "It has every table and column that is needed.");
    let (synced, plan) = match library.syncer.pending() {
        Ok((_, synced, plan)) => (synced, plan),
        Err(error) if error.code == Code::StoreSchema => {
            return vec![readable, Check::of_error("schema", error)];
        }
        Err(error) if error.code == Code::IndexNewer => {
            return vec![readable, known, Check::of_error("index", error)];
        }
        Err(error) => return vec![Check::of_error("store", error)],
    };
    let mut checks = vec![readable, known];
    checks.extend(
        plan.mail_error
            .map(|error| Check::warning("mail store", error.cause, error.next_step)),
    );
    if plan.exclusions.unmatched() > 0 {
        checks.push(Check::warning(
            "exclusions",
            "An entry of exclude_folders matches no folder.",
            "Write the whole path, as `applenotes folders` shows it.",
        ));
    }
    let Some(view) = synced.map(|synced| library.view_of(&synced)) else {
        checks.push(Check::warning(
            "index",
            "There is no usable index yet.",
            "Run `applenotes index`.",
        ));
        return checks;
    };
    let problems = view
        .notes()
        .filter_map(|(_, record)| record.problem.as_ref())
        .collect_vec();
    checks.push(match problems.len() {
        0 => Check::ok("notes", "None is skipped."),
        count => Check::warning(
            "notes",
            format!("{count} skipped. {}", problems.iter().unique().join(" ")),
            "`applenotes status` names them.",
        ),
    });
    let coverage = view.coverage();
    let detail = format!(
        "{} notes; {} of {} passages embedded.",
        view.notes().count(),
        coverage.embedded,
        coverage.chunks
    );
    checks.push(if coverage.is_complete() {
        Check::ok("index", detail)
    } else {
        Check::warning("index", detail, "Run `applenotes index` to finish.")
    });
    checks
}

fn model(library: &Library) -> Vec<Check> {
    let model = match library.index_settings() {
        Ok(index_settings) => index_settings.model(),
        Err(error) => return vec![Check::of_error("settings", error)],
    };
    let files = match library.models().check(model) {
        Ok(()) => Check::ok("model", format!("{} is here.", model.title())),
        Err(error) => Check::warning("model", error.cause, error.next_step),
    };
    let device = match library.models().device(model) {
        (_, Some(reason)) => Check::warning(
            "device",
            format!("The CPU is used. {reason}"),
            "Search works the same; only indexing is slower.",
        ),
        (device, None) => Check::ok(
            "device",
            if device == "metal" {
                "Metal is used."
            } else {
                "The CPU is used."
            },
        ),
    };
    vec![files, device]
}

fn automation(library: &Library) -> Check {
    match library.app().within(APP_PATIENCE).probe() {
        Ok(_) => Check::ok("automation", "Notes.app answers."),
        Err(error) if error.code == Code::AppUnavailable => {
            Check::skipped("automation", error.cause)
        }
        Err(error) if error.code == Code::AutomationUnanswered => Check::warning(
            "automation",
            "Notes.app did not answer at once. It may be starting, or macOS may be asking for permission.",
            "Answer any prompt, and run this again.",
        ),
        Err(error) => Check::warning(
            "automation",
            format!("Notes cannot be shown or changed. {}", error.cause),
            error.next_step,
        ),
    }
}

fn shortcut(library: &Library) -> Check {
    match library.app().within(APP_PATIENCE).has_shortcut() {
        Ok(true) => Check::ok("shortcut", format!("\"{SHORTCUT}\" is installed.")),
        Ok(false) => Check {
            fix: Some(
                "It is needed only to add to notes with checklists or attachments. docs/writing.md has its steps."
                    .into(),
            ),
            ..Check::skipped("shortcut", format!("\"{SHORTCUT}\" was not found."))
        },
        Err(error) => Check::skipped("shortcut", error.cause),
    }
}

fn clients() -> Check {
    let survey = setup::survey();
    let registered = survey
        .iter()
        .filter_map(|client| client["name"].as_str().zip(client["command"].as_str()))
        .collect_vec();
    match registered
        .iter()
        .find(|(_, command)| command.starts_with('/') && !std::path::Path::new(command).exists())
    {
        Some((name, command)) => Check::failed(
            "clients",
            format!("{name} starts {command}, which is gone."),
            format!("Run `applenotes setup {name}` again."),
        ),
        None if registered.is_empty() => Check::warning(
            "clients",
            "No client's settings name the server.",
            "Unless you use a plugin, run `applenotes setup`.",
        ),
        None => Check::ok(
            "clients",
            format!(
                "Registered with {}.",
                registered.iter().map(|(name, _)| name).join(", ")
            ),
        ),
    }
}
