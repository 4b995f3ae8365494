//! A query and filters to ranked hits, in stages: understand, retrieve, fuse, rerank, present.

mod fuse;
mod hit;
pub mod literal;
mod present;
mod request;
pub mod rerank;
mod retrieve;
pub mod todos;
mod understand;
pub mod within;

pub use hit::{Explanation, Hit, ListRank};
pub use present::{Outcome, excerpt, snippet};
pub use request::{Mode, Request, Sort};
pub use retrieve::{Correction, phrase_counts};
pub use understand::Query;

use crate::base::error::Result;
use crate::index::View;

/// `library` is all that the caller may see. The request's filters narrow it.
pub fn search(library: &View, request: &Request) -> Result<Outcome> {
    let query = understand::query(request, library)?;
    let view = query.narrow(library, request)?;
    let retrieved = retrieve::candidates(&view, library, &query, request)?;
    let mut hits = fuse::hits(&view, &query, &retrieved, request.now.timestamp());
    if let Some(reranker) = request.reranker {
        rerank::hits(&mut hits, &view, &query, request.sort, reranker)?;
    }
    let order = present::order(&hits, &view, &query, request.sort);
    Ok(Outcome {
        hits: order.into_iter().map(|at| hits[at].clone()).collect(),
        view,
        query,
        corrections: retrieved.corrections,
        matched: retrieved.matched,
    })
}

#[cfg(test)]
mod tests;
