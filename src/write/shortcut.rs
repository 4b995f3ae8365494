//! Appends through a Shortcut, the only way that leaves the rest of a note untouched.

use std::time::Duration;

use itertools::Itertools;
use jiff::Timestamp;
use serde_json::json;

use super::backup::Reason;
use super::{Changed, Editor, Position};
use crate::app::SHORTCUT;
use crate::base::error::{Code, Error, Result};
use crate::note::{Block, Body, Header, Paragraph, Role, Span, Style};
use crate::store::{StoredNote, Write};
use crate::text::case::same_name;

const LOOKS: u32 = 4;

impl Editor<'_> {
    /// Why the Shortcut cannot be used.
    pub(super) fn shortcut_obstacle(
        &self,
        note: &Header,
        position: Position,
    ) -> Result<Option<String>> {
        if !self.library.app().has_shortcut()? {
            return Ok(Some(format!(
                "With the Shortcut \"{SHORTCUT}\" (see docs/writing.md), appending loses nothing."
            )));
        }
        // It finds a note by title among all notes, whatever this server may see.
        let mut namesakes = 0;
        self.store()
            .scan(|other| namesakes += usize::from(same_name(&other.header.title, &note.title)))?;
        Ok(match position {
            Position::Start => Some("The Shortcut can add only at the end.".into()),
            _ if namesakes != 1 || note.title.trim().is_empty() => {
                Some("The Shortcut needs a note with a distinctive title.".into())
            }
            _ => None,
        })
    }

    pub(super) fn append_by_shortcut(
        &self,
        stored: &StoredNote,
        body: &Body,
        between: Vec<Block>,
        blocks: Vec<Block>,
    ) -> Result<Changed> {
        let is_item = |paragraph: &Paragraph| matches!(paragraph.style, Style::Checklist { .. });
        // Text after a checklist is meant as more items, even if a tag or a remark stands below the list.
        let own = body
            .paragraphs()
            .filter(|it| is_item(it) || !is_only_tags(it))
            .collect_vec();
        let items = own.iter().filter(|it| is_item(it)).count();
        let joins_list = between.is_empty()
            && (own.last().is_some_and(|it| is_item(it)) || 2 * items >= own.len().max(1));
        let added = Body {
            blocks: [between, blocks].concat(),
            ..Body::default()
        };
        let lines = added
            .blocks
            .iter()
            .flat_map(|block| lines(block, joins_list))
            .collect_vec();
        if items > 0 && !lines.iter().any(|(_, is_item)| *is_item) {
            self.warn(
                "This was added as text. For a checklist item, start the line with \"- [ ] \".",
            );
        }
        if added.checklist().any(|item| item.done) {
            self.warn("No item can be ticked this way, so all were added unticked.");
        }
        if added.spans().any(|span| span.marks != Default::default())
            || added
                .paragraphs()
                .any(|it| it.style.heading_level().is_some())
        {
            self.warn("The Shortcut adds plain text, so the new lines have no styling.");
        }

        let before = self.unchanged(stored)?;
        let backup = self.back_up(stored, &before, Reason::Append)?;
        let listed = lines
            .iter()
            .map(|(text, is_item)| json!({ if *is_item { "item" } else { "text" }: text }));
        self.app()?.run_shortcut(
            &json!({ "title": stored.header.title, "lines": listed.collect_vec() }),
        )?;

        let wanted = lines
            .iter()
            .map(|(text, _)| text.trim())
            .filter(|text| !text.is_empty())
            .counts();
        for look in 0..LOOKS {
            std::thread::sleep(Duration::from_millis(300) * look);
            let Ok(after) = self.live(stored) else {
                continue;
            };
            if wanted.iter().all(|(text, count)| {
                after.text.matches(text).count() >= before.text.matches(text).count() + count
            }) {
                let note = Header {
                    modified: Timestamp::from_second(after.modified).unwrap_or_default(),
                    ..stored.header.clone()
                };
                let block = |(text, is_item): &(String, bool)| {
                    let style = if *is_item {
                        Style::Checklist { done: false }
                    } else {
                        Style::Body
                    };
                    Block::Paragraph(Paragraph {
                        style,
                        spans: vec![Span::plain(text)],
                        ..Paragraph::default()
                    })
                };
                self.store().remember(Write::Edited {
                    header: note.clone(),
                    blocks: lines.iter().map(block).collect(),
                    appended: true,
                });
                return Ok(Changed {
                    note,
                    backup: Some(backup),
                });
            }
        }
        Err(backup.named_in(Error::new(
            Code::OutcomeUnknown,
            "Outcome unknown: the Shortcut was run, but the note does not show all of the new text.",
            format!("Look at the note before you try again. Run \"{SHORTCUT}\" once in the Shortcuts app, so that it can ask for its permission."),
        )))
    }
}

fn is_only_tags(paragraph: &Paragraph) -> bool {
    paragraph
        .spans
        .iter()
        .all(|span| span.role == Role::Tag || span.text.trim().is_empty())
}

/// A block as plain lines, each with whether it is a checklist item.
fn lines(block: &Block, joins_list: bool) -> Vec<(String, bool)> {
    let alone = Body {
        blocks: vec![block.clone()],
        ..Body::default()
    };
    let text = alone.searchable().text.trim_end_matches('\n').to_owned();
    match block {
        Block::Table(_) => text.lines().map(|row| (row.to_owned(), false)).collect(),
        Block::Paragraph(_) if text.trim().is_empty() => {
            Vec::from_iter((!joins_list).then_some((text, false)))
        }
        Block::Paragraph(paragraph) => vec![match paragraph.style {
            Style::Checklist { .. } => (text, true),
            Style::Body | Style::Bullet if joins_list => (text, true),
            Style::Bullet => (format!("- {text}"), false),
            Style::Numbered(number) => (format!("{number}. {text}"), false),
            _ => (text, false),
        }],
    }
}
