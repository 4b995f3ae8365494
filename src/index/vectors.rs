//! The vectors of one model, keyed by the hash of their chunk.
//!
//! They live in one append-only table, which `head.json` names. Erasing and compacting are one operation:
//! copy the rows worth keeping to a new table, name that, and drop the rest. It is a cache, so a damaged
//! table is dropped, and its notes are embedded again.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::block::Block;
use super::table::{BATCH_ROWS, Database, Rows, Table, batches};
use crate::base::crash;
use crate::base::error::Result;
use crate::base::files;
use crate::model::Manifest;

const HEAD: &str = "head.json";
/// More would be faster, and would hold more rows in memory.
const READS_AT_ONCE: usize = 2;
/// Rows that one thread compares at a time. They stay in its cache from one query to the next.
const ROWS_OF_A_TASK: usize = 256;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Head {
    table: String,
    /// Since the table was made. Each one is a file more to open.
    appends: usize,
}

/// A row to read, and where the caller puts its vector.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Wanted {
    row: usize,
    place: usize,
}

impl Wanted {
    pub(super) fn new(row: u32, place: usize) -> Self {
        Self {
            row: row as usize,
            place,
        }
    }
}

#[derive(Clone)]
pub struct Vectors {
    folder: PathBuf,
    model: &'static Manifest,
    /// Bytes that may stay in memory. The rows past that are read again for each search.
    budget: usize,
    head: Option<Head>,
    table: Option<Table>,
    rows: FxHashMap<u64, u32>,
    resident: Vec<Arc<Block>>,
    total: usize,
    damaged: bool,
}

impl Vectors {
    pub(super) fn empty(folder: PathBuf, model: &'static Manifest, budget: usize) -> Self {
        Self {
            folder,
            model,
            budget,
            head: None,
            table: None,
            rows: FxHashMap::default(),
            resident: Vec::new(),
            total: 0,
            damaged: false,
        }
    }

    pub(super) fn folder(&self) -> &Path {
        &self.folder
    }

    pub(super) fn is_current(&self) -> bool {
        self.head == self.read_head()
    }

    fn read_head(&self) -> Option<Head> {
        files::read_json(&self.folder.join(HEAD))
    }

    fn database(&self) -> Result<Database> {
        Database::connect(&self.folder, self.model.dimensions)
    }

    fn emptied(&self) -> Self {
        Self::empty(self.folder.clone(), self.model, self.budget)
    }

    fn table_name(&self) -> Option<String> {
        self.head.as_ref().map(|head| head.table.clone())
    }

    /// Loads the rows that are new. A table that cannot be read whole counts as empty.
    pub(super) fn refresh(&mut self) {
        // A table that fails because it was just replaced is not damaged.
        for _ in 0..3 {
            let head = self.read_head();
            let name = head.as_ref().map(|head| head.table.clone());
            if self.damaged || name != self.table_name() {
                *self = self.emptied();
            }
            self.head = head;
            if let Some(name) = name
                && let Err(error) = self.load(&name)
            {
                tracing::debug!("{error}");
                *self = Self {
                    head: self.head.take(),
                    damaged: true,
                    ..self.emptied()
                };
            }
            if !self.damaged || self.is_current() {
                return;
            }
        }
    }

    fn load(&mut self, name: &str) -> Result<Table> {
        let table = self.database()?.open(name)?;
        let new_rows = self.total..table.count()?;
        for ranges in batches(new_rows).chunks(READS_AT_ONCE) {
            let reads = ranges.par_iter().map(|range| table.read(range.clone()));
            for rows in reads.collect::<Result<Vec<Rows>>>()? {
                self.absorb(rows);
            }
        }
        self.table = Some(table.clone());
        Ok(table)
    }

    /// Takes in the next rows of the table.
    fn absorb(&mut self, rows: Rows) {
        self.rows
            .extend(rows.keys.iter().copied().zip(self.total as u32..));
        self.total += rows.keys.len();
        let value_bytes = if self.model.is_deep() {
            1
        } else {
            size_of::<f32>()
        };
        if self.total * self.model.dimensions * value_bytes <= self.budget {
            self.resident.push(Arc::new(self.block(rows.values)));
        }
    }

    /// The deep model's rows are twice as long and only compared with queries, so memory holds them coarse.
    fn block(&self, values: Vec<f32>) -> Block {
        match self.model.is_deep() {
            true => Block::coarse(&values, self.model.dimensions),
            false => Block::Exact(values),
        }
    }

    pub fn row(&self, key: u64) -> Option<u32> {
        self.rows.get(&key).copied()
    }

    /// All rows, garbage included.
    pub fn total(&self) -> usize {
        self.total
    }

    pub fn appends(&self) -> usize {
        self.head.as_ref().map_or(0, |head| head.appends)
    }

    /// Whether there are files here that are not a healthy table.
    pub fn needs_repair(&self) -> bool {
        let has_lost_head = self.head.is_none() && !files::children(&self.folder).is_empty();
        self.damaged || has_lost_head
    }

