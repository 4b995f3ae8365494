//! Blocks as the Markdown that Notes reads. It shows HTML as typed, and tells `-` from `*`.

use itertools::Itertools;

use super::compare::is_blank;
use super::content;
use crate::app::Dialect;
use crate::note::{Block, Body, Marks, Paragraph, Span, Style};

/// The first block that no script can make, or else the end. Headings count only if they are to
/// be real ones.
pub fn start_of_markdown(blocks: &[Block], has_heading_styles: bool) -> usize {
    let title_end = content::first_line(blocks).unwrap_or_default().end;
    let needs_it = |(at, block): (usize, &Block)| {
        block.paragraph().is_none_or(|line| {
            matches!(
                line.style,
                Style::Checklist { .. } | Style::Dash | Style::Divider
            ) || line.quote > 0
                || (line.is_heading() && has_heading_styles && at >= title_end)
        })
    };
    blocks
        .iter()
        .enumerate()
        .position(needs_it)
        .unwrap_or(blocks.len())
}

pub fn has_marks_only_for_html(span: &Span) -> bool {
    let marks = span.marks;
    (marks.underline && span.link().is_none()) || marks.superscript || marks.subscript
}

pub fn drop_marks_only_for_html(blocks: &mut [Block]) {
    for Span { marks, .. } in content::spans(blocks) {
        (marks.underline, marks.superscript, marks.subscript) = (false, false, false);
    }
}

/// One text for each run of the Shortcut. A table or a divider goes alone, since it spoils the line above it.
pub fn in_runs(blocks: &[Block], dialect: Dialect) -> Vec<String> {
    let runs = blocks.chunk_by(|above, below| !stands_apart(above) && !stands_apart(below));
    runs.map(|run| whole(run, dialect)).collect()
}

pub fn whole(blocks: &[Block], dialect: Dialect) -> String {
    let is_item = |block: &Block| block.paragraph().is_some_and(|line| line.style.is_list());
    let belong_together = |above: &Block, below: &Block| {
        (is_item(above) && is_item(below)) || (above.is_code() && below.is_code())
    };
    let group = |group: &[Block]| match &group[0] {
        block if block.is_code() => Body::of(group.to_vec()).to_markdown(),
        _ => group
            .iter()
            .map(|block| of_block(block, dialect))
            .join("\n"),
    };
    let between = if dialect.parts_paragraphs {
        "\n\n"
    } else {
        "\n"
    };
    let text = blocks.chunk_by(belong_together).map(group).join(between);
    // Shortcuts would ask the user for an empty text.
    if text.is_empty() { " ".into() } else { text }
}

/// For a note that is made in one run: an empty line keeps a table or a divider from its neighbours.
pub fn parted_from_tables(blocks: &[Block]) -> Vec<Block> {
    let touch = |above: &Block, below: &Block| {
        (stands_apart(above) || stands_apart(below)) && !is_blank(above) && !is_blank(below)
    };
    let groups = blocks.chunk_by(|above, below| !touch(above, below));
    groups.collect_vec().join(&content::line(""))
}

fn stands_apart(block: &Block) -> bool {
    block
        .paragraph()
        .is_none_or(|line| line.style == Style::Divider)
}

fn of_block(block: &Block, dialect: Dialect) -> String {
    let Block::Paragraph(line) = block else {
        return without_html(block.clone());
    };
    if is_blank(block) && !line.style.is_list() && line.quote == 0 {
        return if dialect.parts_paragraphs {
            "\u{a0}"
        } else {
            ""
        }
        .into();
    }
    let text = without_html(Block::Paragraph(Paragraph {
        indent: 0,
        quote: 0,
        ..line.clone()
    }));
    let text = match line.style {
        Style::Bullet => text.replacen('-', "*", 1),
        _ => text,
    };
    "> ".repeat(line.quote as usize) + &"    ".repeat(line.indent as usize) + &text
}

/// Emphasis that only HTML can write is left out, where it would show as tags.
fn without_html(block: Block) -> String {
    let mut body = Body::of(vec![block]);
    drop_marks_only_for_html(&mut body.blocks);
    let markdown = body.to_markdown();
    if !["</em>", "</strong>", "</del>"]
        .iter()
        .any(|tag| markdown.contains(tag))
    {
        return markdown;
    }
    body.spans_mut()
        .for_each(|span| span.marks = Marks::default());
    body.to_markdown()
}
