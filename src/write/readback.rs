//! Waits for Notes to save a change, and says what it became. Only the store shows that.

use std::time::{Duration, Instant};

use itertools::Itertools;

use super::Editor;
use crate::note::{Block, Body, Header, Paragraph, Style};
use crate::store::StoredNote;

const WAIT: Duration = Duration::from_secs(if cfg!(test) { 0 } else { 5 });

/// How many a body has of each thing that only the Shortcut can make.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Structure([usize; Structure::NAMES.len()]);

impl Structure {
    const NAMES: [&str; 5] = [
        "checklist items",
        "ticks",
        "headings",
        "quoted lines",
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
    /// The note as Notes has saved it, if it does so in time.
    pub(super) fn saved(&self, note: &Header) -> Option<StoredNote> {
        let deadline = Instant::now() + WAIT;
        let mut scanned_version = None;
        while !self.store().is_scripted() {
            let version = Some(self.store().version().ok()?);
            if version != scanned_version {
                scanned_version = version;
                // From the census, since the view need not show a write folder.
                let census = self.library.census().ok()?;
                let counted = census.by_script_id(&note.script_id);
                let stored = counted.and_then(|own| self.library.counted(own).ok()?);
                let found = stored.filter(StoredNote::is_as_saved);
                if found.is_some() {
                    return found;
                }
            }
            if Instant::now() >= deadline {
                break;
            }
            std::thread::sleep(Duration::from_millis(100));
        }
        None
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
                "The text is there, but Notes did not make its {}.",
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
