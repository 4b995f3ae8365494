//! The passages and lines that are closest in meaning.

use crate::base::error::Result;
use crate::index::{Cosines, NoteNumber, Record, View};
use crate::model::Embedder;
use crate::search::Grain;

#[derive(Clone, Copy, Debug)]
pub struct SemanticMatch {
    pub note: NoteNumber,
    pub passage: usize,
    pub cosine: f32,
    /// The closest line, if it is closer than the passage.
    pub line: Option<CloseLine>,
}

#[derive(Clone, Copy, Debug)]
pub struct CloseLine {
    /// The passage that holds it.
    pub passage: usize,
    pub cosine: f32,
}

impl SemanticMatch {
    pub fn cosine_with_lines(&self) -> f32 {
        self.line.map_or(self.cosine, |line| line.cosine)
    }
}

/// One for each note or passage that has a vector, in order.
pub fn matches(view: &View, cosines: &Cosines, grain: Grain) -> Vec<SemanticMatch> {
    let mut matches = Vec::new();
    for (note, record) in view.notes() {
        let mut own = of_passages(note, record, cosines);
        own.retain(|found| grain.takes(record, found.passage));
        match grain {
            Grain::Notes => matches.extend(closest(&own)),
            Grain::Passages { .. } => matches.extend(own),
        }
    }
    matches
}

/// It leaves out a note that the model has read only in part, since the rest may be what answers.
pub fn deep_matches(
    view: &View,
    deep: &Embedder,
    query: &str,
    grain: Grain,
) -> Result<Vec<SemanticMatch>> {
    if !deep.model().can_read(query) {
        return Ok(Vec::new());
    }
    let cosines = view.compare_deep(&deep.embed_query(query)?)?;
    let mut matches = matches(view, &cosines, grain);
    matches.retain(|found| cosines.has_every_passage(found.note));
    Ok(matches)
}

fn of_passages(note: NoteNumber, record: &Record, cosines: &Cosines) -> Vec<SemanticMatch> {
    let without_lines = |(passage, cosine)| SemanticMatch {
        note,
        passage,
        cosine,
        line: None,
    };
    let mut matches: Vec<_> = cosines.passages(note).map(without_lines).collect();
    for (line, cosine) in cosines.lines(note) {
        let passage = record.passages_before(record.lines[line].start as usize);
        if let Ok(at) = matches.binary_search_by_key(&passage, |found| found.passage)
            && cosine > matches[at].cosine_with_lines()
        {
            matches[at].line = Some(CloseLine { passage, cosine });
        }
    }
    matches
}

/// The closest passage, with the closest line of any.
fn closest(passages: &[SemanticMatch]) -> Option<SemanticMatch> {
    // Of equals, `max_by` takes the last.
    let passages = || passages.iter().rev();
    let best = *passages().max_by(|a, b| a.cosine.total_cmp(&b.cosine))?;
    let line = passages()
        .filter_map(|found| found.line)
        .filter(|line| line.cosine > best.cosine)
        .max_by(|a, b| a.cosine.total_cmp(&b.cosine));
    Some(SemanticMatch { line, ..best })
}
