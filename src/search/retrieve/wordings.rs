//! The vectors of a query and of the caller's other wordings of it.

use itertools::Itertools;

use crate::base::error::Result;
use crate::index::{Cosines, View};
use crate::math::simd;
use crate::model::Embedder;

#[derive(Default)]
pub struct Meanings {
    pub of_query: Option<Cosines>,
    /// Of the wordings together, so that one odd guess among them counts for little.
    pub of_wordings: Option<Cosines>,
    /// The cosine of the query and the wordings.
    pub agreement: Option<f32>,
}

/// `query` is `None` if its meaning is to have no say.
pub fn compare(
    view: &View,
    embedder: &Embedder,
    query: Option<&str>,
    wordings: &[String],
) -> Result<Meanings> {
    let readable = wordings
        .iter()
        .map(String::as_str)
        .filter(|wording| embedder.model().can_read(wording));
    let texts = query.into_iter().chain(readable).collect_vec();
    if texts.is_empty() {
        return Ok(Meanings::default());
    }
    let mut vectors = embedder.embed_on_cpu(&texts)?.into_iter();
    let of_query = query.and_then(|_| vectors.next());
    let of_wordings = mean(vectors);

    let present = of_query.iter().chain(&of_wordings).map(Vec::as_slice);
    let mut cosines = view.compare(&present.collect_vec())?.into_iter();
    let both = of_query.as_ref().zip(of_wordings.as_ref());
    Ok(Meanings {
        agreement: both.map(|(query, wordings)| simd::dot(query, wordings)),
        of_query: of_query.and_then(|_| cosines.next()),
        of_wordings: cosines.next(),
    })
}

/// Of unit length.
fn mean(vectors: impl Iterator<Item = Vec<f32>>) -> Option<Vec<f32>> {
    let mut sum = vectors.reduce(|mut sum, vector| {
        simd::add(&mut sum, &vector);
        sum
    })?;
    simd::normalise(&mut sum);
    Some(sum)
}
