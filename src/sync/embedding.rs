//! A step of embedding: the chunks that have no vector, newest note first.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use itertools::Itertools;
use parking_lot::Mutex;

use super::tidy::is_untidy;
use super::{Backlog, Syncer};
use crate::base::error::Result;
use crate::config::IndexSettings;
use crate::index::{Commit, Lock, NoteNumber, Rows, VectorReader};
use crate::model::{Embedder, ModelCache};

impl Syncer {
    /// Embeds on `cores` threads until `deadline`, or until someone needs the lock for text.
    pub fn embed(
        &self,
        index_settings: &IndexSettings,
        models: &ModelCache,
        cores: usize,
        deadline: Instant,
    ) -> Result<Backlog> {
        let state = || {
            Ok(self.current(index_settings)?.map(|commit| {
                (
                    self.index.vector_reader(&commit, index_settings.model()),
                    commit,
                )
            }))
        };
        let is_complete =
            |vector_reader: &VectorReader| vector_reader.coverage(|_| true).is_complete();
        let embedder = match state()? {
            Some((vector_reader, _)) if !is_complete(&vector_reader) => {
                Some(models.get_for_batches(index_settings.model())?)
            }
            Some((vector_reader, _)) if is_untidy(&vector_reader) => None,
            _ => return Ok(Backlog::Empty),
        };
        let Some(lock) = self.index.try_lock()? else {
            return Ok(Backlog::Blocked);
        };
        let Some((_, commit)) = state()? else {
            return Ok(Backlog::Empty);
        };
        self.tidy_vectors(&lock, index_settings, &commit)?;

        if let Some(embedder) = embedder {
            let rows = embed_until(
                &embedder,
                missing(
                    &commit,
                    &self.index.vector_reader(&commit, index_settings.model()),
                ),
                cores,
                deadline,
                &lock,
            )?;
            let count = rows.keys.len();
            if count > 0 {
                self.index
                    .add_vectors(&lock, index_settings.model(), rows)?;
                self.embedded.fetch_add(count, Relaxed);
            }
        }
        let vector_reader = self.index.vector_reader(&commit, index_settings.model());
        Ok(
            if is_complete(&vector_reader) && !is_untidy(&vector_reader) {
                Backlog::Empty
            } else {
                Backlog::Pending
            },
        )
    }
}

/// Keys and chunks in the order of their use to a search: bodies, then attachments, then the trash.
fn missing<'a>(
    commit: &'a Commit,
    vector_reader: &'a VectorReader,
) -> impl Iterator<Item = Result<(u64, String)>> + Send + 'a {
    let passages = move |round: u8| {
        commit
            .records()
            .zip(0..)
            .flat_map(move |(record, note): (_, NoteNumber)| {
                let lacking = record
                    .passages
                    .iter()
                    .zip(vector_reader.rows(note))
                    .filter(|(_, row)| row.is_none());
                let round_of = move |part| {
                    if record.header.trashed {
                        2
                    } else {
                        u8::from(part > 0)
                    }
                };
                lacking
                    .filter(move |(passage, _)| round_of(passage.part) == round)
                    .map(move |(passage, _)| (note, passage))
            })
    };
    let mut open: Option<(NoteNumber, String)> = None;
    (0..3)
        .flat_map(passages)
        .unique_by(|(_, passage)| passage.key)
        .map(move |(note, passage)| {
            let text = match open.take().filter(|(open, _)| *open == note) {
                Some((_, text)) => text,
                None => commit.text(note)?,
            };
            let (_, text) = open.insert((note, text));
            Ok((passage.key, commit.record(note).chunk(passage, text)))
        })
}

fn embed_until(
    embedder: &Embedder,
    chunks: impl Iterator<Item = Result<(u64, String)>> + Send,
    cores: usize,
    deadline: Instant,
    lock: &Lock,
) -> Result<Rows> {
    let (batch_size, threads) = embedder.appetite(cores);
    let (chunks, rows) = (Mutex::new(chunks), Mutex::new(Rows::default()));
    let work = || -> Result<()> {
        loop {
            let batch: Vec<(u64, String)> =
                chunks.lock().by_ref().take(batch_size).try_collect()?;
            if batch.is_empty() {
                return Ok(());
            }
            let vectors =
                embedder.embed(&batch.iter().map(|(_, text)| text.as_str()).collect_vec())?;
            let mut rows = rows.lock();
            batch
                .iter()
                .zip(&vectors)
                .for_each(|((key, _), vector)| rows.push(*key, vector));
            if Instant::now() >= deadline || lock.is_wanted() {
                return Ok(());
            }
        }
    };
    std::thread::scope(|scope| {
        let workers = (0..threads).map(|_| scope.spawn(work)).collect_vec();
        workers.into_iter().try_for_each(|worker| {
            worker
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    })?;
    Ok(rows.into_inner())
}
