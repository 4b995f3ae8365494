//! The second step: what matches by its words, by its meaning, or exactly.

mod exact;
mod folders;
mod keyword;
mod semantic;
mod strings;
mod terms;
mod wordings;

pub use keyword::{KeywordMatch, Matched};
pub use semantic::SemanticMatch;
pub use strings::ExactMatch;
pub use terms::Correction;

use std::panic::resume_unwind;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use self::folders::FolderWords;
use self::strings::ExactStrings;
use self::terms::Vocabulary;
use super::{Clues, Grain, Mode, Query, Request};
use crate::base::error::Result;
use crate::index::{Cosines, NoteNumber, Occurrence, View};

#[derive(Default)]
pub struct Retrieved {
    pub by_query: Found,
    /// By the caller's other wordings, taken together.
    pub by_wordings: Option<Found>,
    /// The cosine of the query and the wordings.
    pub agreement: Option<f32>,
    /// The probability that the wordings lead to the answer, once the scorer has said.
    pub aptness: f64,
    /// In semantic mode the words have no vote. They still say how convincing a hit is.
    pub ranks_by_words: bool,
    pub exact: FxHashMap<NoteNumber, ExactMatch>,
    /// Where the words of the exact strings stand, in order.
    pub exact_words: Vec<Occurrence>,
    pub corrections: Vec<Correction>,
}

/// What one text finds. Each list is in the order of the notes and their passages.
#[derive(Default)]
pub struct Found {
    pub keyword: Vec<KeywordMatch>,
    pub semantic: Vec<SemanticMatch>,
    /// By the deep model, which reads the query alone: the wordings gain nothing from it.
    pub deep: Vec<SemanticMatch>,
    pub words: Vec<Matched>,
    pub cosines: Option<Cosines>,
}

impl Retrieved {
    pub fn trusts_wordings(&self) -> bool {
        self.aptness >= 0.5
    }

    /// What the query found, and what the wordings did if they are trusted.
    fn all(&self) -> impl Iterator<Item = &Found> {
        let wordings = self.by_wordings.iter().filter(|_| self.trusts_wordings());
        [&self.by_query].into_iter().chain(wordings)
    }

    pub fn cosines(&self) -> impl Iterator<Item = &Cosines> {
        self.all().filter_map(|found| found.cosines.as_ref())
    }

    pub fn clues(&self) -> Clues<'_> {
        Clues {
            cosines: self.cosines().collect(),
            words: self.all().flat_map(|found| &found.words).collect(),
        }
    }
}

impl Found {
    fn with_meaning(self, view: &View, cosines: Option<Cosines>, grain: Grain) -> Self {
        let matches = |cosines| semantic::matches(view, cosines, grain);
        Self {
            semantic: cosines.as_ref().map(matches).unwrap_or_default(),
            cosines,
            ..self
        }
    }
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
    let Request { also, grain, .. } = *request;
    let embedder = request.embedder.filter(|_| request.mode != Mode::Keyword);
    let ranks_by_words = request.mode != Mode::Semantic || embedder.is_none();
    let vocabulary = Vocabulary {
        view,
        library,
        embedder,
        folders: FolderWords::new(view),
    };
    let mut terms = vocabulary.terms(&query.text)?;
    let corrected = terms.corrected(&query.text);
    let corrections = std::mem::take(&mut terms.corrections);

    let mut strings = ExactStrings::default();
    let by_words = || -> Result<_> {
        if ranks_by_words {
            strings = ExactStrings::find(view, query)?;
            terms.terms.append(&mut strings.respelled);
        }
        let of_wordings = vocabulary.terms_as_written(&also.join("\n"))?;
        Ok([terms.terms, of_wordings].map(|terms| keyword::find(view, terms, grain)))
    };
    let by_meaning = || {
        let Some(embedder) = embedder else {
            return Ok(Default::default());
        };
        // Vectors of a script that the model cannot read are noise, and get no say beside the words.
        let has_say = !ranks_by_words || embedder.model().can_read(&query.text);
        wordings::compare(view, embedder, has_say.then_some(corrected.trim()), also)
    };
    let by_depth = || match request.deep.filter(|_| embedder.is_some()) {
        Some(deep) => semantic::deep_matches(view, deep, corrected.trim(), grain),
        None => Ok(Vec::new()),
    };
    let (words, meanings, deep) = std::thread::scope(|scope| {
        let words = scope.spawn(by_words);
        // On this thread, which has the models' buffers from the query before.
        let (meanings, deep) = (by_meaning(), by_depth());
        let words = words.join().unwrap_or_else(|panic| resume_unwind(panic));
        (words, meanings, deep)
    });

    let ([by_query, by_wordings], meanings) = (words?, meanings?);
    Ok(Retrieved {
        by_query: Found {
            deep: deep?,
            ..by_query.with_meaning(view, meanings.of_query, grain)
        },
        by_wordings: (!also.is_empty())
            .then(|| by_wordings.with_meaning(view, meanings.of_wordings, grain)),
        agreement: meanings.agreement,
        aptness: 0.0,
        ranks_by_words,
        exact: strings.notes,
        exact_words: strings.words,
        corrections,
    })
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
    let mut notes = FolderWords::new(view).notes(word);
    let forms = terms::forms(view, word)?;
    notes.extend(
        view.occurrences(forms.iter().map(String::as_str))?
            .iter()
            .map(|at| at.note),
    );
    Ok(notes.into_iter().sorted().dedup().collect())
}
