//! Results that were derived from a commit. They quote notes, so an erase removes them all.

use std::cmp::Reverse;
use std::path::PathBuf;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Commit, Index, Lock};
use crate::base::error::Result;
use crate::base::files;

const MOST_KEPT: usize = 24;

impl Index {
    fn cache_folder(&self) -> PathBuf {
        self.folder.join("cache")
    }

    pub(super) fn cached<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        files::read_json(&self.cache_folder().join(name))
    }

    /// Only while `commit` is the latest, or the result could bring back text that was erased since.
    pub(super) fn cache(&self, commit: &Commit, name: &str, value: &impl Serialize) -> Result<()> {
        let Some(_lock) = self.try_lock()? else {
            return Ok(());
        };
        if self.read_meta() != commit.meta {
            return Ok(());
        }
        files::private_folder(&self.cache_folder())?;
        files::write_json(&self.cache_folder().join(name), value)?;
        let mut kept = files::children(&self.cache_folder());
        kept.sort_by_cached_key(|path| {
            Reverse(path.metadata().and_then(|file| file.modified()).ok())
        });
        kept.iter()
            .skip(MOST_KEPT)
            .try_for_each(|path| files::remove(path))
    }

    pub fn clear_cache(&self, _: &Lock) -> Result<()> {
        files::remove(&self.cache_folder())
    }
}
