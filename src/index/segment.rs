//! One tantivy segment, checked, with its records in memory.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tantivy::index::{SegmentId, SegmentMeta};
use tantivy::postings::SegmentPostings;
use tantivy::schema::{IndexRecordOption, Value};
use tantivy::store::StoreReader;
use tantivy::{IndexMeta, InvertedIndexReader, SegmentReader, TantivyDocument, Term};

use super::schema::{LINES, PASSAGES, RECORD, TEXT, damaged};
use super::{NoteNumber, Record};
use crate::base::error::{Result, Source};
use crate::base::files::Identity;

pub struct Segment {
    pub id: SegmentId,
    pub words: Arc<InvertedIndexReader>,
    store: StoreReader,
    /// The files that are mapped into memory, as they were when they were checked.
    files: Vec<(PathBuf, Identity)>,
    /// By document. `None` for a deleted one.
    pub records: Vec<Option<Arc<Record>>>,
    /// By document. The commit fills it in, once it has ordered the notes of all its segments.
    pub numbers: Vec<Option<NoteNumber>>,
}

impl Segment {
    /// `known` is the same segment in an earlier commit. It is neither checked nor parsed again.
    pub fn open(
        folder: &Path,
        index: &tantivy::Index,
        meta: &SegmentMeta,
        known: Option<&Self>,
    ) -> Result<Self, Source> {
        let required = required_files(index, meta);
        // The list of deletions is replaced by later commits, and only read here.
        let mapped = required
            .iter()
            .filter(|name| name.extension().is_none_or(|ending| ending != "del"));
        let mut files = Vec::new();
        for path in mapped.map(|name| folder.join(name)) {
            let identity = Identity::of(&path)?;
            files.push((path, identity));
        }
        let known = known.filter(|known| known.is_intact());
        if known.is_none() {
            verify_checksums(index, &required)?;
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
            files,
            numbers: vec![None; records.len()],
            records,
        })
    }

    /// Reading a mapped file that has been cut short would kill the process.
    pub fn is_intact(&self) -> bool {
        self.files
            .iter()
            .all(|(path, then)| Identity::of(path).is_ok_and(|now| now == *then))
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
fn verify_checksums(index: &tantivy::Index, files: &[PathBuf]) -> Result<(), Source> {
    for file in files {
        if !index.directory().validate_checksum(file)? {
            return Err(format!("{} has the wrong checksum", file.display()).into());
        }
    }
    Ok(())
}

fn required_files(index: &tantivy::Index, meta: &SegmentMeta) -> Vec<PathBuf> {
    let alone = IndexMeta {
        segments: vec![meta.clone()],
        ..IndexMeta::with_schema(index.schema())
    };
    alone
        .list_segment_files()
        .into_iter()
        .filter(|file| is_required(file, meta))
        .collect()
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
        lines: bytemuck::pod_collect_to_vec(bytes(LINES)),
        ..serde_json::from_slice(bytes(RECORD))?
    })
}
