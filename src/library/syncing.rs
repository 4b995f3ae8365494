//! When to sync, and how much.
//!
//! | Who | Text | Vectors and files | A pending erase |
//! |---|---|---|---|
//! | Any call | first, in `Library::view` | | |
//! | A command | | for a second, in `prepare_search` | last, in `finish_call` |
//! | `index-notes` | every note, in `index` | to the end | each round |
//! | A server | as Notes saves, in `follow` | in the background | at once |
//!
//! The deep model's vectors come last: a server makes them in the background, and a command only in `index`.

use std::time::{Duration, Instant};

use super::Library;
use crate::base::error::{Code, Result};
use crate::model::Manifest;
use crate::sync::{Backlog, Synced};

/// How long a command embeds before it answers.
const COMMAND_EMBEDDING: Duration = Duration::from_millis(900);
/// How long it starts on further files, and how long it waits for one.
const COMMAND_READING: Duration = Duration::from_millis(300);
const COMMAND_PATIENCE: Duration = Duration::from_secs(1);
/// The sample takes a few seconds in all, so its first search has time to cover it whole.
const DEMO_SCALE: u32 = 100;
/// The lock is held this long at a time.
pub(super) const STEP: Duration = Duration::from_secs(1);
const PAUSE_WHILE_BLOCKED: Duration = Duration::from_millis(100);

/// How far a long call has come.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Progress {
    pub stage: Stage,
    pub done: u64,
    pub total: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    Reading,
    Downloading,
    Embedding,
    DownloadingDeep,
    EmbeddingDeep,
    Exporting,
    Changing,
}

impl Library {
    pub fn sync_text(&self) -> Result<()> {
        self.syncer.text().map(drop)
    }

    /// Whether the last sync has a note with this id.
    pub fn has_indexed(&self, id: &str) -> bool {
        self.syncer
            .last()
            .is_some_and(|synced| synced.commit.number_of(id).is_some())
    }

    /// Whether the last sync could not be written, so that the store has text which the index lacks.
    pub fn is_index_stuck(&self) -> bool {
        self.syncer
            .last()
            .is_some_and(|synced| synced.failure.is_some())
    }

    /// For a command: opens the model, the vectors and the text side by side, then reads and embeds what is new.
    pub fn prepare_search(&self, by_meaning: bool, reranks: bool) -> Result<()> {
        if !self.is_command {
            return Ok(());
        }
        let model = self.index_settings()?.model();
        let synced = std::thread::scope(|scope| {
            scope.spawn(|| self.syncer.index.vectors(model));
            scope.spawn(|| by_meaning.then(|| self.models.get(model)));
            scope.spawn(|| reranks.then(|| self.reranker()));
            if reranks && self.settings.deep && self.syncer.index.has_vectors_of(Manifest::deep()) {
                scope.spawn(|| self.syncer.index.vectors(Manifest::deep()));
                scope.spawn(|| self.models.get(Manifest::deep()));
            }
            self.syncer.text()
        })?;
        if synced.failure.is_some() {
            return Ok(());
        }
        let scale = if self.settings.demo { DEMO_SCALE } else { 1 };
        let deadline = Instant::now() + scale * COMMAND_READING;
        if let Err(error) =
            self.syncer
                .read_attachments(&synced.index_settings, deadline, scale * COMMAND_PATIENCE)
        {
            tracing::warn!("{error}");
        }
        if by_meaning {
            match self.embed(&synced, scale * COMMAND_EMBEDDING) {
                Err(error) if error.code != Code::ModelUnavailable => tracing::warn!("{error}"),
                _ => {}
            }
        }
        Ok(())
    }

    /// For a command: does a pending erase. The call is done and may have changed a note, so it must
    /// not be reported as failed. The erase then stays pending.
    pub fn finish_call(&self) {
        if !self.is_command {
            return;
        }
        let Some(synced) = self.syncer.last().filter(|synced| synced.failure.is_none()) else {
            return;
        };
        if let Err(error) = self.erase(&synced, self.syncer.take_has_written()) {
            tracing::warn!("Text of locked or removed notes could not be erased yet. {error}");
        }
    }

    /// Looking through the backups takes a pass over the store, so it waits until a note has changed.
    pub(super) fn erase(&self, synced: &Synced, notes_have_changed: bool) -> Result<()> {
        self.syncer.erase(&synced.index_settings)?;
        if notes_have_changed {
            self.prune_backups()?;
        }
        Ok(())
    }

