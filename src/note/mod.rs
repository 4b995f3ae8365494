//! Plain types for notes, and their Markdown, text and HTML forms. No I/O.

mod address;
mod attachment;
mod folder;
mod from_html;
mod html;
mod inline;
mod markdown;
mod rule;
mod slice;
mod text;
mod todos;
mod typed;

pub use address::{Address, Addresses};
pub use attachment::{Attachment, AttachmentKind, FileState};
pub use folder::{Account, Folder, FolderPath, Outline};
pub use html::{keeping_spaces, marked_html};
pub use inline::escape as escape_markdown;
pub use rule::{Period, Rule, Trait};
pub use text::{PlainText, Tick};
pub use todos::{ChecklistItem, may_have_typed_items};
pub use typed::{LinkTarget, tag_places};

use std::collections::BTreeMap;

use itertools::{Either, Itertools};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// What is known of a note without its body. All that a locked note ever gives.
#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub struct Header {
    pub id: String,
    pub script_id: String,
    pub title: String,
    pub folder_id: String,
    pub folder: FolderPath,
    pub account: String,
    pub created: Timestamp,
    pub modified: Timestamp,
    pub pinned: bool,
    pub shared: bool,
    pub locked: bool,
    pub trashed: bool,
}

impl Header {
    /// Opens the note in Notes.app.
    pub fn link(&self) -> String {
        format!(
            "notes://showNote?identifier={}",
            urlencoding::encode(&self.id)
        )
    }
}

/// The id in any of the links that Notes makes to a note.
pub fn id_in_link(link: &str) -> Option<&str> {
    let (scheme, rest) = link.split_once(':')?;
    if !["notes", "mobilenotes", "applenotes"].contains(&scheme.to_lowercase().as_str()) {
        return None;
    }
    let (_, id) = rest
        .split_once("identifier=")
        .or_else(|| rest.split_once("note/"))?;
    id.split(['&', '?']).next()
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Body {
    pub blocks: Vec<Block>,
    /// In the order of their first place in the body.
    pub attachments: Vec<Attachment>,
    /// What the stored body has beyond these types, and a rewrite would therefore lose.
    pub unknown_objects: usize,
    /// Those of the unknown objects whose row is not in the store.
    pub missing_objects: usize,
    /// Those of them that are tables too large or too damaged to read, and with no summary of their words.
    pub unread_tables: usize,
    pub has_other_styling: bool,
    /// By the number of its block, each paragraph that does not start at the margin. It is only shown.
    pub alignments: BTreeMap<usize, Alignment>,
    /// Outside tables. They too are only shown.
    pub colours: Vec<Coloured>,
    /// Some heading is one by Notes' own style, and not only by its size.
    pub has_heading_styles: bool,
}

#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub enum Block {
    Paragraph(Paragraph),
    Table(Table),
}

impl Block {
    pub fn divider() -> Self {
        Self::Paragraph(Paragraph {
            style: Style::Divider,
            ..Paragraph::default()
        })
    }

    pub fn paragraph(&self) -> Option<&Paragraph> {
        match self {
            Self::Paragraph(paragraph) => Some(paragraph),
            Self::Table(_) => None,
        }
    }

    pub fn is_code(&self) -> bool {
        matches!(self, Self::Paragraph(paragraph) if paragraph.style == Style::Code)
    }

