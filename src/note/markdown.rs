//! A body as Markdown.

use std::borrow::Cow;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use super::text::marker;
use super::{Block, Body, Paragraph, Role, Span, Table, is_safe_link, plain};

/// Gives the address to write for a link or an attachment, if it has one.
pub type Addresses<'a> = &'a dyn Fn(&Role) -> Option<String>;

impl Body {
    pub fn to_markdown(&self) -> String {
        self.to_markdown_with(&|role| match role {
            Role::Attachment(id) => Some(format!("attachment:{id}")),
            _ => None,
        })
    }

    /// `addresses` may redirect any link, and says where attachments are.
    pub fn to_markdown_with(&self, addresses: Addresses) -> String {
        let mut lines = Vec::new();
        let mut previous = Kind::Blank;
        let mut push = |kind: Kind, text: String| {
            // Without an empty line, Markdown would join what follows to a list, quote or table.
            let touches = previous != Kind::Blank && kind != Kind::Blank;
            if touches && (kind == Kind::Table || (previous != Kind::Line && previous != kind)) {
                lines.push(String::new());
            }
            previous = kind;
            lines.push(text);
        };
        for group in self.blocks.chunk_by(|a, b| a.is_code() && b.is_code()) {
            match &group[0] {
                block if block.is_code() => push(Kind::Line, fenced(group)),
                Block::Table(table) => push(Kind::Table, pipe_table(table, addresses)),
                Block::Paragraph(paragraph) => {
                    push(Kind::of(paragraph), line(paragraph, addresses))
                }
            }
        }
        lines.join("\n").trim_matches('\n').to_owned()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Blank,
    Line,
    List,
    Quote,
    Table,
}

impl Kind {
    fn of(paragraph: &Paragraph) -> Self {
        match paragraph {
            _ if paragraph.quote > 0 => Self::Quote,
            _ if paragraph.style.is_list() => Self::List,
            _ if paragraph.spans.is_empty() => Self::Blank,
            _ => Self::Line,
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

fn line(paragraph: &Paragraph, addresses: Addresses) -> String {
    let quote = "> ".repeat(paragraph.quote as usize);
    let text = inline(&paragraph.spans, paragraph.is_heading(), addresses);
    let indent = if paragraph.style.is_list() {
        "    ".repeat(paragraph.indent as usize)
    } else {
        String::new()
    };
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
        inline(spans, false, addresses)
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

fn inline(spans: &[Span], in_heading: bool, addresses: Addresses) -> String {
    let mut text = String::new();
    for group in spans.chunk_by(|a, b| a.role == b.role) {
        let role = &group[0].role;
        let address = addresses(role).or_else(|| match role {
            Role::Link(url) if is_safe_link(url) => Some(url.clone()),
            _ => None,
        });
        let label: String = group
            .iter()
            .map(|span| marked(span, in_heading, address.is_some()))
            .collect();
        match address {
            Some(address) => text.extend(["[", &label, "](", &destination(&address), ")"]),
            None => text.push_str(&label),
        }
    }
    text
}

fn destination(address: &str) -> String {
    let is_plain = |letter: char| {
        !letter.is_whitespace() && !letter.is_control() && !"()<>\\".contains(letter)
    };
    address
        .chars()
        .map(|letter| {
            if is_plain(letter) {
                letter.into()
            } else {
                urlencoding::encode(&letter.to_string()).into_owned()
            }
        })
        .collect::<Vec<String>>()
        .concat()
}

fn marked(span: &Span, in_heading: bool, in_link: bool) -> String {
    // Markers must touch the words, so outer spaces stay outside them.
    let words = span.text.trim();
    if words.is_empty() {
        return span.text.clone();
    }
    let (before, after) = span.text.split_once(words).unwrap_or_default();
    let mut text = if in_link {
        escape(words)
    } else {
        defuse(words)
    }
    .into_owned();
    let marks = span.marks;
    for (is_set, delimiter) in [
        (marks.italic, "*"),
        (marks.bold && !in_heading, "**"),
        (marks.strikethrough, "~~"),
    ] {
        if is_set {
            text = format!("{delimiter}{text}{delimiter}");
        }
    }
    // Markdown has no syntax for these.
    for (is_set, element) in [
        (marks.underline && !in_link, "u"),
        (marks.highlight, "mark"),
        (marks.superscript, "sup"),
        (marks.subscript, "sub"),
    ] {
        if is_set {
            text = format!("<{element}>{text}</{element}>");
        }
    }
    format!("{before}{text}{after}")
}

/// Text that is safe as the label of a link.
pub fn escape(text: &str) -> Cow<'_, str> {
    static SPECIAL: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[\\\[\]<*`]").unwrap());
    SPECIAL.replace_all(text, r"\$0")
}

/// Keeps typed text from becoming HTML, a link or a remote image. The rest stays as typed, since
/// many people write Markdown in their notes, and backslashes everywhere would spoil quotations.
fn defuse(text: &str) -> Cow<'_, str> {
    static LIVE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(\\*)(<[A-Za-z/!?]|<$|\][(:])").unwrap());
    LIVE.replace_all(text, r"${1}${1}\${2}")
}
