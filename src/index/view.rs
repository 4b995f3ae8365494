//! One commit, as one caller may see it. Search and tools reach notes through nothing else, so a
//! folder scope is enforced here and only here.

use std::collections::BTreeSet;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::concealed::{Concealed, ConcealedNote};
use super::{
    Commit, Completion, Cosines, Coverage, Embeddings, Index, NoteNumber, Occurrence, Record,
    VectorReader,
};
use crate::base::error::Result;
use crate::model::Manifest;
use crate::note::{FolderPath, Outline};
use crate::secrets::Values;
use crate::text::language::{Detected, Guess, Language};

#[derive(Clone)]
pub struct View {
    index: Arc<Index>,
    commit: Arc<Commit>,
    visible: Vec<bool>,
    detected: Detected,
    concealed: Option<Arc<Concealed>>,
    pub outline: Outline,
    pub model: &'static Manifest,
    /// Those that are detected, unless the settings name others.
    pub languages: Vec<Language>,
    /// Why results may be incomplete.
    pub warnings: Vec<String>,
    /// Notes that iCloud has yet to download.
    pub not_downloaded: usize,
}

impl View {
    /// An empty `scope` is the whole library. `withheld` holds the ids of notes, folders and accounts
    /// that are in the commit but must not be shown.
    pub fn new(
        index: Arc<Index>,
        commit: Arc<Commit>,
        model: &'static Manifest,
        scope: &[FolderPath],
        withheld: &FxHashSet<String>,
    ) -> Self {
        let is_visible = |record: &Record| {
            let is_withheld = !withheld.is_empty() && withheld.contains(&record.header.id);
            record.header.folder.is_in_scope(scope) && !is_withheld
        };
        let visible: Vec<bool> = commit.records().map(is_visible).collect();
        let detected = commit.detect_languages(&visible);
        Self {
            index,
            outline: visible_outline(&commit.state.outline, scope, withheld),
            commit,
            visible,
            model,
            languages: detected.languages.clone(),
            detected,
            concealed: None,
            warnings: Vec::new(),
            not_downloaded: 0,
        }
    }

    /// With filler in place of every secret, which no word and no vector then finds.
    pub fn concealing(self) -> Result<Self> {
        let concealed = self.with_vector_reader(|reader| reader.concealed(self.model))?;
        Ok(Self {
            concealed: Some(concealed),
            ..self
        })
    }

    pub fn conceals(&self) -> bool {
        self.concealed.is_some()
    }

    /// What this view conceals of a note, to be covered in whatever else is read of it.
    pub fn concealed_in(&self, note: NoteNumber) -> Option<&Values> {
        Some(&self.concealed_note(note)?.values)
    }

    fn concealed_note(&self, note: NoteNumber) -> Option<&ConcealedNote> {
        self.concealed.as_ref()?.notes.get(&note)
    }

    /// The secrets of each note that has any, by its id.
    pub fn secrets(&self) -> Result<Vec<(String, Vec<String>)>> {
        let all = self.with_all_vectors(|reader| reader.secrets(self.model))?;
        let own = all.iter().filter(|(note, _)| self.has(**note));
        Ok(own
            .map(|(note, secrets)| (self.record(*note).header.id.clone(), secrets.clone()))
            .collect())
    }

    /// The notes of this view that pass a test. It counts only its own notes, but keeps the
    /// languages of the scope, so that a filter does not change how a query is understood.
    pub fn narrowed(&self, keep: impl Fn(&Record) -> bool) -> Self {
        self.with_only(|note| keep(self.record(note)))
    }

    /// As `narrowed`, by the notes' numbers.
    pub fn with_only(&self, keep: impl Fn(NoteNumber) -> bool) -> Self {
        let notes = (0..self.visible.len()).map(NoteNumber::new);
        Self {
            visible: notes.map(|note| self.has(note) && keep(note)).collect(),
            ..self.clone()
        }
    }

