//! What a text sync hands to readers.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::base::error::Error;
use crate::config::IndexSettings;
use crate::index::Commit;
use crate::store::Version;

/// A commit, and how far it can be trusted.
#[derive(Clone)]
pub struct Synced {
    pub commit: Arc<Commit>,
    pub index_settings: IndexSettings,
    /// The ids of what is in the commit but must not be shown.
    pub withheld: FxHashSet<String>,
    pub warnings: Vec<String>,
    /// The folder id of each note that iCloud has yet to download.
    pub not_downloaded: Vec<String>,
    /// Why the commit is behind the store.
    pub failure: Option<Error>,
    pub(super) version: Version,
}

impl Synced {
    pub(super) fn behind(mut self, failure: Error) -> Self {
        let warning = format!("The latest changes may be missing. {failure}");
        self.warnings.push(warning);
        self.failure = Some(failure);
        self
    }
}