    /// For each query, its cosine with every row. It is the same whether rows are in memory or not.
    pub fn similarities(&self, queries: &[&[f32]]) -> Result<Vec<Vec<f32>>> {
        let score = |block: &Block, rows: Range<usize>| -> Vec<Vec<f32>> {
            queries
                .iter()
                .map(|query| block.products(rows.clone(), query))
                .collect()
        };
        let mut tasks = Vec::new();
        for block in &self.resident {
            let count = block.rows(self.model.dimensions);
            let starts = (0..count).step_by(ROWS_OF_A_TASK);
            tasks.extend(starts.map(|start| (block, start..count.min(start + ROWS_OF_A_TASK))));
        }
        let in_memory = tasks.iter().map(|(_, rows)| rows.len()).sum();
        let mut scored: Vec<_> = tasks
            .into_par_iter()
            .map(|(block, rows)| score(block, rows))
            .collect();
        if let Some(table) = &self.table {
            for ranges in batches(in_memory..self.total).chunks(READS_AT_ONCE) {
                let read = |range: &Range<usize>| {
                    let block = self.block(table.read(range.clone())?.values);
                    Ok(score(&block, 0..range.len()))
                };
                scored.extend(ranges.par_iter().map(read).collect::<Result<Vec<_>>>()?);
            }
        }
        let of_query = |query: usize| {
            let parts: Vec<&[f32]> = scored.iter().map(|block| &*block[query]).collect();
            parts.concat()
        };
        Ok((0..queries.len()).map(of_query).collect())
    }

    pub(super) fn dimensions(&self) -> usize {
        self.model.dimensions
    }

    /// Gives `visit` the place and the vector of each wanted row.
    pub(super) fn visit(
        &self,
        mut wanted: Vec<Wanted>,
        mut visit: impl FnMut(usize, &[f32]),
    ) -> Result<()> {
        wanted.sort_unstable();
        let mut left = wanted.as_slice();
        let mut first_row = 0;
        for block in &self.resident {
            left = self.visit_block(
                left,
                first_row,
                &block.values(self.model.dimensions),
                &mut visit,
            );
            first_row += block.rows(self.model.dimensions);
        }
        while let Some(table) = &self.table
            && let Some(next) = left.first()
        {
            let end = self.total.min(next.row + BATCH_ROWS);
            let block = table.read(next.row..end)?.values;
            left = self.visit_block(left, next.row, &block, &mut visit);
        }
        Ok(())
    }

    /// Visits the wanted rows that the block holds, and returns those that lie beyond it.
    fn visit_block<'a>(
        &self,
        wanted: &'a [Wanted],
        first_row: usize,
        block: &[f32],
        visit: &mut impl FnMut(usize, &[f32]),
    ) -> &'a [Wanted] {
        let end_row = first_row + block.len() / self.model.dimensions;
        let (inside, beyond) = wanted.split_at(wanted.partition_point(|next| next.row < end_row));
        for Wanted { row, place } in inside {
            let start = (row - first_row) * self.model.dimensions;
            visit(*place, &block[start..start + self.model.dimensions]);
        }
        beyond
    }

    pub(super) fn append(&mut self, rows: Rows) -> Result<()> {
        if self.table.is_none() || self.needs_repair() {
            self.rewrite(&|_| true)?;
        }
        let mut head = self.head.clone().expect("a table was just made");
        // A killed writer may have added rows without telling the head.
        let table = self.load(&head.table)?;
        table.append(&rows)?;
        crash::point()?;
        head.appends += 1;
        files::write_json(&self.folder.join(HEAD), &head)?;
        self.head = Some(head);
        self.absorb(rows);
        Ok(())
    }

    /// Keeps one copy of each row whose key passes, and leaves no other row behind.
    pub(super) fn rewrite(&mut self, keep: &dyn Fn(u64) -> bool) -> Result<()> {
        files::private_folder(&self.folder)?;
        let database = self.database()?;
        let old_tables = database.table_names()?;
        let source = self
            .table_name()
            .filter(|_| !self.damaged)
            .and_then(|name| {
                let table = database.open(&name).ok()?;
                Some((table.clone(), table.count().ok()?))
            });
        // The old rows leave memory before the new ones come in.
        *self = self.emptied();

        let name = format!("v{:016x}", fastrand::u64(..));
        let mut copy = match self.copy_rows(&database, source, &name, keep) {
            Ok(copy) => copy,
            Err(error) => {
                // The disk may be full, so the space is given back.
                let _ = database.drop_table(name);
                return Err(error);
            }
        };
        let head = Head {
            table: name,
            appends: 0,
        };
        crash::point()?;
        files::write_json(&self.folder.join(HEAD), &head)?;
        crash::point()?;
        for old in old_tables {
            database.drop_table(old)?;
        }
        // What a process leaves that is killed while it writes the head.
        files::sweep(&self.folder, |name| !name.starts_with(".tmp"))?;
        copy.head = Some(head);
        *self = copy;
        Ok(())
    }

    /// Makes the table `name`. Without a source it is empty.
    fn copy_rows(
        &self,
        database: &Database,
        source: Option<(Table, usize)>,
        name: &str,
        keep: &dyn Fn(u64) -> bool,
    ) -> Result<Self> {
        let table = database.create(name)?;
        let mut copy = self.emptied();
        let mut copied = FxHashSet::default();
        let reads = source.iter().flat_map(|(source, count)| {
            batches(0..*count)
                .into_iter()
                .map(|range| source.read(range))
        });
        // Damage may have come since the rows were loaded, and must not stop an erase.
        for rows in reads.map_while(Result::ok) {
            let kept = rows.only(|key| keep(key) && copied.insert(key));
            table.append(&kept)?;
            copy.absorb(kept);
        }
        copy.table = Some(table);
        Ok(copy)
    }
}
