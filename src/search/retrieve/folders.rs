//! The names of a note's folders count as words of the note. They are matched at query time, so a
//! move or a rename changes nothing in the index but the note's record.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::error::Result;
use crate::index::{NoteNumber, View};
use crate::math::simd;
use crate::model::Embedder;
use crate::text::words;

/// "decided" finds the folder "Decisions", though their stems differ: they start with this many
/// of the same letters, and are this close in meaning.
const SAME_START: usize = 4;
const LEAST_COSINE: f32 = 0.6;

pub struct FolderWords<'a> {
    view: &'a View,
    embedder: Option<&'a Embedder>,
    /// The ids of the folders whose path has each word.
    folders: FxHashMap<String, Vec<&'a str>>,
}

impl<'a> FolderWords<'a> {
    pub fn new(view: &'a View, embedder: Option<&'a Embedder>) -> Self {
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
        Self {
            view,
            embedder,
            folders,
        }
    }

    /// The notes in folders that have a form of this word, in order.
    pub fn notes(&self, word: &str) -> Result<Vec<NoteNumber>> {
        let mut ids = FxHashSet::<&str>::default();
        for (name, folders) in &self.folders {
            if self.is_form_of(word, name)? {
                ids.extend(folders);
            }
        }
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let inside = self
            .view
            .notes()
            .filter(|(_, record)| ids.contains(record.header.folder_id.as_str()));
        Ok(inside.map(|(note, _)| note).collect())
    }

    fn is_form_of(&self, word: &str, name: &str) -> Result<bool> {
        let same_start = word
            .chars()
            .zip(name.chars())
            .take_while(|(a, b)| a == b)
            .count();
        if word == name || same_start < 2 {
            return Ok(word == name);
        }
        for language in &self.view.languages {
            let stem = language.stemmer();
            if stem(word) == stem(name) {
                return Ok(true);
            }
        }
        let Some(embedder) = self.embedder.filter(|_| same_start >= SAME_START) else {
            return Ok(false);
        };
        let vectors = embedder.embed_on_cpu(&[word, name])?;
        Ok(simd::dot(&vectors[0], &vectors[1]) >= LEAST_COSINE)
    }
}
