//! Removes indexes and the log from the data folder.

use super::Library;
use crate::base::error::Result;
use crate::index::Index;

#[derive(Default)]
pub struct Purged {
    pub indexes: usize,
    pub bytes: u64,
    /// The indexes of other stores that stay.
    pub others: usize,
}

impl Library {
    /// Removes this store's index, or with `all` that of every store.
    pub fn purge(&self, all: bool) -> Result<Purged> {
        let mut purged = Purged::default();
        for index in Index::all(&self.settings.data_dir) {
            if all || self.syncer.is_own(&index) {
                purged.indexes += 1;
                purged.bytes += index.bytes_on_disk();
                index.remove(&index.lock()?)?;
            } else {
                purged.others += 1;
            }
        }
        self.remove_log()?;
        Ok(purged)
    }
}