    /// Newest first.
    pub fn notes(&self) -> impl Iterator<Item = (NoteNumber, &Record)> {
        let own = self.commit.notes().filter(|(note, _)| self.has(*note));
        own.map(|(note, record)| {
            (
                note,
                self.concealed_note(note).map_or(record, |own| &own.record),
            )
        })
    }

    pub fn has(&self, note: NoteNumber) -> bool {
        self.visible[note.index()]
    }

    pub fn has_trashed(&self) -> bool {
        self.notes().any(|(_, record)| record.header.trashed)
    }

    /// Note numbers come from this view, so a hidden one is a bug.
    pub fn record(&self, note: NoteNumber) -> &Record {
        assert!(self.has(note), "a note outside the view");
        self.concealed_note(note)
            .map_or(self.commit.record(note), |own| &own.record)
    }

    pub fn text(&self, note: NoteNumber) -> Result<String> {
        assert!(self.has(note), "a note outside the view");
        let text = self.commit.text(note)?;
        Ok(match self.concealed_in(note) {
            Some(values) => values.covered(&text),
            None => text,
        })
    }

    pub fn number_of(&self, id: &str) -> Option<NoteNumber> {
        self.commit.number_of(id).filter(|note| self.has(*note))
    }

    /// The fast order in which to read the text of every note.
    pub fn in_stored_order(&self) -> impl Iterator<Item = NoteNumber> {
        self.commit.in_stored_order().filter(|note| self.has(*note))
    }

