//! The vectors, matched to the passages and lines of one commit.

use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Serialize;

use super::concealed::Concealed;
use super::vectors::Wanted;
use super::{Commit, NoteNumber, Passage, Record, Secrets, Vectors, secrets};
use crate::base::error::Result;
use crate::math::simd;
use crate::model::Manifest;
use crate::note::FileState;

/// So that a long PDF colours a note's meaning, and does not replace it.
const ATTACHMENT_PASSAGES_IN_MEAN: usize = 4;

/// How many chunks, passages and lines alike, have their vector.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Coverage {
    pub chunks: usize,
    pub embedded: usize,
}

impl Coverage {
    pub fn missing(self) -> usize {
        self.chunks - self.embedded
    }

    pub fn is_complete(self) -> bool {
        self.embedded == self.chunks
    }
}

/// How far an index has come. Unlike coverage it never falls, since reading a file adds no item.
#[derive(Clone, Copy, Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Completion {
    /// Notes, and attached files with text to read
    pub items: usize,
    pub items_done: usize,
    pub files: usize,
    pub files_done: usize,
}

/// Unit vectors side by side, with zeros in place of one that is not embedded yet.
pub struct Embeddings {
    values: Vec<f32>,
    dimensions: usize,
}

impl Embeddings {
    pub fn get(&self, at: usize) -> Option<&[f32]> {
        let vector = &self.values[at * self.dimensions..][..self.dimensions];
        let is_embedded = vector.iter().any(|value| *value != 0.0);
        is_embedded.then_some(vector)
    }

    pub fn into_values(self) -> Vec<f32> {
        self.values
    }
}

pub struct VectorReader {
    commit: Arc<Commit>,
    pub vectors: Arc<Vectors>,
    /// The row of each vector, in the order of the records' keys.
    rows: Vec<Option<u32>>,
    /// Where each note's vectors start in `rows`, and where the last note's end.
    starts: Vec<usize>,
    means: Mutex<Option<Arc<Embeddings>>>,
    secrets: Mutex<Option<Arc<Secrets>>>,
    concealed: Mutex<Option<Arc<Concealed>>>,
}

impl VectorReader {
    pub(super) fn new(commit: Arc<Commit>, vectors: Arc<Vectors>) -> Self {
        let mut rows = Vec::new();
        let mut starts = vec![0];
        for record in commit.records() {
            rows.extend(record.vector_keys().map(|key| vectors.row(key)));
            starts.push(rows.len());
        }
        Self {
            commit,
            vectors,
            rows,
            starts,
            means: Mutex::default(),
            secrets: Mutex::default(),
            concealed: Mutex::default(),
        }
    }

    pub(super) fn is_of(&self, commit: &Arc<Commit>, vectors: &Arc<Vectors>) -> bool {
        Arc::ptr_eq(&self.commit, commit) && Arc::ptr_eq(&self.vectors, vectors)
    }

    pub fn passage_rows(&self, note: NoteNumber) -> &[Option<u32>] {
        &self.rows(note)[..self.commit.record(note).passages.len()]
    }

    pub fn line_rows(&self, note: NoteNumber) -> &[Option<u32>] {
        &self.rows(note)[self.commit.record(note).passages.len()..]
    }

    fn rows(&self, note: NoteNumber) -> &[Option<u32>] {
        &self.rows[self.starts[note.index()]..self.starts[note.index() + 1]]
    }

    pub fn coverage(&self, counts: impl Fn(NoteNumber) -> bool) -> Coverage {
        let mut coverage = Coverage::default();
        for (note, record) in self.commit.notes().filter(|(note, _)| counts(*note)) {
            let rows = self.rows(note);
            coverage.chunks += rows.len() - record.keyword_passages as usize;
            coverage.embedded += rows.iter().flatten().count();
        }
        coverage
    }

