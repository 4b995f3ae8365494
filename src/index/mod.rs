//! Storage: text and records in tantivy, vectors in LanceDB. Every write takes the `Lock`.

#[cfg(test)]
pub mod audit;
mod block;
mod cache;
mod commit;
mod concealed;
mod cosines;
mod feature;
mod languages;
mod lock;
mod note_number;
mod record;
mod schema;
mod secrets;
mod segment;
mod stamp;
mod table;
mod vector_reader;
mod vectors;
mod view;
mod writer;

pub use commit::{Commit, Occurrence};
pub use cosines::Cosines;
pub use feature::Feature;
pub use languages::language_sample;
pub use lock::Lock;
pub use note_number::NoteNumber;
pub use record::{AttachmentRecord, Line, Passage, Record, State};
use secrets::Secrets;
pub use stamp::Stamp;
pub use table::Rows;
pub use vector_reader::{Completion, Coverage, Embeddings, VectorReader};
pub use vectors::Vectors;
pub use view::View;
pub use writer::TextWriter;

use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use crate::base::digest;
use crate::base::error::{Error, Result};
use crate::base::files;
use crate::model::Manifest;

/// Longer than any one step of a healthy writer.
const PATIENCE: Duration = Duration::from_secs(if cfg!(test) { 5 } else { 40 });

pub struct Index {
    data_dir: PathBuf,
    folder: PathBuf,
    vector_memory: usize,
    commit: Mutex<Option<Arc<Commit>>>,
    first_table: OpenTable,
    deep_table: OpenTable,
}

/// What is in memory of one model's vectors.
#[derive(Default)]
struct OpenTable {
    vectors: Mutex<Option<Arc<Vectors>>>,
    reader: Mutex<Option<Arc<VectorReader>>>,
}

/// What there is on disk.
#[derive(Clone)]
pub enum Found {
    Commit(Arc<Commit>),
    Nothing,
    /// It must be rebuilt, for this reason.
    Unusable(String),
}

impl Found {
    pub fn commit(&self) -> Option<&Arc<Commit>> {
        match self {
            Self::Commit(commit) => Some(commit),
            _ => None,
        }
    }

    pub fn is(&self, commit: &Arc<Commit>) -> bool {
        self.commit()
            .is_some_and(|found| Arc::ptr_eq(found, commit))
    }
}

impl Index {
    /// Each store has an index of its own in the data folder.
    pub fn new(data_dir: &Path, store: &Path, vector_memory: usize) -> Self {
        let store = files::real_path(store);
        let hash = digest::of_bytes(store.as_os_str().as_encoded_bytes());
        let name = format!("{hash:016x}");
        Self::at(data_dir, data_dir.join("indexes").join(name), vector_memory)
    }

    fn at(data_dir: &Path, folder: PathBuf, vector_memory: usize) -> Self {
        Self {
            data_dir: data_dir.to_owned(),
            folder,
            vector_memory,
            commit: Mutex::default(),
            first_table: OpenTable::default(),
            deep_table: OpenTable::default(),
        }
    }

