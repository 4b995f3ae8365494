//! The only writer of the index. Work comes in short steps, each under the lock and each starting
//! from what is on disk, so any process can do the next one and a crash loses one step at most.

mod attachments;
mod census;
mod chunker;
mod cleanup;
mod deep;
mod document;
mod embedding;
mod exclusions;
mod lines;
mod plan;
mod survey;
mod synced;
mod text;
mod write;

pub use census::{Census, Earlier, Fate};
#[cfg(feature = "bench")]
pub use document::Document;
pub use exclusions::covers as is_excluded;
pub use plan::{Bodies, Plan};
pub use synced::Synced;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use parking_lot::Mutex;

use crate::app::App;
use crate::base::error::Result;
use crate::config::{IndexSettings, Settings, SettingsFile};
use crate::extract::Extractor;
use crate::index::{Commit, Index, Stamp};
use crate::store::Store;
use crate::text::words;

pub struct Syncer {
    pub store: Store,
    pub index: Arc<Index>,
    /// The index of the same notes under the other `source`.
    of_other_source: Option<Index>,
    pub extractor: Extractor,
    settings_file: SettingsFile,
    is_demo: bool,
    /// The last text sync. Holding it also keeps two threads from doing the same one.
    last: Mutex<Option<Arc<Synced>>>,
    embedded: AtomicUsize,
    has_written: AtomicBool,
    repairs: Mutex<Vec<String>>,
}

/// What a step of background work leaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Backlog {
    /// There is nothing more to do.
    Empty,
    /// There is more, but someone else is at it.
    Blocked,
    /// There is more, and the next step can start at once.
    Pending,
}

impl Syncer {
    pub fn new(settings: &Settings, app: &App) -> Self {
        let through = settings.through_app.then(|| app.clone());
        // Notes have other ids there, so that source has an index of its own.
        let index_of = |through_app: bool| {
            let key = if through_app {
                Path::new("/automation")
            } else {
                &settings.store
            };
            Index::new(&settings.data_dir, key, settings.vector_memory)
        };
        let index = Arc::new(index_of(settings.through_app));
        let of_other_source = settings.is_apples.then(|| index_of(!settings.through_app));
        let store = Store::new(
            settings.store.clone(),
            settings.mail_store.clone(),
            through,
            index.folder().join("writes"),
        );
        let extractor = Extractor::new(
            store.folder().to_owned(),
            index.folder().join("extracts"),
            settings.pdf_timeout,
            settings.recognise_text,
        );
        Self {
            store,
            index,
            of_other_source,
            extractor,
            settings_file: settings.file.clone(),
            is_demo: settings.demo,
            has_written: AtomicBool::new(false),
            last: Mutex::default(),
            embedded: AtomicUsize::new(0),
            repairs: Mutex::default(),
        }
    }

    pub fn is_own(&self, index: &Index) -> bool {
        self.of_other_source
            .iter()
            .chain([&*self.index])
            .any(|own| own.folder() == index.folder())
    }

    /// How many chunks this process has embedded.
    pub fn embedded(&self) -> usize {
        self.embedded.load(Relaxed)
    }

    /// Whether this process has written a text sync since it last asked.
    pub fn take_has_written(&self) -> bool {
        self.has_written.swap(false, Relaxed)
    }

    /// What this process has had to rebuild, and why.
    pub fn repairs(&self) -> Vec<String> {
        self.repairs.lock().clone()
    }

    fn report_repair(&self, repair: String) {
        tracing::warn!("{repair}");
        let mut repairs = self.repairs.lock();
        repairs.retain(|earlier| *earlier != repair);
        repairs.push(repair);
    }

    /// The latest commit, if it is one that the settings describe.
    fn current(&self, index_settings: &IndexSettings) -> Result<Option<Arc<Commit>>> {
        let stamp = stamp(index_settings);
        let found = self.index.read(&stamp)?;
        let commit = found.commit().filter(|_| self.has_model_of(index_settings));
        Ok(commit.cloned())
    }

    fn has_model_of(&self, index_settings: &IndexSettings) -> bool {
        self.index.stamped_model() == Some(index_settings.model().id())
    }
}

fn stamp(index_settings: &IndexSettings) -> Stamp {
    Stamp {
        format: Stamp::FORMAT,
        analyzer: words::VERSION,
        chunker: chunker::VERSION,
        model: index_settings.model().id(),
    }
}

#[cfg(test)]
mod tests;
