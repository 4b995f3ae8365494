//! Keeps results, in memory and on disk, for each place in each scope. After an edit a server
//! serves the last one, less the notes that the caller may no longer see, while one job refreshes it.

use std::any::Any;
use std::hash::BuildHasher;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::base::digest;
use crate::base::error::Result;
use crate::index::{NoteNumber, View};

/// Raise it when the same notes would give another result.
const VERSION: u32 = 1;
const MOST_IN_MEMORY: usize = 10;

/// A note's number in the view that a result was computed from.
pub type Slot = NoteNumber;

pub trait Finding: Serialize + DeserializeOwned + Send + Sync + 'static {}

impl<T: Serialize + DeserializeOwned + Send + Sync + 'static> Finding for T {}

#[derive(Serialize, Deserialize)]
struct Kept<T> {
    state: State,
    notes: Vec<(Slot, String)>,
    value: T,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct State {
    notes: u64,
    embedded: usize,
}

impl State {
    fn of(view: &View) -> Self {
        let notes = view.notes().fold(0, |so_far, (_, record)| {
            rustc_hash::FxBuildHasher.hash_one((
                so_far,
                &record.header.id,
                record.fingerprint,
                record.passages.len(),
            ))
        });
        Self {
            notes,
            embedded: view.coverage().embedded,
        }
    }
}

pub struct Served<T> {
    kept: Arc<Kept<T>>,
    notes: Vec<Option<NoteNumber>>,
    pub is_stale: bool,
}

impl<T> Served<T> {
    pub fn value(&self) -> &T {
        &self.kept.value
    }

    /// `None` for a note that has left the view since.
    pub fn note(&self, slot: Slot) -> Option<NoteNumber> {
        self.notes.get(slot as usize).copied().flatten()
    }

    pub fn all<const N: usize>(&self, slots: [Slot; N]) -> Option<[NoteNumber; N]> {
        slots
            .iter()
            .map(|slot| self.note(*slot))
            .collect::<Option<Vec<_>>>()?
            .try_into()
            .ok()
    }
}

#[derive(Default)]
pub struct Findings {
    /// By name, the last used at the end.
    memory: Mutex<Vec<(String, Arc<dyn Any + Send + Sync>)>>,
    /// One computation at a time bounds the memory.
    computing: Mutex<()>,
    refreshing: Mutex<()>,
    in_background: AtomicBool,
}

impl Findings {
    /// For a server. A command ends too soon for that, so it waits for the new result.
    pub fn refresh_in_background(&self) {
        self.in_background.store(true, Relaxed);
    }

    /// `subject` names the kind of result and the notes that `view` holds.
    pub fn get<T: Finding>(
        self: &Arc<Self>,
        view: &View,
        subject: &str,
        compute: impl FnOnce(&View) -> Result<T> + Send + 'static,
    ) -> Result<Served<T>> {
        let name = format!(
            "{:016x}",
            digest::of(&(VERSION, subject, view.model.id(), &view.languages))
        );
        let state = State::of(view);
        // A result from early in a first index is not worth showing.
        let will_do = |kept: &Kept<T>| {
            self.in_background.load(Relaxed) && 2 * kept.state.embedded > state.embedded
        };
        let kept = match self.recall::<T>(view, &name) {
            Some(kept) if kept.state == state => kept,
            Some(kept) if will_do(&kept) => {
                let (findings, view) = (self.clone(), view.clone());
                std::thread::spawn(move || {
                    let Some(_only_job) = findings.refreshing.try_lock() else {
                        return;
                    };
                    if let Err(error) = findings.compute(&view, &name, state, compute) {
                        tracing::warn!("{error}");
                    }
                });
                kept
            }
            _ => self.compute(view, &name, state, compute)?,
        };
        let mut notes = vec![None; kept.notes.last().map_or(0, |(slot, _)| *slot as usize + 1)];
        for (slot, id) in &kept.notes {
            notes[*slot as usize] = view.number_of(id);
        }
        Ok(Served {
            is_stale: kept.state != state,
            kept,
            notes,
        })
    }

    fn recall<T: Finding>(&self, view: &View, name: &str) -> Option<Arc<Kept<T>>> {
        let held = self
            .memory
            .lock()
            .iter()
            .find(|(own, _)| own == name)
            .map(|(_, kept)| kept.clone());
        let kept = held
            .and_then(|kept| kept.downcast::<Kept<T>>().ok())
            .or_else(|| view.cached(name).map(Arc::new))?;
        self.hold(name, kept.clone());
        Some(kept)
    }

    fn compute<T: Finding>(
        &self,
        view: &View,
        name: &str,
        state: State,
        compute: impl FnOnce(&View) -> Result<T>,
    ) -> Result<Arc<Kept<T>>> {
        let _turn = self.computing.lock();
        if let Some(kept) = self.recall(view, name).filter(|kept| kept.state == state) {
            return Ok(kept);
        }
        let notes = view
            .notes()
            .map(|(note, record)| (note, record.header.id.clone()))
            .collect();
        let kept = Arc::new(Kept {
            state,
            notes,
            value: compute(view)?,
        });
        if let Err(error) = view.cache(name, &kept) {
            tracing::warn!("{error}");
        }
        self.hold(name, kept.clone());
        Ok(kept)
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
