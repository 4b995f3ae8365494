//! Waits for Notes to save a change, and says what it became. Only the store shows that.

use std::time::{Duration, Instant};

use itertools::Itertools;

use super::Editor;
use crate::note::{Block, Body, Header, Paragraph, Style};
use crate::store::{StoredNote, is_script_id};

/// For a change that only the store can confirm, in the usual times of a save.
const PATIENCE: u32 = 4;

/// How many a body has of each thing that only the Shortcut can make.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Structure([usize; Structure::NAMES.len()]);

impl Structure {
    const NAMES: [&str; 6] = [
        "checklist items",
        "ticks",
        "headings",
        "quoted lines",
        "dividers",
        "tables",
    ];

    pub fn of(body: &Body) -> Self {
        let lines =
            |test: fn(&Paragraph) -> bool| body.paragraphs().filter(|line| test(line)).count();
        Self([
            lines(Paragraph::is_checklist_item),
            lines(|line| line.style == Style::Checklist { done: true }),
            lines(|line| matches!(line.style, Style::Heading | Style::Subheading)),
            lines(|line| line.quote > 0),
            lines(|line| line.style == Style::Divider),
            body.blocks
                .iter()
                .filter(|block| matches!(block, Block::Table(_)))
                .count(),
        ])
    }

    pub fn is_plain(&self) -> bool {
        *self == Self::default()
    }

    pub fn less(mut self, other: &Self) -> Self {
        self.0
            .iter_mut()
            .zip(other.0)
            .for_each(|(own, other)| *own = own.saturating_sub(other));
        self
    }

    fn described(&self) -> String {
        let present = Self::NAMES
            .iter()
            .zip(self.0)
            .filter(|(_, count)| *count > 0);
        present
            .map(|(name, count)| format!("{name} ({count})"))
            .join(", ")
    }
}

impl Editor<'_> {
    /// The note as Notes has saved it, if it does so in the usual time.
    pub(super) fn saved(&self, note: &Header) -> Option<StoredNote> {
        let deadline = Instant::now() + self.library.settings().save_time;
        self.saved_as(note, deadline, |_, _| true).ok()
    }

    pub(super) fn patient_deadline(&self) -> Instant {
        Instant::now() + self.library.settings().save_time * PATIENCE
    }

    /// Waits for a saved note that passes the test. An error has the last one that did not.
    pub(super) fn saved_as(
        &self,
        note: &Header,
        deadline: Instant,
        test: impl Fn(&Header, &Body) -> bool,
    ) -> Result<StoredNote, Option<Box<StoredNote>>> {
        let (mut read_version, mut last) = (None, None);
        while !self.store().is_scripted() {
            let version = self.store().version().ok();
            if version != read_version {
                read_version = version;
                match self.reread(note).filter(StoredNote::is_as_saved) {
                    Some(saved) if saved.body().is_ok_and(|body| test(&saved.header, &body)) => {
                        return Ok(saved);
                    }
                    other => last = other.map(Box::new),
                }
            }
            if Instant::now() >= deadline {
                break;
            }
            std::thread::sleep(Duration::from_millis(100));
        }
        Err(last)
    }

    /// A note that this call may change, as it is now. The view need not show it.
    pub(super) fn reread(&self, note: &Header) -> Option<StoredNote> {
        if !is_script_id(&note.id) {
            return self.library.counted(note).ok()?;
        }
        let census = self.library.census().ok()?;
        self.library
            .counted(census.by_script_id(&note.script_id)?)
            .ok()?
    }

    /// What the new text became, with a warning for whatever was wanted and not made.
    pub(super) fn compare_structure(
        &self,
        wanted: &Structure,
        made: Option<Structure>,
    ) -> Option<String> {
        let Some(made) = made else {
            if !wanted.is_plain() {
                self.warn(format!("Notes has yet to save, so it is not known whether it made the {}. get-note will show.", wanted.described()));
            }
            return None;
        };
        let missing = wanted.less(&made);
        if !missing.is_plain() {
            self.warn(format!(
                "Notes did not make its {}. get-note shows what it has.",
                missing.described()
            ));
        }
        Some(if made.is_plain() {
            "text".into()
        } else {
            made.described()
        })
    }
}
