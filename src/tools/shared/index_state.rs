//! How much of the library a result could draw on.

use schemars::JsonSchema;
use serde::Serialize;

use crate::index::{Coverage, View};
use crate::library::{Library, Obstacle};
use crate::model::Manifest;
use crate::note::FileState;

const MOST_SKIPPED_LISTED: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Readiness {
    Ready,
    Embedding,
    KeywordOnly,
}

impl std::fmt::Display for Readiness {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.serialize(formatter)
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct IndexState {
    pub state: Readiness,
    pub chunks: usize,
    pub embedded_chunks: usize,
    /// Why not all of the notes are searched by meaning
    pub reason: Option<String>,
}

impl IndexState {
    pub fn of(library: &Library, view: &View) -> Self {
        Self::new(library, view.model, view.coverage())
    }

    pub fn new(library: &Library, model: &Manifest, coverage: Coverage) -> Self {
        let (state, reason) = match library.models().check(model) {
            Err(error) if coverage.chunks > 0 => (Readiness::KeywordOnly, Some(error.advice())),
            _ if coverage.is_complete() => (Readiness::Ready, None),
            _ => {
                let percent = 100 * coverage.embedded / coverage.chunks;
                let reason = format!(
                    "All notes are searched by keyword, and {percent}% of their text by meaning so far."
                );
                (Readiness::Embedding, Some(reason))
            }
        };
        Self {
            state,
            chunks: coverage.chunks,
            embedded_chunks: coverage.embedded,
            reason,
        }
    }
}

/// How far the second, larger model is. Search works without it.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DeepState {
    pub model: &'static str,
    pub chunks: usize,
    pub embedded_chunks: usize,
    pub in_use: bool,
    /// What it waits for
    pub reason: Option<String>,
}

impl DeepState {
    pub fn of(library: &Library, view: &View) -> Option<Self> {
        let depth = library.depth(view)?;
        Some(Self {
            model: Manifest::deep().title(),
            chunks: depth.coverage.chunks,
            embedded_chunks: depth.coverage.embedded,
            in_use: depth.is_used,
            reason: depth.obstacle.map(|obstacle| match obstacle {
                Obstacle::NoModel(error) => error.advice(),
                Obstacle::Battery => {
                    "It waits for mains power. `applenotes index` runs it now.".into()
                }
            }),
        })
    }
}

/// The attached files whose text a search lacks.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UnreadFiles {
    pub files_pending: Option<usize>,
    pub files_unreadable: Option<usize>,
}

impl UnreadFiles {
    pub fn of(view: &View) -> Self {
        let mut files = Self::default();
        for attachment in view.notes().flat_map(|(_, record)| &record.attachments) {
            let count = match attachment.state {
                FileState::Ready => continue,
                FileState::Pending | FileState::NotDownloaded => &mut files.files_pending,
                // A photo without text lacks nothing.
                _ if attachment.kind.is_picture() => continue,
                FileState::NoText if attachment.files.is_empty() => continue,
                _ => &mut files.files_unreadable,
            };
            *count.get_or_insert(0) += 1;
        }
        files
    }
}

/// The notes that are indexed, and those whose body could not be read.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NoteCounts {
    pub notes: usize,
    pub skipped_total: usize,
    pub skipped: Vec<SkippedNote>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct SkippedNote {
    pub id: String,
    pub title: String,
    pub reason: String,
}

impl NoteCounts {
    pub fn of(view: &View) -> Self {
        let mut counts = Self::default();
        for (_, record) in view.notes().filter(|(_, record)| !record.header.trashed) {
            let Some(reason) = &record.problem else {
                counts.notes += 1;
                continue;
            };
            counts.skipped_total += 1;
            if counts.skipped.len() < MOST_SKIPPED_LISTED {
                counts.skipped.push(SkippedNote {
                    id: record.header.id.clone(),
                    title: record.header.title.clone(),
                    reason: reason.clone(),
                });
            }
        }
        counts
    }
}
