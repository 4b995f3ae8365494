//! One tantivy segment, checked, with its records in memory.

use std::path::Path;
use std::sync::Arc;

use tantivy::index::{SegmentId, SegmentMeta};
use tantivy::postings::SegmentPostings;
use tantivy::schema::{IndexRecordOption, Value};
use tantivy::store::StoreReader;
use tantivy::{IndexMeta, InvertedIndexReader, SegmentReader, TantivyDocument, Term};

use super::schema::{PASSAGES, RECORD, TEXT, damaged};
use super::{NoteNumber, Record};
use crate::base::error::{Result, Source};

pub struct Segment {
    pub id: SegmentId,
    pub words: Arc<InvertedIndexReader>,
    store: StoreReader,
    /// By document. `None` for a deleted one.
    pub records: Vec<Option<Arc<Record>>>,
    /// By document. The commit fills it in, once it has ordered the notes of all its segments.
    pub numbers: Vec<Option<NoteNumber>>,
}

impl Segment {
    /// `known` is the same segment in an earlier commit. It is neither checked nor parsed again.
    pub fn open(
        index: &tantivy::Index,
        meta: &SegmentMeta,
        known: Option<&Self>,
    ) -> Result<Self, Source> {
        if known.is_none() {
            verify_checksums(index, meta)?;
        }
        let reader = SegmentReader::open(&index.segment(meta.clone()))?;
        let store = reader.get_store_reader(2)?;
        let mut records = Vec::new();
        for document in 0..reader.max_doc() {
            let known_record = known.and_then(|known| known.records[document as usize].as_ref());
            records.push(match known_record {
                _ if reader.is_deleted(document) => None,
                Some(record) => Some(record.clone()),
                None => Some(Arc::new(parse(&store.get(document)?)?)),
            });
        }
        Ok(Self {
            id: meta.id(),
            words: reader.inverted_index(TEXT)?,
            store,
            numbers: vec![None; records.len()],
            records,
        })
    }

    pub fn text(&self, document: u32) -> Result<String> {
        let stored: TantivyDocument = self.store.get(document).map_err(damaged)?;
        let text = stored.get_first(TEXT).and_then(|text| text.as_str());
        Ok(text.unwrap_or_default().to_owned())
    }

    pub fn postings(
        &self,
        term: &Term,
        detail: IndexRecordOption,
    ) -> Result<Option<SegmentPostings>> {
        self.words.read_postings(term, detail).map_err(damaged)
    }

    /// The document's note, unless it is deleted or not wanted.
    pub fn wanted_note(&self, document: u32, wanted: &[bool]) -> Option<NoteNumber> {
        self.numbers[document as usize].filter(|note| wanted[note.index()])
    }
}

/// tantivy checks nothing when it opens a file, and can panic on a damaged one.
fn verify_checksums(index: &tantivy::Index, meta: &SegmentMeta) -> Result<(), Source> {
    let alone = IndexMeta {
        segments: vec![meta.clone()],
        ..IndexMeta::with_schema(index.schema())
    };
    for file in alone.list_segment_files() {
        if is_required(&file, meta) && !index.directory().validate_checksum(&file)? {
            return Err(format!("{} has the wrong checksum", file.display()).into());
        }
    }
    Ok(())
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
