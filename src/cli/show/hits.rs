//! The hits of a search.

use std::fmt::Write;

use console::{Term, style};
use itertools::Itertools;
use regex::Regex;
use serde_json::Value;

use super::library::unread;
use super::plain::{count, dim, flags, inert, items, local, remark, text};

pub fn hits(value: &Value) -> Vec<String> {
    let mut lines = Vec::new();
    lines.extend(items(&value["corrections"]).map(|correction| {
        dim(format!(
            "Read \"{}\" as \"{}\".",
            text(&correction["from"]),
            text(&correction["to"])
        ))
    }));
    let (period, newest) = (
        &value["reading"]["period"],
        &value["reading"]["newestFirst"],
    );
    lines.extend(period.is_object().then(|| {
        dim(format!(
            "Favouring notes from {} up to {}.",
            local(&period["from"], "%F"),
            local(&period["before"], "%F")
        ))
    }));
    lines.extend(
        newest
            .is_string()
            .then(|| dim("Newest good match first.".into())),
    );
    let has_hits = items(&value["results"]).next().is_some();
    lines.extend(
        (has_hits && value["confidence"] == "low")
            .then(|| remark(&"No note is a convincing match. These come closest.".into())),
    );

    let width = Term::stdout()
        .size_checked()
        .map_or(100, |(_, columns)| usize::from(columns))
        .clamp(30, 110)
        - 4;
    for (hit, number) in items(&value["results"]).zip(1..) {
        let page = hit["attachment"]["page"]
            .as_u64()
            .map(|page| format!("page {page}"))
            .unwrap_or_default();
        let about = [
            text(&hit["folder"]),
            local(&hit["modified"], "%F"),
            text(&hit["attachment"]["name"]),
            page,
            flags(hit, &["pinned", "locked"]),
        ];
        let about = about.iter().filter(|part| !part.is_empty()).join(" · ");
        lines.push(format!(
            "{number:>2}. {}  {}",
            style(text(&hit["title"])).bold(),
            dim(about)
        ));
        lines.extend(
            passage(hit, width)
                .into_iter()
                .map(|line| format!("    {line}")),
        );
        lines.extend(
            hit["explain"]
                .is_object()
                .then(|| dim(format!("    {}", explanation(hit)))),
        );
    }
    lines.extend((!has_hits).then(|| "No notes found.".to_owned()));
    lines.extend(
        value["total"]
            .as_u64()
            .filter(|_| has_hits)
            .map(|_| dim(format!("{} in all.", count(&value["total"], "note")))),
    );
    let index = &value["index"];
    lines.extend(
        index["reason"]
            .is_string()
            .then(|| remark(&index["reason"])),
    );
    lines.extend(
        (index["state"] == "embedding")
            .then(|| remark(&"Run `applenotes index` to finish.".into())),
    );
    lines.extend(unread(if index.is_object() { index } else { value }));
    lines
}

/// Two lines of the snippet, from near its first match, with the matches highlighted.
fn passage(hit: &Value, width: usize) -> Vec<String> {
    let snippet = inert(
        &hit["snippet"]
            .as_str()
            .unwrap_or_default()
            .lines()
            .join(" · "),
    );
    let matched = items(&hit["matched"])
        .map(text)
        .sorted_by_key(|word| usize::MAX - word.len())
        .map(|word| regex::escape(&word))
        .join("|");
    let pattern = Regex::new(&matched).ok().filter(|_| !matched.is_empty());
    let first = pattern
        .as_ref()
        .and_then(|pattern| pattern.find(&snippet))
        .map_or(0, |found| found.start());
    let start = if first < width {
        0
    } else {
        snippet[..snippet.floor_char_boundary(first - width / 3)]
            .rfind(' ')
            .unwrap_or(first)
    };
    let mut rest = format!(
        "{}{}",
        if start > 0 { "…" } else { "" },
        snippet[start..].trim_start()
    );

    let mut lines = Vec::new();
    while !rest.is_empty() && lines.len() < 2 {
        let fitting = console::truncate_str(&rest, width - 1, "").len();
        let end = if fitting == rest.len() {
            fitting
        } else {
            rest[..fitting].rfind(' ').unwrap_or(fitting)
        };
        let after = rest.split_off(end).trim_start().to_owned();
        lines.push(std::mem::replace(&mut rest, after));
    }
    lines
        .last_mut()
        .filter(|_| !rest.is_empty())
        .into_iter()
        .for_each(|last| last.push('…'));
    let highlighted = |line: String| match &pattern {
        Some(pattern) => pattern
            .replace_all(&line, |found: &regex::Captures| {
                style(&found[0]).cyan().bold().to_string()
            })
            .into_owned(),
        None => line,
    };
    lines.into_iter().map(highlighted).collect()
}

fn explanation(hit: &Value) -> String {
    let (why, number) = (&hit["explain"], |value: &Value| {
        value.as_f64().unwrap_or(0.0)
    });
    let mut line = format!("score {:.4}", number(&hit["score"]));
    for list in ["keyword", "semantic"]
        .into_iter()
        .filter(|list| why[list].is_object())
    {
        let _ = write!(
            line,
            " · {list} #{} ({:.2}, trust {:.1})",
            why[list]["rank"],
            number(&why[list]["score"]),
            number(&why[list]["trust"])
        );
    }
    for (name, key) in [
        ("title", "titleBoost"),
        ("recency", "recency"),
        ("period", "periodBoost"),
    ] {
        let _ = write!(line, " · {name} ×{:.2}", number(&why[key]));
    }
    line.extend(items(&why["exact"]).map(|string| format!(" · exact: {}", text(string))));
    line
}