    /// Every place where one of the words stands, in order.
    pub fn occurrences<'a>(
        &self,
        words: impl IntoIterator<Item = &'a str>,
    ) -> Result<Vec<Occurrence>> {
        let mut found = Vec::new();
        for word in words {
            self.commit.find(word, &self.visible, &mut found)?;
        }
        if let Some(concealed) = &self.concealed {
            found.retain(|word| !concealed.hides(word));
        }
        // One number sorts faster than a pair.
        let note_then_position =
            |at: &Occurrence| (at.note.index() as u64) << 32 | u64::from(at.position);
        found.sort_unstable_by_key(note_then_position);
        Ok(found)
    }

    pub fn has_word(&self, word: &str) -> Result<bool> {
        Ok(self.count(word, 1)? > 0)
    }

    pub fn notes_with(&self, word: &str) -> Result<usize> {
        self.count(word, usize::MAX)
    }

    fn count(&self, word: &str, enough: usize) -> Result<usize> {
        if !self.conceals() {
            return self.commit.count(word, &self.visible, enough);
        }
        let found = self.occurrences([word])?;
        Ok(found.iter().map(|place| place.note).dedup().count())
    }

    pub fn words_starting(
        &self,
        prefix: &str,
        wanted: impl Fn(&str) -> bool,
    ) -> Result<Vec<String>> {
        let mut words = self.commit.words_starting(prefix)?;
        words.retain(|word| wanted(word));
        self.only_visible(words)
    }

    pub fn words_near(&self, word: &str, edits: u8) -> Result<Vec<String>> {
        self.only_visible(self.commit.words_near(word, edits)?)
    }

    fn only_visible(&self, words: BTreeSet<String>) -> Result<Vec<String>> {
        let mut visible = Vec::new();
        for word in words {
            if self.has_word(&word)? {
                visible.push(word);
            }
        }
        Ok(visible)
    }

    /// The languages of the notes in the caller's scope.
    pub fn detected(&self) -> &Detected {
        &self.detected
    }

    pub fn main_language(&self) -> Language {
        self.languages.first().copied().unwrap_or(Language::ENGLISH)
    }

    /// Whether the note is clearly in another language than English.
    pub fn is_foreign(&self, note: NoteNumber) -> bool {
        !matches!(
            self.commit.guess_language(note),
            Guess::Unclear | Guess::Known(Language::ENGLISH)
        )
    }

    /// The name of the note's language, if that is clearly another than the library's main one.
    pub fn minor_language(&self, note: NoteNumber) -> Option<&'static str> {
        let name = self.commit.guess_language(note).name();
        name.filter(|name| self.detected.names.iter().skip(1).contains(name))
    }

    pub fn synced(&self) -> jiff::Timestamp {
        self.commit.state.synced
    }

    pub fn coverage(&self) -> Coverage {
        self.index
            .vector_reader(&self.commit, self.model)
            .coverage(|note| self.has(note))
    }

    pub fn completion(&self) -> Completion {
        let reader = self.index.vector_reader(&self.commit, self.model);
        reader.completion(|note| self.has(note))
    }

    /// Compares each of the vectors with the whole library, in one pass.
    pub fn compare(&self, vectors: &[&[f32]]) -> Result<Vec<Cosines>> {
        self.with_vector_reader(|reader| Cosines::of(vectors, reader))
    }

    pub fn deep_coverage(&self) -> Coverage {
        self.deep_reader().coverage(|note| self.has(note))
    }

    /// The share of the notes whose every passage has its deep vector.
    pub fn deep_share(&self) -> f32 {
        let reader = self.deep_reader();
        let read = self
            .notes()
            .filter(|(note, _)| reader.has_every_passage(*note));
        read.count() as f32 / self.notes().count().max(1) as f32
    }

    /// As `compare`, for one vector of the deep model.
    pub fn compare_deep(&self, vector: &[f32]) -> Result<Cosines> {
        let attempt = || {
            let mut reader = self.deep_reader();
            if let Some(concealed) = &self.concealed {
                reader = Arc::new(reader.without(&concealed.keys));
            }
            Cosines::of(&[vector], &reader)
        };
        Ok(attempt().or_else(|_| attempt())?.remove(0))
    }

    fn deep_reader(&self) -> Arc<VectorReader> {
        self.index.vector_reader(&self.commit, Manifest::deep())
    }

    /// The mean vector of each note, by its number. Ask it only for notes of this view.
    pub fn means(&self) -> Result<Arc<Embeddings>> {
        self.with_vector_reader(|reader| reader.means())
    }

    /// The vectors of these passages, each a note and its passage's number.
    pub fn passage_vectors(&self, passages: &[(NoteNumber, usize)]) -> Result<Embeddings> {
        assert!(
            passages.iter().all(|(note, _)| self.has(*note)),
            "a note outside the view"
        );
        self.with_vector_reader(|reader| reader.of_passages(passages))
    }

    /// The vectors by which the detector judges the values at these places.
    #[cfg(feature = "bench")]
    pub fn vectors_around(&self, places: &[(NoteNumber, usize)]) -> Result<Embeddings> {
        self.with_vector_reader(|reader| reader.around(places))
    }

    fn with_vector_reader<T>(&self, read: impl Fn(&Arc<VectorReader>) -> Result<T>) -> Result<T> {
        match &self.concealed {
            Some(concealed) => read(&concealed.reader),
            None => self.with_all_vectors(read),
        }
    }

    /// A table that is being streamed can be replaced meanwhile, so a failure gets a second try.
    fn with_all_vectors<T>(&self, read: impl Fn(&Arc<VectorReader>) -> Result<T>) -> Result<T> {
        let attempt = || read(&self.index.vector_reader(&self.commit, self.model));
        attempt().or_else(|_| attempt())
    }

    /// A result that was kept under this name, for this commit or an earlier one.
    pub fn cached<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        self.index.cached(name)
    }

    pub fn cache(&self, name: &str, value: &impl Serialize) -> Result<()> {
        self.index.cache(&self.commit, name, value)
    }
}

fn visible_outline(whole: &Outline, scope: &[FolderPath], withheld: &FxHashSet<String>) -> Outline {
    let mut outline = whole.clone();
    outline
        .folders
        .retain(|folder| !withheld.contains(&folder.id));
    outline
        .accounts
        .retain(|account| !withheld.contains(&account.id));
    if !scope.is_empty() {
        let Outline { accounts, folders } = &mut outline;
        folders.retain(|folder| folder.path.is_in_scope(scope) && !folder.trash);
        accounts.retain(|account| folders.iter().any(|folder| folder.account == account.name));
    }
    outline
}
