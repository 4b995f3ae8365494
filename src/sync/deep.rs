//! A step of the deep model. It embeds outside the lock, which a thread of low priority could hold for long.

use std::time::Instant;

use rustc_hash::FxHashSet;

use super::embedding::{embed_until, is_done, missing_chunks};
use super::{Backlog, Syncer};
use crate::base::error::Result;
use crate::config::IndexSettings;
use crate::index::{Commit, Record, Rows};
use crate::model::{Manifest, ModelCache};

impl Syncer {
    pub fn embed_deep(
        &self,
        index_settings: &IndexSettings,
        models: &ModelCache,
        cores: usize,
        deadline: Instant,
    ) -> Result<Backlog> {
        let model = Manifest::deep();
        let Some(commit) = self.current(index_settings)? else {
            return Ok(Backlog::Empty);
        };
        if is_done(&self.index.vector_reader(&commit, model)) {
            return Ok(Backlog::Empty);
        }
        let Some(_turn) = self.index.try_turn("deep")? else {
            return Ok(Backlog::Blocked);
        };
        let reader = self.index.vector_reader(&commit, model);
        let missing = reader.coverage(|_| true).missing();
        let mut rows = Rows::default();
        if missing > 0 {
            let embedder = models.get_for_batches(model, missing)?;
            let chunks = missing_chunks(&commit, &reader);
            rows = embed_until(&embedder, chunks, cores, || Instant::now() >= deadline)?;
        }
        // It would keep the old vectors in memory through a rewrite.
        drop(reader);
        self.add_deep(index_settings, rows)
    }

    pub(super) fn add_deep(&self, index_settings: &IndexSettings, rows: Rows) -> Result<Backlog> {
        let (model, lock) = (Manifest::deep(), self.index.lock()?);
        let Some(latest) = self.current(index_settings)? else {
            return Ok(Backlog::Empty);
        };
        self.compact_vectors(&lock, model, &latest)?;
        let rows = still_named(rows, &latest);
        if !rows.keys.is_empty() {
            self.index.add_vectors(&lock, model, rows)?;
        }
        Ok(Backlog::Pending)
    }
}

/// A note may have been locked and erased meanwhile. Its vectors must not come back.
fn still_named(rows: Rows, commit: &Commit) -> Rows {
    let named: FxHashSet<u64> = commit.records().flat_map(Record::vector_keys).collect();
    rows.only(|key| named.contains(&key))
}