    /// Every index in a data folder.
    pub fn all(data_dir: &Path) -> Vec<Self> {
        let folders = files::children(&data_dir.join("indexes"))
            .into_iter()
            .filter(|path| path.is_dir());
        folders
            .map(|folder| Self::at(data_dir, folder, 0))
            .collect()
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// A file that belongs to this index but outlives a rebuild or a purge.
    pub fn beside(&self, extension: &str) -> PathBuf {
        self.folder.with_extension(extension)
    }

    pub fn lock(&self) -> Result<Lock> {
        self.lock_within(PATIENCE)
    }

    pub fn lock_within(&self, patience: Duration) -> Result<Lock> {
        files::private_folder(&self.data_dir)?;
        files::private_folder(&self.data_dir.join("indexes"))?;
        Lock::take(&self.folder, patience.min(PATIENCE))
    }

    pub fn try_lock(&self) -> Result<Option<Lock>> {
        Lock::try_take(&self.folder)
    }

    /// The right to do one kind of slow work, outside the lock. `None` while another has it.
    pub fn try_turn(&self, work: &str) -> Result<Option<File>> {
        let path = self.beside(work);
        let turn = File::create(&path).map_err(Error::io(&path))?;
        Ok(turn.try_lock().is_ok().then_some(turn))
    }

    /// The latest commit. Only under the lock is `Unusable` certain, and not a write under way.
    pub fn read(&self, stamp: &Stamp) -> Result<Found> {
        let mut cached = self.commit.lock();
        let previous = cached.take();
        match stamp.outdates(&self.stamp_on_disk())? {
            Some(_) if !self.text_folder().exists() => return Ok(Found::Nothing),
            Some(part) => return Ok(Found::Unusable(format!("its {part} version changed"))),
            None => {}
        }
        loop {
            let meta = self.read_meta();
            let opened = match &previous {
                Some(previous) if previous.meta == meta && previous.is_intact() => {
                    Ok(previous.clone())
                }
                _ => self.open_commit(&meta, previous.as_deref()).map(Arc::new),
            };
            match opened {
                Ok(commit) => return Ok(Found::Commit(cached.insert(commit).clone())),
                // A writer removed files while we were opening them.
                Err(_) if self.read_meta() != meta => {}
                Err(error) => {
                    tracing::debug!("{error}");
                    return Ok(Found::Unusable("it was damaged or incomplete".into()));
                }
            }
        }
    }

    /// tantivy's meta.json, which every commit changes. Empty if there is none.
    fn read_meta(&self) -> Vec<u8> {
        std::fs::read(self.text_folder().join("meta.json")).unwrap_or_default()
    }

    /// tantivy can panic over a damaged file.
    fn open_commit(&self, meta: &[u8], previous: Option<&Commit>) -> Result<Commit> {
        let open = || Commit::open(&self.text_folder(), meta.to_vec(), previous);
        catch_unwind(AssertUnwindSafe(open))
            .unwrap_or_else(|_| Err(schema::damaged("a file is malformed")))
    }

    /// Makes the next read check every file again.
    pub fn forget(&self) {
        *self.commit.lock() = None;
        for table in [&self.first_table, &self.deep_table] {
            *table.reader.lock() = None;
            *table.vectors.lock() = None;
        }
    }

    fn stamp_on_disk(&self) -> serde_json::Value {
        files::read_json(&self.folder.join("stamp.json")).unwrap_or_default()
    }

    pub fn stamped_model(&self) -> Option<String> {
        self.stamp_on_disk()["model"].as_str().map(str::to_owned)
    }

    fn text_folder(&self) -> PathBuf {
        self.folder.join("text")
    }

    pub fn has_more_than_text(&self) -> bool {
        files::children(&self.folder)
            .iter()
            .any(|path| path.is_dir() && *path != self.text_folder())
    }

    pub fn write_text(&self, _: &Lock) -> Result<TextWriter> {
        TextWriter::open(&self.text_folder())
    }

    /// Starts the text index afresh. The vectors stay.
    pub fn restart_text(&self, lock: &Lock, stamp: &Stamp) -> Result<TextWriter> {
        files::remove(&self.text_folder())?;
        self.clear_cache(lock)?;
        self.restamp(lock, stamp)?;
        TextWriter::create(&self.text_folder())
    }

    /// Also removes the vectors of any other model, which no erase would reach.
    pub fn restamp(&self, _: &Lock, stamp: &Stamp) -> Result<()> {
        files::private_folder(&self.folder)?;
        let is_in_use = |name: &str| name == stamp.model || name == Manifest::deep().id();
        files::sweep(&self.folder.join("vectors"), is_in_use)?;
        files::write_json(&self.folder.join("stamp.json"), stamp)
    }

    pub fn remove(&self, _: &Lock) -> Result<()> {
        self.forget();
        // The text goes first, so that no reader takes half an index for a whole one.
        files::remove(&self.text_folder().join("meta.json"))?;
        files::remove(&self.folder)
    }

    pub fn bytes_on_disk(&self) -> u64 {
        let entries = walkdir::WalkDir::new(&self.folder).into_iter().flatten();
        entries
            .filter_map(|entry| entry.metadata().ok())
            .filter(|file| file.is_file())
            .map(|file| file.len())
            .sum()
    }

    fn table_of(&self, model: &'static Manifest) -> &OpenTable {
        match model.is_deep() {
            true => &self.deep_table,
            false => &self.first_table,
        }
    }

    fn folder_of(&self, model: &'static Manifest) -> PathBuf {
        self.folder.join("vectors").join(model.id())
    }

    pub fn has_vectors_of(&self, model: &'static Manifest) -> bool {
        self.folder_of(model).exists()
    }

    pub fn vectors(&self, model: &'static Manifest) -> Arc<Vectors> {
        let (table, folder) = (self.table_of(model), self.folder_of(model));
        let mut cached = table.vectors.lock();
        cached.take_if(|vectors| vectors.folder() != folder);
        let vectors = cached
            .get_or_insert_with(|| Arc::new(Vectors::empty(folder, model, self.vector_memory)));
        if !vectors.is_current() {
            *table.reader.lock() = None;
            Arc::make_mut(vectors).refresh();
        }
        vectors.clone()
    }

    pub fn add_vectors(&self, _: &Lock, model: &'static Manifest, rows: Rows) -> Result<()> {
        self.change_vectors(model, |vectors| vectors.append(rows))
    }

    pub fn keep_vectors(
        &self,
        _: &Lock,
        model: &'static Manifest,
        keep: &dyn Fn(u64) -> bool,
    ) -> Result<()> {
        self.change_vectors(model, |vectors| vectors.rewrite(keep))
    }

    /// Works on a copy that shares the rows, so that searches go on meanwhile.
    fn change_vectors(
        &self,
        model: &'static Manifest,
        change: impl FnOnce(&mut Vectors) -> Result<()>,
    ) -> Result<()> {
        let mut vectors = Vectors::clone(&self.vectors(model));
        change(&mut vectors).inspect_err(|_| self.forget())?;
        let table = self.table_of(model);
        *table.vectors.lock() = Some(Arc::new(vectors));
        *table.reader.lock() = None;
        Ok(())
    }

    /// The vectors, matched to the passages of a commit.
    pub fn vector_reader(
        &self,
        commit: &Arc<Commit>,
        model: &'static Manifest,
    ) -> Arc<VectorReader> {
        let vectors = self.vectors(model);
        let mut cached = self.table_of(model).reader.lock();
        cached.take_if(|reader| !reader.is_of(commit, &vectors));
        cached
            .get_or_insert_with(|| Arc::new(VectorReader::new(commit.clone(), vectors)))
            .clone()
    }
}
