//! Set-up, settings and checks.

use console::style;
use serde_json::Value;

use super::plain::{columns, dim, inert, items, or_else, text};

pub fn checks(value: &Value) -> Vec<String> {
    let width = items(&value["checks"])
        .map(|check| text(&check["name"]).len())
        .max()
        .unwrap_or(0);
    let mut lines = Vec::new();
    for check in items(&value["checks"]) {
        let mark = match check["status"].as_str() {
            Some("ok") => style("ok  ").green(),
            Some("failed") => style("FAIL").red().bold(),
            Some("warning") => style("warn").yellow(),
            _ => style("-   ").dim(),
        };
        lines.push(format!(
            "{mark}  {:width$}  {}",
            text(&check["name"]),
            text(&check["detail"])
        ));
        lines.extend(
            check["fix"]
                .is_string()
                .then(|| dim(format!("      {:width$}  {}", "", text(&check["fix"])))),
        );
    }
    lines
        .into_iter()
        .chain(value["advice"].is_string().then(|| text(&value["advice"])))
        .collect()
}

pub fn setup(value: &Value) -> Vec<String> {
    if value["clients"].is_array() {
        let row = |client: &Value| {
            let name = text(&client["name"]);
            let state = if client["registered"] == true {
                "set up".into()
            } else {
                dim(format!("run: applenotes setup {name}"))
            };
            vec![name, state]
        };
        return or_else(
            columns(items(&value["clients"]).map(row)),
            "No client was found. `applenotes setup --help` names those that it knows.",
        );
    }
    let mut lines = Vec::from_iter(
        (value["dryRun"] == true).then(|| "A dry run. Nothing is written.".to_owned()),
    );
    lines.extend(columns(
        items(&value["files"]).map(|file| vec![dim(text(&file["change"])), text(&file["path"])]),
    ));
    if let Some(snippet) = value["snippet"]["text"].as_str() {
        lines.extend([
            text(&value["snippet"]["where"]),
            String::new(),
            inert(snippet),
        ]);
    }
    lines.extend(value["nextSteps"].is_array().then(|| "\nNext:".to_owned()));
    lines.extend(
        items(&value["nextSteps"])
            .zip(1..)
            .map(|(step, number)| format!("{number}. {}", text(step))),
    );
    lines
}

pub fn config(value: &Value) -> Vec<String> {
    let row = |(key, setting): (&String, &Value)| {
        let shown = if setting["value"].is_null() {
            dim("(not set)".into())
        } else {
            setting["value"].to_string()
        };
        vec![key.clone(), dim(text(&setting["origin"])), shown]
    };
    let file = format!(
        "File: {}{}",
        text(&value["file"]),
        if value["fileExists"] == true {
            ""
        } else {
            " (not there)"
        }
    );
    [file]
        .into_iter()
        .chain(columns(
            value["settings"].as_object().into_iter().flatten().map(row),
        ))
        .collect()
}
