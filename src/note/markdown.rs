//! A body as Markdown.

use itertools::Itertools;

use super::inline::{self, Setting};
use super::text::marker;
use super::{Address, Addresses, Block, Body, Paragraph, Role, Span, Style, Table, plain};

impl Body {
    pub fn to_markdown(&self) -> String {
        self.to_markdown_with(&|role| match role {
            Role::Attachment(id) => Some(Address::link(format!("attachment:{id}"))),
            _ => None,
        })
    }

    /// `addresses` may redirect any link, and says where attachments are.
    pub fn to_markdown_with(&self, addresses: Addresses) -> String {
        let mut lines = Vec::new();
        let mut previous = Kind::Blank;
        // Markdown cannot skip a level of a list.
        let mut deepest = 0;
        for group in self.blocks.chunk_by(|a, b| a.is_code() && b.is_code()) {
            let kind = Kind::of(&group[0]);
            let text = match &group[0] {
                block if block.is_code() => fenced(group),
                Block::Table(table) => pipe_table(table, addresses),
                Block::Paragraph(paragraph) => {
                    let depth = if kind.is_list() && kind.quote() == previous.quote() {
                        paragraph.indent.min(deepest)
                    } else {
                        0
                    };
                    deepest = depth + 1;
                    line(paragraph, depth, addresses)
                }
            };
            if !kind.is_list() {
                deepest = 0;
            }
            if kind.must_be_parted_from(previous) {
                lines.push(String::new());
            }
            previous = kind;
            lines.push(text);
        }
        lines.join("\n").trim_matches('\n').to_owned()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Blank,
    Line {
        quote: u32,
    },
    /// An empty item, or a number other than 1, cannot follow a line directly.
    Item {
        quote: u32,
        can_follow_line: bool,
    },
    /// A table or a divider.
    Apart,
}

impl Kind {
    fn of(block: &Block) -> Self {
        let Block::Paragraph(Paragraph {
            style,
            quote,
            spans,
            ..
        }) = block
        else {
            return Self::Apart;
        };
        let is_empty = plain(spans).trim().is_empty();
        match *style {
            Style::Code => Self::Line { quote: 0 },
            Style::Divider => Self::Apart,
            _ if style.is_list() => Self::Item {
                quote: *quote,
                can_follow_line: !is_empty && !matches!(style, Style::Numbered(2..)),
            },
            _ if is_empty && *quote == 0 => Self::Blank,
            _ => Self::Line { quote: *quote },
        }
    }

    fn is_list(self) -> bool {
        matches!(self, Self::Item { .. })
    }

    fn quote(self) -> u32 {
        match self {
            Self::Line { quote } | Self::Item { quote, .. } => quote,
            _ => 0,
        }
    }

    /// Without an empty line, Markdown would join it to the list, quote or table above.
    fn must_be_parted_from(self, above: Self) -> bool {
        match (above, self) {
            (Self::Blank, _) | (_, Self::Blank) => false,
            (Self::Apart, _) | (_, Self::Apart) | (Self::Item { .. }, Self::Line { .. }) => true,
            (Self::Line { quote: 0 }, _) if self.quote() > 0 => false,
            _ if above.quote() != self.quote() => true,
            (
                Self::Line { .. },
                Self::Item {
                    can_follow_line, ..
                },
            ) => !can_follow_line,
            _ => false,
        }
    }
}

fn fenced(blocks: &[Block]) -> String {
    let code = blocks
        .iter()
        .filter_map(|block| match block {
            Block::Paragraph(paragraph) => Some(plain(&paragraph.spans)),
            Block::Table(_) => None,
        })
        .join("\n");
    let longest_run = code
        .split(|letter| letter != '`')
        .map(str::len)
        .max()
        .unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}\n{code}\n{fence}")
}

fn line(paragraph: &Paragraph, depth: u32, addresses: Addresses) -> String {
    let quote = "> ".repeat(paragraph.quote as usize);
    let text = match paragraph.is_heading() {
        true => inline::of(&paragraph.spans, Setting::Heading, addresses).replace('\n', "<br>"),
        false => inline::of(&paragraph.spans, Setting::Block, addresses),
    };
    let indent = "    ".repeat(depth as usize);
    let marker = match paragraph.style.heading_level() {
        Some(_) if text.is_empty() => String::new(),
        Some(level) => format!("{} ", "#".repeat(level)),
        None => marker(paragraph.style),
    };
    let line_break = format!(
        "  \n{quote}{indent}{}",
        if paragraph.style.is_list() { "  " } else { "" }
    );
    format!("{quote}{indent}{marker}{}", text.replace('\n', &line_break))
}

fn pipe_table(table: &Table, addresses: Addresses) -> String {
    let cell = |spans: &Vec<Span>| {
        inline::of(spans, Setting::Cell, addresses)
            .replace('|', "\\|")
            .replace('\n', "<br>")
    };
    let mut rows: Vec<String> = table
        .rows
        .iter()
        .map(|row| format!("| {} |", row.iter().map(cell).join(" | ")))
        .collect();
    if let Some(first) = table.rows.first() {
        rows.insert(1, format!("|{}", " --- |".repeat(first.len())));
    }
    rows.join("\n")
}