    pub fn spans(&self) -> impl Iterator<Item = &Span> {
        match self {
            Self::Paragraph(paragraph) => Either::Left(paragraph.spans.iter()),
            Self::Table(table) => Either::Right(table.rows.iter().flatten().flatten()),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub struct Paragraph {
    pub style: Style,
    pub indent: u32,
    pub quote: u32,
    pub spans: Vec<Span>,
}

impl Paragraph {
    pub fn is_heading(&self) -> bool {
        self.style.heading_level().is_some()
    }

    pub fn is_checklist_item(&self) -> bool {
        matches!(self.style, Style::Checklist { .. })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub enum Style {
    Title,
    Heading,
    Subheading,
    #[default]
    Body,
    Code,
    Bullet,
    Dash,
    Numbered(u32),
    Checklist {
        done: bool,
    },
    /// A horizontal rule. It has no text.
    Divider,
}

impl Style {
    pub fn heading_level(self) -> Option<usize> {
        [Self::Title, Self::Heading, Self::Subheading]
            .iter()
            .position(|style| *style == self)
            .map(|at| at + 1)
    }

    pub fn is_list(self) -> bool {
        matches!(
            self,
            Self::Bullet | Self::Dash | Self::Numbered(_) | Self::Checklist { .. }
        )
    }
}

/// Text of one appearance. A line break inside a paragraph is `\n`.
#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub struct Span {
    pub text: String,
    pub marks: Marks,
    pub role: Role,
}

impl Span {
    pub fn plain(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            ..Self::default()
        }
    }

    /// Other text of the same appearance.
    pub fn with_text(&self, text: &str) -> Self {
        Self {
            text: text.to_owned(),
            marks: self.marks,
            role: self.role.clone(),
        }
    }

    /// The address that it links to.
    pub fn link(&self) -> Option<&String> {
        match &self.role {
            Role::Link(url) => Some(url),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub enum Role {
    #[default]
    Text,
    Link(String),
    Tag,
    Mention,
    /// The place of an attachment, by its id. The span's text is its name.
    Attachment(String),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub struct Marks {
    pub bold: bool,
    pub italic: bool,
    pub underline: bool,
    pub strikethrough: bool,
    pub highlight: bool,
    pub superscript: bool,
    pub subscript: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Alignment {
    Centre,
    Right,
    Justified,
}

/// A stretch of text in a colour.
#[derive(Clone, Debug, PartialEq, Serialize, schemars::JsonSchema)]
pub struct Coloured {
    /// It counts the body's letters and digits.
    pub letters: std::ops::Range<usize>,
    /// Red, green and blue.
    pub colour: [u8; 3],
}

pub fn letters_in(text: &str) -> usize {
    text.matches(char::is_alphanumeric).count()
}

pub type Cell = Vec<Span>;

/// Cells in reading order, which in a right-to-left table starts at the right.
#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub struct Table {
    pub rows: Vec<Vec<Cell>>,
    pub right_to_left: bool,
}

impl Table {
    pub fn strings(&self) -> Vec<Vec<String>> {
        self.rows
            .iter()
            .map(|row| row.iter().map(|cell| plain(cell)).collect())
            .collect()
    }
}

/// Adds text to a line, as part of its last span if that looks the same.
pub fn push_text(line: &mut Vec<Span>, text: &str, marks: Marks, role: &Role) {
    match line.last_mut() {
        _ if text.is_empty() => {}
        Some(last) if last.marks == marks && last.role == *role => last.text.push_str(text),
        _ => line.push(Span {
            text: text.to_owned(),
            marks,
            role: role.clone(),
        }),
    }
}

pub fn plain(spans: &[Span]) -> String {
    spans.iter().map(|span| span.text.as_str()).collect()
}

impl Body {
    pub fn table_warning(&self, title: &str) -> Option<String> {
        (self.unread_tables > 0).then(|| format!("{title:?} has a table that is too large or too damaged to read, and is left out. Notes.app shows it."))
    }

    /// A body with no attachments.
    pub fn of(blocks: Vec<Block>) -> Self {
        Self {
            blocks,
            ..Self::default()
        }
    }

    pub fn paragraphs(&self) -> impl Iterator<Item = &Paragraph> {
        self.blocks.iter().filter_map(Block::paragraph)
    }

    /// Changes with the note's date or words. Styling is left out, since Notes alters that of what we write.
    pub fn revision(&self, note: &Header) -> String {
        let words = self.to_text().split_whitespace().join(" ");
        format!(
            "{:016x}",
            crate::base::digest::of_bytes(format!("{}\n{words}", note.modified).as_bytes())
        )
    }

    /// Every span, table cells included.
    pub fn spans(&self) -> impl Iterator<Item = &Span> {
        self.blocks.iter().flat_map(Block::spans)
    }

    pub fn spans_mut(&mut self) -> impl Iterator<Item = &mut Span> {
        self.blocks.iter_mut().flat_map(|block| match block {
            Block::Paragraph(paragraph) => Either::Left(paragraph.spans.iter_mut()),
            Block::Table(table) => Either::Right(table.rows.iter_mut().flatten().flatten()),
        })
    }

    /// Every span outside code, table cells included.
    fn prose(&self) -> impl Iterator<Item = &Span> {
        self.blocks
            .iter()
            .filter(|block| !block.is_code())
            .flat_map(Block::spans)
    }

    /// Notes' own tags, then typed ones, without `#`.
    pub fn tags(&self) -> Vec<String> {
        let native = self.prose().filter(|span| span.role == Role::Tag);
        native
            .map(|span| span.text.trim_start_matches('#').to_owned())
            .chain(typed::tags(self))
            .filter(|tag| !tag.is_empty())
            .unique_by(|tag| crate::text::case::key(tag))
            .collect()
    }

    pub fn links(&self) -> Vec<LinkTarget> {
        let linked = self.prose().filter_map(Span::link);
        linked
            .chain(
                self.attachments
                    .iter()
                    .filter_map(|attachment| attachment.url.as_ref()),
            )
            .map(|url| match id_in_link(url) {
                Some(id) => LinkTarget::Note(id.to_owned()),
                None => LinkTarget::Url(url.clone()),
            })
            .chain(typed::links(self))
            .unique()
            .collect()
    }

    /// Notes' own tables and those typed with pipes or tabs, in the body's order.
    pub fn tables(&self) -> Vec<Table> {
        typed::tables(self)
    }
}

/// Whether a link may be made live: it has a scheme, and not one that runs code.
pub fn is_safe_link(url: &str) -> bool {
    const RUN_CODE: [&str; 5] = ["javascript", "vbscript", "data", "blob", "applescript"];
    let Some((scheme, _)) = url.split_once(':') else {
        return false;
    };
    let is_scheme = scheme.starts_with(|letter: char| letter.is_ascii_alphabetic())
        && scheme
            .chars()
            .all(|letter| letter.is_ascii_alphanumeric() || "+-.".contains(letter));
    is_scheme && !RUN_CODE.contains(&scheme.to_lowercase().as_str())
}

#[cfg(test)]
mod tests;
