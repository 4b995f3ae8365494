//! One note, and lists of notes, folders and tags.

use super::hits::total;
use super::plain::{bold, columns, dim, flags, inert, local, more, one_line, or_else};
use crate::tools::read::{get_note, list_folders, list_notes, list_tags};
use crate::tools::shared::summary::Summary;

const LONGEST_TITLE: usize = 50;

pub fn note(output: &get_note::Output) -> Vec<String> {
    if output.note.locked {
        let title = one_line(&output.note.title);
        return vec![format!("{title} is locked. Open it in Notes.app.")];
    }
    vec![inert(&output.content)]
}

pub fn list(output: &list_notes::Output) -> Vec<String> {
    let row = |note: &Summary| {
        vec![
            dim(local(note.modified, "%F")),
            console::truncate_str(&one_line(&note.title), LONGEST_TITLE, "…").into_owned(),
            dim(one_line(&note.folder)),
            dim(flags(&[
                ("pinned", note.pinned),
                ("shared", note.shared),
                ("locked", note.locked),
            ])),
        ]
    };
    let mut lines = columns(output.notes.iter().map(row));
    lines.push(total(output.total));
    lines.extend(more(&output.next_cursor));
    lines
}

pub fn folders(output: &list_folders::Output) -> Vec<String> {
    let mut rows = Vec::new();
    for account in &output.accounts {
        rows.push(vec![bold(&account.name), format!("{:>5}", account.count)]);
        for folder in output
            .folders
            .iter()
            .filter(|folder| folder.account == account.name)
        {
            rows.push(vec![
                format!("  {}", one_line(&folder.path)),
                format!("{:>5}", folder.count),
                dim(flags(&[
                    ("default", folder.default),
                    ("shared", folder.shared),
                    ("smart", folder.smart),
                ])),
            ]);
        }
    }
    let mut lines = or_else(columns(rows), "No folders.");
    lines.extend(more(&output.next_cursor));
    lines
}

pub fn tags(output: &list_tags::Output) -> Vec<String> {
    let rows = output
        .tags
        .iter()
        .map(|tag| vec![format!("#{}", one_line(&tag.name)), tag.count.to_string()]);
    let mut lines = or_else(columns(rows), "No tags.");
    lines.extend(more(&output.next_cursor));
    lines
}
