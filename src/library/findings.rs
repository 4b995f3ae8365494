//! Keeps results, in memory and on disk, for each place in each scope. After an edit a server
//! serves the last one, less the notes that the caller may no longer see, while one job refreshes it.

use std::any::Any;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use itertools::Itertools;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::base::digest;
use crate::base::error::Result;
use crate::index::{NoteNumber, Record, View};

/// Raise it when the same notes would give another result.
const VERSION: u32 = 4;
const MOST_IN_MEMORY: usize = 10;

/// How a kept result names a note: by its number in the view that the result was computed from.
/// Numbers change with each commit, so only `Served` can say which note a slot is now.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Slot(u32);

impl Slot {
    /// `note` is of the view that `Findings::get` gave to the computation.
    pub fn of(note: NoteNumber) -> Self {
        Self(note.index() as u32)
    }

    fn index(self) -> usize {
        self.0 as usize
    }
}

/// A result that can be kept.
pub trait Finding: Serialize + DeserializeOwned + Send + Sync + 'static {}

impl<T: Serialize + DeserializeOwned + Send + Sync + 'static> Finding for T {}

#[derive(Serialize, Deserialize)]
struct Kept<T> {
    state: State,
    /// In the order of the slots.
    notes: Vec<KeptNote>,
    value: T,
}

#[derive(Serialize, Deserialize)]
struct KeptNote {
    slot: Slot,
    id: String,
    version: u64,
}

/// A kept note, as a view has it now.
#[derive(Clone, Copy)]
struct Resolved {
    note: NoteNumber,
    is_unchanged: bool,
}

impl<T> Kept<T> {
    /// By slot.
    fn resolved_in(&self, view: &View) -> Vec<Option<Resolved>> {
        let slots = self.notes.last().map_or(0, |kept| kept.slot.index() + 1);
        let mut resolved = vec![None; slots];
        for kept in &self.notes {
            resolved[kept.slot.index()] = view.number_of(&kept.id).map(|note| Resolved {
                note,
                is_unchanged: version_of(view.record(note)) == kept.version,
            });
        }
        resolved
    }
}

/// It changes with the note's text, that of its files included.
fn version_of(record: &Record) -> u64 {
    let mut hasher = rustc_hash::FxBuildHasher.build_hasher();
    record.fingerprint.hash(&mut hasher);
    record
        .passages
        .iter()
        .for_each(|passage| passage.key.hash(&mut hasher));
    hasher.finish()
}

/// A result is fresh while this stays the same.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct State {
    /// A hash of them all.
    notes: u64,
    embedded: usize,
}

impl State {
    fn of(view: &View) -> Self {
        let notes = view.notes().fold(0, |so_far, (_, record)| {
            rustc_hash::FxBuildHasher.hash_one((so_far, &record.header.id, version_of(record)))
        });
        Self {
            notes,
            embedded: view.coverage().embedded,
        }
    }
}

/// A kept result, with its slots resolved for one view.
pub struct Served<T> {
    kept: Arc<Kept<T>>,
    notes: Vec<Option<Resolved>>,
    pub is_stale: bool,
}

impl<T> Served<T> {
    fn new(kept: Arc<Kept<T>>, view: &View, state: State) -> Self {
        Self {
            is_stale: kept.state != state,
            notes: kept.resolved_in(view),
            kept,
        }
    }

    pub fn value(&self) -> &T {
        &self.kept.value
    }

    /// `None` for a note that has left the view since.
    pub fn note(&self, slot: Slot) -> Option<NoteNumber> {
        Some(self.resolved(slot)?.note)
    }

    /// As `note`, but `None` too if it has changed since, so that no erased text is quoted.
    pub fn unchanged(&self, slot: Slot) -> Option<NoteNumber> {
        let resolved = self.resolved(slot)?;
        resolved.is_unchanged.then_some(resolved.note)
    }

    fn resolved(&self, slot: Slot) -> Option<Resolved> {
        self.notes.get(slot.index()).copied().flatten()
    }

    /// `None` if any of the notes has changed or left the view.
    pub fn all<const N: usize>(&self, slots: [Slot; N]) -> Option<[NoteNumber; N]> {
        let notes = slots.into_iter().map_while(|slot| self.unchanged(slot));
        notes.collect_array()
    }

