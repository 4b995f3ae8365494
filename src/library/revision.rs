//! One number that changes whenever an answer could.

use std::sync::{Arc, Weak};

use super::Library;
use crate::base::digest;
use crate::base::error::Result;
use crate::index::{Vectors, View};
use crate::model::Manifest;
use crate::sync::Synced;

/// Embedding changes the number this often, and once more at its end.
const EMBEDDING_STEPS: usize = 50;

/// Is polled for the number. It looks at the notes only after a sync or new vectors.
pub struct Revisions {
    library: Arc<Library>,
    last: Option<Seen>,
}

/// Weak, so that an open page keeps no old index in memory.
struct Seen {
    synced: Weak<Synced>,
    vectors: Weak<Vectors>,
    digest: u64,
}

impl Revisions {
    pub fn of(library: Arc<Library>) -> Self {
        Self {
            library,
            last: None,
        }
    }

    /// It is a hash of what the caller may see, so a hidden note never changes it.
    pub fn current(&mut self) -> u32 {
        let visible = self.digest().map_err(|error| error.cause);
        digest::of(&(visible, self.library.findings.refreshes())) as u32
    }

    fn digest(&mut self) -> Result<u64> {
        let Library { syncer, models, .. } = &*self.library;
        let synced = syncer.text()?;
        let model = synced.index_settings.model();
        let vectors = syncer.index.vectors(model);
        self.last.take_if(|seen| {
            seen.synced.as_ptr() != Arc::as_ptr(&synced)
                || seen.vectors.as_ptr() != Arc::as_ptr(&vectors)
        });
        let seen = self.last.get_or_insert_with(|| Seen {
            digest: digest_of(&self.library.view_of(&synced)),
            synced: Arc::downgrade(&synced),
            vectors: Arc::downgrade(&vectors),
        });
        let are_here = [model, Manifest::reranker()].map(|model| models.check(model).is_ok());
        Ok(digest::of(&(
            seen.digest,
            are_here,
            models.downloading(model).is_some(),
        )))
    }
}

fn digest_of(view: &View) -> u64 {
    let notes = view.notes().map(|(_, record)| {
        let files = record
            .attachments
            .iter()
            .map(|file| (file.file_key, file.state as u8));
        // The fingerprint covers the header too.
        (record.fingerprint, files.collect::<Vec<_>>())
    });
    let folders = view
        .outline
        .folders
        .iter()
        .map(|folder| (&folder.id, &folder.path, &folder.rule));
    let coverage = view.coverage();
    let embedding_step = EMBEDDING_STEPS * coverage.embedded / coverage.chunks.max(1);
    digest::of(&(
        notes.collect::<Vec<_>>(),
        folders.collect::<Vec<_>>(),
        &view.warnings,
        embedding_step,
    ))
}
