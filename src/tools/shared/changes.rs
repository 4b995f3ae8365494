//! The parts that the results of changes share.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::is_false;
use super::summary::{Summary, citation};
use crate::base::error::{Error, Result};
use crate::index::{NoteNumber, View};
use crate::library::{Library, no_such_id, note_by_id};
use crate::note::Header;
use crate::store::is_script_id;
use crate::write::{self, Changed, Consent};

#[derive(Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ConsentArgs {
    /// Give the diff and the losses, and change nothing
    dry_run: bool,
    /// Accept the losses that a refusal named. Ask the user first
    allow_loss: bool,
}

impl From<ConsentArgs> for Consent {
    fn from(args: ConsentArgs) -> Self {
        Self {
            allows_loss: args.allow_loss,
            is_dry_run: args.dry_run,
        }
    }
}

/// A note as a read would now give it.
#[derive(Serialize, JsonSchema)]
pub struct ChangedNote {
    #[serde(flatten)]
    pub note: Summary,
    pub citation: String,
    pub revision: Option<String>,
    pub backup: Option<String>,
    pub diff: Option<String>,
    /// Nothing was changed
    #[serde(rename = "dryRun", skip_serializing_if = "is_false")]
    pub is_dry_run: bool,
    /// What the change of a dry run would lose
    pub losses: Option<Vec<String>>,
    /// What Notes made of the new text
    pub became: Option<String>,
    /// No undo can bring the note back to exactly what it was
    #[serde(rename = "cannotUndo", skip_serializing_if = "is_false")]
    pub cannot_undo: bool,
    /// The note was missing, and has been made
    #[serde(rename = "isNew", skip_serializing_if = "is_false")]
    pub is_new: bool,
    /// Notes has yet to save it, so its id will change
    #[serde(skip_serializing_if = "is_false")]
    pub pending: bool,
}

impl ChangedNote {
    /// The change is done, so nothing here may fail.
    pub fn new(library: &Library, changed: Changed) -> Self {
        let Changed {
            note,
            backup,
            diff,
            losses,
            became,
            cannot_undo,
        } = changed;
        let described =
            Self::read_back(library, &note).unwrap_or_else(|| Self::of(library, &note, ""));
        Self {
            backup: backup.map(|backup| backup.id),
            diff,
            is_dry_run: losses.is_some(),
            losses,
            became,
            cannot_undo,
            ..described
        }
    }

    fn read_back(library: &Library, note: &Header) -> Option<Self> {
        let view = library.view().ok()?;
        let number = note_by_id(&view, &note.script_id)?;
        let (header, body) = library.read(&view, number).ok()?;
        Some(Self {
            revision: Some(body.revision(&header)),
            ..Self::of(library, &header, &view.record(number).snippet)
        })
    }

    fn of(library: &Library, note: &Header, snippet: &str) -> Self {
        Self {
            note: Summary::new(note, snippet),
            citation: citation(note),
            revision: None,
            backup: None,
            diff: None,
            is_dry_run: false,
            losses: None,
            became: None,
            cannot_undo: false,
            is_new: false,
            pending: is_script_id(&note.id) && !library.store().is_scripted(),
        }
    }
}

/// The notes of a batch, each once, however often and by whichever id it was named.
pub struct Named {
    pub ids: Vec<String>,
    pub notes: Vec<Result<NoteNumber>>,
}

impl Named {
    pub fn find(view: &View, ids: &[String]) -> Self {
        let found = ids.iter().map(|id| (id, note_by_id(view, id)));
        let distinct = found.unique_by(|(id, note)| note.ok_or(*id));
        let (ids, notes) = distinct
            .map(|(id, note)| (id.clone(), note.ok_or_else(no_such_id)))
            .unzip();
        Self { ids, notes }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Batch {
    pub results: Vec<BatchItem>,
    pub succeeded: usize,
    pub failed: usize,
    /// Where moved notes went
    pub folder: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct BatchItem {
    pub id: String,
    pub outcome: Outcome,
    pub backup: Option<String>,
    pub error: Option<Error>,
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Moved,
    Deleted,
    Changed,
    Unchanged,
    Failed,
}

impl Batch {
    /// `done` is the outcome of a note that was changed.
    pub fn new(ids: Vec<String>, outcomes: Vec<write::Outcome>, done: Outcome) -> Self {
        let describe = |(id, outcome): (String, write::Outcome)| {
            let unchanged = BatchItem {
                id,
                outcome: Outcome::Unchanged,
                backup: None,
                error: None,
            };
            match outcome {
                Ok(None) => unchanged,
                Ok(Some(backup)) => BatchItem {
                    outcome: done,
                    backup: Some(backup.id),
                    ..unchanged
                },
                Err(error) => BatchItem {
                    outcome: Outcome::Failed,
                    error: Some(error),
                    ..unchanged
                },
            }
        };
        let results = ids.into_iter().zip(outcomes).map(describe).collect_vec();
        let failed = results.iter().filter(|item| item.error.is_some()).count();
        Self {
            succeeded: results.len() - failed,
            failed,
            results,
            folder: None,
        }
    }
}
