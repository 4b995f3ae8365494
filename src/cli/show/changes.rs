//! The results of `add`, `new` and `undo`.

use console::style;
use jiff::tz::TimeZone;

use super::plain::{inert, one_line};
use crate::tools::shared::changes::ChangedNote;
use crate::tools::write::undo_changes::{Kind, Outcome, Output, Row};

pub fn added(changed: &ChangedNote) -> Vec<String> {
    match changed.is_new {
        true => made(changed),
        false => vec![format!("Added to {}.", named(changed))],
    }
}

pub fn made(changed: &ChangedNote) -> Vec<String> {
    vec![format!("Made {}.", named(changed))]
}

fn named(changed: &ChangedNote) -> String {
    let note = &changed.note;
    format!(
        "{} in {}",
        style(one_line(&note.title)).bold(),
        one_line(&note.folder)
    )
}

pub fn undone(output: &Output) -> Vec<String> {
    let Output {
        succeeded, failed, ..
    } = output;
    let mut lines: Vec<String> = output.results.iter().flat_map(row).collect();
    lines.push(match (output.dry_run, failed) {
        _ if output.results.is_empty() => "There is nothing to undo.".into(),
        (true, 0) => format!("To undo: {succeeded}."),
        (true, _) => format!("To undo: {succeeded}. Cannot be undone: {failed}."),
        (false, 0) => format!("Undone: {succeeded}."),
        (false, _) => format!("Undone: {succeeded}. Not undone: {failed}."),
    });
    lines
}

fn row(row: &Row) -> Vec<String> {
    let title = style(one_line(row.title.as_deref().unwrap_or("a note"))).bold();
    let folder = one_line(row.folder.as_deref().unwrap_or("its folder"));
    let what = match row.change {
        Kind::Create => format!("Made {title}"),
        Kind::Edit => format!("Edited {title}"),
        Kind::Append => format!("Added to {title}"),
        Kind::Tag => format!("Changed the tags of {title}"),
        Kind::Pin => format!("Pinned {title}"),
        Kind::Unpin => format!("Unpinned {title}"),
        Kind::Move => format!("Moved {title} from {folder}"),
        Kind::Delete => format!("Deleted {title} from {folder}"),
        Kind::CreateFolder => format!("Made the folder {folder}"),
        Kind::DeleteFolder => format!("Deleted the folder {folder}"),
    };
    let time = row
        .date
        .to_zoned_datetime(TimeZone::system())
        .strftime("%F %H:%M")
        .to_string();
    let mut lines = vec![format!("{}  {what}", style(time).dim())];
    let below = match (&row.error, row.outcome) {
        (Some(error), _) => error.advice(),
        (None, Outcome::Unchanged) => "It is already as it was.".into(),
        (None, _) => row.diff.clone().unwrap_or_default(),
    };
    lines.extend(inert(&below).lines().map(|line| format!("    {line}")));
    lines
}
