//! Values as text that is safe on a terminal.

use console::{Alignment, measure_text_width, pad_str, style};
use itertools::Itertools;
use serde_json::Value;

/// Notes are text, never commands to the terminal.
pub fn inert(text: &str) -> String {
    text.replace(
        |letter: char| letter.is_control() && letter != '\n' && letter != '\t',
        "\u{fffd}",
    )
}

/// A value on one line.
pub fn text(value: &Value) -> String {
    match value {
        Value::String(text) => inert(&text.split_whitespace().join(" ")),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

pub fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

pub fn count(number: &Value, noun: &str) -> String {
    format!(
        "{} {noun}{}",
        indicatif::HumanCount(number.as_u64().unwrap_or(0)),
        if *number == 1 { "" } else { "s" }
    )
}

pub fn local(time: &Value, format: &str) -> String {
    let time = time
        .as_str()
        .and_then(|time| time.parse::<jiff::Timestamp>().ok());
    time.map(|time| {
        time.to_zoned_datetime(jiff::tz::TimeZone::system())
            .strftime(format)
            .to_string()
    })
    .unwrap_or_default()
}

pub fn dim(text: String) -> String {
    style(text).dim().to_string()
}

pub fn remark(value: &Value) -> String {
    style(text(value)).yellow().to_string()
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
    let width = |column: usize| {
        rows.iter()
            .filter_map(|row| row.get(column))
            .map(|cell| measure_text_width(cell))
            .max()
            .unwrap_or(0)
    };
    let widths = (0..rows.iter().map(Vec::len).max().unwrap_or(0))
        .map(width)
        .collect_vec();
    rows.iter()
        .map(|row| {
            row.iter()
                .zip(&widths)
                .map(|(cell, width)| pad_str(cell, *width, Alignment::Left, None))
                .join("  ")
        })
        .collect()
}

pub fn flags(value: &Value, names: &[&str]) -> String {
    names.iter().filter(|name| value[**name] == true).join(", ")
}

pub fn bold(value: &Value) -> String {
    style(text(value)).bold().to_string()
}
