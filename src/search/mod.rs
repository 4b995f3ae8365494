//! A query and filters to ranked hits, in steps: understand, retrieve, fuse, score, newer, present.

pub mod found_line;
mod fuse;
mod hit;
mod line;
pub mod literal;
pub mod newer;
mod present;
mod request;
mod retrieve;
mod score;
pub mod todos;
mod understand;

pub use hit::{Explanation, Hit, ListRank};
pub use line::Clues;
pub use newer::Newer;
pub use present::{Outcome, excerpt, snippet};
pub use request::{Grain, Mode, Request, Sort};
pub use retrieve::{Correction, phrase_counts};
pub use score::{Scorer, rerank};
pub use understand::Query;

use self::retrieve::Retrieved;
use self::score::Field;
use crate::base::error::Result;
use crate::index::{NoteNumber, View};

/// A search under way.
struct Search<'a> {
    /// All that the caller may see, and the notes that are searched.
    library: &'a View,
    view: &'a View,
    query: &'a Query,
    request: &'a Request<'a>,
    retrieved: &'a Retrieved,
}

/// `library` is all that the caller may see. The request's filters narrow it.
pub fn search(library: &View, request: &Request) -> Result<Outcome> {
    let query = understand::query(request, library)?;
    let view = query.narrow(library, request)?;
    let mut retrieved = retrieve::candidates(&view, library, &query, request)?;
    retrieved.aptness = request.scorer.aptness(&retrieved);
    let search = Search {
        library,
        view: &view,
        query: &query,
        request,
        retrieved: &retrieved,
    };
    let mut hits = search.scored_hits()?;
    let has_vectors = retrieved.cosines().next().is_some();
    if let Some(embedder) = request.embedder.filter(|_| has_vectors) {
        newer::weigh(&mut hits, &search, embedder)?;
    }
    Ok(Outcome {
        hits: present::shown(hits, &search),
        view,
        query,
        retrieved,
    })
}

/// The passages of one note that answer a query, best first. Every word of the query is text.
pub fn within(library: &View, note: NoteNumber, request: &Request) -> Result<Vec<Hit>> {
    let (view, query) = (
        library.with_only(|own| own == note),
        Query::plain(request.query),
    );
    let search = Search {
        library,
        view: &view,
        query: &query,
        request,
        retrieved: &retrieve::candidates(&view, library, &query, request)?,
    };
    Ok(present::shown(search.scored_hits()?, &search))
}

impl Search<'_> {
    /// Best first.
    fn scored_hits(&self) -> Result<Vec<Hit>> {
        let mut hits = fuse::hits(self.view, self.query, self.retrieved, self.request);
        if self.query.is_listing {
            for hit in &mut hits {
                hit.is_strong = hit.is_in_period || self.query.period.is_none();
            }
            return Ok(hits);
        }
        let field = Field::new(self.view, self.query, self.retrieved, self.request, &hits);
        for hit in &mut hits {
            score::form_opinions(hit, &field, self.request.scorer);
        }
        score::settle(&mut hits, self);
        if let Some(reranker) = self.request.reranker.filter(|_| !score::is_decided(&hits)) {
            for at in rerank::read(&mut hits, self, reranker)? {
                score::form_opinions(&mut hits[at], &field, self.request.scorer);
            }
            score::settle(&mut hits, self);
        }
        Ok(hits)
    }
}

#[cfg(test)]
mod tests;
