//! What there is to do: Notes' own checklist items, and those that people type.

use std::sync::LazyLock;

use regex::Regex;

use super::typed::with_code_flags;
use super::{Block, Body, Paragraph, Style, plain};

#[derive(Clone, Debug, PartialEq)]
pub struct ChecklistItem {
    pub text: String,
    pub done: bool,
    pub indent: u32,
    /// It is text that looks like an item, such as `- [ ]`, `☐` or `TODO:`.
    pub is_typed: bool,
}

static TYPED: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?imx)
        ^ (?<indent>[\ \t]*) (?:(?:[-*+•]|\d+[.)]) [\ \t]+)?
        (?: (?<done>\[x\][\ \t] | [☑☒✅]\u{fe0f}?) | \[\ ?\][\ \t] | ☐ | to-?do: )
        [\ \t]* (?<text>\S.*)";
    Regex::new(pattern).unwrap()
});

/// Whether a note with this searchable text needs a closer look for typed items.
pub fn may_have_typed_items(text: &str) -> bool {
    TYPED.is_match(text)
}

impl Body {
    /// Notes' own items.
    pub fn checklist(&self) -> impl Iterator<Item = ChecklistItem> {
        self.paragraphs().filter_map(own_item)
    }

    /// Notes' own items and typed ones, in the body's order.
    pub fn todos(&self) -> Vec<ChecklistItem> {
        let mut items = Vec::new();
        for (block, is_code) in with_code_flags(self) {
            match block {
                Block::Paragraph(paragraph) if paragraph.is_checklist_item() => {
                    items.extend(own_item(paragraph));
                }
                Block::Paragraph(paragraph) if !is_code => items.extend(typed_items(paragraph)),
                _ => {}
            }
        }
        items
    }
}

fn own_item(paragraph: &Paragraph) -> Option<ChecklistItem> {
    let Style::Checklist { done } = paragraph.style else {
        return None;
    };
    let text = plain(&paragraph.spans).trim().to_owned();
    (!text.is_empty()).then_some(ChecklistItem {
        text,
        done,
        indent: paragraph.indent,
        is_typed: false,
    })
}

fn typed_items(paragraph: &Paragraph) -> Vec<ChecklistItem> {
    let item = |found: regex::Captures| {
        let levels = found["indent"].replace('\t', "  ").len() / 2;
        ChecklistItem {
            text: found["text"].trim_end().to_owned(),
            done: found.name("done").is_some(),
            indent: paragraph.indent + levels as u32,
            is_typed: true,
        }
    };
    TYPED
        .captures_iter(&plain(&paragraph.spans))
        .map(item)
        .collect()
}
