//! An attachment to text or a picture. Text is cached by the identity of its file.

mod archive;
mod child;
mod file_types;
mod office;
mod pdf;
mod picture;
mod plain_text;
mod rtf;
mod spreadsheet;
mod web;

pub use child::{Job, serve};
pub use file_types::extension_of;
pub use picture::Picture;

use std::path::{Path, PathBuf};
use std::time::Duration;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::base::digest;
use crate::base::error::{Error, Result};
use crate::base::files::{self, Identity};
use crate::base::limits::{ATTACHMENT_BYTES, ATTACHMENT_TEXT_BYTES};
use crate::note::{Attachment, AttachmentKind, FileState};

/// Raise it when the same file would give other text. It is part of the
/// cache's file names and of `StoredNote::fingerprint`, so an index then reads its files again.
pub const VERSION: u32 = 1;

/// The text of a file: its pages, or one page if it has none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Content {
    pub state: FileState,
    pub pages: Vec<String>,
}

impl Content {
    fn of(pages: Vec<String>) -> Self {
        let bytes: usize = pages.iter().map(String::len).sum();
        if bytes > ATTACHMENT_TEXT_BYTES {
            return FileState::TooLarge.into();
        }
        let is_blank = pages.iter().all(|page| page.trim().is_empty());
        let state = if is_blank {
            FileState::NoText
        } else {
            FileState::Ready
        };
        Self { state, pages }
    }
}

impl From<FileState> for Content {
    fn from(state: FileState) -> Self {
        Self {
            state,
            pages: Vec::new(),
        }
    }
}

pub struct Extractor {
    notes_folder: PathBuf,
    cache: PathBuf,
    timeout: Duration,
}

impl Extractor {
    pub fn new(notes_folder: PathBuf, cache: PathBuf, timeout: Duration) -> Self {
        Self {
            notes_folder,
            cache,
            timeout,
        }
    }

    /// Whether we read text from files of this kind. For the others, Notes' own recognition is all there is.
    pub fn reads(kind: AttachmentKind) -> bool {
        file_types::has_reader(kind)
    }

    /// The first of the paths that is a file inside the Notes folder, links resolved, and its key.
    pub fn locate(&self, paths: &[PathBuf]) -> Option<(PathBuf, u64)> {
        paths.iter().filter(|path| path.is_file()).find_map(|path| {
            let path = path.canonicalize().ok()?;
            let notes_folder = self.notes_folder.canonicalize().ok()?;
            if !path.starts_with(notes_folder) {
                return None;
            }
            let key = digest::of(&Identity::of(&path).ok()?);
            Some((path, key))
        })
    }

    /// The key of the attachment's file, and its content as far as that is known without reading it.
    pub fn known(&self, attachment: &Attachment) -> (Option<u64>, Content) {
        if Self::reads(attachment.kind()) {
            let Some((_, key)) = self.locate(&attachment.files) else {
                return (None, FileState::NotDownloaded.into());
            };
            return (
                Some(key),
                self.cached(key).unwrap_or(FileState::Pending.into()),
            );
        }
        let state = match attachment.kind() {
            _ if !attachment.recognised.trim().is_empty() => FileState::Ready,
            AttachmentKind::Link => FileState::Ready,
            AttachmentKind::Other => FileState::Unsupported,
            _ => FileState::NoText,
        };
        (None, state.into())
    }

    /// As `known`, but it reads the file if need be, and says when any kind of file is missing.
    pub fn content(&self, attachment: &Attachment) -> Result<Content> {
        let (_, known) = self.known(attachment);
        match self.locate(&attachment.files) {
            Some((path, _)) if known.state == FileState::Pending => {
                self.extract(attachment.kind(), &attachment.uti, &path)
            }
            None if !attachment.files.is_empty() => Ok(FileState::NotDownloaded.into()),
            _ => Ok(known),
        }
    }

    /// A bad file gives a state. Only a fault on our side is an error.
    pub fn extract(&self, kind: AttachmentKind, uti: &str, path: &Path) -> Result<Content> {
        let Some(reader) = file_types::reader_for(kind, uti, path) else {
            return Ok(FileState::Unsupported.into());
        };
        if Identity::of(path).is_ok_and(|file| file.bytes > reader.max_file_bytes) {
            return Ok(FileState::TooLarge.into());
        }
        let pages = if reader.in_child_process {
            let job = Job::Read {
                reader: reader.name.to_owned(),
            };
            child::run(job, path, self.timeout)?
        } else {
            let bytes = std::fs::read(path).map_err(|_| FileState::Damaged);
            bytes.and_then(reader.read)
        };
        Ok(pages.map_or_else(Content::from, Content::of))
    }

    /// A picture that a model can see: an image or drawing, or a page of a PDF.
    pub fn picture(
        &self,
        kind: AttachmentKind,
        path: &Path,
        page: usize,
    ) -> Result<Result<Picture, FileState>> {
        let file = Identity::of(path).map_err(Error::io(path))?;
        if file.bytes > ATTACHMENT_BYTES {
            return Ok(Err(FileState::TooLarge));
        }
        match kind {
            AttachmentKind::Pdf => child::run(Job::Picture { page }, path, self.timeout),
            AttachmentKind::Image | AttachmentKind::Drawing => Ok(picture::from_file(path)),
            _ => Ok(Err(FileState::Unsupported)),
        }
    }

    pub fn cached(&self, key: u64) -> Option<Content> {
        let (timeout, content): (Duration, Content) =
            files::read_json(&self.cache.join(cache_name(key)))?;
        // With more time allowed, it gets another try.
        (content.state != FileState::TooLarge || timeout >= self.timeout).then_some(content)
    }

    pub fn remember(&self, key: u64, content: &Content) -> Result<()> {
        files::private_folder(&self.cache)?;
        files::write_json(&self.cache.join(cache_name(key)), &(self.timeout, content))
    }

    pub fn keep_only(&self, keys: &FxHashSet<u64>) -> Result<()> {
        let names: FxHashSet<String> = keys.iter().copied().map(cache_name).collect();
        files::sweep(&self.cache, |name| names.contains(name))
    }
}

fn cache_name(key: u64) -> String {
    format!("{key:016x}-{VERSION}.json")
}
