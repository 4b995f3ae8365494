//! The deep model: when it reads the notes, and when a search may use it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Library, Progress, Stage};
use crate::base::error::{Code, Error, Result};
use crate::index::{Coverage, View};
use crate::model::{Embedder, Manifest};
use crate::sync::Backlog;

/// Each step adds a file to the table, and holds no lock meanwhile.
const STEP: Duration = Duration::from_secs(4);
/// From this share of the notes on, it has a say. So an edit does not switch it off.
const ENOUGH_NOTES: f32 = 0.9;

/// How far the deep model is with the notes of a view.
pub struct Depth {
    pub coverage: Coverage,
    pub is_used: bool,
    pub obstacle: Option<Obstacle>,
}

pub enum Obstacle {
    /// It is on its way, or could not be fetched.
    NoModel(Error),
    Battery,
}

impl Library {
    /// It was trained on English alone.
    fn wants_deep(&self, view: &View) -> bool {
        self.settings.deep && view.detected().is_mostly_english()
    }

    /// `None` until it has read enough of the notes. Never waits for a download.
    pub fn deep_embedder(&self, view: &View) -> Option<Arc<Embedder>> {
        let is_ready = self.wants_deep(view) && view.deep_share() >= ENOUGH_NOTES;
        is_ready.then(|| self.models.get(Manifest::deep()).ok())?
    }

    /// `None` where it is not wanted.
    pub fn depth(&self, view: &View) -> Option<Depth> {
        let coverage = self.wants_deep(view).then(|| view.deep_coverage())?;
        let files = self.models.check(Manifest::deep());
        Some(Depth {
            coverage,
            is_used: files.is_ok() && view.deep_share() >= ENOUGH_NOTES,
            obstacle: match files {
                Err(error) if coverage.chunks > 0 => Some(Obstacle::NoModel(error)),
                _ if !coverage.is_complete() && (self.is_on_battery)() => Some(Obstacle::Battery),
                _ => None,
            },
        })
    }

    /// A step of a server's work, which spares a battery.
    pub fn deepen_in_background(&self) -> Result<Backlog> {
        match self.settings.deep && !(self.is_on_battery)() {
            true => self.deepen(),
            false => Ok(Backlog::Empty),
        }
    }

    /// A step of work for the last sync, once the first model has none. A missing model is fetched.
    pub(super) fn deepen(&self) -> Result<Backlog> {
        let (Some(synced), model) = (self.syncer.last(), Manifest::deep()) else {
            return Ok(Backlog::Empty);
        };
        let view = self.view_of(&synced);
        let first = view.coverage();
        if !self.wants_deep(&view) || first.chunks == 0 || !first.is_complete() {
            return Ok(Backlog::Empty);
        }
        if self.models.check(model).is_err() && self.models.download_in_background(model) {
            return Ok(Backlog::Blocked);
        }
        let (settings, deadline) = (&synced.index_settings, Instant::now() + STEP);
        match self
            .syncer
            .embed_deep(settings, &self.models, self.cores, deadline)
        {
            // The first model answers alone, and `depth` says why.
            Err(error) if error.code == Code::ModelUnavailable => Ok(Backlog::Empty),
            outcome => outcome,
        }
    }

    pub(super) fn deep_progress(&self, view: &View) -> Progress {
        let coverage = view.deep_coverage();
        let (stage, done, total) = match self.models.downloading(Manifest::deep()) {
            Some(download) => (Stage::DownloadingDeep, download.received, download.total),
            None => (
                Stage::EmbeddingDeep,
                coverage.embedded as u64,
                coverage.chunks as u64,
            ),
        };
        Progress { stage, done, total }
    }
}
