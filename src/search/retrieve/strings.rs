//! Which notes hold the query's exact strings.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::exact::{self, Run};
use super::terms::Term;
use crate::base::error::Result;
use crate::index::{NoteNumber, Occurrence, View};
use crate::search::Query;
use crate::text::case::same_name;
use crate::text::words;

const MOST_PHRASES: usize = 16;

#[derive(Clone, Debug, Default)]
pub struct ExactMatch {
    pub strings: Vec<String>,
    /// The passage that holds the first of them.
    pub passage: Option<usize>,
    /// The query is the note's title, punctuation included.
    is_title_as_typed: bool,
}

impl ExactMatch {
    /// Of the titles "C" and "C++", the one that is spelled as typed stands higher.
    pub fn tier(&self) -> usize {
        self.strings.len() + usize::from(self.is_title_as_typed)
    }
}

#[derive(Default)]
pub struct ExactStrings {
    pub notes: FxHashMap<NoteNumber, ExactMatch>,
    /// Where their words stand, in order.
    pub words: Vec<Occurrence>,
    /// Identifiers that a note splits otherwise than the query does, so no word of the query finds them.
    pub respelled: Vec<Term>,
}

impl ExactStrings {
    pub fn find(view: &View, query: &Query) -> Result<Self> {
        let mut found = Self::default();
        for phrase in query.phrases.iter().unique().take(MOST_PHRASES) {
            found.add(view, phrase, &exact::phrase(view, &words::of(phrase))?);
        }
        for identifier in exact::identifiers(&query.text) {
            let (runs, is_decisive) = identifier.find(view)?;
            if is_decisive {
                found.add(view, &identifier.text, &runs);
            }
            let typed_words = words::count(&identifier.text);
            let respelled = runs.iter().filter(|run| run.words != typed_words);
            let occurrences = respelled.map(|run| run.start).collect_vec();
            if !occurrences.is_empty() {
                found.respelled.push(Term::extra(1.0, occurrences));
            }
        }
        found.words.sort_unstable();
        Ok(found)
    }

    fn add(&mut self, view: &View, string: &str, runs: &[Run]) {
        for first in runs
            .iter()
            .map(|run| run.start)
            .dedup_by(|a, b| a.note == b.note)
        {
            let held = self.notes.entry(first.note).or_default();
            held.strings.push(string.to_owned());
            held.passage
                .get_or_insert(view.record(first.note).passage_at(first.position));
        }
        for run in runs {
            let positions = run.start.position..run.start.position + run.words;
            self.words.extend(positions.map(|position| Occurrence {
                position,
                ..run.start
            }));
        }
    }
}

pub fn add_titles(
    notes: &mut FxHashMap<NoteNumber, ExactMatch>,
    view: &View,
    query: &str,
) -> Result<()> {
    for note in exact::titled(view, query)? {
        let held = notes.entry(note).or_default();
        held.strings.push("title".into());
        held.is_title_as_typed = same_name(&view.record(note).header.title, query);
    }
    Ok(())
}
