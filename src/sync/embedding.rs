//! A step of embedding: the chunks that have no vector, newest note first.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use itertools::Itertools;
use parking_lot::Mutex;

use super::cleanup::needs_compaction;
use super::{Backlog, Syncer};
use crate::base::error::Result;
use crate::base::power;
use crate::config::IndexSettings;
use crate::index::{Commit, Line, NoteNumber, Passage, Record, Rows, VectorReader};
use crate::model::{Embedder, ModelCache, on_cores};

/// A text to embed, and the key of its vector.
pub(super) struct Chunk {
    key: u64,
    text: String,
}

/// What has a vector.
#[derive(Clone, Copy)]
enum Piece<'a> {
    Passage(&'a Passage),
    Line(&'a Line),
}

impl Piece<'_> {
    fn key(self) -> u64 {
        match self {
            Self::Passage(passage) => passage.key,
            Self::Line(line) => line.key,
        }
    }
}

/// How soon a search is likely to need a vector.
#[derive(Clone, Copy, PartialEq)]
enum Priority {
    Body,
    Attachment,
    Line,
    Trash,
}

impl Priority {
    const IN_ORDER: [Self; 4] = [Self::Body, Self::Attachment, Self::Line, Self::Trash];

    fn of(record: &Record, piece: Piece) -> Self {
        match piece {
            _ if record.header.trashed => Self::Trash,
            Piece::Passage(passage) if passage.part == 0 => Self::Body,
            Piece::Passage(_) => Self::Attachment,
            Piece::Line(_) => Self::Line,
        }
    }
}

impl Syncer {
    /// Embeds on `cores` threads until `deadline`, or until someone needs the lock for text.
    pub fn embed(
        &self,
        index_settings: &IndexSettings,
        models: &ModelCache,
        cores: usize,
        deadline: Instant,
    ) -> Result<Backlog> {
        let model = index_settings.model();
        let Some(commit) = self.current(index_settings)? else {
            return Ok(Backlog::Empty);
        };
        let reader = self.index.vector_reader(&commit, model);
        if is_done(&reader) {
            return Ok(Backlog::Empty);
        }
        let coverage = reader.coverage(|_| true);
        // It would keep the old vectors in memory through a rewrite.
        drop(reader);
        // Loading is slow, so it comes before the lock.
        let embedder = (!coverage.is_complete())
            .then(|| models.get_for_batches(model, coverage.missing()))
            .transpose()?;

        let Some(lock) = self.index.try_lock()? else {
            return Ok(Backlog::Blocked);
        };
        let Some(commit) = self.current(index_settings)? else {
            return Ok(Backlog::Empty);
        };
        self.compact_vectors(&lock, model, &commit)?;
        if let Some(embedder) = embedder {
            let reader = self.index.vector_reader(&commit, model);
            let chunks = missing_chunks(&commit, &reader);
            let must_stop = || Instant::now() >= deadline || lock.is_wanted();
            let rows = embed_until(&embedder, chunks, cores, must_stop)?;
            let count = rows.keys.len();
            if count > 0 {
                self.index.add_vectors(&lock, model, rows)?;
                self.embedded.fetch_add(count, Relaxed);
            }
        }
        if is_done(&self.index.vector_reader(&commit, model)) {
            Ok(Backlog::Empty)
        } else {
            Ok(Backlog::Pending)
        }
    }
}

pub(super) fn is_done(reader: &VectorReader) -> bool {
    reader.coverage(|_| true).is_complete() && !needs_compaction(reader)
}

/// The chunks that have no vector, in the order of their use to a search.
pub(super) fn missing_chunks<'a>(
    commit: &'a Commit,
    reader: &'a VectorReader,
) -> impl Iterator<Item = Result<Chunk>> + Send + 'a {
    let pieces = Priority::IN_ORDER
        .into_iter()
        .flat_map(|priority| missing_pieces(commit, reader, priority))
        .unique_by(|(_, piece)| piece.key());
    // A note's pieces come together, so its text is read once for them all.
    let mut open_note = None;
    let mut note_text = String::new();
    pieces.map(move |(note, piece)| {
        if open_note != Some(note) {
            note_text = commit.text(note)?;
            open_note = Some(note);
        }
        let text = match piece {
            Piece::Passage(passage) => commit.record(note).chunk(passage, &note_text),
            Piece::Line(line) => note_text[line.span()].to_owned(),
        };
        Ok(Chunk {
            key: piece.key(),
            text,
        })
    })
}

fn missing_pieces<'a>(
    commit: &'a Commit,
    reader: &'a VectorReader,
    priority: Priority,
) -> impl Iterator<Item = (NoteNumber, Piece<'a>)> {
    commit.notes().flat_map(move |(note, record)| {
        let passages = record.passages.iter().map(Piece::Passage);
        let lines = record.lines.iter().map(Piece::Line);
        passages
            .zip(reader.passage_rows(note))
            .chain(lines.zip(reader.line_rows(note)))
            .filter(|(piece, _)| piece.key() != Passage::NO_VECTOR)
            .filter(move |(piece, row)| row.is_none() && Priority::of(record, *piece) == priority)
            .map(move |(piece, _)| (note, piece))
    })
}

pub(super) fn embed_until(
    embedder: &Embedder,
    chunks: impl Iterator<Item = Result<Chunk>> + Send,
    cores: usize,
    must_stop: impl Fn() -> bool + Sync,
) -> Result<Rows> {
    let plan = embedder.batch_plan(cores);
    let chunks = Mutex::new(chunks);
    let rows = Mutex::new(Rows::default());
    let work = || -> Result<()> {
        if embedder.model().is_deep() {
            power::lower_priority();
        }
        loop {
            let batch: Vec<Chunk> = chunks.lock().by_ref().take(plan.size).try_collect()?;
            if batch.is_empty() {
                return Ok(());
            }
            let texts = batch.iter().map(|chunk| chunk.text.as_str()).collect_vec();
            let vectors = embedder.embed(&texts)?;
            let mut rows = rows.lock();
            for (chunk, vector) in batch.iter().zip(&vectors) {
                rows.push(chunk.key, vector);
            }
            if must_stop() {
                return Ok(());
            }
        }
    };
    on_cores(plan.threads, work)?;
    Ok(rows.into_inner())
}
