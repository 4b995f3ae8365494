//! Structure that people type as plain text: `#tags`, `[[wikilinks]]`, addresses and tables.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::{Block, Body, Header, Paragraph, Role, Span, Style, Table, plain};
use crate::text::case::same_name;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum LinkTarget {
    /// A note, by id.
    Note(String),
    /// A note, by the title in a `[[wikilink]]`.
    Title(String),
    Url(String),
}

impl LinkTarget {
    pub fn leads_to(&self, note: &Header) -> bool {
        match self {
            Self::Note(id) => id.eq_ignore_ascii_case(&note.id),
            Self::Title(title) => same_name(title, &note.title),
            Self::Url(_) => false,
        }
    }
}

/// Each block, and whether it is code: in Notes' monospaced style, or between typed fences.
pub(super) fn with_code_flags(body: &Body) -> impl Iterator<Item = (&Block, bool)> {
    body.blocks.iter().scan(false, |fenced, block| {
        let Block::Paragraph(paragraph) = block else {
            return Some((block, false));
        };
        let start = paragraph
            .spans
            .first()
            .map_or("", |span| span.text.trim_start());
        let is_fence = start
            .strip_prefix("```")
            .is_some_and(|rest| !rest.contains("```"));
        *fenced ^= is_fence;
        Some((block, *fenced || is_fence || paragraph.style == Style::Code))
    })
}

/// Typed text that is not code, not even `between backticks`, and not part of a link.
fn prose(body: &Body) -> impl Iterator<Item = &str> {
    with_code_flags(body)
        .filter_map(|(block, is_code)| match block {
            Block::Paragraph(paragraph) if !is_code => Some(&paragraph.spans),
            _ => None,
        })
        .flatten()
        .filter(|span| span.role == Role::Text)
        .flat_map(|span| span.text.split('`').step_by(2))
}

pub fn tags(body: &Body) -> impl Iterator<Item = String> {
    let names = |text: &str| -> Vec<String> {
        let places = tag_places(text);
        places.map(|at| text[at][1..].to_owned()).collect()
    };
    prose(body)
        .filter(|text| text.contains('#'))
        .flat_map(names)
}

/// Of each typed tag, with its `#`.
pub fn tag_places(text: &str) -> impl Iterator<Item = Range<usize>> {
    static TAG: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?:^|\s)#([\w][\w\-\u{2010}\u{2011}]{0,79})").unwrap());
    TAG.captures_iter(text).filter_map(|found| {
        let found = found.get(1)?;
        let name = found
            .as_str()
            .trim_end_matches(['-', '\u{2010}', '\u{2011}']);
        let is_tag = name.contains(char::is_alphabetic) && !is_colour(name);
        is_tag.then(|| found.start() - 1..found.start() + name.len())
    })
}

pub(super) fn is_colour(tag: &str) -> bool {
    const WORDS: [&str; 14] = [
        "ace", "add", "bad", "bed", "bee", "cab", "dad", "fee", "beef", "cafe", "face", "feed",
        "decade", "facade",
    ];
    matches!(tag.len(), 3 | 4 | 6 | 8)
        && tag.bytes().all(|byte| byte.is_ascii_hexdigit())
        && !WORDS.contains(&tag.to_lowercase().as_str())
}

pub fn links(body: &Body) -> impl Iterator<Item = LinkTarget> {
    static LINK: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"\[\[([^\[\]|#\n]+)[^\[\]\n]*\]\]|(https?://[^\s<>"\])]*[^\s<>"\]).,;:!?])"#)
            .unwrap()
    });
    prose(body)
        .filter(|text| text.contains("[[") || text.contains("://"))
        .flat_map(|text| LINK.captures_iter(text))
        .map(|found| match found.get(1) {
            Some(title) => LinkTarget::Title(title.as_str().trim().to_owned()),
            None => LinkTarget::Url(found[2].to_owned()),
        })
}

pub fn tables(body: &Body) -> Vec<Table> {
    let lines: Vec<(&Block, Option<Row>)> = with_code_flags(body)
        .map(|(block, is_code)| match block {
            Block::Paragraph(paragraph) if !is_code => (block, Row::of(paragraph)),
            _ => (block, None),
        })
        .collect();
    let groups = lines.chunk_by(|(_, above), (_, below)| match (above, below) {
        (Some(above), Some(below)) => above.separator == below.separator,
        _ => false,
    });
    let table_of = |group: &[(&Block, Option<Row>)]| {
        if let [(Block::Table(table), _)] = group {
            return Some(table.clone());
        }
        let rows: Vec<&Row> = group.iter().filter_map(|(_, row)| row.as_ref()).collect();
        typed_table(&rows)
    };
    groups.filter_map(table_of).collect()
}

struct Row {
    separator: char,
    cells: Vec<String>,
}

impl Row {
    fn of(paragraph: &Paragraph) -> Option<Self> {
        let has_separator = |span: &Span| span.text.contains(['|', '\t']);
        if !paragraph.spans.iter().any(has_separator) {
            return None;
        }
        // NUL stands in for an escaped pipe while the line is cut.
        let line = plain(&paragraph.spans).replace("\\|", "\0");
        let line = line.trim();
        let separator = ['|', '\t']
            .into_iter()
            .find(|separator| line.contains(*separator))?;
        let line = line.strip_prefix('|').unwrap_or(line);
        let cells = line.strip_suffix('|').unwrap_or(line).split(separator);
        Some(Self {
            separator,
            cells: cells.map(|cell| cell.trim().replace('\0', "|")).collect(),
        })
    }

    fn is_rule(&self) -> bool {
        self.cells
            .iter()
            .all(|cell| !cell.is_empty() && cell.chars().all(|letter| ":-–—+".contains(letter)))
    }
}

/// Lines make a table if a rule stands under the first, or all have the same number of cells.
fn typed_table(lines: &[&Row]) -> Option<Table> {
    let [first, second, ..] = lines else {
        return None;
    };
    let width = first.cells.len();
    if width < 2 || !(second.is_rule() || lines.iter().all(|row| row.cells.len() == width)) {
        return None;
    }
    let rows = lines.iter().filter(|row| !row.is_rule());
    let rows = rows
        .map(|row| {
            row.cells
                .iter()
                .map(|cell| vec![Span::plain(cell)])
                .collect()
        })
        .collect();
    Some(Table {
        rows,
        right_to_left: false,
    })
}
