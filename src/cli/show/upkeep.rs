//! The state of the index, and what indexing, exporting and purging did.

use indicatif::DecimalBytes;
use itertools::Itertools;

use super::plain::{columns, count, dim, flags, local, one_line, or_else, remark};
use crate::cli::upkeep::{BackupRow, Backups, Log, Purged};
use crate::index::View;
use crate::tools::admin::index_health::{self, Device, Statistics};
use crate::tools::admin::index_notes;
use crate::tools::shared::index_state::{DeepState, NoteCounts, UnreadFiles};
use crate::tools::write::export_notes;

/// Accounts or folders on one line of the status.
const MOST_ON_A_LINE: usize = 6;

pub fn unread(files: &UnreadFiles) -> Vec<String> {
    let line = |files: Option<usize>, state: &str| {
        Some(dim(format!("{} {state}.", count(files?, "attached file"))))
    };
    let pending = line(files.files_pending, "not read or not downloaded yet");
    let unreadable = line(files.files_unreadable, "with text that cannot be read");
    pending.into_iter().chain(unreadable).collect()
}

fn skipped(title: &str, reason: &str) -> String {
    remark(&format!("Skipped \"{}\": {reason}", one_line(title)))
}

fn skipped_notes(counts: &NoteCounts) -> impl Iterator<Item = String> {
    counts
        .skipped
        .iter()
        .map(|note| skipped(&note.title, &note.reason))
}

pub fn indexed(output: &index_notes::Output) -> Vec<String> {
    let mut lines = vec![format!(
        "Indexed {} as {}; {} embedded now, in {:.1} s.",
        count(output.counts.notes, "note"),
        count(output.index.chunks, "passage"),
        output.embedded,
        output.seconds,
    )];
    lines.extend(skipped_notes(&output.counts));
    lines.extend(unread(&output.unread));
    if let Some(reason) = &output.index.reason {
        lines.push(remark(&format!(
            "Only keyword search works for now. {reason}"
        )));
    } else {
        lines.extend(deep_reason(output.deep.as_ref()));
    }
    lines
}

fn deep_reason(deep: Option<&DeepState>) -> Option<String> {
    let reason = deep?.reason.as_ref()?;
    Some(remark(&format!(
        "The deep model, which improves ranking, is not ready. {reason}"
    )))
}

fn deep_progress(deep: &DeepState) -> String {
    let (model, done) = (deep.model, deep.embedded_chunks);
    let state = if deep.in_use {
        "in use"
    } else {
        "not in use yet"
    };
    format!(
        "{model}, {done} of {} embedded, {state}",
        count(deep.chunks, "passage")
    )
}

pub fn status(output: &index_health::Output) -> Vec<String> {
    let Some(statistics) = &output.statistics else {
        return output
            .index
            .reason
            .iter()
            .map(|reason| remark(reason))
            .collect();
    };
    let rows = library_rows(output, statistics)
        .into_iter()
        .chain(index_rows(output, statistics));
    let rows = rows.filter(|(_, value)| !value.is_empty());
    let mut lines = columns(rows.map(|(name, value)| vec![dim(name), one_line(&value)]));
    lines.extend(output.index.reason.as_deref().map(remark));
    lines.extend(deep_reason(output.deep.as_ref()));
    lines.extend(statistics.suggestion.as_deref().map(remark));
    lines.extend(statistics.hidden_backups.map(|hidden| {
        let backups = count(hidden, "hidden backup");
        remark(&format!("{backups}, of notes that are left out. `applenotes purge --hidden-backups` removes them."))
    }));
    lines.extend(skipped_notes(&output.counts));
    lines.extend(unread(&statistics.unread));
    lines
}

fn library_rows(
    output: &index_health::Output,
    statistics: &Statistics,
) -> Vec<(&'static str, String)> {
    let Statistics {
        locked,
        trashed,
        changed,
        i_cloud,
        ..
    } = statistics;
    let attachments = count(statistics.attachments, "attachment");
    let notes = format!(
        "{} ({locked} locked), {trashed} in Recently Deleted, {attachments}",
        output.counts.notes
    );
    let accounts = statistics
        .accounts
        .iter()
        .map(|account| format!("{} {}", account.name, account.count));
    let folders = statistics
        .largest_folders
        .iter()
        .map(|folder| format!("{} {}", folder.path, folder.count));
    let changed = format!(
        "{} in the last day, {} in the last week, {} in the last month",
        changed.last_day, changed.last_week, changed.last_month
    );
    let cloud = format!(
        "{} not uploaded, {} not downloaded",
        i_cloud.not_uploaded, i_cloud.not_downloaded
    );
    vec![
        ("Notes", notes),
        ("Accounts", accounts.take(MOST_ON_A_LINE).join(", ")),
        ("Folders", folders.take(MOST_ON_A_LINE).join(", ")),
        ("Changed", changed),
        ("iCloud", cloud),
    ]
}

