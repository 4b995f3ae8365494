//! Lists of notes and folders, and the state of the index.

use console::style;
use indicatif::DecimalBytes;
use itertools::Itertools;
use serde_json::Value;

use super::plain::{columns, count, dim, flags, items, local, or_else, remark, text};

pub fn unread(value: &Value) -> impl Iterator<Item = String> {
    [
        ("filesPending", "not read or not downloaded yet"),
        ("filesUnreadable", "without readable text"),
    ]
    .into_iter()
    .filter(|(key, _)| value[key].is_number())
    .map(|(key, what)| dim(format!("{} {what}.", count(&value[key], "attached file"))))
}

pub fn skipped(value: &Value) -> impl Iterator<Item = String> {
    items(&value["skipped"]).map(|note| {
        remark(
            &format!(
                "Skipped \"{}\": {}",
                text(&note["title"]),
                text(&note["reason"])
            )
            .into(),
        )
    })
}

pub fn indexed(value: &Value) -> Vec<String> {
    let seconds = value["seconds"].as_f64().unwrap_or(0.0);
    let done = format!(
        "Indexed {} as {}; {} embedded now, in {seconds:.1} s.",
        count(&value["notes"], "note"),
        count(&value["chunks"], "passage"),
        value["embedded"]
    );
    let reason = value["reason"].is_string().then(|| {
        remark(
            &format!(
                "Only keyword search works for now. {}",
                text(&value["reason"])
            )
            .into(),
        )
    });
    [done]
        .into_iter()
        .chain(skipped(value))
        .chain(unread(value))
        .chain(reason)
        .collect()
}

pub fn notes(value: &Value) -> Vec<String> {
    let row = |note: &Value| {
        let title = console::truncate_str(&text(&note["title"]), 50, "…").into_owned();
        vec![
            dim(local(&note["modified"], "%F")),
            title,
            dim(text(&note["folder"])),
            dim(flags(note, &["pinned", "shared", "locked"])),
        ]
    };
    let mut lines = columns(items(&value["notes"]).map(row));
    lines.push(dim(format!("{} in all.", count(&value["total"], "note"))));
    lines
}

pub fn folders(value: &Value) -> Vec<String> {
    let mut rows = Vec::new();
    for account in items(&value["accounts"]) {
        rows.push(vec![
            style(text(&account["name"])).bold().to_string(),
            format!("{:>5}", text(&account["count"])),
        ]);
        let own = items(&value["folders"]).filter(|folder| folder["account"] == account["name"]);
        rows.extend(own.map(|folder| {
            vec![
                format!("  {}", text(&folder["path"])),
                format!("{:>5}", text(&folder["count"])),
                dim(flags(folder, &["default", "shared", "smart"])),
            ]
        }));
    }
    or_else(columns(rows), "No folders.")
}

pub fn status(value: &Value) -> Vec<String> {
    let listed = |list: &Value, name: &str| {
        items(list)
            .take(6)
            .map(|item| format!("{} {}", text(&item[name]), item["count"]))
            .join(", ")
    };
    let (changed, cloud) = (&value["changed"], &value["iCloud"]);
    let rows = [
        (
            "Notes",
            format!(
                "{} ({} locked), {} in Recently Deleted, {}",
                value["notes"],
                value["locked"],
                value["trashed"],
                count(&value["attachments"], "attachment")
            ),
        ),
        ("Accounts", listed(&value["accounts"], "name")),
        ("Folders", listed(&value["largestFolders"], "path")),
        (
            "Changed",
            format!(
                "{} in the last day, {} in the last week, {} in the last month",
                changed["lastDay"], changed["lastWeek"], changed["lastMonth"]
            ),
        ),
        (
            "iCloud",
            format!(
                "{} not uploaded, {} not downloaded",
                cloud["notUploaded"], cloud["notDownloaded"]
            ),
        ),
        (
            "Index",
            format!(
                "{}, {} of {} embedded",
                text(&value["state"]),
                value["embeddedChunks"],
                count(&value["chunks"], "passage")
            ),
        ),
        (
            "Size",
            value["indexBytes"]
                .as_u64()
                .map(|bytes| DecimalBytes(bytes).to_string())
                .unwrap_or_default(),
        ),
        ("Last sync", local(&value["lastSync"], "%F %T")),
        (
            "Model",
            format!(
                "{} on {}",
                text(&value["model"]["name"]),
                if value["device"] == "metal" {
                    "Metal"
                } else {
                    "the CPU"
                }
            ),
        ),
        ("No Metal", text(&value["deviceFallback"])),
        ("Languages", items(&value["languages"]).map(text).join(", ")),
        ("Store", text(&value["store"])),
        ("Data", text(&value["dataDir"])),
    ];
    let mut lines = columns(
        rows.into_iter()
            .filter(|(_, value)| !value.is_empty())
            .map(|(name, value)| vec![dim(name.into()), value]),
    );
    lines.extend(
        [&value["reason"], &value["suggestion"]]
            .into_iter()
            .filter(|remark| remark.is_string())
            .map(remark),
    );
    lines
        .into_iter()
        .chain(skipped(value))
        .chain(unread(value))
        .collect()
}

pub fn purged(value: &Value) -> Vec<String> {
    let done = match value["removed"] == 0 {
        true => "There was no index to remove.".into(),
        false => format!(
            "Removed {} of index. Your notes are untouched.",
            DecimalBytes(value["bytes"].as_u64().unwrap_or(0))
        ),
    };
    let others = (value["otherIndexes"] != 0).then(|| {
        format!(
            "The indexes of {} remain; --all removes those too.",
            count(&value["otherIndexes"], "other store")
        )
    });
    let backups = (value["backupsRemoved"] != 0)
        .then(|| format!("Removed {}.", count(&value["backupsRemoved"], "backup")));
    [done].into_iter().chain(others).chain(backups).collect()
}

pub fn backups(value: &Value) -> Vec<String> {
    let row = |it: &Value| {
        vec![
            text(&it["backup"]),
            dim(local(&it["made"], "%F %R")),
            text(&it["reason"]),
            text(&it["title"]),
            dim(text(&it["folder"])),
        ]
    };
    or_else(columns(items(&value["backups"]).map(row)), "No backups.")
}
