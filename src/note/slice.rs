//! A part of a body, by its place in the text that is searched.

use std::ops::Range;

use super::text::{row_line, with_addresses};
use super::{Block, Body, Paragraph, Span, Table};

impl Body {
    /// `range` counts bytes of `searchable`. Styles and ticks stay, and a table keeps its header.
    pub fn slice(&self, range: Range<usize>) -> Self {
        let mut lines = Lines { range, start: 0 };
        let mut blocks = Vec::new();
        for block in &self.blocks {
            if lines.start >= lines.range.end {
                break;
            }
            blocks.extend(match block {
                Block::Paragraph(paragraph) => lines.paragraph(paragraph).map(Block::Paragraph),
                Block::Table(table) => lines.table(table).map(Block::Table),
            });
        }
        Self {
            attachments: self.attachments.clone(),
            ..Self::of(blocks)
        }
    }

    /// A plain paragraph for each line.
    pub fn of_text(text: &str) -> Self {
        let paragraph = |line| Paragraph {
            spans: vec![Span::plain(line)],
            ..Paragraph::default()
        };
        Self::of(text.lines().map(paragraph).map(Block::Paragraph).collect())
    }
}

/// Walks down the lines of the searchable text.
struct Lines {
    range: Range<usize>,
    /// Of the next line.
    start: usize,
}

impl Lines {
    /// Passes a line, and gives the part of it that is wanted.
    fn pass(&mut self, line: &str) -> Option<Range<usize>> {
        let start = self.start;
        self.start += line.len() + 1;
        let overlaps = start < self.range.end && self.range.start < self.start;
        overlaps.then(|| self.range.start.saturating_sub(start)..self.range.end - start)
    }

    fn paragraph(&mut self, paragraph: &Paragraph) -> Option<Paragraph> {
        let wanted = self.pass(&with_addresses(&paragraph.spans))?;
        Some(Paragraph {
            spans: cut(&paragraph.spans, wanted),
            ..*paragraph
        })
    }

    fn table(&mut self, table: &Table) -> Option<Table> {
        let mut rows = Vec::new();
        for (number, row) in table.rows.iter().enumerate() {
            if self.pass(&row_line(row, with_addresses)).is_none() {
                continue;
            }
            if rows.is_empty() && number > 0 {
                rows.push(table.rows[0].clone());
            }
            rows.push(row.clone());
        }
        (!rows.is_empty()).then_some(Table { rows, ..*table })
    }
}

fn cut(spans: &[Span], wanted: Range<usize>) -> Vec<Span> {
    let mut kept = Vec::new();
    let mut start = 0;
    for group in spans.chunk_by(|a, b| a.role == b.role) {
        // A link's address follows its label.
        let group_end = start + with_addresses(group).len();
        for span in group {
            let inside = |at: usize| span.text.floor_char_boundary(at.saturating_sub(start));
            let text = &span.text[inside(wanted.start)..inside(wanted.end)];
            kept.extend((!text.is_empty()).then(|| span.with_text(text)));
            start += span.text.len();
        }
        start = group_end;
    }
    kept
}
