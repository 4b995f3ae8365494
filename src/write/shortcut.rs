//! Appends through the Shortcut, the only way that leaves the rest of a note untouched.

use std::time::Duration;

use itertools::Itertools;

use super::guard::DecodedNote;
use super::readback::Structure;
use super::{Changed, Editor, Position, script_date};
use crate::app::{LiveNote, Operation};
use crate::base::error::{Code, Error, Result};
use crate::library::backups::Reason;
use crate::note::{Block, Body, Header, Marks, Paragraph, Role, Style, plain};
use crate::store::{StoredNote, Write};

/// How often the note is read afterwards, each time after a longer pause.
const LOOKS: u32 = 4;
/// Each item is a run of its own, and many runs in a row stall Notes.
const MOST_SINGLE_ITEMS: usize = 15;
pub const INSTALL: &str = "Run `applenotes setup shortcut`, and answer Always Allow.";

impl Editor<'_> {
    /// Why the Shortcut cannot be used.
    pub(super) fn shortcut_obstacle(
        &self,
        note: &Header,
        position: Position,
    ) -> Result<Option<&'static str>> {
        // It finds a note by title among all notes, so a refusal would tell of a hidden namesake.
        let census = self.library.census()?;
        if !self.scope().is_whole() || census.hides_notes() {
            return Ok(Some(
                "The Shortcut is not used while the settings keep any notes from this server.",
            ));
        }
        if !self.library.app().has_shortcut()? {
            return Ok(Some(
                "With the Shortcut that `applenotes setup shortcut` installs, appending loses nothing.",
            ));
        }
        let namesakes = census.count_titled(&note.title);
        Ok(match position {
            Position::Start => Some("The Shortcut can add only at the end."),
            _ if namesakes != 1 || note.title.trim().is_empty() => {
                Some("The Shortcut needs a note with a distinctive title.")
            }
            _ => None,
        })
    }

    /// Markdown needs macOS 26, and a note in iCloud.
    pub(super) fn takes_markdown(&self, account: &str) -> bool {
        let mut accounts = self.view.outline.accounts.iter();
        accounts.any(|own| own.name == account && own.kind == "icloud")
            && self.library.app().reads_markdown()
    }

    pub(super) fn append_by_shortcut(
        &self,
        note: &DecodedNote,
        between: Vec<Block>,
        blocks: Vec<Block>,
    ) -> Result<Changed> {
        let old = &note.stored.header;
        self.check_sharing_of_note(old)?;
        let takes_markdown = self.takes_markdown(&old.account);
        let joins_list = takes_markdown && between.is_empty() && is_a_checklist(&note.body);
        let wanted = Body::of(if joins_list {
            as_items(blocks)
        } else {
            [between, blocks].concat()
        });
        if note.body.checklist().next().is_some()
            && wanted.checklist().next().is_none()
            && takes_markdown
        {
            self.warn(
                "This was added as text. For a checklist item, start the line with \"- [ ] \".",
            );
        }
        let sent = if takes_markdown {
            wanted.clone()
        } else {
            Body::of_text(&as_plain_text(&wanted))
        };

        let before = self.unchanged(&note.stored)?;
        let backup = self.back_up_decoded(note, &before, Reason::Append)?;
        for (operation, text) in runs(&sent, takes_markdown) {
            self.app()?.run_shortcut(operation, &old.title, &text)?;
        }
        let Some(after) = self.once_it_shows(&note.stored, &before, &sent) else {
            return Err(backup.named_in(not_shown()));
        };

        let header = Header {
            modified: script_date(after.modified),
            ..old.clone()
        };
        self.store().remember(Write::Edited {
            header: header.clone(),
            blocks: sent.blocks,
            appended: true,
        });
        let saved = self.saved(&header).and_then(|saved| saved.body().ok());
        let added = saved.map(|body| Structure::of(&body).less(&Structure::of(&note.body)));
        Ok(Changed {
            became: self.compare_structure(&Structure::of(&wanted), added),
            ..Changed::new(header, Some(backup))
        })
    }

    /// The live note, if it gains all of the lines in time.
    pub(super) fn once_it_shows(
        &self,
        stored: &StoredNote,
        before: &LiveNote,
        sent: &Body,
    ) -> Option<LiveNote> {
        let letters = |text: &str| -> String {
            text.chars()
                .filter(|letter| letter.is_alphanumeric())
                .collect()
        };
        let lines = sent
            .paragraphs()
            .map(|paragraph| letters(&plain(&paragraph.spans)));
        let times_added = lines.filter(|line| !line.is_empty()).counts();
        let old = letters(&before.text);
        let has_them_all = |after: &LiveNote| {
            let new = letters(&after.text);
            let has_grown = |(line, added): (&String, &usize)| {
                new.matches(line).count() >= old.matches(line).count() + added
            };
            after.modified > before.modified && times_added.iter().all(has_grown)
        };
        (0..LOOKS).find_map(|look| {
            std::thread::sleep(Duration::from_millis(300) * look);
            self.live(stored).ok().filter(has_them_all)
        })
    }
}