fn index_rows(
    output: &index_health::Output,
    statistics: &Statistics,
) -> Vec<(&'static str, String)> {
    let index = &output.index;
    let passages = count(index.chunks, "passage");
    let size = statistics
        .index_bytes
        .map(|bytes| DecimalBytes(bytes).to_string());
    let device = match output.device {
        Device::Metal => "Metal",
        Device::Cpu => "the CPU",
    };
    vec![
        (
            "Index",
            format!(
                "{}, {} of {passages} embedded",
                index.state, index.embedded_chunks
            ),
        ),
        ("Size", size.unwrap_or_default()),
        ("Last sync", local(statistics.last_sync, "%F %T")),
        ("Model", format!("{} on {device}", output.model.name)),
        (
            "Deep model",
            output.deep.as_ref().map(deep_progress).unwrap_or_default(),
        ),
        (
            "No Metal",
            output.device_fallback.clone().unwrap_or_default(),
        ),
        (
            "Languages",
            statistics.languages.iter().flatten().join(", "),
        ),
        ("Store", output.store.clone()),
        ("Data", output.data_dir.clone()),
    ]
}

pub fn exported(output: &export_notes::Output) -> Vec<String> {
    let mut lines = vec![format!(
        "Exported {} and {} to {}.",
        count(output.notes, "note"),
        count(output.attachments, "attachment"),
        one_line(&output.path)
    )];
    for (verb, files) in [("Moved", output.moved), ("Removed", output.pruned)] {
        lines.extend((files > 0).then(|| format!("{verb} {}.", count(files, "file"))));
    }
    lines.extend(
        output
            .skipped
            .iter()
            .map(|note| skipped(&note.title, &note.reason)),
    );
    lines
}

pub fn purged(purged: &Purged) -> Vec<String> {
    let mut lines = vec![match purged.removed {
        0 => "There was no index to remove.".into(),
        _ => format!(
            "Removed {} of index. Your notes are untouched.",
            DecimalBytes(purged.bytes)
        ),
    }];
    if purged.other_indexes > 0 {
        let others = count(purged.other_indexes, "other store");
        lines.push(format!(
            "The indexes of {others} remain; --all removes those too."
        ));
    }
    if purged.backups_removed > 0 {
        lines.push(format!(
            "Removed {}.",
            count(purged.backups_removed, "backup")
        ));
    }
    lines
}

pub fn backups(list: &Backups) -> Vec<String> {
    let row = |backup: &BackupRow| {
        vec![
            one_line(&backup.backup),
            dim(local(backup.made, "%F %R")),
            backup.reason.to_string(),
            one_line(&backup.title),
            dim(one_line(&backup.folder)),
            dim(flags(&[(
                "erased, since its note was locked",
                backup.erased,
            )])),
        ]
    };
    or_else(columns(list.backups.iter().map(row)), "No backups.")
}

/// The log has only ids. The titles are those that the notes have now.
pub fn log(log: &Log, view: impl FnOnce() -> Option<View>) -> Vec<String> {
    if log.entries.is_empty() {
        return vec!["No client has been given a note.".into()];
    }
    let view = view();
    let title = |id: &String| {
        let view = view.as_ref()?;
        Some(one_line(&view.record(view.number_of(id)?).header.title))
    };
    let mut lines = Vec::new();
    for entry in &log.entries {
        let deed = if entry.changed {
            "changed"
        } else {
            "was given"
        };
        let about = entry
            .backups
            .iter()
            .map(|id| format!("backup {id}"))
            .chain(entry.error.clone());
        lines.push(format!(
            "{}  {} {deed} {} by {}  {}",
            dim(local(entry.time, "%F %T")),
            one_line(&entry.client),
            count(entry.notes.len(), "note"),
            entry.tool,
            dim(about.take(MOST_ON_A_LINE).join(", ")),
        ));
        let note = |id: &String| {
            format!(
                "    {}  {}",
                dim(one_line(id)),
                title(id).unwrap_or_default()
            )
        };
        lines.extend(entry.notes.iter().map(note));
    }
    if log.total > log.entries.len() {
        lines.push(dim(format!(
            "The latest {} of {} calls. -n shows more.",
            log.entries.len(),
            log.total
        )));
    }
    lines
}
