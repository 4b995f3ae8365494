//! A step of reading attached files, or of recognising text in them. Both happen outside the lock.

use std::path::Path;
use std::time::{Duration, Instant};

use itertools::Itertools;

use super::{Backlog, Syncer};
use crate::base::error::Result;
use crate::config::IndexSettings;
use crate::extract::{Content, Extractor};
use crate::index::AttachmentRecord;
use crate::note::FileState;

/// A file that was read, on its way into the cache.
struct Extracted<'a> {
    note_id: &'a str,
    file_key: u64,
    content: Content,
}

impl Syncer {
    /// Reads files that are new, changed or newly downloaded until `deadline`, and at least one.
    /// A file that takes longer than `patience` is left for later.
    pub fn read_attachments(
        &self,
        index_settings: &IndexSettings,
        deadline: Instant,
        patience: Duration,
    ) -> Result<Backlog> {
        let read = |file: &AttachmentRecord, path: &Path, key| {
            let is_unread = Extractor::reads(file.kind) && self.extractor.cached(key).is_none();
            is_unread
                .then(|| self.extractor.extract(file.kind, &file.uti, path, patience))
                .transpose()
        };
        self.work_on_files(index_settings, deadline, |file| self.is_stale(file), read)
    }

    /// Recognises a page of each of some files, until `deadline`.
    pub fn recognise_attachments(
        &self,
        index_settings: &IndexSettings,
        deadline: Instant,
    ) -> Result<Backlog> {
        let recognise = |file: &AttachmentRecord, path: &Path, key| {
            self.extractor.recognise_next(file.kind, path, key)
        };
        self.work_on_files(
            index_settings,
            deadline,
            |file| self.awaits_recognition(file),
            recognise,
        )
    }

    /// `work` gives a file's new content, or `None` if the index only lags behind the cache.
    fn work_on_files(
        &self,
        index_settings: &IndexSettings,
        deadline: Instant,
        is_due: impl Fn(&AttachmentRecord) -> bool,
        work: impl Fn(&AttachmentRecord, &Path, u64) -> Result<Option<Content>>,
    ) -> Result<Backlog> {
        let Some(commit) = self.current(index_settings)? else {
            return Ok(Backlog::Empty);
        };
        let is_postponed = |file: &AttachmentRecord| {
            file.file_key
                .is_some_and(|key| self.extractor.is_postponed(key))
        };
        let all = commit.records().flat_map(|record| {
            record
                .attachments
                .iter()
                .map(|file| (record.header.id.as_str(), file))
        });
        let mut due = all
            .filter(|(_, file)| !is_postponed(file) && is_due(file))
            .peekable();
        if due.peek().is_none() {
            return Ok(Backlog::Empty);
        }
        // One reader at a time, so that no file is read twice.
        let Some(_turn) = self.index.try_turn("reading")? else {
            return Ok(Backlog::Blocked);
        };

        let (mut notes, mut extracted) = (Vec::new(), Vec::new());
        for (note_id, file) in due {
            notes.push(note_id.to_owned());
            if let Some((path, file_key)) = self.extractor.locate(&file.files) {
                match work(file, &path, file_key)? {
                    Some(content) if content.state == FileState::Pending => {
                        self.extractor.postpone(file_key)
                    }
                    Some(content) => extracted.push(Extracted {
                        note_id,
                        file_key,
                        content,
                    }),
                    None => {}
                }
            }
            if Instant::now() >= deadline {
                break;
            }
        }
        self.remember(index_settings, &extracted)?;
        self.text_in_full(&notes.into_iter().dedup().collect_vec(), false)?;
        Ok(Backlog::Pending)
    }

    fn remember(&self, index_settings: &IndexSettings, extracted: &[Extracted]) -> Result<()> {
        let _lock = self.index.lock()?;
        let latest = self.current(index_settings)?;
        for file in extracted {
            // A note may have been locked and erased meanwhile. Its text must not come back.
            let note = latest.as_ref().and_then(|own| own.record_of(file.note_id));
            if note.is_some_and(|note| !note.header.locked) {
                self.extractor.remember(file.file_key, &file.content)?;
            }
        }
        Ok(())
    }

    fn awaits_recognition(&self, file: &AttachmentRecord) -> bool {
        file.has_unrecognised && self.extractor.recognises()
    }

    /// Whether the file is not the one whose text is indexed.
    ///
    /// A new `extract::VERSION` needs no case here. It changes the note's fingerprint, so the text
    /// sync has already made its files pending.
    fn is_stale(&self, file: &AttachmentRecord) -> bool {
        if file.state == FileState::Pending && !self.awaits_recognition(file) {
            return true;
        }
        // The cache forgets such a file once more time is allowed for it.
        let is_forgotten = |key| self.extractor.cached(key).is_none();
        if file.state == FileState::TooLarge && file.file_key.is_some_and(is_forgotten) {
            return true;
        }
        // There can be thousands, and Notes gives a picture that it changes a new path.
        let is_known_picture = file.kind.is_picture() && file.file_key.is_some();
        !is_known_picture && self.extractor.locate(&file.files).map(|(_, key)| key) != file.file_key
    }
}
