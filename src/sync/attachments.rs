//! A step of reading attached files. The reading itself happens outside the lock.

use std::time::Instant;

use super::{Backlog, Syncer};
use crate::base::error::Result;
use crate::config::IndexSettings;
use crate::extract::Content;
use crate::index::{AttachmentRecord, Commit};
use crate::note::FileState;

/// A file that was read, on its way into the cache.
struct Extracted<'a> {
    note_id: &'a str,
    file_key: u64,
    content: Content,
}

impl Syncer {
    /// Reads files that are new, changed or newly downloaded until `deadline`, and at least one.
    pub fn read_attachments(
        &self,
        index_settings: &IndexSettings,
        deadline: Instant,
    ) -> Result<Backlog> {
        let Some(commit) = self.current(index_settings)? else {
            return Ok(Backlog::Empty);
        };
        if self.stale(&commit).next().is_none() {
            return Ok(Backlog::Empty);
        }
        // One reader at a time, so that no file is read twice.
        let Some(_turn) = self.index.try_turn("reading")? else {
            return Ok(Backlog::Blocked);
        };

        let mut notes = Vec::new();
        let mut extracted = Vec::new();
        for (note_id, attachment) in self.stale(&commit) {
            notes.push(note_id.to_owned());
            if let Some((path, file_key)) = self.extractor.locate(&attachment.files)
                && self.extractor.cached(file_key).is_none()
            {
                let content = self
                    .extractor
                    .extract(attachment.kind, &attachment.uti, &path)?;
                extracted.push(Extracted {
                    note_id,
                    file_key,
                    content,
                });
            }
            if Instant::now() >= deadline {
                break;
            }
        }

        let lock = self.index.lock()?;
        let Some(latest) = self.current(index_settings)? else {
            return Ok(Backlog::Empty);
        };
        for file in extracted {
            // A note may have been locked and erased meanwhile. Its text must not come back.
            let note = latest.record_of(file.note_id);
            if note.is_some_and(|note| !note.header.locked) {
                self.extractor.remember(file.file_key, &file.content)?;
            }
        }
        drop(lock);
        self.text_in_full(&notes, false)?;
        Ok(Backlog::Pending)
    }

    /// Attachments, with their note's id, whose file is not the one whose text is indexed.
    fn stale<'a>(
        &self,
        commit: &'a Commit,
    ) -> impl Iterator<Item = (&'a str, &'a AttachmentRecord)> {
        let all = commit.records().flat_map(|record| {
            let note_id = record.header.id.as_str();
            record
                .attachments
                .iter()
                .map(move |attachment| (note_id, attachment))
        });
        all.filter(|(_, attachment)| self.is_stale(attachment))
    }

    /// A new `extract::VERSION` needs no case here. It changes the note's fingerprint, so the text
    /// sync has already made its files pending.
    fn is_stale(&self, attachment: &AttachmentRecord) -> bool {
        if attachment.state == FileState::Pending {
            return true;
        }
        // The cache forgets such a file once more time is allowed for it.
        let deserves_another_try = attachment.state == FileState::TooLarge
            && attachment
                .file_key
                .is_some_and(|key| self.extractor.cached(key).is_none());
        let key_now = self.extractor.locate(&attachment.files).map(|(_, key)| key);
        deserves_another_try || key_now != attachment.file_key
    }
}
