//! A query and filters to ranked hits, in four stages: understand, retrieve, fuse, present.

mod fuse;
mod hit;
pub mod literal;
mod present;
mod request;
mod retrieve;
mod understand;

pub use hit::{Explanation, Hit, ListRank};
pub use present::{Outcome, snippet};
pub use request::{Mode, Request, Sort};
pub use retrieve::{Correction, phrase_counts};
pub use understand::Query;

use crate::base::error::Result;
use crate::index::View;

/// `library` is all that the caller may see. The request's filters narrow it.
pub fn search(library: &View, request: &Request) -> Result<Outcome> {
    let query = understand::query(request.query, library, request.now);
    let view = query.narrow(library, request)?;
    let retrieved = retrieve::candidates(&view, library, &query, request)?;
    let mut hits = fuse::hits(&view, &query, &retrieved, request.now.timestamp());
    present::order(&mut hits, &view, &query, request.sort);
    Ok(Outcome {
        view,
        hits,
        query,
        corrections: retrieved.corrections,
        matched: retrieved.matched,
    })
}

#[cfg(test)]
mod tests;