    /// Syncs to the end, or until `go_on` says no. Returns how many chunks this process embedded meanwhile.
    pub fn index(&self, rebuild: bool, go_on: impl Fn(Progress) -> bool) -> Result<usize> {
        let embedded_before = self.syncer.embedded();
        go_on(Progress {
            stage: Stage::Reading,
            done: 0,
            total: 0,
        });
        self.store().refresh();
        let synced = self.syncer.text_in_full(&[], rebuild)?;
        let visible_before = self.view_of(&synced).coverage().embedded;
        drop(synced);
        self.prune_backups()?;
        self.models.allow_retry();
        let mut is_deepening = false;
        loop {
            // Each round also takes in what Notes has saved meanwhile.
            let synced = self.syncer.text()?;
            self.erase(&synced, self.syncer.take_has_written())?;
            let progress = match is_deepening {
                true => self.deep_progress(&self.view_of(&synced)),
                false => self.progress(&synced),
            };
            if !go_on(progress) {
                break;
            }
            let mut backlog = self.work(STEP);
            // A server has a thread for it, and its assistant need not wait.
            if self.is_command && matches!(backlog, Ok(Backlog::Empty)) {
                (backlog, is_deepening) = (self.deepen(), true);
            }
            match backlog {
                Ok(Backlog::Pending) => {}
                Ok(Backlog::Blocked) => std::thread::sleep(PAUSE_WHILE_BLOCKED),
                Ok(Backlog::Empty) => break,
                // Keyword search is up, and every result says why the rest is not.
                Err(error) if error.code == Code::ModelUnavailable => break,
                Err(error) => return Err(error),
            }
        }
        if self.scope.is_whole() {
            return Ok(self.syncer.embedded() - embedded_before);
        }
        // The process also embeds the notes that this caller may not know of.
        Ok(self
            .view()?
            .coverage()
            .embedded
            .saturating_sub(visible_before))
    }

    fn progress(&self, synced: &Synced) -> Progress {
        let completion = self.view_of(synced).completion();
        // The reranker arrives while the notes are embedded, and is only shown if it takes longer.
        let awaited = if completion.items_done == completion.items {
            Manifest::reranker()
        } else {
            synced.index_settings.model()
        };
        if let Some(download) = self.models.downloading(awaited) {
            return Progress {
                stage: Stage::Downloading,
                done: download.received,
                total: download.total,
            };
        }
        Progress {
            stage: Stage::Embedding,
            done: completion.items_done as u64,
            total: completion.items as u64,
        }
    }

    /// About `length` of the slow work for the last sync: vectors, and attached files once no text
    /// waits for them. A missing model is fetched meanwhile.
    pub fn work(&self, length: Duration) -> Result<Backlog> {
        let Some(synced) = self.syncer.last() else {
            return Ok(Backlog::Empty);
        };
        let reranker = self.fetch_reranker(&synced);
        let vectors = self.embed(&synced, length);
        if matches!(vectors, Ok(Backlog::Pending)) {
            return vectors;
        }
        let files = self.work_on_files(&synced, length)?;
        let model = synced.index_settings.model();
        match vectors {
            Err(error) if error.code != Code::ModelUnavailable => Err(error),
            Ok(vectors) => Ok(files.max(vectors).max(reranker)),
            Err(_) if self.models.download_in_background(model) => Ok(files.max(Backlog::Blocked)),
            // The download has ended: either the model is here now, or this is why not.
            Err(_) if files == Backlog::Empty => {
                self.models.check(model).map(|()| Backlog::Pending)
            }
            Err(_) => Ok(files),
        }
    }

    /// Text is recognised last, and by a server not on battery.
    fn work_on_files(&self, synced: &Synced, length: Duration) -> Result<Backlog> {
        let (settings, deadline) = (&synced.index_settings, Instant::now() + length);
        let patience = self.extractor().full_patience();
        match self.syncer.read_attachments(settings, deadline, patience)? {
            Backlog::Empty if self.is_command || !(self.is_on_battery)() => {
                self.syncer.recognise_attachments(settings, deadline)
            }
            backlog => Ok(backlog),
        }
    }

    /// After the embedder, which matters more. After a failure, searches do without it.
    fn fetch_reranker(&self, synced: &Synced) -> Backlog {
        let reranker = Manifest::reranker();
        let is_due = self.settings.rerank
            && self.models.check(reranker).is_err()
            && self.models.check(synced.index_settings.model()).is_ok();
        if is_due && self.models.download_in_background(reranker) {
            Backlog::Blocked
        } else {
            Backlog::Empty
        }
    }

    fn embed(&self, synced: &Synced, length: Duration) -> Result<Backlog> {
        self.syncer.embed(
            &synced.index_settings,
            &self.models,
            self.cores,
            Instant::now() + length,
        )
    }
}
