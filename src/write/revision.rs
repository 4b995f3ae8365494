//! New content for a note that the caller has read. Reading is lossy: typed `*` and `_` look like
//! Markdown, and plain text has no link targets. So a line that comes back unchanged is not parsed:
//! a placeholder stands in for it, and its old spans are put back afterwards.

use std::collections::HashMap;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use super::{Draft, Format, content};
use crate::base::error::Result;
use crate::note::{Block, Body, Paragraph, Span, plain};

/// A placeholder is an old line's number between two of these. Content that holds one is refused.
const MARK: char = '\u{fffc}';

impl Draft {
    pub(super) fn revising(old: &Body, source: &str, format: Format) -> Result<Self> {
        let source = content::cleaned(source)?;
        if matches!(format, Format::Html) {
            return Self::of_clean(&source, format);
        }
        let old_lines = OldLines::new(old, format);
        let with_placeholders = source.lines().map(|line| old_lines.hide(line)).join("\n");
        let mut draft = Self::of_clean(&with_placeholders, format)?;
        for line in content::lines_of(&mut draft.blocks) {
            *line = line
                .iter()
                .flat_map(|span| old_lines.put_back(span))
                .collect();
        }
        Ok(draft)
    }
}

struct OldLines {
    spans: Vec<Vec<Span>>,
    /// Each line's number, by its text as the caller read it.
    numbers: HashMap<String, usize>,
}

impl OldLines {
    fn new(body: &Body, format: Format) -> Self {
        let spans = body.paragraphs().flat_map(lines).collect_vec();
        let mut numbers = HashMap::new();
        for (number, line) in spans.iter().enumerate() {
            let text = as_read(line, format).trim_end().to_owned();
            if !text.is_empty() {
                numbers.insert(text, number);
            }
        }
        Self { spans, numbers }
    }

    /// The line, with a placeholder for all of it or for the words after its marker, if those are old.
    fn hide(&self, line: &str) -> String {
        if let Some(placeholder) = self.placeholder_for(line) {
            return placeholder;
        }
        let (marker, words) = split_marker(line);
        match self.placeholder_for(words) {
            Some(placeholder) => format!("{marker}{placeholder}"),
            None => line.to_owned(),
        }
    }

    fn placeholder_for(&self, text: &str) -> Option<String> {
        let number = self.numbers.get(text.trim_end())?;
        Some(format!("{MARK}{number}{MARK}"))
    }

    /// A parsed span, with the old spans in place of each placeholder.
    fn put_back(&self, span: &Span) -> Vec<Span> {
        let mut spans = Vec::new();
        for (index, piece) in span.text.split(MARK).enumerate() {
            let is_between_marks = index % 2 == 1;
            let number = piece.parse::<usize>().ok().filter(|_| is_between_marks);
            match number.and_then(|number| self.spans.get(number)) {
                Some(old_line) => spans.extend_from_slice(old_line),
                None => spans.push(span.with_text(piece)),
            }
        }
        spans.retain(|span| !span.text.is_empty());
        spans
    }
}

/// The start that makes a line a quote, heading or list item, and the rest.
fn split_marker(line: &str) -> (&str, &str) {
    static MARKER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^[ >]*(#{1,3} |- (\[[ x]\] )?|\d+\. )?").unwrap());
    let marker_end = MARKER.find(line).map_or(0, |marker| marker.end());
    line.split_at(marker_end)
}

/// A paragraph's spans, cut at its line breaks.
fn lines(paragraph: &Paragraph) -> Vec<Vec<Span>> {
    let mut lines = Vec::new();
    let mut line = Vec::new();
    for span in &paragraph.spans {
        for (index, text) in span.text.split('\n').enumerate() {
            if index > 0 {
                lines.push(std::mem::take(&mut line));
            }
            let mut piece = span.with_text(text);
            // A heading's Markdown does not show that it is bold.
            if paragraph.is_heading() {
                piece.marks.bold = false;
            }
            line.push(piece);
        }
    }
    lines.push(line);
    lines
}

/// A line as get-note shows it, without its marker.
fn as_read(spans: &[Span], format: Format) -> String {
    if !matches!(format, Format::Markdown) {
        return plain(spans);
    }
    let paragraph = Paragraph {
        spans: spans.to_vec(),
        ..Paragraph::default()
    };
    Body::of(vec![Block::Paragraph(paragraph)]).to_markdown()
}
