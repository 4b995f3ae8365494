//! Erases what must be forgotten, and keeps the vector table whole and small.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Syncer;
use crate::base::crash;
use crate::base::error::Result;
use crate::config::IndexSettings;
use crate::index::{Commit, Lock, Record, State, VectorReader};
use crate::model::Manifest;

/// What an append costs on disk beyond its rows, counted in rows.
const APPEND_COST: usize = 4;
/// Each append is a file more to open at every start.
const MOST_APPENDS_AT_REST: usize = 12;
const MOST_APPENDS_AT_WORK: usize = 200;
/// While there is work, a small table may waste as much as this many rows.
const LEAST_WASTE_AT_WORK: usize = 64;

impl Syncer {
    /// Erases what is marked for that. With nothing to erase it reads no vector, so every command can afford it.
    pub fn erase(&self, index_settings: &IndexSettings) -> Result<()> {
        self.remove_other_source()?;
        let unerased = || {
            let commit = self.current(index_settings)?;
            Ok(commit.filter(|commit| commit.state.needs_erase))
        };
        if unerased()?.is_none() {
            return Ok(());
        }
        let lock = self.index.lock()?;
        let Some(commit) = unerased()? else {
            return Ok(());
        };
        let mut writer = self.index.write_text(&lock)?;
        self.index.clear_cache(&lock)?;
        writer.erase_deleted()?;
        crash::point()?;
        self.collect_garbage(&lock, index_settings.model(), &commit)?;
        // Whether or not this process uses the deep model.
        if self.index.has_vectors_of(Manifest::deep()) {
            self.collect_garbage(&lock, Manifest::deep(), &commit)?;
        }
        crash::point()?;
        writer.commit(&State {
            needs_erase: false,
            ..commit.state.clone()
        })?;
        writer.close()
    }

    /// No sync would ever erase from it. A server that started before the setting changed leaves the new one alone.
    fn remove_other_source(&self) -> Result<()> {
        if let Some(other) = &self.of_other_source
            && other.folder().exists()
            && self.settings_file.chooses_automation()? == self.store.is_scripted()
        {
            other.remove(&other.lock()?)?;
        }
        Ok(())
    }

    /// Rewrites the vector table if it is damaged or wasteful.
    pub(super) fn compact_vectors(
        &self,
        lock: &Lock,
        model: &'static Manifest,
        commit: &Arc<Commit>,
    ) -> Result<()> {
        let vector_reader = self.index.vector_reader(commit, model);
        if vector_reader.vectors.needs_repair() {
            self.report_repair(
                "The table of vectors was damaged. The notes are embedded again.".into(),
            );
        }
        if needs_compaction(&vector_reader) {
            drop(vector_reader);
            self.collect_garbage(lock, model, commit)?;
        }
        Ok(())
    }

    /// A commit is always a complete sync, so whatever it does not name is garbage.
    fn collect_garbage(
        &self,
        lock: &Lock,
        model: &'static Manifest,
        commit: &Commit,
    ) -> Result<()> {
        let files = commit
            .records()
            .flat_map(|record| &record.attachments)
            .filter_map(|attachment| attachment.file_key);
        self.extractor.keep_only(&files.collect())?;
        let keys: FxHashSet<u64> = commit.records().flat_map(Record::vector_keys).collect();
        self.index
            .keep_vectors(lock, model, &|key| keys.contains(&key))
    }
}

pub(super) fn needs_compaction(vector_reader: &VectorReader) -> bool {
    let vectors = &vector_reader.vectors;
    if vectors.needs_repair() {
        return true;
    }
    let coverage = vector_reader.coverage(|_| true);
    let garbage = vectors.total().saturating_sub(coverage.embedded);
    let waste = garbage + APPEND_COST * vectors.appends().saturating_sub(1);
    if coverage.is_complete() {
        return waste * 3 > coverage.embedded || vectors.appends() > MOST_APPENDS_AT_REST;
    }
    // Edits in a row can keep the work from ever ending.
    waste > coverage.chunks.max(LEAST_WASTE_AT_WORK) || vectors.appends() > MOST_APPENDS_AT_WORK
}
