//! One note, and lists of notes, folders and tags.

use super::hits::total;
use super::plain::{bold, columns, dim, flags, inert, linked, local, more, one_line, or_else};
use crate::tools::read::{get_note, list_checklist_items, list_folders, list_notes, list_tags};
use crate::tools::shared::detail::Listed;
use crate::tools::shared::summary::Summary;

const LONGEST_TITLE: usize = 50;

pub fn note(output: &get_note::Output) -> Vec<String> {
    let lines = |note: &get_note::Note| match note.note.locked {
        true => format!(
            "{} is locked. Open it in Notes.app.",
            one_line(&note.note.title)
        ),
        false => inert(&note.portion.content),
    };
    output.one().map(lines).into_iter().collect()
}

/// For an error, so without colour.
pub fn candidates(notes: &[Summary]) -> Vec<String> {
    const SNIPPET_COLUMNS: usize = 50;
    let row = |(note, number): (&Summary, usize)| {
        vec![
            format!("{number:>2}."),
            one_line(&format!("{}/{}", note.account, note.folder)),
            local(note.modified, "%F"),
            console::truncate_str(&one_line(&note.snippet), SNIPPET_COLUMNS, "…").into_owned(),
        ]
    };
    let mut lines = columns(notes.iter().zip(1..).map(row));
    lines.push("Give the number of the one that you mean instead of the title.".into());
    lines
}

pub fn todos(output: &list_checklist_items::Output) -> Vec<String> {
    let mut lines = Vec::new();
    let lists = output.items.chunk_by(|a, b| a.note_id == b.note_id);
    for ((note, items), number) in output.notes.iter().zip(lists).zip(1..) {
        let title = linked(bold(&items[0].note_title), note.link.as_ref());
        let (done, all) = (note.progress.done, note.progress.total);
        let about = dim(format!("{} · {done} of {all} done", one_line(&note.folder)));
        lines.push(format!("{number:>2}. {title}  {about}"));
        for item in items {
            let indent = "  ".repeat(2 + item.indent as usize);
            let tick = if item.done { "[x]" } else { "[ ]" };
            let mark = dim(flags(&[("typed", item.typed)]));
            lines.push(format!("{indent}{tick} {}  {mark}", one_line(&item.text)));
        }
    }
    let mut lines = or_else(lines, "Nothing to do.");
    lines.extend(more(&output.next_cursor));
    lines
}

pub fn list(output: &list_notes::Output) -> Vec<String> {
    let row = |(listed, number): (&Listed<list_notes::ListedNote>, usize)| {
        let note = &listed.note;
        let title = console::truncate_str(&one_line(&note.title), LONGEST_TITLE, "…").into_owned();
        let group = listed.group.map(|group| format!("group {group}"));
        vec![
            format!("{number:>2}."),
            dim(local(note.modified, "%F")),
            linked(title, note.link.as_ref()),
            dim(one_line(&note.folder)),
            dim(flags(&[
                (group.as_deref().unwrap_or_default(), group.is_some()),
                ("pinned", note.pinned),
                ("shared", note.shared),
                ("locked", note.locked),
            ])),
        ]
    };
    let mut lines = columns(output.notes.iter().zip(1..).map(row));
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