pub fn not_shown() -> Error {
    Error::new(
        Code::OutcomeUnknown,
        "Outcome unknown: the Shortcut was run, but Notes does not show all of the new text.",
        format!(
            "Look in Notes.app before you try again. The Shortcut may lack its permission. {INSTALL}"
        ),
    )
}

/// Some systems make no checklist of appended Markdown, so plain items go by an action of their own.
fn runs(sent: &Body, takes_markdown: bool) -> Vec<(Operation, String)> {
    if !takes_markdown {
        return vec![(Operation::Append, sent.to_text().trim_end().to_owned())];
    }
    let plain_item = |block: &Block| match block {
        Block::Paragraph(Paragraph {
            style: Style::Checklist { done: false },
            indent: 0,
            quote: 0,
            spans,
        }) if spans
            .iter()
            .all(|span| span.marks == Marks::default() && span.role == Role::Text) =>
        {
            Some((Operation::Item, plain(spans)))
        }
        _ => None,
    };
    let items: Option<Vec<_>> = sent.blocks.iter().map(plain_item).collect();
    items
        .filter(|items| items.len() <= MOST_SINGLE_ITEMS)
        .unwrap_or_else(|| vec![(Operation::Append, markdown_for_notes(sent))])
}

/// Notes joins lines that no hard break parts.
pub fn markdown_for_notes(body: &Body) -> String {
    let is_plain_line = |block: &Block| matches!(block, Block::Paragraph(line) if line.style == Style::Body && !line.spans.is_empty());
    let mut blocks = Vec::new();
    for group in body
        .blocks
        .chunk_by(|a, b| is_plain_line(a) && is_plain_line(b))
    {
        let mut joined = group[0].clone();
        for next in &group[1..] {
            if let (Block::Paragraph(joined), Block::Paragraph(next)) = (&mut joined, next) {
                joined.spans.push(crate::note::Span::plain("\n"));
                joined.spans.extend_from_slice(&next.spans);
            }
        }
        blocks.push(joined);
    }
    Body::of(blocks).to_markdown()
}

/// With list markers, and with the addresses behind links.
fn as_plain_text(body: &Body) -> String {
    let mut blocks = body.blocks.clone();
    for span in super::content::spans(&mut blocks) {
        if let Some(url) = span.link().filter(|url| **url != span.text) {
            span.text = format!("{} ({url})", span.text);
        }
    }
    Body::of(blocks).to_text()
}

/// Text after a checklist is meant as more items, even if a tag or a remark stands below the list.
fn is_a_checklist(body: &Body) -> bool {
    let lines = body
        .paragraphs()
        .filter(|line| line.is_checklist_item() || !is_only_tags(line))
        .collect_vec();
    let items = lines.iter().filter(|line| line.is_checklist_item()).count();
    let ends_with_item = lines.last().is_some_and(|line| line.is_checklist_item());
    let is_mostly_items = items > 0 && 2 * items >= lines.len();
    ends_with_item || is_mostly_items
}

fn is_only_tags(paragraph: &Paragraph) -> bool {
    paragraph
        .spans
        .iter()
        .all(|span| span.role == Role::Tag || span.text.trim().is_empty())
}

/// Ordinary lines become unticked items, and empty ones go.
fn as_items(mut blocks: Vec<Block>) -> Vec<Block> {
    blocks.retain_mut(|block| {
        let Block::Paragraph(line) = block else {
            return true;
        };
        if matches!(line.style, Style::Body | Style::Bullet) {
            line.style = Style::Checklist { done: false };
        }
        !plain(&line.spans).trim().is_empty()
    });
    blocks
}
