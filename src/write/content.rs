//! A caller's content to blocks that Notes can keep. It is parsed into our own types and written
//! out afresh, so nothing that we do not know can get through.

use itertools::{Either, Itertools};
use schemars::JsonSchema;
use serde::Deserialize;

use super::markdown;
use crate::base::error::{Error, Result};
use crate::note::{Block, Body, Paragraph, Role, Span, Style, is_safe_link};
use crate::store;

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    #[default]
    Markdown,
    Text,
    Html,
}

#[derive(Default)]
pub struct Draft {
    pub blocks: Vec<Block>,
    /// What was left out of the source.
    pub remarks: Vec<&'static str>,
}

impl Draft {
    pub fn parse(content: &str, format: Format) -> Result<Self> {
        Self::of_clean(&cleaned(content)?, format)
    }

    pub(super) fn of_clean(content: &str, format: Format) -> Result<Self> {
        let mut blocks = match format {
            Format::Markdown => markdown::parse(content),
            Format::Text => content.lines().map(line).collect(),
            Format::Html => {
                store::html::decode(content)
                    .map_err(Error::internal)?
                    .blocks
            }
        };
        let mut remarks = Vec::new();
        let has = |tag: &&str| content.to_lowercase().contains(*tag);
        if matches!(format, Format::Html)
            && ["<script", "<style", "<img", "<iframe", "<object", "style="]
                .iter()
                .any(has)
        {
            remarks.push("Scripts, styles and images in the HTML were left out.");
        }
        if matches!(format, Format::Markdown) && content.contains("![") {
            remarks.push("Images cannot be added, so each became a link.");
        }
        for span in spans(&mut blocks)
            .filter(|span| matches!(&span.role, Role::Link(url) if !is_safe_link(url)))
        {
            span.role = Role::Text;
            remarks
                .push("A link that is not a web, mail, phone or Notes address became plain text.");
        }
        Ok(Self { blocks, remarks })
    }
}

pub fn cleaned(content: &str) -> Result<String> {
    check_characters(content, "content")?;
    Ok(content
        .trim_start_matches('\u{feff}')
        .replace("\r\n", "\n")
        .replace('\r', "\n"))
}

/// Notes would drop these or read them as its own marks.
pub fn check_characters(text: &str, name: &str) -> Result<()> {
    match text.chars().find(|letter| {
        (letter.is_control() && !"\t\n\r".contains(*letter)) || *letter == '\u{fffc}'
    }) {
        Some(letter) => Err(Error::argument(
            format!(
                "The {name} holds the control character U+{:04X}{}, which Notes cannot keep.",
                letter as u32,
                if letter == '\0' { " (NUL)" } else { "" }
            ),
            "Take it out.",
        )),
        None => Ok(()),
    }
}

pub fn check_name(text: &str, name: &str) -> Result<()> {
    check_characters(text, name)?;
    match text.trim().contains(['\n', '\r', '\u{2028}', '\u{2029}']) {
        true => Err(Error::argument(
            format!("The {name} has a line break."),
            "Write it on one line.",
        )),
        false => Ok(()),
    }
}

pub fn line(text: &str) -> Block {
    Block::Paragraph(Paragraph {
        spans: Vec::from_iter((!text.is_empty()).then(|| Span::plain(text))),
        ..Paragraph::default()
    })
}

pub fn title_line(title: &str) -> Block {
    Block::Paragraph(Paragraph {
        style: Style::Title,
        spans: vec![Span::plain(title.trim())],
        ..Paragraph::default()
    })
}

/// The first line that is not empty, which Notes takes as the title, and its place.
pub fn first_line(blocks: &[Block]) -> Option<(usize, String)> {
    let text = |block: &Block| match block {
        Block::Paragraph(paragraph) => crate::note::plain(&paragraph.spans).trim().to_owned(),
        Block::Table(table) => table.strings().concat().join(" "),
    };
    blocks
        .iter()
        .map(text)
        .find_position(|text| !text.is_empty())
}

/// Takes off a first line that only repeats the title.
pub fn without_title(mut blocks: Vec<Block>, titles: &[&str]) -> Vec<Block> {
    let is_prose = |at: usize| matches!(&blocks[at], Block::Paragraph(paragraph) if !paragraph.style.is_list());
    if let Some((at, _)) = first_line(&blocks)
        .filter(|(at, text)| is_prose(*at) && titles.iter().any(|title| title.trim() == text))
    {
        blocks.drain(..=at);
    }
    blocks
}

/// The spans of each paragraph and table cell.
pub fn lines_of(blocks: &mut [Block]) -> impl Iterator<Item = &mut Vec<Span>> {
    blocks.iter_mut().flat_map(|block| match block {
        Block::Paragraph(paragraph) => Either::Left(std::iter::once(&mut paragraph.spans)),
        Block::Table(table) => Either::Right(table.rows.iter_mut().flatten()),
    })
}

fn spans(blocks: &mut [Block]) -> impl Iterator<Item = &mut Span> {
    lines_of(blocks).flatten()
}

/// What Notes cannot represent of new content.
pub fn remarks(blocks: &[Block]) -> Vec<&'static str> {
    let body = Body {
        blocks: blocks.to_vec(),
        ..Body::default()
    };
    let all = [
        (
            body.checklist().next().is_some(),
            "Scripts cannot make checklists, so [ ] and [x] stay text in a bulleted list.",
        ),
        (
            !body.tags().is_empty(),
            "A #tag stays plain text: applenotes finds it, but Notes does not list it as a tag.",
        ),
        (
            body.paragraphs()
                .any(|it| it.style.heading_level().is_some()),
            "Headings become large bold text.",
        ),
        (
            body.paragraphs().any(|it| it.quote > 0),
            "Scripts cannot make block quotes, so those lines start with >.",
        ),
        (
            body.spans().any(|span| span.marks.highlight),
            "Scripts cannot highlight text.",
        ),
    ];
    all.into_iter()
        .filter_map(|(applies, remark)| applies.then_some(remark))
        .collect()
}

/// The blocks as they will be once Notes has them.
pub fn as_kept(mut blocks: Vec<Block>) -> Vec<Block> {
    for span in spans(&mut blocks) {
        span.marks.highlight = false;
        if !matches!(span.role, Role::Link(_)) {
            span.role = Role::Text;
        }
    }
    for block in &mut blocks {
        let Block::Paragraph(paragraph) = block else {
            continue;
        };
        let mut prefix = "> ".repeat(std::mem::take(&mut paragraph.quote) as usize);
        if let Style::Checklist { done } = paragraph.style {
            prefix.push_str(if done { "[x] " } else { "[ ] " });
        }
        if matches!(paragraph.style, Style::Checklist { .. } | Style::Dash) {
            paragraph.style = Style::Bullet;
        }
        if !prefix.is_empty() {
            paragraph.spans.insert(0, Span::plain(prefix));
        }
    }
    blocks
}
