//! Set-up, settings and checks.

use console::style;

use super::plain::{columns, dim, inert, one_line, or_else, remark};
use crate::config;
use crate::doctor::{Check, Status};
use crate::setup::{self, InstalledClient, Method, Registration};

pub fn checks(checks: &[Check]) -> Vec<String> {
    let names = checks.iter().map(|check| one_line(&check.name));
    let width = names.map(|name| name.len()).max().unwrap_or(0);
    let mut lines = Vec::new();
    for check in checks {
        let mark = match check.status {
            Status::Ok => style("ok  ").green(),
            Status::Failed => style("FAIL").red().bold(),
            Status::Warning => style("warn").yellow(),
            Status::Skipped => style("-   ").dim(),
        };
        let name = one_line(&check.name);
        let detail = one_line(check.detail.as_deref().unwrap_or_default());
        lines.push(format!("{mark}  {name:width$}  {detail}"));
        if let Some(fix) = &check.fix {
            lines.push(dim(format!("      {:width$}  {}", "", one_line(fix))));
        }
    }
    lines
}

/// With the report's warnings, which are part of it.
pub fn setup(report: &setup::Report) -> Vec<String> {
    match report {
        setup::Report::Survey { clients } => or_else(
            columns(clients.iter().map(client_row)),
            "No client was found. `applenotes setup --help` names those that it knows.",
        ),
        setup::Report::Registration(done) => registration(done),
    }
}

fn client_row(client: &InstalledClient) -> Vec<String> {
    let state = if client.registered {
        "set up".into()
    } else {
        dim(format!("run: applenotes setup {}", client.name))
    };
    vec![client.name.clone(), state]
}

fn registration(registration: &Registration) -> Vec<String> {
    let mut lines = Vec::new();
    match &registration.method {
        Method::Edited { files, dry_run } => {
            if *dry_run {
                lines.push("A dry run. Nothing is written.".into());
            }
            let rows = files
                .iter()
                .map(|file| vec![dim(file.change), one_line(&file.path)]);
            lines.extend(columns(rows));
        }
        Method::ByHand { snippet } => {
            lines.push(one_line(&snippet.instruction));
            lines.push(String::new());
            lines.push(inert(&snippet.text));
        }
    }
    lines.extend(next_steps(&registration.next_steps));
    lines.extend(registration.warnings.iter().map(|warning| remark(warning)));
    lines
}

pub fn next_steps(steps: &[String]) -> Vec<String> {
    let heading = (!steps.is_empty()).then(|| "\nNext:".to_owned());
    let numbered = steps
        .iter()
        .zip(1..)
        .map(|(step, number)| format!("{number}. {}", one_line(step)));
    heading.into_iter().chain(numbered).collect()
}

pub fn config(report: &config::Report) -> Vec<String> {
    let absence = if report.file_exists {
        ""
    } else {
        " (not there)"
    };
    let mut lines = vec![format!("File: {}{absence}", one_line(&report.file))];
    lines.extend(columns(report.entries().map(|(key, setting)| {
        let value = match &setting.value {
            Some(value) => value.to_string(),
            None => dim("(not set)"),
        };
        vec![key.to_owned(), dim(setting.origin), value]
    })));
    lines
}
