//! The to-do items that a query means.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::index::View;
use crate::note::{ChecklistItem, Header};
use crate::text::language::Language;
use crate::text::words;

/// The stems of a query's words.
pub struct TodoQuery {
    language: Language,
    stems: Vec<String>,
}

impl TodoQuery {
    pub fn new(query: &str, view: &View) -> Self {
        let language = view.main_language();
        let mut words = words::of(query);
        words.retain(|word| !language.is_stop_word(word));
        let stem = language.stemmer();
        Self {
            stems: words
                .iter()
                .map(|word| stem(word).into_owned())
                .unique()
                .collect(),
            language,
        }
    }

    /// Whether each item is meant. `is_hit` says that a search finds the note for this query.
    ///
    /// A note that is about the query gives all its items, since leaving out a task does more harm
    /// than showing one too many. Any other note gives the items that have the query's words.
    pub fn choose(&self, note: &Header, items: &[ChecklistItem], is_hit: bool) -> Vec<bool> {
        let name = format!("{} {}", note.title, note.folder);
        let in_name = self.words_in(&name);
        let in_item = |item: &ChecklistItem| self.words_in(&format!("{name} {}", item.text));
        let counts = items.iter().map(in_item).collect_vec();
        let least = match is_hit {
            true if in_name == 0 && counts.iter().any(|count| *count > 0) => 1,
            true => 0,
            false => self.stems.len().max(1),
        };
        counts.iter().map(|count| *count >= least).collect()
    }

    fn words_in(&self, text: &str) -> usize {
        let stem = self.language.stemmer();
        let own: FxHashSet<String> = words::all(text)
            .map(|word| stem(&word.text).into_owned())
            .collect();
        self.stems.iter().filter(|stem| own.contains(*stem)).count()
    }
}
