//! One commit of the text index, open for reading.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use tantivy::postings::Postings;
use tantivy::query::FuzzyTermQuery;
use tantivy::schema::IndexRecordOption;
use tantivy::{DocSet, TERMINATED, Term};

use super::NoteNumber;
use super::record::{Record, State};
use super::schema::{self, TEXT, damaged};
use super::segment::Segment;
use crate::base::error::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Occurrence {
    pub note: NoteNumber,
    pub position: u32,
}

pub struct Commit {
    pub state: State,
    /// The content of tantivy's meta.json, by which we see that this is still the latest commit.
    pub(super) meta: Vec<u8>,
    segments: Vec<Segment>,
    notes: Vec<Entry>,
    by_id: FxHashMap<String, NoteNumber>,
    /// The order in which notes are sampled for their language.
    pub(super) sample_order: OnceLock<Vec<NoteNumber>>,
}

struct Entry {
    record: Arc<Record>,
    segment: usize,
    document: u32,
}

impl Commit {
    /// Segments that `previous` has are neither checked nor parsed again.
    pub(super) fn open(folder: &Path, meta: Vec<u8>, previous: Option<&Self>) -> Result<Self> {
        let index = schema::open(folder).map_err(damaged)?;
        let metas = index.load_metas().map_err(damaged)?;
        let payload = metas.payload.as_deref().unwrap_or_default();
        let state = serde_json::from_str(payload).map_err(damaged)?;
        let known_segments = previous.map_or(&[][..], |previous| &previous.segments);
        let mut segments = Vec::new();
        for meta in &metas.segments {
            let known = known_segments
                .iter()
                .find(|segment| segment.id == meta.id());
            segments.push(Segment::open(folder, &index, meta, known).map_err(damaged)?);
        }

        let notes = newest_first(&segments);
        let mut by_id = FxHashMap::default();
        by_id.reserve(notes.len());
        for (place, entry) in notes.iter().enumerate() {
            let number = NoteNumber::new(place);
            segments[entry.segment].numbers[entry.document as usize] = Some(number);
            by_id.insert(entry.record.header.id.clone(), number);
        }
        Ok(Self {
            state,
            meta,
            segments,
            notes,
            by_id,
            sample_order: OnceLock::new(),
        })
    }

    /// Whether its files are as they were when it was opened.
    pub fn is_intact(&self) -> bool {
        self.segments.iter().all(Segment::is_intact)
    }

    /// Newest first.
    pub fn notes(&self) -> impl Iterator<Item = (NoteNumber, &Record)> {
        let places = self.records().enumerate();
        places.map(|(place, record)| (NoteNumber::new(place), record))
    }

    pub fn records(&self) -> impl ExactSizeIterator<Item = &Record> {
        self.notes.iter().map(|entry| &*entry.record)
    }

    pub fn record(&self, note: NoteNumber) -> &Record {
        &self.notes[note.index()].record
    }

    pub fn number_of(&self, id: &str) -> Option<NoteNumber> {
        self.by_id.get(id).copied()
    }

    pub fn record_of(&self, id: &str) -> Option<&Record> {
        self.number_of(id).map(|note| self.record(note))
    }

    pub fn text(&self, note: NoteNumber) -> Result<String> {
        let entry = &self.notes[note.index()];
        self.segments[entry.segment].text(entry.document)
    }

    /// The notes in the order of their text on disk, which is the fast order to read them all in.
    pub fn in_stored_order(&self) -> impl Iterator<Item = NoteNumber> {
        self.segments
            .iter()
            .flat_map(|segment| segment.numbers.iter().flatten().copied())
    }

    /// Adds each place where the word stands in a wanted note, in no order.
    pub fn find(&self, word: &str, wanted: &[bool], found: &mut Vec<Occurrence>) -> Result<()> {
        let term = Term::from_field_text(TEXT, word);
        let mut positions = Vec::new();
        for segment in &self.segments {
            let Some(mut postings) =
                segment.postings(&term, IndexRecordOption::WithFreqsAndPositions)?
            else {
                continue;
            };
            while postings.doc() != TERMINATED {
                if let Some(note) = segment.wanted_note(postings.doc(), wanted) {
                    postings.positions(&mut positions);
                    let occurrence = |&position| Occurrence { note, position };
                    found.extend(positions.iter().map(occurrence));
                }
                postings.advance();
            }
        }
        Ok(())
    }

    /// How many of the wanted notes have the word, counting no further than `enough`.
    pub fn count(&self, word: &str, wanted: &[bool], enough: usize) -> Result<usize> {
        let term = Term::from_field_text(TEXT, word);
        let mut count = 0;
        for segment in &self.segments {
            let Some(mut postings) = segment.postings(&term, IndexRecordOption::Basic)? else {
                continue;
            };
            while postings.doc() != TERMINATED && count < enough {
                if segment.wanted_note(postings.doc(), wanted).is_some() {
                    count += 1;
                }
                postings.advance();
            }
        }
        Ok(count)
    }

    /// Includes the words of deleted notes, like `words_near`.
    pub fn words_starting(&self, prefix: &str) -> Result<BTreeSet<String>> {
        let past = [prefix.as_bytes(), &[0xff]].concat();
        let mut words = BTreeSet::new();
        for segment in &self.segments {
            let range = segment.words.terms().range().ge(prefix).lt(&past);
            let mut stream = range.into_stream().map_err(damaged)?;
            while stream.advance() {
                words.insert(String::from_utf8_lossy(stream.key()).into_owned());
            }
        }
        Ok(words)
    }

    pub fn words_near(&self, word: &str, edits: u8) -> Result<BTreeSet<String>> {
        let query = FuzzyTermQuery::new(Term::from_field_text(TEXT, word), edits, true);
        let automaton = query.automaton().map_err(damaged)?;
        let mut words = BTreeSet::new();
        for segment in &self.segments {
            let matches = segment.words.terms().search(&automaton);
            let mut stream = matches.into_stream().map_err(damaged)?;
            while stream.advance() {
                words.insert(String::from_utf8_lossy(stream.key()).into_owned());
            }
        }
        Ok(words)
    }
}

/// Notes of the same date are ordered by id, so that the order does not depend on the segments.
fn newest_first(segments: &[Segment]) -> Vec<Entry> {
    let mut notes = Vec::new();
    for (segment, Segment { records, .. }) in segments.iter().enumerate() {
        for (record, document) in records.iter().zip(0..) {
            if let Some(record) = record.clone() {
                notes.push(Entry {
                    record,
                    segment,
                    document,
                });
            }
        }
    }
    notes.sort_unstable_by(|a, b| {
        let (a, b) = (&a.record.header, &b.record.header);
        b.modified.cmp(&a.modified).then_with(|| a.id.cmp(&b.id))
    });
    notes
}
