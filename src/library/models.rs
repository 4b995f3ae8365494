//! The models that a search may use just now. None of this waits for a download.

use std::sync::Arc;

use super::Library;
use crate::base::error::{Code, Result};
use crate::index::View;
use crate::model::{Embedder, Reranker};

impl Library {
    /// `None` while there is no model, or nothing to compare a query with.
    pub fn embedder(&self, view: &View) -> Result<Option<Arc<Embedder>>> {
        if view.coverage().embedded == 0 {
            return Ok(None);
        }
        self.downloaded_embedder(view)
    }

    /// For work that needs no vectors of the notes.
    pub fn downloaded_embedder(&self, view: &View) -> Result<Option<Arc<Embedder>>> {
        match self.models.get(view.model) {
            Err(error) if error.code == Code::ModelUnavailable => Ok(None),
            loaded => loaded.map(Some),
        }
    }

    /// An error says why there is none yet.
    pub fn reranker(&self) -> Result<Arc<Reranker>> {
        self.models.reranker()
    }

    /// For work that does without one in silence.
    pub fn reranker_if_ready(&self) -> Option<Arc<Reranker>> {
        self.settings.rerank.then(|| self.reranker().ok())?
    }
}
