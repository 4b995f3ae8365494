//! Appends through a Shortcut, the only way that leaves the rest of a note untouched.

use std::time::Duration;

use itertools::Itertools;

use super::backup::Reason;
use super::guard::DecodedNote;
use super::{Changed, Editor, Position, script_date};
use crate::app::{LiveNote, SHORTCUT, ShortcutLine};
use crate::base::error::{Code, Error, Result};
use crate::note::{Block, Body, Header, Marks, Paragraph, Role, Span, Style};
use crate::store::{StoredNote, Write};
use crate::text::case::same_name;

/// How often the note is read afterwards, each time after a longer pause.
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
        note: &DecodedNote,
        between: Vec<Block>,
        blocks: Vec<Block>,
    ) -> Result<Changed> {
        let joins_list = between.is_empty() && is_a_checklist(&note.body);
        let added = Body::of([between, blocks].concat());
        let lines = added
            .blocks
            .iter()
            .flat_map(|block| lines(block, joins_list))
            .collect_vec();
        self.warn_of_plain_lines(&note.body, &added, &lines);

        let before = self.unchanged(&note.stored)?;
        let backup = self.back_up_decoded(note, &before, Reason::Append)?;
        self.app()?
            .run_shortcut(&note.stored.header.title, &lines)?;
        let Some(after) = self.once_it_shows(&note.stored, &before, &lines) else {
            return Err(backup.named_in(not_shown()));
        };

        let header = Header {
            modified: script_date(after.modified),
            ..note.stored.header.clone()
        };
        self.store().remember(Write::Edited {
            header: header.clone(),
            blocks: lines.iter().map(block_of).collect(),
            appended: true,
        });
        Ok(Changed {
            note: header,
            backup: Some(backup),
        })
    }

    fn warn_of_plain_lines(&self, old: &Body, added: &Body, lines: &[ShortcutLine]) {
        let has_items = old.paragraphs().any(Paragraph::is_checklist_item);
        let adds_items = lines
            .iter()
            .any(|line| matches!(line, ShortcutLine::Item(_)));
        if has_items && !adds_items {
            self.warn(
                "This was added as text. For a checklist item, start the line with \"- [ ] \".",
            );
        }
        if added.checklist().any(|item| item.done) {
            self.warn("No item can be ticked this way, so all were added unticked.");
        }
        let has_marks = added.spans().any(|span| span.marks != Marks::default());
        if has_marks || added.paragraphs().any(Paragraph::is_heading) {
            self.warn("The Shortcut adds plain text, so the new lines have no styling.");
        }
    }

    /// The live note, if it gains all of the lines in time.
    fn once_it_shows(
        &self,
        stored: &StoredNote,
        before: &LiveNote,
        lines: &[ShortcutLine],
    ) -> Option<LiveNote> {
        let texts = lines.iter().map(|line| line.text().trim());
        let times_added = texts.filter(|text| !text.is_empty()).counts();
        let has_them_all = |after: &LiveNote| {
            times_added.iter().all(|(text, added)| {
                let times_in = |note: &LiveNote| note.text.matches(text).count();
                times_in(after) >= times_in(before) + added
            })
        };
        (0..LOOKS).find_map(|look| {
            std::thread::sleep(Duration::from_millis(300) * look);
            self.live(stored).ok().filter(has_them_all)
        })
    }
}

fn not_shown() -> Error {
    Error::new(
        Code::OutcomeUnknown,
        "Outcome unknown: the Shortcut was run, but the note does not show all of the new text.",
        format!(
            "Look at the note before you try again. Run \"{SHORTCUT}\" once in the Shortcuts app, so that it can ask for its permission."
        ),
    )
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

/// A block as plain lines. With `joins_list`, ordinary lines become items and empty ones go.
fn lines(block: &Block, joins_list: bool) -> Vec<ShortcutLine> {
    let searchable = Body::of(vec![block.clone()]).searchable();
    let text = searchable.text.trim_end_matches('\n').to_owned();
    let Block::Paragraph(paragraph) = block else {
        return text
            .lines()
            .map(|row| ShortcutLine::Text(row.to_owned()))
            .collect();
    };
    let is_empty = text.trim().is_empty();
    if is_empty && joins_list {
        return Vec::new();
    }
    let line = match paragraph.style {
        _ if is_empty => ShortcutLine::Text(text),
        Style::Checklist { .. } => ShortcutLine::Item(text),
        Style::Body | Style::Bullet if joins_list => ShortcutLine::Item(text),
        Style::Bullet => ShortcutLine::Text(format!("- {text}")),
        Style::Numbered(number) => ShortcutLine::Text(format!("{number}. {text}")),
        _ => ShortcutLine::Text(text),
    };
    vec![line]
}

/// A line as the note now has it.
fn block_of(line: &ShortcutLine) -> Block {
    let style = match line {
        ShortcutLine::Item(_) => Style::Checklist { done: false },
        ShortcutLine::Text(_) => Style::Body,
    };
    Block::Paragraph(Paragraph {
        style,
        spans: vec![Span::plain(line.text())],
        ..Paragraph::default()
    })
}
