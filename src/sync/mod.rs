//! The only writer of the index. Work comes in short steps, each under the lock and each starting
//! from what is on disk, so any process can do the next one and a crash loses one step at most.

mod attachments;
mod chunker;
mod document;
mod embedding;
mod exclusions;
mod plan;
mod text;
mod tidy;

#[cfg(feature = "bench")]
pub use document::Document;
pub use plan::Plan;
pub use text::Synced;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use parking_lot::Mutex;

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
    settings: SettingsFile,
    /// The last text sync. Holding it also keeps two threads from doing the same one.
    last: Mutex<Option<Arc<Synced>>>,
    embedded: AtomicUsize,
    repairs: Mutex<Vec<String>>,
}

/// What a step of background work leaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Backlog {
    Empty,
    /// There is more, but someone else is at it.
    Blocked,
    Pending,
}

impl Syncer {
    pub fn new(settings: &Settings) -> Self {
        let through = settings.through_app.then(|| settings.app.clone());
        // Notes have other ids there, so that source has an index of its own.
        let index_of = |through_app: bool| {
            let key = if through_app {
                std::path::Path::new("/automation")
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
        );
        let settings = settings.file.clone();
        Self {
            store,
            index,
            of_other_source,
            extractor,
            settings,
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
        Ok(self
            .index
            .read(&stamp)?
            .commit()
            .filter(|_| self.index.stamped_model() == Some(stamp.model.clone()))
            .cloned())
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
