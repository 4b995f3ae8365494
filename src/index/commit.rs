//! One commit of the text index, open for reading.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use tantivy::index::{SegmentId, SegmentMeta};
use tantivy::postings::Postings;
use tantivy::query::FuzzyTermQuery;
use tantivy::schema::{IndexRecordOption, Value};
use tantivy::store::StoreReader;
use tantivy::{DocSet, InvertedIndexReader, SegmentReader, TERMINATED, TantivyDocument, Term};

use super::record::{Record, State};
use super::schema::{self, PASSAGES, RECORD, TEXT, damaged};
use crate::base::error::Result;

/// A note's place in one commit, where notes are ordered newest first.
pub type NoteNumber = u32;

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
}

struct Entry {
    record: Arc<Record>,
    segment: usize,
    document: u32,
}

struct Segment {
    id: SegmentId,
    words: Arc<InvertedIndexReader>,
    store: StoreReader,
    /// By document. `None` for a deleted one.
    records: Vec<Option<Arc<Record>>>,
    numbers: Vec<Option<NoteNumber>>,
}

impl Commit {
    /// Segments that `previous` has are neither checked nor parsed again.
    pub(super) fn open(folder: &Path, meta: Vec<u8>, previous: Option<&Self>) -> Result<Self> {
        let index = schema::open(folder).map_err(damaged)?;
        let metas = index.load_metas().map_err(damaged)?;
        let state =
            serde_json::from_str(metas.payload.as_deref().unwrap_or_default()).map_err(damaged)?;
        let open = |meta: &SegmentMeta| {
            let known = previous.and_then(|previous| {
                previous
                    .segments
                    .iter()
                    .find(|segment| segment.id == meta.id())
            });
            Segment::open(&index, meta, known).map_err(damaged)
        };
        let mut segments: Vec<Segment> = metas.segments.iter().map(open).collect::<Result<_>>()?;

        let mut notes = Vec::new();
        for (segment, Segment { records, .. }) in segments.iter().enumerate() {
            notes.extend(records.iter().zip(0..).filter_map(|(record, document)| {
                Some(Entry {
                    record: record.clone()?,
                    segment,
                    document,
                })
            }));
        }
        notes.sort_unstable_by(|a, b| {
            (b.record.header.modified, &a.record.header.id)
                .cmp(&(a.record.header.modified, &b.record.header.id))
        });
        for (entry, number) in notes.iter().zip(0..) {
            segments[entry.segment].numbers[entry.document as usize] = Some(number);
        }
        let by_id = notes
            .iter()
            .map(|entry| entry.record.header.id.clone())
            .zip(0..)
            .collect();
        Ok(Self {
            state,
            meta,
            segments,
            notes,
            by_id,
        })
    }

    pub fn records(&self) -> impl ExactSizeIterator<Item = &Record> {
        self.notes.iter().map(|entry| &*entry.record)
    }

    pub fn record(&self, note: NoteNumber) -> &Record {
        &self.notes[note as usize].record
    }

    pub fn number_of(&self, id: &str) -> Option<NoteNumber> {
        self.by_id.get(id).copied()
    }

    pub fn text(&self, note: NoteNumber) -> Result<String> {
        let entry = &self.notes[note as usize];
        let document: TantivyDocument = self.segments[entry.segment]
            .store
            .get(entry.document)
            .map_err(damaged)?;
        Ok(document
            .get_first(TEXT)
            .and_then(|text| text.as_str())
            .unwrap_or_default()
            .to_owned())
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
            let postings = segment
                .words
                .read_postings(&term, IndexRecordOption::WithFreqsAndPositions)
                .map_err(damaged)?;
            let Some(mut postings) = postings else {
                continue;
            };
            while postings.doc() != TERMINATED {
                if let Some(note) =
                    segment.numbers[postings.doc() as usize].filter(|note| wanted[*note as usize])
                {
                    postings.positions(&mut positions);
                    found.extend(
                        positions
                            .iter()
                            .map(|&position| Occurrence { note, position }),
                    );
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
            let Some(mut postings) = segment
                .words
                .read_postings(&term, IndexRecordOption::Basic)
                .map_err(damaged)?
            else {
                continue;
            };
            while postings.doc() != TERMINATED && count < enough {
                count += usize::from(
                    segment.numbers[postings.doc() as usize]
                        .is_some_and(|note| wanted[note as usize]),
                );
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
            let mut stream = segment
                .words
                .terms()
                .range()
                .ge(prefix)
                .lt(&past)
                .into_stream()
                .map_err(damaged)?;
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
            let mut stream = segment
                .words
                .terms()
                .search(&automaton)
                .into_stream()
                .map_err(damaged)?;
            while stream.advance() {
                words.insert(String::from_utf8_lossy(stream.key()).into_owned());
            }
        }
        Ok(words)
    }
}

impl Segment {
    fn open(
        index: &tantivy::Index,
        meta: &SegmentMeta,
        known: Option<&Self>,
    ) -> Result<Self, Box<dyn std::error::Error>> {
        // tantivy checks nothing when it opens a file, and can panic on a damaged one.
        if known.is_none() {
            let files = tantivy::IndexMeta {
                segments: vec![meta.clone()],
                ..tantivy::IndexMeta::with_schema(index.schema())
            }
            .list_segment_files();
            for file in files.iter().filter(|file| is_required(file, meta)) {
                if !index.directory().validate_checksum(file)? {
                    return Err(format!("{} has the wrong checksum", file.display()).into());
                }
            }
        }
        let reader = SegmentReader::open(&index.segment(meta.clone()))?;
        let store = reader.get_store_reader(2)?;
        let record = |document: u32| -> Result<_, Box<dyn std::error::Error>> {
            Ok(match known {
                _ if reader.is_deleted(document) => None,
                Some(known) if known.records[document as usize].is_some() => {
                    known.records[document as usize].clone()
                }
                _ => Some(Arc::new(parse(&store.get(document)?)?)),
            })
        };
        let records: Vec<_> = (0..reader.max_doc())
            .map(record)
            .collect::<Result<_, _>>()?;
        Ok(Self {
            id: meta.id(),
            words: reader.inverted_index(TEXT)?,
            store,
            numbers: vec![None; records.len()],
            records,
        })
    }
}

/// tantivy also lists files that a segment may have had.
fn is_required(file: &Path, segment: &SegmentMeta) -> bool {
    match file.extension().and_then(|extension| extension.to_str()) {
        Some("del") => segment.has_deletes(),
        Some("temp") => false,
        _ => true,
    }
}

fn parse(document: &TantivyDocument) -> serde_json::Result<Record> {
    let bytes = |field| {
        document
            .get_first(field)
            .and_then(|value| value.as_bytes())
            .unwrap_or_default()
    };
    Ok(Record {
        passages: bytemuck::pod_collect_to_vec(bytes(PASSAGES)),
        ..serde_json::from_slice(bytes(RECORD))?
    })
}
