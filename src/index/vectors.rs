//! The vectors of one model, keyed by the hash of their chunk.
//!
//! They live in one append-only table, which `head.json` names. Erasing, compacting and repairing
//! are one operation: copy the rows worth keeping to a new table, name that, and remove the rest.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::table::{BATCH_ROWS, Rows, Table};
use crate::base::crash;
use crate::base::error::Result;
use crate::base::files;
use crate::math::simd;

const HEAD: &str = "head.json";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Head {
    table: String,
    /// Since the table was made. Each one is a file more to open.
    appends: usize,
}

#[derive(Clone)]
pub struct Vectors {
    folder: PathBuf,
    dimensions: usize,
    /// Bytes that may stay in memory. The rows past that are read again for each search.
    budget: usize,
    head: Option<Head>,
    table: Option<Table>,
    rows: FxHashMap<u64, u32>,
    resident: Vec<Arc<Vec<f32>>>,
    total: usize,
    damaged: bool,
}

impl Vectors {
    pub(super) fn empty(folder: PathBuf, dimensions: usize, budget: usize) -> Self {
        Self {
            folder,
            dimensions,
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

    fn clear(&mut self) {
        *self = Self::empty(self.folder.clone(), self.dimensions, self.budget);
    }

    /// Loads the rows that are new. Whatever cannot be read counts as not embedded.
    pub(super) fn refresh(&mut self) {
        // A table that fails because it was just replaced is not damaged.
        for _ in 0..3 {
            let head = self.read_head();
            if self.damaged
                || self.head.as_ref().map(|head| &head.table)
                    != head.as_ref().map(|head| &head.table)
            {
                self.clear();
            }
            self.head = head;
            if let Some(name) = self.head.as_ref().map(|head| head.table.clone()) {
                self.damaged |= self.load(&name).is_err();
            }
            if !self.damaged || self.is_current() {
                return;
            }
        }
    }

    fn load(&mut self, name: &str) -> Result<()> {
        let table = Table::open(&self.folder, name, self.dimensions)?;
        let ranges: Vec<_> = batches(self.total..table.count()?).collect();
        for pair in ranges.chunks(2) {
            pair.par_iter()
                .map(|range| table.salvage(range.clone()))
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|rows| self.absorb(rows));
        }
        self.table = Some(table);
        Ok(())
    }

    fn absorb(&mut self, rows: Rows) {
        self.damaged |= rows.keys.contains(&None);
        self.rows.extend(
            rows.keys
                .iter()
                .zip(self.total as u32..)
                .filter_map(|(key, row)| Some(((*key)?, row))),
        );
        self.total += rows.keys.len();
        if self.total * self.dimensions * size_of::<f32>() <= self.budget {
            self.resident.push(Arc::new(rows.values));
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
        self.damaged || (self.head.is_none() && !self.tables().is_empty())
    }

    /// The cosine of the query with every row. Exact, whether rows are in memory or not.
    pub fn similarities(&self, query: &[f32]) -> Result<Vec<f32>> {
        let score = |values: &[f32]| {
            let mut products = vec![0.0; values.len() / self.dimensions];
            simd::dot_rows(&mut products, values, query);
            products
        };
        let pieces: Vec<&[f32]> = self
            .resident
            .iter()
            .flat_map(|block| block.chunks(2048 * self.dimensions))
            .collect();
        let mut similarities = pieces
            .into_par_iter()
            .map(score)
            .collect::<Vec<_>>()
            .concat();
        if let Some(table) = &self.table {
            let streamed = batches(similarities.len()..self.total).collect::<Vec<_>>();
            for pair in streamed.chunks(2) {
                let scored: Result<Vec<_>> = pair
                    .par_iter()
                    .map(|range| Ok(score(&table.read(range.clone())?.values)))
                    .collect();
                similarities.extend(scored?.concat());
            }
        }
        Ok(similarities)
    }

    pub(super) fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// Gives `visit` the vector of each wanted row, with the number that came with it.
    pub(super) fn visit(
        &self,
        mut wanted: Vec<(u32, usize)>,
        mut visit: impl FnMut(usize, &[f32]),
    ) -> Result<()> {
        wanted.sort_unstable();
        let mut wanted = wanted
            .into_iter()
            .map(|(row, number)| (row as usize, number))
            .peekable();
        let mut pass = |wanted: &mut std::iter::Peekable<_>, first: usize, values: &[f32]| {
            let end = first + values.len() / self.dimensions;
            while let Some((row, number)) = wanted.next_if(|(row, _): &(usize, usize)| *row < end) {
                visit(
                    number,
                    &values[(row - first) * self.dimensions..][..self.dimensions],
                );
            }
            end
        };
        self.resident
            .iter()
            .fold(0, |first, block| pass(&mut wanted, first, block));
        while let Some((table, &(first, _))) = self.table.as_ref().zip(wanted.peek()) {
            pass(
                &mut wanted,
                first,
                &table
                    .read(first..self.total.min(first + BATCH_ROWS))?
                    .values,
            );
        }
        Ok(())
    }

    pub(super) fn append(&mut self, rows: Rows) -> Result<()> {
        if self.table.is_none() || self.needs_repair() {
            self.rewrite(&|_| true)?;
        }
        let mut head = self.head.clone().expect("a table was just made");
        // A killed writer may have added rows without telling the head.
        self.load(&head.table)?;
        self.table.as_ref().expect("just loaded").append(&rows)?;
        crash::point()?;
        head.appends += 1;
        files::write_json(&self.folder.join(HEAD), &head)?;
        self.head = Some(head);
        self.absorb(rows);
        Ok(())
    }

    /// Keeps one copy of each good row whose key passes, and leaves no other file behind.
    pub(super) fn rewrite(&mut self, keep: &dyn Fn(u64) -> bool) -> Result<()> {
        let sources = self
            .head
            .as_ref()
            .map_or_else(|| self.tables(), |head| vec![head.table.clone()]);
        self.clear();
        files::private_folder(&self.folder)?;
        let head = Head {
            table: format!("v{:016x}", fastrand::u64(..)),
            appends: 0,
        };
        let table = Table::create(&self.folder, &head.table, self.dimensions)?;
        let mut copy = Self::empty(self.folder.clone(), self.dimensions, self.budget);
        let mut copy_all = || -> Result<()> {
            for (source, count) in sources.iter().filter_map(|name| self.newest_readable(name)) {
                for rows in batches(0..count).map(|range| source.salvage(range)) {
                    let mut kept = Rows::default();
                    for (key, vector) in rows
                        .keys
                        .iter()
                        .zip(rows.values.chunks_exact(self.dimensions))
                    {
                        if let Some(key) =
                            key.filter(|key| keep(*key) && copy.rows.insert(*key, 0).is_none())
                        {
                            kept.push(key, vector);
                        }
                    }
                    table.append(&kept)?;
                    kept.values.shrink_to_fit();
                    copy.absorb(kept);
                }
            }
            // A second version that lists every row, should the newest one be damaged.
            table.append(&Rows::default())
        };
        copy_all().inspect_err(|_| drop(files::remove(&Table::path(&self.folder, &head.table))))?;
        crash::point()?;
        files::write_json(&self.folder.join(HEAD), &head)?;
        crash::point()?;
        files::sweep(&self.folder, |name| {
            name == HEAD || Path::new(name) == Table::path(Path::new(""), &head.table)
        })?;
        *self = Self {
            head: Some(head),
            table: Some(table),
            ..copy
        };
        Ok(())
    }

    fn tables(&self) -> Vec<String> {
        let paths = files::children(&self.folder);
        paths
            .iter()
            .filter_map(|path| {
                Some(
                    path.file_name()?
                        .to_str()?
                        .strip_suffix(".lance")?
                        .to_owned(),
                )
            })
            .collect()
    }

    /// Opens a table, dropping its newest versions while they are unreadable.
    fn newest_readable(&self, name: &str) -> Option<(Table, usize)> {
        let mut versions = files::children(&Table::path(&self.folder, name).join("_versions"));
        // Any hint file first, then the manifests, which Lance names so that the newest sorts first.
        versions.sort_by_key(|path| {
            (
                path.extension()
                    .is_some_and(|extension| extension == "manifest"),
                path.clone(),
            )
        });
        let mut versions = versions.iter();
        loop {
            match Table::open(&self.folder, name, self.dimensions)
                .and_then(|table| Ok((table.count()?, table)))
            {
                Ok((count, table)) => return Some((table, count)),
                Err(_) => files::remove(versions.next()?).ok()?,
            }
        }
    }
}

fn batches(rows: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    rows.clone()
        .step_by(BATCH_ROWS)
        .map(move |start| start..rows.end.min(start + BATCH_ROWS))
}
