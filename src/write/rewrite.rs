//! Replaces a note's whole body, which is the only change that a script can make to it.

use std::time::Duration;

use jiff::Timestamp;

use super::guard::{DecodedNote, Guarded, Losses};
use super::{Editor, content, html, script_date};
use crate::app::{Failure, LiveNote, WrittenNote};
use crate::base::error::Result;
use crate::index::NoteNumber;
use crate::library::backups::{Backup, Reason};
use crate::note::{Block, Body, Header};
use crate::store::{StoredNote, Write};

/// What a caller can do when a rewrite is refused.
pub const IN_NOTES: &str =
    "Make the change in Notes.app (show-in-notes opens it), or put the text in a new note.";

pub struct Changed {
    pub note: Header,
    pub backup: Option<Backup>,
    pub diff: Option<String>,
    /// Set by a dry run, to what the change would lose.
    pub losses: Option<Vec<String>>,
    /// What Notes made of the text that the Shortcut gave it.
    pub became: Option<String>,
}

impl Changed {
    pub fn new(note: Header, backup: Option<Backup>) -> Self {
        Self {
            note,
            backup,
            diff: None,
            losses: None,
            became: None,
        }
    }
}

impl Editor<'_> {
    pub(super) fn rewritable(&self, note: NoteNumber) -> Result<DecodedNote> {
        self.check_not_scripted("a rewrite")?;
        DecodedNote::of(self.writable(note)?)
    }

    pub(super) fn rewrite(&self, guarded: &Guarded, blocks: Vec<Block>) -> Result<Changed> {
        let note = guarded.note();
        let old = &note.stored.header;
        self.check_sharing_of_note(old)?;
        let live = self.unchanged(&note.stored)?;
        let backup = self.back_up_decoded(note, &live, Reason::Rewrite)?;

        let blocks = content::as_kept(blocks);
        let written = self
            .app()?
            .rewrite_note(&old.script_id, old.modified.as_second(), &html::of(&blocks))
            .map_err(|error| backup.named_in(error))?;
        self.verify(&blocks, &written);
        self.warn_of_lost(&note.losses);

        let header = Header {
            title: content::title_of(&blocks),
            modified: script_date(written.modified),
            ..old.clone()
        };
        self.store().remember(Write::Edited {
            header: header.clone(),
            blocks,
            appended: false,
        });
        Ok(Changed::new(header, Some(backup)))
    }

    /// The live note, if it is the one whose body was judged.
    pub(super) fn unchanged(&self, stored: &StoredNote) -> Result<LiveNote> {
        let modified = stored.header.modified.as_second();
        // Dates are whole seconds, so two versions within one second could not be told apart.
        let now = Timestamp::now();
        if now.as_second() == modified {
            let until_next_second = 1001 - now.subsec_millisecond() as u64;
            std::thread::sleep(Duration::from_millis(until_next_second));
        }
        let live = self.live(stored)?;
        // An edit within the second of the saved one shows only in the text.
        let letters = |text: &str| -> Vec<char> {
            text.chars()
                .filter(|letter| letter.is_alphanumeric())
                .collect()
        };
        let mut known = letters(&stored.body()?.to_text()).into_iter();
        let has_nothing_new = letters(&live.text)
            .into_iter()
            .all(|letter| known.any(|own| own == letter));
        if live.modified != modified || !has_nothing_new {
            return Err(Failure::Changed.of_read());
        }
        Ok(live)
    }

    /// Notes changes markup as it likes, so only the visible text is compared. It leaves tables out of that.
    pub(super) fn verify(&self, blocks: &[Block], written: &WrittenNote) {
        let sent = Body::of(blocks.to_vec());
        let mut sent_letters = sent
            .paragraphs()
            .flat_map(|paragraph| &paragraph.spans)
            .flat_map(|span| span.text.chars())
            .filter(|letter| letter.is_alphanumeric());
        let mut reported_letters = written.text.chars();
        let all_appear_in_order =
            sent_letters.all(|letter| reported_letters.any(|other| other == letter));
        if !all_appear_in_order {
            self.warn("The text that Notes reports differs from what was written. Check the note in Notes.app.");
        }
    }

    fn warn_of_lost(&self, losses: &Losses) {
        if !losses.content.is_empty() {
            let lost = losses.content.join("; ");
            self.warn(format!(
                "The note has lost its {lost}. The backup keeps a copy."
            ));
        }
        if !losses.styling.is_empty() {
            let lost = losses.styling.join(", ");
            self.warn(format!("The note has lost the styling of its {lost}."));
        }
    }
}
