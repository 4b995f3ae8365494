//! What Notes can keep of new text and blocks, and which line it takes as the title.

use itertools::Either;

use crate::app::{Abilities, Ability};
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

/// What cannot be made of new content, with these abilities of the Shortcut.
pub fn remarks(blocks: &[Block], abilities: &Abilities) -> Vec<&'static str> {
    let body = Body::of(blocks.to_vec());
    let has = |test: fn(&Paragraph) -> bool| body.paragraphs().any(test);
    let lacks = |ability| !abilities.contains(&ability);
    let natives = body.spans().filter(|span| span.role == Role::Tag);
    let remarks = [
        (
            has(Paragraph::is_checklist_item) && lacks(Ability::Checklists),
            "Scripts cannot make checklists, so [ ] and [x] stay text in a bulleted list.",
        ),
        (
            body.tags().len() > natives.count(),
            "A #tag stays plain text: applenotes finds it, but Notes does not list it. tag-notes makes real tags.",
        ),
        (
            has(Paragraph::is_heading) && lacks(Ability::Markdown),
            "Headings become large bold text, which Notes cannot fold.",
        ),
        (
            has(|line| line.quote > 0) && lacks(Ability::Quotes),
            "Scripts cannot make block quotes, so those lines start with >.",
        ),
        (
            body.spans().any(|span| span.marks.highlight),
            "Scripts cannot highlight text.",
        ),
    ];
    let applying = remarks.into_iter().filter(|(applies, _)| *applies);
    applying.map(|(_, remark)| remark).collect()
}

/// The blocks as they will be once Notes has them. Without abilities, that is through a script.
pub fn as_kept(mut blocks: Vec<Block>, abilities: &Abilities) -> Vec<Block> {
    let lacks = |ability| !abilities.contains(&ability);
    for span in spans(&mut blocks) {
        span.marks.highlight = false;
        if span.link().is_none() && (span.role != Role::Tag || lacks(Ability::Tags)) {
            span.role = Role::Text;
        }
    }
    for block in &mut blocks {
        let Block::Paragraph(paragraph) = block else {
            continue;
        };
        let mut prefix = String::new();
        if lacks(Ability::Quotes) {
            prefix = "> ".repeat(std::mem::take(&mut paragraph.quote) as usize);
        }
        match paragraph.style {
            Style::Checklist { done } if lacks(Ability::Checklists) => {
                prefix.push_str(if done { "[x] " } else { "[ ] " });
                paragraph.style = Style::Bullet;
            }
            Style::Dash if lacks(Ability::Markdown) => paragraph.style = Style::Bullet,
            Style::Divider if lacks(Ability::Dividers) => {
                prefix.push_str("---");
                paragraph.style = Style::Body;
            }
            _ => {}
        }
        if !paragraph.style.is_list() {
            paragraph.indent = 0;
        }
        if !prefix.is_empty() {
            paragraph.spans.insert(0, Span::plain(prefix));
        }
    }
    blocks
}

/// Our Markdown writes both kinds of list with a dash, so a new item takes the kind of the list
/// that it is in. `has_dashes` says what that is for one that starts a list.
pub fn follow_list_kind(block: &mut Block, above: Option<&Block>, has_dashes: bool) {
    let is_dashed = match above.and_then(Block::paragraph).map(|line| line.style) {
        Some(Style::Dash) => true,
        Some(Style::Bullet) => false,
        _ => has_dashes,
    };
    if let Block::Paragraph(line) = block
        && line.style == Style::Bullet
        && is_dashed
    {
        line.style = Style::Dash;
    }
}
