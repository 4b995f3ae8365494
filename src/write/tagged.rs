//! A note's tags, apart from its text. No rewrite can place a tag: Notes puts it where it likes.

use itertools::Itertools;

use super::compare::{is_blank, looks, words};
use super::content;
use crate::base::digest;
use crate::note::{Block, Paragraph, Role, Span, tag_places};
use crate::text::case::{self, same_name};

#[derive(Clone, Default)]
pub struct Tagged {
    /// Without the lines that are only tags. A tag inside a sentence is text here, so no word goes.
    pub blocks: Vec<Block>,
    /// Notes' own, without `#`.
    pub tags: Vec<String>,
}

impl Tagged {
    pub fn of(blocks: &[Block]) -> Self {
        let title_end = content::first_line(blocks).unwrap_or_default().end;
        let (title, rest) = blocks.split_at(title_end);
        let rest = rest.iter().filter(|block| !is_line_of_tags(block));
        let mut text = title.iter().chain(rest).cloned().collect_vec();
        content::spans(&mut text)
            .filter(|span| span.role == Role::Tag)
            .for_each(|span| span.role = Role::Text);
        Self {
            blocks: text,
            tags: native_tags(blocks),
        }
    }

    pub fn joined(&self) -> Vec<Block> {
        let tags = (!self.tags.is_empty()).then(|| line_of(&self.tags));
        self.blocks.iter().cloned().chain(tags).collect()
    }

    pub fn has_text_of(&self, other: &Self) -> bool {
        looks(&self.blocks) == looks(&other.blocks)
    }

    /// A digest of its words and tags, whatever their styling and the empty lines.
    pub fn words(&self) -> u64 {
        let lines = self.blocks.iter().map(words).filter(|own| !own.is_empty());
        let tags = self.tags.iter().map(|tag| case::key(tag)).sorted();
        digest::of_bytes(lines.chain(tags).join("\n").as_bytes())
    }

    pub fn is_like(&self, other: &Self) -> bool {
        self.has_text_of(other)
            && without(&self.tags, &other.tags).is_empty()
            && without(&other.tags, &self.tags).is_empty()
    }
}

pub fn native_tags(blocks: &[Block]) -> Vec<String> {
    let spans = blocks.iter().flat_map(Block::spans);
    spans
        .filter(|span| span.role == Role::Tag)
        .map(|span| span.text.trim_start_matches('#').to_owned())
        .unique_by(|name| case::key(name))
        .collect()
}

pub fn without(tags: &[String], others: &[String]) -> Vec<String> {
    let is_new = |tag: &&String| !others.iter().any(|other| same_name(other, tag));
    tags.iter().filter(is_new).cloned().collect()
}

pub fn line_of(tags: &[String]) -> Block {
    let tag = |name: &String| Span {
        role: Role::Tag,
        ..Span::plain(format!("#{name}"))
    };
    Block::Paragraph(Paragraph {
        spans: Itertools::intersperse(tags.iter().map(tag), Span::plain(" ")).collect(),
        ..Paragraph::default()
    })
}

pub fn is_line_of_tags(block: &Block) -> bool {
    let is_tag = |span: &Span| span.role == Role::Tag;
    block.paragraph().is_some_and(|line| !line.style.is_list())
        && block.spans().any(is_tag)
        && block
            .spans()
            .all(|span| is_tag(span) || span.text.trim().is_empty())
}

/// The number of blocks above the tags and empty lines that end a note.
pub fn end_of_text(blocks: &[Block]) -> usize {
    let is_text = |block: &Block| !is_blank(block) && !is_line_of_tags(block);
    blocks.iter().rposition(is_text).map_or(0, |last| last + 1)
}

/// Markdown writes a tag as it writes typed text, so a changed line comes back without its tags.
pub fn make_tags_native(block: &mut Block) {
    if block.is_code() {
        return;
    }
    for line in content::lines_of(std::slice::from_mut(block)) {
        *line = line.iter().flat_map(split_at_tags).collect();
    }
}

fn split_at_tags(span: &Span) -> Vec<Span> {
    let (mut pieces, mut done) = (Vec::new(), 0);
    for place in tag_places(&span.text).filter(|_| span.role == Role::Text) {
        pieces.push(span.with_text(&span.text[done..place.start]));
        done = place.end;
        pieces.push(Span {
            role: Role::Tag,
            ..span.with_text(&span.text[place])
        });
    }
    pieces.push(span.with_text(&span.text[done..]));
    pieces.retain(|piece| !piece.text.is_empty());
    pieces
}
