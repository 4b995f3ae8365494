//! Writes the text index. It exists only while the lock is held.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use tantivy::index::SegmentMeta;
use tantivy::indexer::NoMergePolicy;
use tantivy::{IndexWriter, TantivyDocument, Term};

use super::record::{Record, State};
use super::schema::{self, ID, LINES, PASSAGES, RECORD, TEXT};
use crate::base::error::{Error, Result};
use crate::base::files;

const BUFFER_BYTES: usize = 24 << 20;
/// Each segment costs every search a lookup for each word.
const MOST_SEGMENTS: usize = 6;

pub struct TextWriter {
    folder: PathBuf,
    writer: IndexWriter,
}

impl TextWriter {
    pub(super) fn create(folder: &Path) -> Result<Self> {
        files::remove(folder)?;
        files::private_folder(folder)?;
        tantivy::Index::create_in_dir(folder, schema::schema()).map_err(Error::io(folder))?;
        Self::open(folder)
    }

    pub(super) fn open(folder: &Path) -> Result<Self> {
        let index = schema::open(folder).map_err(Error::io(folder))?;
        let writer = index
            .writer_with_num_threads(1, BUFFER_BYTES)
            .map_err(Error::io(folder))?;
        writer.set_merge_policy(Box::new(NoMergePolicy));
        let writer = Self {
            folder: folder.to_owned(),
            writer,
        };
        // A file left by a killed writer can have the very name that the next commit needs.
        writer.sweep()?;
        Ok(writer)
    }

    pub fn remove(&self, id: &str) {
        self.writer.delete_term(Term::from_field_text(ID, id));
    }

    pub fn put(&mut self, record: &Record, text: &str) -> Result<()> {
        let mut document = TantivyDocument::new();
        document.add_text(ID, &record.header.id);
        document.add_bytes(
            RECORD,
            &serde_json::to_vec(record).map_err(Error::internal)?,
        );
        document.add_bytes(PASSAGES, bytemuck::cast_slice(&record.passages));
        document.add_bytes(LINES, bytemuck::cast_slice(&record.lines));
        document.add_text(TEXT, text);
        self.remove(&record.header.id);
        let added = self.writer.add_document(document).map(drop);
        // It says only that a worker died. Ending the batch tells why, such as a full disk.
        let cause = |error| self.writer.prepare_commit().err().unwrap_or(error);
        added.map_err(cause).map_err(Error::io(&self.folder))
    }

    /// The one point at which the index changes.
    pub fn commit(&mut self, state: &State) -> Result<()> {
        let mut commit = self
            .writer
            .prepare_commit()
            .map_err(Error::io(&self.folder))?;
        commit.set_payload(&serde_json::to_string(state).map_err(Error::internal)?);
        commit.commit().map(drop).map_err(Error::io(&self.folder))
    }

    /// Rewrites the segments that hold deleted notes, so that nothing of those is left.
    pub fn erase_deleted(&mut self) -> Result<()> {
        let mut segments = self.segments()?;
        segments.retain(SegmentMeta::has_deletes);
        self.merge(segments)
    }

    /// Keeps the segments few, and mostly alive, with as little rewriting as possible.
    pub fn compact(&mut self) -> Result<()> {
        let mut segments = self.segments()?;
        segments.sort_by_key(|segment| Reverse(segment.max_doc()));
        let mut merging = Vec::new();
        if segments.len() > MOST_SEGMENTS {
            // The smallest, and any larger one that is not far larger than these together.
            merging = segments.split_off(MOST_SEGMENTS - 2);
            let size =
                |segments: &[SegmentMeta]| segments.iter().map(SegmentMeta::max_doc).sum::<u32>();
            while let Some(next) = segments.pop_if(|next| next.max_doc() <= 4 * size(&merging)) {
                merging.push(next);
            }
        }
        let is_a_fifth_deleted =
            |segment: &SegmentMeta| segment.num_deleted_docs() * 5 > segment.max_doc();
        merging.extend(segments.into_iter().filter(is_a_fifth_deleted));
        self.merge(merging)
    }

    fn segments(&self) -> Result<Vec<SegmentMeta>> {
        self.writer
            .index()
            .searchable_segment_metas()
            .map_err(Error::io(&self.folder))
    }

    fn merge(&mut self, segments: Vec<SegmentMeta>) -> Result<()> {
        if !segments.is_empty() {
            let ids: Vec<_> = segments.iter().map(SegmentMeta::id).collect();
            self.writer
                .merge(&ids)
                .wait()
                .map_err(Error::io(&self.folder))?;
        }
        self.sweep()
    }

    /// tantivy deletes only the files on its own list, which a crash or damage can leave short.
    fn sweep(&self) -> Result<()> {
        let in_use = self
            .writer
            .index()
            .load_metas()
            .map_err(Error::io(&self.folder))?
            .list_segment_files();
        files::sweep(&self.folder, |name| {
            in_use.contains(Path::new(name))
                || ["meta.json", ".managed.json"].contains(&name)
                || name.ends_with(".lock")
        })
    }

    pub fn close(self) -> Result<()> {
        self.writer
            .wait_merging_threads()
            .map_err(Error::io(&self.folder))
    }
}
