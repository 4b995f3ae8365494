//! Our own recent writes. Notes saves seconds or minutes later, so they are laid over the store
//! until it catches up or they grow old. Each is a file, which any process may remove.

use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{Content, StoredNote};
use crate::base::digest;
use crate::base::error::Result;
use crate::base::files;
use crate::note::{Block, Folder, FolderPath, Header, Outline};

const LIFETIME: SignedDuration = SignedDuration::from_mins(10);

/// Notes are named by their script ids, since a new one has no other yet.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Write {
    Created {
        header: Header,
        blocks: Vec<Block>,
    },
    /// `header` has the new title and date. With `appended`, the blocks follow the body.
    Edited {
        header: Header,
        blocks: Vec<Block>,
        appended: bool,
    },
    Moved {
        from: Header,
        to: Folder,
    },
    FolderCreated(Folder),
    FolderDeleted(Folder),
}

#[derive(Serialize, Deserialize)]
struct Entry {
    version: u32,
    at: Timestamp,
    write: Write,
}

pub struct Journal {
    pub folder: PathBuf,
}

impl Journal {
    pub fn record(&self, write: Write) -> Result<()> {
        let at = Timestamp::now();
        files::private_folder(&self.folder)?;
        files::write_json(
            &self.folder.join(format!("{:024}.json", at.as_nanosecond())),
            &Entry {
                version: 1,
                at,
                write,
            },
        )
    }

    /// The files still in force, oldest first.
    fn paths(&self) -> Vec<PathBuf> {
        let written = |path: &PathBuf| {
            Timestamp::from_nanosecond(path.file_stem()?.to_str()?.parse().ok()?).ok()
        };
        let mut paths = files::children(&self.folder);
        // A writer that was killed leaves its scratch file.
        let is_abandoned = |path: &PathBuf| {
            let age = path
                .metadata()
                .ok()
                .and_then(|file| file.modified().ok()?.elapsed().ok());
            age.is_some_and(|age| age.as_secs() > 10)
        };
        paths
            .extract_if(.., |path| written(path).is_none())
            .filter(is_abandoned)
            .for_each(|path| drop(files::remove(&path)));
        let is_old = |path: &mut PathBuf| {
            written(path).is_some_and(|at| Timestamp::now().duration_since(at).abs() > LIFETIME)
        };
        paths
            .extract_if(.., is_old)
            .for_each(|path| drop(files::remove(&path)));
        paths.sort();
        paths
    }

    pub fn is_empty(&self) -> bool {
        self.paths().is_empty()
    }

    pub fn version(&self) -> u64 {
        digest::of(&self.paths())
    }

    pub(super) fn overlay(&self) -> Overlay {
        let read = |path: PathBuf| Some((files::read_json::<Entry>(&path)?.write, path));
        Overlay {
            writes: self.paths().into_iter().filter_map(read).collect(),
            held: Vec::new(),
        }
    }
}

pub(super) struct Overlay {
    writes: Vec<(Write, PathBuf)>,
    held: Vec<StoredNote>,
}

impl Overlay {
    /// Keeps back a note that a write is about, and passes on any other.
    pub fn pass(&mut self, note: StoredNote) -> Option<StoredNote> {
        if !self
            .writes
            .iter()
            .any(|(write, _)| write.note() == Some(&note.header.script_id))
        {
            return Some(note);
        }
        self.held.push(note);
        None
    }

    /// The notes kept back and the new ones, with the writes applied. After a pass over the `whole`
    /// store, a write that is no longer needed is dropped, lest it undo a later change.
    pub fn finish(mut self, outline: &mut Outline, whole: bool) -> Vec<StoredNote> {
        for (write, path) in self.writes {
            if !write.apply(&mut self.held, outline) && whole {
                let _ = files::remove(&path);
            }
        }
        self.held
    }
}

impl Write {
    fn note(&self) -> Option<&String> {
        match self {
            Self::Created { header, .. }
            | Self::Edited { header, .. }
            | Self::Moved { from: header, .. } => Some(&header.script_id),
            Self::FolderCreated(_) | Self::FolderDeleted(_) => None,
        }
    }

    /// Whether the store has yet to show it.
    fn apply(self, notes: &mut Vec<StoredNote>, outline: &mut Outline) -> bool {
        let note = notes
            .iter_mut()
            .find(|note| self.note() == Some(&note.header.script_id));
        let known = |account: &str, path: &FolderPath| {
            outline
                .folders
                .iter()
                .find(|own| own.account == account && own.path == *path)
        };
        match (self, note) {
            (Self::Created { mut header, blocks }, None) => {
                header.folder_id = known(&header.account, &header.folder)
                    .map_or(header.folder_id.clone(), |own| own.id.clone());
                notes.push(StoredNote {
                    header,
                    content: Content::Written(None, blocks),
                });
            }
            (
                Self::Edited {
                    header,
                    blocks,
                    appended,
                },
                Some(note),
            ) if !note.header.locked && note.header.modified < header.modified => {
                note.header.title = header.title;
                note.header.modified = header.modified;
                note.content =
                    Content::Written(appended.then(|| Box::new(note.content.clone())), blocks);
            }
            (Self::Moved { from, to }, Some(StoredNote { header, .. }))
                if header.trashed == from.trashed
                    && (from.trashed || header.folder == from.folder) =>
            {
                header.folder_id = known(&to.account, &to.path).unwrap_or(&to).id.clone();
                header.folder = to.path;
                header.account = to.account;
                header.trashed = to.trash;
            }
            (Self::FolderCreated(folder), _) if known(&folder.account, &folder.path).is_none() => {
                outline.folders.push(folder);
            }
            (Self::FolderDeleted(folder), _) if known(&folder.account, &folder.path).is_some() => {
                outline
                    .folders
                    .retain(|own| own.account != folder.account || own.path != folder.path);
            }
            _ => return false,
        }
        true
    }
}
