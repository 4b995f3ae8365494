//! Text that is safe on a terminal, and the few ways in which it is laid out.

use console::{Alignment, measure_text_width, pad_str, style};
use itertools::Itertools;
use jiff::Timestamp;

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
            *width = measure_text_width(cell).max(*width);
        }
    }
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths);
        cells
            .map(|(cell, width)| pad_str(cell, *width, Alignment::Left, None))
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
