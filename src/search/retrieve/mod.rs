//! The second stage: the notes that match by their words, by their meaning, or exactly.

mod exact;
mod folders;
mod keyword;
mod semantic;
mod strings;
mod terms;

pub use keyword::KeywordMatch;
pub use semantic::SemanticMatch;
pub use strings::ExactMatch;
pub use terms::Correction;

use std::panic::resume_unwind;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use self::folders::FolderWords;
use self::strings::ExactStrings;
use self::terms::Vocabulary;
use super::{Mode, Query, Request};
use crate::base::error::Result;
use crate::index::{NoteNumber, Occurrence, View};
use crate::model::Embedder;

#[derive(Default)]
pub struct Retrieved {
    /// In the order of their notes.
    pub keyword: Vec<KeywordMatch>,
    /// In semantic mode the words make no list. They still say how convincing a hit is.
    pub ranks_by_words: bool,
    /// In the order of their notes.
    pub semantic: Vec<SemanticMatch>,
    pub exact: FxHashMap<NoteNumber, ExactMatch>,
    pub corrections: Vec<Correction>,
    /// Where the query's words stand, each list in order.
    pub matched: Vec<Vec<Occurrence>>,
}

/// `view` is the notes searched, and `library` all notes of the caller.
pub fn candidates(
    view: &View,
    library: &View,
    query: &Query,
    request: &Request,
) -> Result<Retrieved> {
    let mut retrieved = if query.is_listing {
        Retrieved::default()
    } else {
        by_topic(view, library, query, request)?
    };
    if !query.typed.trim().is_empty() && request.mode != Mode::Semantic {
        strings::add_titles(&mut retrieved.exact, view, &query.typed)?;
    }
    Ok(retrieved)
}

fn by_topic(view: &View, library: &View, query: &Query, request: &Request) -> Result<Retrieved> {
    let embedder = request.embedder.filter(|_| request.mode != Mode::Keyword);
    let ranks_by_words = request.mode != Mode::Semantic || embedder.is_none();
    let vocabulary = Vocabulary {
        view,
        library,
        embedder,
        folders: FolderWords::new(view, embedder),
    };
    let mut terms = vocabulary.terms(&query.text)?;
    let corrected = terms.corrected(&query.text);
    // Vectors of a script that the model cannot read are noise, and get no say beside the words.
    let embedder =
        embedder.filter(|embedder| !ranks_by_words || embedder.model().can_read(&query.text));

    let mut strings = ExactStrings::default();
    let by_words = || -> Result<_> {
        if ranks_by_words {
            strings = ExactStrings::find(view, query)?;
            terms.terms.append(&mut strings.respelled);
        }
        Ok(keyword::matches(view, &terms.terms))
    };
    let (keyword, semantic) = std::thread::scope(|scope| {
        let keyword = scope.spawn(by_words);
        // On this thread, which has the model's buffers from the query before.
        let semantic = embedder.map(|embedder| semantic::matches(view, embedder, corrected.trim()));
        (
            keyword.join().unwrap_or_else(|panic| resume_unwind(panic)),
            semantic,
        )
    });

    let mut matched = terms
        .terms
        .into_iter()
        .map(|term| term.occurrences)
        .collect_vec();
    matched.push(strings.words);
    Ok(Retrieved {
        keyword: keyword?,
        ranks_by_words,
        semantic: semantic.transpose()?.unwrap_or_default(),
        exact: strings.notes,
        corrections: terms.corrections,
        matched,
    })
}

/// For each passage of one note: its BM25 among the note's passages, and its cosine if it has a vector.
pub fn passages(
    library: &View,
    note: NoteNumber,
    query: &str,
    embedder: Option<&Embedder>,
) -> Result<(Vec<f32>, Vec<Option<f32>>)> {
    let view = &library.with_only(|other| other == note);
    let vocabulary = Vocabulary {
        view,
        library,
        embedder,
        folders: FolderWords::new(view, None),
    };
    let terms = vocabulary.terms(query)?;
    let by_words = keyword::passage_scores(view, view.record(note), &terms.terms);
    let mut by_meaning = vec![None; by_words.len()];
    if let Some(embedder) = embedder.filter(|embedder| embedder.model().can_read(query)) {
        let vector = embedder.embed_query(terms.corrected(query).trim())?;
        view.compare(&vector, |_, cosines| by_meaning = cosines.collect())?;
    }
    Ok((by_words, by_meaning))
}

/// The notes that have these words in a row, and how often.
pub fn phrase_counts(view: &View, words: &[String]) -> Result<Vec<(NoteNumber, u32)>> {
    let notes = exact::phrase(view, words)?
        .into_iter()
        .map(|run| run.start.note);
    Ok(notes
        .dedup_with_count()
        .map(|(count, note)| (note, count as u32))
        .collect())
}

/// The notes that have this one word in any form, or else these words in a row. In order.
pub fn holders(view: &View, words: &[String]) -> Result<Vec<NoteNumber>> {
    let [word] = words else {
        return Ok(phrase_counts(view, words)?
            .into_iter()
            .map(|(note, _)| note)
            .collect());
    };
    let mut notes = FolderWords::new(view, None).notes(word)?;
    let forms = terms::forms(view, word)?;
    notes.extend(
        view.occurrences(forms.iter().map(String::as_str))?
            .iter()
            .map(|at| at.note),
    );
    Ok(notes.into_iter().sorted().dedup().collect())
}
