//! Each note's closest passage in meaning.

use crate::base::error::Result;
use crate::index::{NoteNumber, View};
use crate::model::Embedder;

#[derive(Clone, Copy, Debug)]
pub struct SemanticMatch {
    pub note: NoteNumber,
    pub cosine: f32,
    pub passage: usize,
}

/// One for each note that has a vector.
pub fn matches(view: &View, embedder: &Embedder, query: &str) -> Result<Vec<SemanticMatch>> {
    let mut matches = Vec::new();
    view.compare(&embedder.embed_query(query)?, |note, cosines| {
        let embedded = cosines.enumerate().filter_map(|(passage, cosine)| {
            Some(SemanticMatch {
                note,
                cosine: cosine?,
                passage,
            })
        });
        matches.extend(embedded.reduce(|best, next| {
            if next.cosine > best.cosine {
                next
            } else {
                best
            }
        }));
    })?;
    Ok(matches)
}
