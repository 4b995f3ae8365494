//! A body as plain text.

use std::fmt::Write;
use std::ops::Range;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Block, Body, Cell, Role, Span, Style, plain};

/// The words of a body, a line for each paragraph or table row.
#[derive(Debug, Default)]
pub struct PlainText {
    pub text: String,
    pub headings: Vec<Range<usize>>,
    pub ticks: Vec<Tick>,
}

/// The box of a checklist item, and where the item's text starts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tick {
    pub at: usize,
    pub done: bool,
}

impl Body {
    /// For reading: with list markers, ticks and indents.
    pub fn to_text(&self) -> String {
        self.flatten(true, plain).text
    }

    /// For searching: without markers, and with the addresses behind links.
    pub fn searchable(&self) -> PlainText {
        self.flatten(false, with_addresses)
    }

    fn flatten(&self, markers: bool, words: fn(&[Span]) -> String) -> PlainText {
        let PlainText {
            mut text,
            mut headings,
            mut ticks,
        } = PlainText::default();
        for block in &self.blocks {
            match block {
                Block::Paragraph(paragraph) => {
                    if markers {
                        text.push_str(&"  ".repeat(paragraph.indent as usize));
                        text.push_str(&marker(paragraph.style));
                    }
                    let start = text.len();
                    text.push_str(&words(&paragraph.spans));
                    if paragraph.is_heading() && text.len() > start {
                        headings.push(start..text.len());
                    }
                    if let Style::Checklist { done } = paragraph.style
                        && !text[start..].trim().is_empty()
                    {
                        ticks.push(Tick { at: start, done });
                    }
                    text.push('\n');
                }
                Block::Table(table) => {
                    for row in &table.rows {
                        text.push_str(&row_line(row, words));
                        text.push('\n');
                    }
                }
            }
        }
        PlainText {
            text,
            headings,
            ticks,
        }
    }
}

pub(super) fn row_line(row: &[Cell], words: fn(&[Span]) -> String) -> String {
    row.iter()
        .map(|cell| words(cell).replace('\n', " "))
        .join(" | ")
}

pub(super) fn marker(style: Style) -> String {
    match style {
        Style::Bullet | Style::Dash => "- ".into(),
        Style::Numbered(number) => format!("{number}. "),
        Style::Checklist { done: true } => "- [x] ".into(),
        Style::Checklist { done: false } => "- [ ] ".into(),
        Style::Divider => "---".into(),
        _ => String::new(),
    }
}

pub(super) fn with_addresses(spans: &[Span]) -> String {
    let mut text = String::new();
    for (role, spans) in &spans.iter().chunk_by(|span| &span.role) {
        let label: String = spans.map(|span| span.text.as_str()).collect();
        text.push_str(&label);
        if let Role::Link(url) = role
            && super::id_in_link(url).is_none()
            && !url
                .trim_end_matches('/')
                .ends_with(label.trim().trim_end_matches('/'))
        {
            let _ = write!(text, " ({url})");
        }
    }
    text
}
