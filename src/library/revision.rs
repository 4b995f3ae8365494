//! One number that changes whenever an answer could.

use super::Library;
use crate::base::digest;
use crate::base::error::Result;
use crate::model::Manifest;

/// Embedding changes the number this often, and once more at its end.
const EMBEDDING_STEPS: usize = 50;

impl Library {
    /// It is a hash of what the caller may see, so a hidden note never changes it.
    pub fn revision(&self) -> u32 {
        let visible = self.digest_of_view().map_err(|error| error.cause);
        digest::of(&(visible, self.findings.refreshes())) as u32
    }

    fn digest_of_view(&self) -> Result<u64> {
        let view = self.view()?;
        let notes = view.notes().map(|(_, record)| {
            let files = record
                .attachments
                .iter()
                .map(|file| (file.file_key, file.state as u8));
            digest::of(&(
                &record.header,
                record.fingerprint,
                files.collect::<Vec<_>>(),
            ))
        });
        let folders = view
            .outline
            .folders
            .iter()
            .map(|folder| (&folder.id, &folder.path, &folder.rule));
        let coverage = view.coverage();
        let embedding_step = EMBEDDING_STEPS * coverage.embedded / coverage.chunks.max(1);
        let models =
            [view.model, Manifest::reranker()].map(|model| self.models.check(model).is_ok());
        Ok(digest::of(&(
            notes.collect::<Vec<_>>(),
            folders.collect::<Vec<_>>(),
            &view.warnings,
            embedding_step,
            models,
            self.models.downloading(view.model).is_some(),
        )))
    }
}
