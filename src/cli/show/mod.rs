//! Results for a person: aligned, with colour only on a terminal.

mod connections;
mod hits;
mod library;
mod plain;
mod setup;

use console::style;
use serde_json::Value;

use self::connections::with_reasons;
use self::plain::{columns, count, dim, inert, items, or_else, remark, text};
use super::commands::Command;
use crate::base::error::Error;

pub fn error(error: &Error) -> String {
    format!(
        "{} {}\n{}\n",
        style(format!("error ({}):", error.code))
            .for_stderr()
            .red()
            .bold(),
        inert(&error.cause),
        inert(&error.next_step)
    )
}

pub fn result(command: &Command, value: &Value) -> String {
    let mut lines = match command {
        Command::Index(_) => library::indexed(value),
        Command::Search { .. } | Command::Find(_) => hits::hits(value),
        Command::Get { .. } if value["locked"] == true => {
            vec![format!(
                "{} is locked. Open it in Notes.app.",
                text(&value["title"])
            )]
        }
        Command::Get { .. } => vec![inert(value["content"].as_str().unwrap_or_default())],
        Command::List(_) => library::notes(value),
        Command::Folders(_) => library::folders(value),
        Command::Tags(_) => or_else(
            columns(
                items(&value["tags"])
                    .map(|tag| vec![format!("#{}", text(&tag["name"])), text(&tag["count"])]),
            ),
            "No tags.",
        ),
        Command::Status => library::status(value),
        Command::Export(_) => {
            let done = format!(
                "Exported {} and {} to {}.",
                count(&value["notes"], "note"),
                count(&value["attachments"], "attachment"),
                text(&value["path"])
            );
            [done].into_iter().chain(library::skipped(value)).collect()
        }
        Command::Purge { .. } => library::purged(value),
        Command::Backups => library::backups(value),
        Command::SelfTest | Command::Doctor(_) => setup::checks(value),
        Command::Setup(_) => setup::setup(value),
        Command::Config => setup::config(value),
        Command::Related { .. } => with_reasons(value, connections::related(value)),
        Command::Bridges(_) => with_reasons(value, connections::bridges(value)),
        Command::Topics(_) => with_reasons(value, connections::topics(value)),
        Command::Entities { .. } if value["total"].as_u64().is_some_and(|total| total > 0) => {
            hits::hits(value)
        }
        Command::Entities { .. } => with_reasons(value, connections::entities(value)),
        Command::Feed(_) => with_reasons(value, connections::feed(value)),
        Command::Synthesize { .. } => with_reasons(value, connections::synthesis(value)),
        Command::Call { .. }
        | Command::Mcp { .. }
        | Command::Serve { .. }
        | Command::Completions { .. } => Vec::new(),
    };
    if let Some(cursor) = value["nextCursor"]
        .as_str()
        .filter(|_| !matches!(command, Command::Search { .. }))
    {
        let way = if matches!(command, Command::Entities { .. }) {
            "Raise --limit.".into()
        } else {
            format!("Go on with --cursor {cursor}.")
        };
        lines.push(dim(format!("There are more. {way}")));
    }
    lines.extend(items(&value["warnings"]).map(remark));
    lines
        .iter()
        .map(|line| format!("{}\n", line.trim_end()))
        .collect()
}
