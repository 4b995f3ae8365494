//! LanceDB tables of vectors, behind blocking calls. Rows are only ever appended.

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
    pub keys: Vec<u64>,
    pub values: Vec<f32>,
}

impl Rows {
    pub fn push(&mut self, key: u64, vector: &[f32]) {
        self.keys.push(key);
        self.values.extend_from_slice(vector);
    }

    pub fn only(&self, mut keep: impl FnMut(u64) -> bool) -> Self {
        let dimensions = self.values.len().checked_div(self.keys.len()).unwrap_or(1);
        let mut kept = Self::default();
        for (key, vector) in self.keys.iter().zip(self.values.chunks_exact(dimensions)) {
            if keep(*key) {
                kept.push(*key, vector);
            }
        }
        kept.values.shrink_to_fit();
        kept
    }

    /// A row whose checksum fails is left out.
    fn extend_from_batch(&mut self, batch: &RecordBatch, dimensions: usize) {
        let keys = batch.column(0).as_primitive::<UInt64Type>().values();
        let checksums = batch.column(1).as_primitive::<UInt32Type>().values();
        let vectors = batch.column(2).as_fixed_size_list().values();
        let values = vectors.as_primitive::<Float32Type>().values();
        for (row, vector) in values.chunks_exact(dimensions).enumerate() {
            if checksum(keys[row], vector) == checksums[row] {
                self.push(keys[row], vector);
            }
        }
    }
}

/// A folder of tables. What its files are called is LanceDB's business.
#[derive(Clone)]
pub struct Database {
    connection: lancedb::Connection,
    folder: PathBuf,
    dimensions: usize,
}

impl Database {
    pub fn connect(folder: &Path, dimensions: usize) -> Result<Self> {
        // The default caches may grow to 7 GB.
        let session = lancedb::Session::new(0, 4 << 20, Arc::default());
        let request = lancedb::connect(&folder.to_string_lossy()).session(Arc::new(session));
        Ok(Self {
            connection: run(folder, request.execute())?,
            folder: folder.to_owned(),
            dimensions,
        })
    }

    /// Damaged and half-made tables are listed too.
    pub fn table_names(&self) -> Result<Vec<String>> {
        run(&self.folder, self.connection.table_names().execute())
    }

    pub fn create(&self, name: &str) -> Result<Table> {
        let schema = to_batch(&Rows::default(), self.dimensions)?.schema();
        self.table(self.connection.create_empty_table(name, schema).execute())
    }

    /// The handle stays at the version that it opened, plus its own appends.
    pub fn open(&self, name: &str) -> Result<Table> {
        self.table(self.connection.open_table(name).execute())
    }

    /// Removes all the table's files, whatever state they are in.
    pub fn drop_table(&self, name: String) -> Result<()> {
        let connection = self.connection.clone();
        run(&self.folder, async move {
            connection.drop_table(name, &[]).await
        })
    }

    fn table(
        &self,
        opening: impl Future<Output = lancedb::Result<lancedb::Table>> + Send + 'static,
    ) -> Result<Table> {
        Ok(Table {
            table: run(&self.folder, opening)?,
            folder: self.folder.clone(),
            dimensions: self.dimensions,
        })
    }
}

#[derive(Clone)]
pub struct Table {
    table: lancedb::Table,
    /// The database's, for error messages.
    folder: PathBuf,
    dimensions: usize,
}

impl Table {
    pub fn count(&self) -> Result<usize> {
        let table = self.table.clone();
        run(&self.folder, async move { table.count_rows(None).await })
    }

    #[cfg(test)]
    pub fn fragments(&self) -> usize {
        let table = self.table.clone();
        run(&self.folder, async move { table.stats().await })
            .unwrap()
            .fragment_stats
            .num_fragments
    }

    pub fn append(&self, rows: &Rows) -> Result<()> {
        let table = self.table.clone();
        let batch = to_batch(rows, self.dimensions)?;
        run(&self.folder, async move {
            table.add(batch).execute().await.map(drop)
        })
    }

    pub fn read(&self, range: Range<usize>) -> Result<Rows> {
        let query = self.table.query().offset(range.start).limit(range.len());
        let dimensions = self.dimensions;
        let mut rows = Rows {
            keys: Vec::with_capacity(range.len()),
            values: Vec::with_capacity(range.len() * dimensions),
        };
        let rows = run(&self.folder, async move {
            let mut batches = query.execute().await?;
            while let Some(batch) = batches.try_next().await? {
                rows.extend_from_batch(&batch, dimensions);
            }
            Ok(rows)
        })?;
        if rows.keys.len() != range.len() {
            return Err(Error::io(&self.folder)("rows are missing or damaged"));
        }
        Ok(rows)
    }
}

/// Cuts a range of rows into those of one read each.
pub fn batches(rows: Range<usize>) -> Vec<Range<usize>> {
    let end = rows.end;
    let starts = rows.step_by(BATCH_ROWS);
    starts
        .map(|start| start..end.min(start + BATCH_ROWS))
        .collect()
}

/// LanceDB neither syncs its files to disk nor checks them, so each row checks itself.
fn checksum(key: u64, vector: &[f32]) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(&key.to_le_bytes());
    hasher.update(bytemuck::cast_slice(vector));
    hasher.finalize()
}

fn to_batch(rows: &Rows, dimensions: usize) -> Result<RecordBatch> {
    let keys: Vec<u64> = rows.keys.clone();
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
