//! Whether a bridge's middle note is really about each of its ends. Close vectors and a shared word can be chance.

use crate::base::error::Result;
use crate::discover::prose;
use crate::index::{NoteNumber, View};
use crate::model::Reranker;
use crate::search::rerank;

/// A title is less of a question than a query is, so little is asked of its logit.
const LEAST_LOGIT: f32 = -7.0;

pub struct Judge<'a> {
    view: &'a View,
    reranker: &'a Reranker,
}

impl<'a> Judge<'a> {
    pub fn new(view: &'a View, reranker: &'a Reranker) -> Self {
        Self { view, reranker }
    }

    /// The reranker reads each end's title as a query, with the passage of its evidence.
    /// What it cannot read passes.
    pub fn accepts(&self, [a, b, c]: [NoteNumber; 3], evidence: &[String; 2]) -> Result<bool> {
        let (record, text) = (self.view.record(b), self.view.text(b)?);
        let mut pairs = Vec::new();
        for (end, sentence) in [a, c].into_iter().zip(evidence) {
            let title = &self.view.record(end).header.title;
            if rerank::can_read(self.view, b, title, self.reranker) {
                let at = prose::place_of(sentence, &text);
                let passage = record.passages_before(at);
                pairs.push(rerank::pair(record, &text, passage, title, self.reranker)?);
            }
        }
        let logits = self.reranker.logits(&pairs)?;
        Ok(logits.iter().all(|logit| *logit >= LEAST_LOGIT))
    }
}
