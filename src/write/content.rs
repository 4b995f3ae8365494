//! What Notes can keep of new text and blocks, and which line it takes as the title.

use itertools::Either;

use crate::base::error::{Error, Result};
use crate::note::{Block, Body, Paragraph, Role, Span, Style, plain};

/// With no byte order mark, and `\n` for every line break.
pub fn cleaned(content: &str) -> Result<String> {
    check_characters(content, "content")?;
    Ok(content
        .trim_start_matches('\u{feff}')
        .replace("\r\n", "\n")
        .replace('\r', "\n"))
}

/// Notes would drop these or read them as its own marks.
pub fn check_characters(text: &str, name: &str) -> Result<()> {
    let is_refused = |letter: &char| {
        let is_white_space = matches!(letter, '\t' | '\n' | '\r');
        (letter.is_control() && !is_white_space) || *letter == '\u{fffc}'
    };
    let Some(letter) = text.chars().find(is_refused) else {
        return Ok(());
    };
    let code = letter as u32;
    let alias = if letter == '\0' { " (NUL)" } else { "" };
    Err(Error::argument(
        format!(
            "The {name} holds the control character U+{code:04X}{alias}, which Notes cannot keep."
        ),
        "Take it out.",
    ))
}

pub fn check_name(text: &str, name: &str) -> Result<()> {
    check_characters(text, name)?;
    if text.trim().contains(['\n', '\r', '\u{2028}', '\u{2029}']) {
        return Err(Error::argument(
            format!("The {name} has a line break."),
            "Write it on one line.",
        ));
    }
    Ok(())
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

/// The first line that is not empty, which Notes takes as the title.
#[derive(Default)]
pub struct FirstLine {
    pub text: String,
    /// The number of blocks up to and with this one.
    pub end: usize,
}

pub fn first_line(blocks: &[Block]) -> Option<FirstLine> {
    let mut lines = blocks.iter().zip(1..).map(|(block, end)| {
        let text = match block {
            Block::Paragraph(paragraph) => plain(&paragraph.spans).trim().to_owned(),
            Block::Table(table) => table.strings().concat().join(" "),
        };
        FirstLine { text, end }
    });
    lines.find(|line| !line.text.is_empty())
}

/// The title that Notes will give these blocks.
pub fn title_of(blocks: &[Block]) -> String {
    first_line(blocks).unwrap_or_default().text
}

/// Takes off a first line that only repeats the title.
pub fn without_title(mut blocks: Vec<Block>, titles: &[&str]) -> Vec<Block> {
    let Some(first) = first_line(&blocks) else {
        return blocks;
    };
    let is_prose = match &blocks[first.end - 1] {
        // A link is more than a repeat of the title.
        Block::Paragraph(paragraph) => {
            !paragraph.style.is_list() && paragraph.spans.iter().all(|span| span.link().is_none())
        }
        Block::Table(_) => false,
    };
    let is_a_title = titles.iter().any(|title| title.trim() == first.text);
    if is_prose && is_a_title {
        blocks.drain(..first.end);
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

pub fn spans(blocks: &mut [Block]) -> impl Iterator<Item = &mut Span> {
    lines_of(blocks).flatten()
}

/// What Notes cannot represent of new content.
pub fn remarks(blocks: &[Block]) -> Vec<&'static str> {
    let body = Body::of(blocks.to_vec());
    let mut remarks = Vec::new();
    if body.checklist().next().is_some() {
        remarks
            .push("Scripts cannot make checklists, so [ ] and [x] stay text in a bulleted list.");
    }
    if !body.tags().is_empty() {
        remarks.push(
            "A #tag stays plain text: applenotes finds it, but Notes does not list it as a tag.",
        );
    }
    if body.paragraphs().any(Paragraph::is_heading) {
        remarks.push("Headings become large bold text, which Notes cannot fold.");
    }
    if body.paragraphs().any(|paragraph| paragraph.quote > 0) {
        remarks.push("Scripts cannot make block quotes, so those lines start with >.");
    }
    if body.spans().any(|span| span.marks.highlight) {
        remarks.push("Scripts cannot highlight text.");
    }
    remarks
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
