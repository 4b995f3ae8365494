//! What the next sync will do, as far as the caller may know it.

use super::Library;
use crate::base::error::{Error, Result};
use crate::index::View;
use crate::model::Manifest;
use crate::note::Header;
use crate::store::StoredNote;

pub struct Pending {
    pub model: &'static Manifest,
    /// The index as it is, if there is a usable one.
    pub view: Option<View>,
    pub added: Vec<Header>,
    pub changed: Vec<Header>,
    /// Notes that are leaving the index are counted and never named: they may have been excluded.
    pub removed: usize,
    /// Why the notes of IMAP and Exchange accounts could not be read.
    pub mail_error: Option<Error>,
}

impl Library {
    /// Starts no work.
    pub fn pending(&self) -> Result<Pending> {
        let (index_settings, synced, plan) = self.syncer.pending()?;
        let indexed = |id: &str| {
            let commit = &synced.as_ref()?.commit;
            Some(&commit.record(commit.number_of(id)?).header)
        };
        let scope = self.current_scope();
        let may_read = |note: &&Header| scope.may_read(&note.folder);
        // Without its body, nothing shows whether a note has a tag that hides it.
        let header = |note: &StoredNote| Header {
            title: if note.is_unfetched() {
                String::new()
            } else {
                note.header.title.clone()
            },
            ..note.header.clone()
        };
        let coming = plan
            .put
            .iter()
            .filter(|note| may_read(&&note.header))
            .map(header);
        let (changed, added) = coming.partition(|note| indexed(&note.id).is_some());
        let removed = plan
            .remove
            .iter()
            .filter_map(|id| indexed(id))
            .filter(may_read)
            .count();
        Ok(Pending {
            model: index_settings.model(),
            view: synced.as_ref().map(|synced| self.view_of(synced)),
            added,
            changed,
            removed,

            mail_error: plan.mail_error,
        })
    }
}
