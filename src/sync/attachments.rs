//! A step of reading attached files. The reading itself happens outside the lock.

use std::fs::File;
use std::time::Instant;

use super::{Backlog, Syncer};
use crate::base::error::{Error, Result};
use crate::config::IndexSettings;
use crate::index::{AttachmentRecord, Commit};
use crate::note::FileState;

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
        let path = self.index.beside("reading");
        let turn = File::create(&path).map_err(Error::io(&path))?;
        if turn.try_lock().is_err() {
            return Ok(Backlog::Blocked);
        }

        let (mut notes, mut extracted) = (Vec::new(), Vec::new());
        for (id, attachment) in self.stale(&commit) {
            notes.push(id.clone());
            if let Some((path, key)) = self
                .extractor
                .locate(&attachment.files)
                .filter(|(_, key)| self.extractor.cached(*key).is_none())
            {
                extracted.push((id, key, self.extractor.extract(attachment.kind, &path)?));
            }
            if Instant::now() >= deadline {
                break;
            }
        }
        {
            // A note may have been locked and erased meanwhile. Its text must not come back.
            let _lock = self.index.lock()?;
            let Some(latest) = self.current(index_settings)? else {
                return Ok(Backlog::Empty);
            };
            for (id, key, content) in extracted {
                if latest
                    .number_of(id)
                    .is_some_and(|note| !latest.record(note).header.locked)
                {
                    self.extractor.remember(key, &content)?;
                }
            }
        }
        self.text_in_full(&notes, false)?;
        Ok(Backlog::Pending)
    }

    /// Attachments, with their note's id, whose file is not the one whose text is indexed.
    fn stale<'a>(
        &self,
        commit: &'a Commit,
    ) -> impl Iterator<Item = (&'a String, &'a AttachmentRecord)> {
        let all = commit.records().flat_map(|record| {
            record
                .attachments
                .iter()
                .map(|attachment| (&record.header.id, attachment))
        });
        all.filter(|(_, attachment)| {
            let is_forgotten = |key| self.extractor.cached(key).is_none();
            attachment.state == FileState::Pending
                || (attachment.state == FileState::TooLarge
                    && attachment.file_key.is_some_and(is_forgotten))
                || self.extractor.locate(&attachment.files).map(|(_, key)| key)
                    != attachment.file_key
        })
    }
}
