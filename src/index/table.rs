//! One LanceDB table of vectors, behind blocking calls. Rows are only ever appended.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use arrow_array::cast::AsArray;
use arrow_array::types::{Float32Type, UInt32Type, UInt64Type};
use arrow_array::{
    ArrayRef, FixedSizeListArray, Float32Array, RecordBatch, UInt32Array, UInt64Array,
};
use arrow_schema::{DataType, Field};
use futures::TryStreamExt;
use lancedb::query::{ExecutableQuery, QueryBase};

use crate::base::error::{Error, Result};

/// Rows of one read or write: 6 MB at 384 dimensions.
pub const BATCH_ROWS: usize = 4096;

/// Vectors laid end to end, with their keys.
#[derive(Clone, Default)]
pub struct Rows {
    /// `None` where a row is damaged.
    pub keys: Vec<Option<u64>>,
    pub values: Vec<f32>,
}

impl Rows {
    pub fn push(&mut self, key: u64, vector: &[f32]) {
        self.keys.push(Some(key));
        self.values.extend_from_slice(vector);
    }
}

#[derive(Clone)]
pub struct Table {
    table: lancedb::Table,
    path: PathBuf,
    dimensions: usize,
}

impl Table {
    pub fn path(folder: &Path, name: &str) -> PathBuf {
        folder.join(format!("{name}.lance"))
    }

    pub fn create(folder: &Path, name: &str, dimensions: usize) -> Result<Self> {
        let (path, owned_folder, name) =
            (Self::path(folder, name), folder.to_owned(), name.to_owned());
        let schema = to_batch(&Rows::default(), dimensions)?.schema();
        let table = run(&path, async move {
            connect(&owned_folder)
                .await?
                .create_empty_table(name, schema)
                .execute()
                .await
        })?;
        Ok(Self {
            table,
            path,
            dimensions,
        })
    }

    /// The handle stays at the version that it opened, plus its own appends.
    pub fn open(folder: &Path, name: &str, dimensions: usize) -> Result<Self> {
        let (path, owned_folder, name) =
            (Self::path(folder, name), folder.to_owned(), name.to_owned());
        let table = run(&path, async move {
            connect(&owned_folder)
                .await?
                .open_table(name)
                .execute()
                .await
        })?;
        Ok(Self {
            table,
            path,
            dimensions,
        })
    }

    pub fn count(&self) -> Result<usize> {
        let table = self.table.clone();
        run(&self.path, async move { table.count_rows(None).await })
    }

    #[cfg(test)]
    pub fn fragments(&self) -> usize {
        let table = self.table.clone();
        run(&self.path, async move { table.stats().await })
            .unwrap()
            .fragment_stats
            .num_fragments
    }

    pub fn append(&self, rows: &Rows) -> Result<()> {
        let (table, batch) = (self.table.clone(), to_batch(rows, self.dimensions)?);
        run(&self.path, async move {
            table.add(batch).execute().await.map(drop)
        })
    }

    pub fn read(&self, range: Range<usize>) -> Result<Rows> {
        let (query, dimensions) = (
            self.table.query().offset(range.start).limit(range.len()),
            self.dimensions,
        );
        let mut rows = Rows {
            keys: Vec::with_capacity(range.len()),
            values: Vec::with_capacity(range.len() * dimensions),
        };
        let rows = run(&self.path, async move {
            let mut batches = query.execute().await?;
            while let Some(batch) = batches.try_next().await? {
                let keys = batch.column(0).as_primitive::<UInt64Type>().values();
                let checks = batch.column(1).as_primitive::<UInt32Type>().values();
                let values = batch
                    .column(2)
                    .as_fixed_size_list()
                    .values()
                    .as_primitive::<Float32Type>()
                    .values();
                let stored = keys
                    .iter()
                    .zip(checks.iter())
                    .zip(values.chunks_exact(dimensions));
                rows.keys.extend(stored.map(|((&key, &check), vector)| {
                    (checksum(key, vector) == check).then_some(key)
                }));
                rows.values.extend_from_slice(values);
            }
            Ok(rows)
        })?;
        let is_whole =
            rows.keys.len() == range.len() && rows.values.len() == range.len() * dimensions;
        is_whole
            .then_some(rows)
            .ok_or_else(|| Error::io(&self.path)("rows are missing"))
    }

    /// As `read`, but what cannot be read comes back as damaged rows.
    pub fn salvage(&self, range: Range<usize>) -> Rows {
        self.salvage_by_halves(range, 6)
    }

    fn salvage_by_halves(&self, range: Range<usize>, splits_left: u32) -> Rows {
        self.read(range.clone()).unwrap_or_else(|_| {
            if splits_left == 0 || range.len() == 1 {
                return Rows {
                    keys: vec![None; range.len()],
                    values: vec![0.0; range.len() * self.dimensions],
                };
            }
            let middle = range.start + range.len() / 2;
            let [mut first, second] = [range.start..middle, middle..range.end]
                .map(|half| self.salvage_by_halves(half, splits_left - 1));
            first.keys.extend(second.keys);
            first.values.extend(second.values);
            first
        })
    }
}

/// LanceDB neither syncs its files to disk nor checks them, so each row checks itself.
fn checksum(key: u64, vector: &[f32]) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(&key.to_le_bytes());
    hasher.update(bytemuck::cast_slice(vector));
    hasher.finalize()
}

fn to_batch(rows: &Rows, dimensions: usize) -> Result<RecordBatch> {
    let keys: Vec<u64> = rows.keys.iter().flatten().copied().collect();
    let checks: Vec<u32> = keys
        .iter()
        .zip(rows.values.chunks_exact(dimensions))
        .map(|(&key, vector)| checksum(key, vector))
        .collect();
    let item = Arc::new(Field::new("item", DataType::Float32, true));
    let vectors = FixedSizeListArray::new(
        item,
        dimensions as i32,
        Arc::new(Float32Array::from(rows.values.clone())),
        None,
    );
    let columns: [(&str, ArrayRef); 3] = [
        ("key", Arc::new(UInt64Array::from(keys))),
        ("checksum", Arc::new(UInt32Array::from(checks))),
        ("vector", Arc::new(vectors)),
    ];
    RecordBatch::try_from_iter(columns).map_err(Error::internal)
}

async fn connect(folder: &Path) -> lancedb::Result<lancedb::Connection> {
    // The default caches may grow to 7 GB.
    let session = lancedb::Session::new(0, 4 << 20, Arc::default());
    lancedb::connect(&folder.to_string_lossy())
        .session(Arc::new(session))
        .execute()
        .await
}

/// Runs on a task of its own, which also turns a panic over a damaged file into an error.
fn run<T: Send + 'static>(
    path: &Path,
    work: impl Future<Output = lancedb::Result<T>> + Send + 'static,
) -> Result<T> {
    static RUNTIME: LazyLock<tokio::runtime::Runtime> = LazyLock::new(|| {
        let mut builder = tokio::runtime::Builder::new_multi_thread();
        builder
            .worker_threads(2)
            .thread_stack_size(16 << 20)
            .enable_all()
            .build()
            .expect("threads for LanceDB")
    });
    futures::executor::block_on(RUNTIME.spawn(Box::pin(work)))
        .map_err(Error::io(path))?
        .map_err(Error::io(path))
}