    /// Each text comes with a note that has it, and is shown only while that note is as it was.
    pub fn witnessed<'a>(&self, texts: &'a [(String, Slot)]) -> Vec<&'a str> {
        texts
            .iter()
            .filter(|(_, witness)| self.unchanged(*witness).is_some())
            .map(|(text, _)| text.as_str())
            .collect()
    }
}

#[derive(Default)]
pub struct Findings {
    /// By name, the last used at the end.
    memory: Mutex<Vec<(String, Arc<dyn Any + Send + Sync>)>>,
    /// One computation at a time bounds the memory.
    computing: Mutex<()>,
    refreshing: Mutex<()>,
    refreshes: AtomicUsize,
    in_background: AtomicBool,
}

impl Findings {
    /// For a server. A command ends too soon for that, so it waits for the new result.
    pub fn refresh_in_background(&self) {
        self.in_background.store(true, Relaxed);
    }

    /// How many results have been refreshed in the background.
    pub fn refreshes(&self) -> usize {
        self.refreshes.load(Relaxed)
    }

    /// `subject` names the kind of result and the notes that `view` holds. `compute` also gets the last result.
    pub fn get<T: Finding>(
        self: &Arc<Self>,
        view: &View,
        subject: &str,
        compute: impl FnOnce(&View, Option<Served<T>>) -> Result<T> + Send + 'static,
    ) -> Result<Served<T>> {
        let key = digest::of(&(
            VERSION,
            subject,
            view.model.id(),
            &view.languages,
            view.conceals(),
        ));
        let name = format!("{key:016x}");
        let state = State::of(view);
        // A result from early in a first index is not worth showing.
        let may_serve_stale = |kept: &Kept<T>| {
            self.in_background.load(Relaxed) && 2 * kept.state.embedded > state.embedded
        };
        let kept = match self.recall::<T>(view, &name) {
            Some(kept) if kept.state == state => kept,
            Some(kept) if may_serve_stale(&kept) => {
                let (findings, view) = (self.clone(), view.clone());
                std::thread::spawn(move || {
                    let Some(only_job) = findings.refreshing.try_lock() else {
                        return;
                    };
                    let outcome = findings.compute(&view, &name, state, compute);
                    // Whoever sees the count rise may start the next job.
                    drop(only_job);
                    match outcome {
                        Ok(_) => _ = findings.refreshes.fetch_add(1, Relaxed),
                        Err(error) => tracing::warn!("{error}"),
                    }
                });
                kept
            }
            _ => self.compute(view, &name, state, compute)?,
        };
        Ok(Served::new(kept, view, state))
    }

    fn recall<T: Finding>(&self, view: &View, name: &str) -> Option<Arc<Kept<T>>> {
        let kept = self
            .held(name)
            .or_else(|| view.cached(name).map(Arc::new))?;
        self.hold(name, kept.clone());
        Some(kept)
    }

    fn compute<T: Finding>(
        &self,
        view: &View,
        name: &str,
        state: State,
        compute: impl FnOnce(&View, Option<Served<T>>) -> Result<T>,
    ) -> Result<Arc<Kept<T>>> {
        let _turn = self.computing.lock();
        let last = match self.recall(view, name) {
            Some(kept) if kept.state == state => return Ok(kept),
            last => last.map(|kept| Served::new(kept, view, state)),
        };
        let notes = view
            .notes()
            .map(|(note, record)| KeptNote {
                slot: Slot::of(note),
                id: record.header.id.clone(),
                version: version_of(record),
            })
            .collect();
        let kept = Arc::new(Kept {
            state,
            notes,
            value: compute(view, last)?,
        });
        if let Err(error) = view.cache(name, &kept) {
            tracing::warn!("{error}");
        }
        self.hold(name, kept.clone());
        Ok(kept)
    }

    fn held<T: Finding>(&self, name: &str) -> Option<Arc<Kept<T>>> {
        let memory = self.memory.lock();
        let (_, kept) = memory.iter().find(|(own, _)| own == name)?;
        kept.clone().downcast().ok()
    }

    fn hold(&self, name: &str, kept: Arc<dyn Any + Send + Sync>) {
        let mut memory = self.memory.lock();
        memory.retain(|(own, _)| own != name);
        if memory.len() == MOST_IN_MEMORY {
            memory.remove(0);
        }
        memory.push((name.to_owned(), kept));
    }
}
