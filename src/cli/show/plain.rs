//! Text that is safe on a terminal, and the few ways in which it is laid out.

use std::sync::LazyLock;

use console::{measure_text_width, style};
use itertools::Itertools;
use jiff::Timestamp;
use regex::Regex;

/// Notes are text, never commands to the terminal.
pub fn inert(text: &str) -> String {
    text.replace(
        |letter: char| letter.is_control() && letter != '\n' && letter != '\t',
        "\u{fffd}",
    )
}

pub fn one_line(text: &str) -> String {
    inert(&text.split_whitespace().join(" "))
}

/// "1 note", "1,200 notes".
pub fn count(number: usize, noun: &str) -> String {
    let plural = if number == 1 { "" } else { "s" };
    format!("{} {noun}{plural}", indicatif::HumanCount(number as u64))
}

/// A time in the user's zone, in a format of `strftime`.
pub fn local(time: Timestamp, format: &str) -> String {
    time.to_zoned_datetime(jiff::tz::TimeZone::system())
        .strftime(format)
        .to_string()
}

/// For text that is already safe.
pub fn dim(text: impl std::fmt::Display) -> String {
    style(text).dim().to_string()
}

pub fn bold(text: &str) -> String {
    style(one_line(text)).bold().to_string()
}

/// Text that a click opens, on a terminal. `address` is ours, with its id percent-encoded.
pub fn linked(text: String, address: Option<&String>) -> String {
    match address.filter(|_| console::colors_enabled()) {
        Some(address) => format!("\x1b]8;;{address}\x1b\\{text}\x1b]8;;\x1b\\"),
        None => text,
    }
}

/// Links take no room.
fn width_of(cell: &str) -> usize {
    static LINK: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\x1b\]8;;[^\x1b]*\x1b\\").unwrap());
    measure_text_width(&LINK.replace_all(cell, ""))
}

pub fn remark(text: &str) -> String {
    style(one_line(text)).yellow().to_string()
}

pub fn or_else(lines: Vec<String>, nothing: &str) -> Vec<String> {
    if lines.is_empty() {
        vec![nothing.into()]
    } else {
        lines
    }
}

pub fn columns(rows: impl IntoIterator<Item = Vec<String>>) -> Vec<String> {
    let rows = rows.into_iter().collect_vec();
    let mut widths: Vec<usize> = Vec::new();
    for row in &rows {
        widths.resize(widths.len().max(row.len()), 0);
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = width_of(cell).max(*width);
        }
    }
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths);
        cells
            .map(|(cell, width)| format!("{cell}{}", " ".repeat(width - width_of(cell))))
            .join("  ")
    };
    rows.iter().map(line).collect()
}

/// The names of the flags that are set.
pub fn flags(flags: &[(&str, bool)]) -> String {
    flags
        .iter()
        .filter(|(_, is_set)| *is_set)
        .map(|(name, _)| name)
        .join(", ")
}

/// How to get the next page, if there is one.
pub fn more(next_cursor: &Option<String>) -> Option<String> {
    let cursor = next_cursor.as_ref()?;
    Some(dim(format!(
        "There are more. Go on with --cursor {cursor}."
    )))
}
