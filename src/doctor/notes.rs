//! Checks that the store can be read, and that the index holds its notes.

use itertools::Itertools;

use super::Check;
use crate::base::error::Code;
use crate::config::Settings;
use crate::index::View;
use crate::library::Library;

pub fn checks(library: &Library) -> Vec<Check> {
    let store = readable_store(library.settings());
    let schema = Check::ok("schema", "It has every table and column that is needed.");
    // An error's code tells how far the reading came.
    let pending = match library.pending() {
        Ok(pending) => pending,
        Err(error) if error.code == Code::StoreSchema => {
            return vec![store, Check::of_error("schema", error)];
        }
        Err(error) if error.code == Code::IndexNewer => {
            return vec![store, schema, Check::of_error("index", error)];
        }
        Err(error) if error.code == Code::InvalidSettings => {
            return vec![Check::of_error("exclusions", error)];
        }
        Err(error) => return vec![Check::of_error("store", error)],
    };

    let mut checks = vec![store, schema];
    if let Some(error) = pending.mail_error {
        checks.push(Check::warning("mail store", error.cause, error.next_step));
    }
    match &pending.view {
        Some(view) => checks.extend([skipped_notes(view), coverage(view)]),
        None => checks.push(Check::warning(
            "index",
            "There is no usable index yet.",
            "Run `applenotes index`.",
        )),
    }
    checks
}

fn readable_store(settings: &Settings) -> Check {
    let source = if settings.through_app {
        "Notes.app".into()
    } else {
        settings.store.to_string_lossy()
    };
    Check::ok("store", format!("{source} can be read."))
}

fn skipped_notes(view: &View) -> Check {
    let problems = view
        .notes()
        .filter_map(|(_, record)| record.problem.as_ref())
        .collect_vec();
    if problems.is_empty() {
        return Check::ok("notes", "None is skipped.");
    }
    let reasons = problems.iter().unique().join(" ");
    Check::warning(
        "notes",
        format!("{} skipped. {reasons}", problems.len()),
        "`applenotes status` names them.",
    )
}

fn coverage(view: &View) -> Check {
    let coverage = view.coverage();
    let detail = format!(
        "{} notes; {} of {} passages embedded.",
        view.notes().count(),
        coverage.embedded,
        coverage.chunks
    );
    if coverage.is_complete() {
        Check::ok("index", detail)
    } else {
        Check::warning("index", detail, "Run `applenotes index` to finish.")
    }
}
