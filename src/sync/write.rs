//! Applies a plan to the text index, in one commit.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use jiff::Timestamp;
use rustc_hash::{FxHashMap, FxHashSet};

use super::document::Document;
use super::survey::Survey;
use super::{Syncer, stamp};
use crate::base::crash;
use crate::base::error::{Error, Result};
use crate::index::{Commit, Found, Lock, Record, State, TextWriter, language_sample};
use crate::store::StoredNote;

impl Syncer {
    pub(super) fn write(&self, lock: &Lock, survey: &Survey) -> Result<Arc<Commit>> {
        let plan = &survey.plan;
        let stamp = stamp(&survey.index_settings);
        if survey.changes_exclusions() {
            plan.exclusions.write(&self.index)?;
        }
        if self
            .index
            .stamped_model()
            .is_some_and(|model| model != stamp.model)
        {
            self.report_repair(format!(
                "The model is now {}, so every note is embedded again. Keyword search stays up.",
                survey.index_settings.model().title()
            ));
        }

        let (mut writer, mut state) = self.open_writer(lock, survey)?;
        for id in &plan.remove {
            writer.remove(id);
        }
        state.needs_erase |= self.put_notes(&mut writer, &plan.put, survey.found.commit())?;
        self.has_written.store(true, Relaxed);
        state.outline = plan.outline.clone();
        state.synced = Timestamp::now();
        crash::point()?;
        writer.commit(&state)?;
        crash::point()?;
        writer.compact()?;
        writer.close()?;

        match self.index.read(&stamp)? {
            Found::Commit(commit) => Ok(commit),
            _ => Err(Error::io(self.index.folder())(
                "what was just written cannot be read",
            )),
        }
    }

    /// Goes on from the commit that was found, or else starts afresh.
    fn open_writer(&self, lock: &Lock, survey: &Survey) -> Result<(TextWriter, State)> {
        let stamp = stamp(&survey.index_settings);
        if let Found::Commit(commit) = &survey.found {
            if !self.has_model_of(&survey.index_settings) {
                self.index.restamp(lock, &stamp)?;
            }
            let mut state = commit.state.clone();
            state.needs_erase |= survey.plan.needs_erase(commit);
            return Ok((self.index.write_text(lock)?, state));
        }
        if let Found::Unusable(reason) = &survey.found {
            self.report_repair(format!(
                "The text index is rebuilt, because {reason}. Vectors that still fit are kept."
            ));
        }
        let state = State {
            // What the lost index held is unknown, so any vector may be of a note to forget.
            needs_erase: self.index.has_more_than_text(),
            ..State::default()
        };
        Ok((self.index.restart_text(lock, &stamp)?, state))
    }

    /// Returns whether a note has lost an attachment, whose text must then leave our files.
    fn put_notes(
        &self,
        writer: &mut TextWriter,
        notes: &[StoredNote],
        before: Option<&Arc<Commit>>,
    ) -> Result<bool> {
        let mut has_lost_one = false;
        // A note outside the sample of these is unlikely to be in that of the whole library.
        let ids = notes.iter().map(|note| note.header.id.as_str());
        let sample = FxHashSet::from_iter(language_sample(ids));
        for (position, note) in notes.iter().enumerate() {
            let Document { record, text } = Document::new(note, &self.extractor);
            if sample.contains(&position) {
                record.language.fill(&text);
            }
            let old = before.and_then(|commit| commit.record_of(&note.header.id));
            has_lost_one |= old.is_some_and(|old| has_lost_attachment(old, &record));
            writer.put(&record, &text)?;
        }
        Ok(has_lost_one)
    }
}

/// A file that was replaced by another is lost too.
fn has_lost_attachment(old: &Record, new: &Record) -> bool {
    let files: FxHashMap<&String, Option<u64>> = new
        .attachments
        .iter()
        .map(|own| (&own.id, own.file_key))
        .collect();
    old.attachments.iter().any(|own| match files.get(&own.id) {
        Some(key) => own.file_key.is_some() && *key != own.file_key,
        None => true,
    })
}
