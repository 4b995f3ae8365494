//! The names of a note's folders count as words of the note. They are matched at query time, so a
//! move or a rename changes nothing in the index but the note's record.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::index::{NoteNumber, View};
use crate::text::language::Language;
use crate::text::words;

pub struct FolderWords<'a> {
    view: &'a View,
    /// The ids of the folders whose path has each word.
    folders: FxHashMap<String, Vec<&'a str>>,
}

impl<'a> FolderWords<'a> {
    pub fn new(view: &'a View) -> Self {
        let mut folders = FxHashMap::<String, Vec<&str>>::default();
        // The user did not choose "Notes" or "Recently Deleted".
        for folder in view
            .outline
            .folders
            .iter()
            .filter(|folder| !folder.default && !folder.trash)
        {
            for word in folder.path.0.iter().flat_map(|name| words::all(name)) {
                folders.entry(word.text).or_default().push(&folder.id);
            }
        }
        Self { view, folders }
    }

    /// The notes in folders that have a form of this word, in order.
    pub fn notes(&self, word: &str) -> Vec<NoteNumber> {
        let mut ids = FxHashSet::<&str>::default();
        for (name, folders) in &self.folders {
            if self.is_form_of(word, name) {
                ids.extend(folders);
            }
        }
        if ids.is_empty() {
            return Vec::new();
        }
        let inside = self
            .view
            .notes()
            // A note without any text has no passage for the words to count in.
            .filter(|(_, record)| !record.passages.is_empty())
            .filter(|(_, record)| ids.contains(record.header.folder_id.as_str()));
        inside.map(|(note, _)| note).collect()
    }

    fn is_form_of(&self, word: &str, name: &str) -> bool {
        let has_same_stem = |language: &Language| {
            let stem = language.stemmer();
            stem(word) == stem(name)
        };
        // Stemming is the slow part, and leaves the first letter alone.
        word.chars().next() == name.chars().next()
            && (word == name || self.view.languages.iter().any(has_same_stem))
    }
}