    pub fn completion(&self, counts: impl Fn(NoteNumber) -> bool) -> Completion {
        let mut completion = Completion::default();
        for (note, record) in self.commit.notes().filter(|(note, _)| counts(*note)) {
            let passages = record.passages.iter().zip(self.passage_rows(note));
            let waiting =
                passages.filter(|(own, row)| row.is_none() && own.key != Passage::NO_VECTOR);
            let waiting: FxHashSet<u32> = waiting.map(|(own, _)| own.part).collect();
            let has_every_line = self.line_rows(note).iter().all(Option::is_some);
            completion.items += 1;
            completion.items_done += usize::from(has_every_line && !waiting.contains(&0));
            let files = record.attachments.iter().zip(1..);
            for (file, part) in files.filter(|(file, _)| !file.files.is_empty()) {
                completion.files += 1;
                completion.files_done +=
                    usize::from(file.state != FileState::Pending && !waiting.contains(&part));
            }
        }
        completion.items += completion.files;
        completion.items_done += completion.files_done;
        completion
    }

    pub fn has_every_passage(&self, note: NoteNumber) -> bool {
        let without = self.passage_rows(note).iter().filter(|row| row.is_none());
        without.count() == self.commit.record(note).keyword_passages as usize
    }

    /// The mean of each note's passages, by note number.
    pub(super) fn means(&self) -> Result<Arc<Embeddings>> {
        kept(&self.means, || self.sum_passages())
    }

    fn sum_passages(&self) -> Result<Embeddings> {
        let mut parts = Vec::new();
        for (note, record) in self.commit.notes() {
            let counted = record.body_passages as usize + ATTACHMENT_PASSAGES_IN_MEAN;
            let rows = self.passage_rows(note).iter().take(counted).flatten();
            parts.extend(rows.map(|row| Wanted::new(*row, note.index())));
        }
        self.normalised_sums(parts, self.commit.records().len())
    }

    pub(super) fn secrets(&self, model: &Manifest) -> Result<Arc<Secrets>> {
        kept(&self.secrets, || secrets::find(&self.commit, self, model))
    }

    pub(super) fn concealed(&self, model: &Manifest) -> Result<Arc<Concealed>> {
        kept(&self.concealed, || {
            Concealed::new(&self.commit, self, &*self.secrets(model)?)
        })
    }

    /// As if the vectors with these keys were not there yet.
    pub(super) fn without(&self, keys: &FxHashSet<u64>) -> Self {
        let mut reader = Self::new(self.commit.clone(), self.vectors.clone());
        let all_keys = self.commit.records().flat_map(Record::vector_keys);
        for (row, key) in reader.rows.iter_mut().zip(all_keys) {
            row.take_if(|_| keys.contains(&key));
        }
        reader
    }

    /// For each place in a note's text, the vector of its line, or else that of its passage.
    pub(super) fn around(&self, places: &[(NoteNumber, usize)]) -> Result<Embeddings> {
        let row_at = |(note, at): (NoteNumber, usize)| {
            let record = self.commit.record(note);
            let line = record.lines.partition_point(|line| line.end as usize <= at);
            match record.lines.get(line) {
                Some(own) if own.span().contains(&at) => self.line_rows(note)[line],
                _ => *self.passage_rows(note).get(record.passages_before(at))?,
            }
        };
        let numbered = places.iter().enumerate();
        let parts = numbered.filter_map(|(number, at)| Some(Wanted::new(row_at(*at)?, number)));
        self.normalised_sums(parts.collect(), places.len())
    }

    pub(super) fn of_passages(&self, passages: &[(NoteNumber, usize)]) -> Result<Embeddings> {
        let mut parts = Vec::new();
        for (place, &(note, passage)) in passages.iter().enumerate() {
            if let Some(&Some(row)) = self.passage_rows(note).get(passage) {
                parts.push(Wanted::new(row, place));
            }
        }
        self.normalised_sums(parts, passages.len())
    }

    /// Adds each part to the sum at its place, of `count` sums.
    fn normalised_sums(&self, parts: Vec<Wanted>, count: usize) -> Result<Embeddings> {
        let dimensions = self.vectors.dimensions();
        let mut values = vec![0.0; count * dimensions];
        self.vectors.visit(parts, |place, vector| {
            let sum = &mut values[place * dimensions..][..dimensions];
            simd::add(sum, vector)
        })?;
        values
            .chunks_exact_mut(dimensions)
            .for_each(simd::normalise);
        Ok(Embeddings { values, dimensions })
    }
}

/// Made when it is first asked for.
fn kept<T>(place: &Mutex<Option<Arc<T>>>, make: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
    let mut place = place.lock();
    match &*place {
        Some(value) => Ok(value.clone()),
        None => Ok(place.insert(Arc::new(make()?)).clone()),
    }
}
