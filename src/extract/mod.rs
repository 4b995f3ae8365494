//! An attachment to text or a picture. Text is cached by the identity of its file.

mod archive;
mod cards;
mod child;
mod content;
mod file_types;
mod iwork;
mod mail;
mod number_format;
mod office;
mod open_document;
mod pdf;
mod picture;
mod plain_text;
mod reader;
mod recognition;
mod rtf;
mod spreadsheet;
mod web;
mod xml;

pub use child::{Job, serve};
pub use content::Content;
pub use file_types::extension_of;
pub use pdf::Region;
pub use picture::{Picture, size_of as picture_size};

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use itertools::Itertools;
use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};

use self::child::Allowance;
use self::reader::damaged;
use crate::base::digest;
use crate::base::error::{Error, Result};
use crate::base::files::{self, Identity};
use crate::base::limits::ATTACHMENT_BYTES;
use crate::base::process::Input;
use crate::note::{Attachment, AttachmentKind, FileState};

/// Raise it when the same file would give other text. It is part of the
/// cache's file names and of `StoredNote::fingerprint`, so an index then reads its files again.
pub const VERSION: u32 = 2;
/// In the background, a child may take this many times its CPU time by the clock.
const SLOWEST: u32 = 20;
/// Recognition may take this many times the CPU time of reading, for each page.
const RECOGNITION_TIME: u32 = 4;
/// How long a file waits whose reading was interrupted.
const RETRY_AFTER: Duration = Duration::from_secs(600);

pub struct Extractor {
    notes_folder: PathBuf,
    cache: PathBuf,
    cpu_time: Duration,
    may_recognise: bool,
    /// When each file that was interrupted gets its next try, by its key.
    postponed: Mutex<FxHashMap<u64, Instant>>,
}

impl Extractor {
    pub fn new(
        notes_folder: PathBuf,
        cache: PathBuf,
        cpu_time: Duration,
        may_recognise: bool,
    ) -> Self {
        Self {
            notes_folder,
            cache,
            cpu_time,
            may_recognise,
            postponed: Mutex::default(),
        }
    }

    /// Whether we read text from files of this kind.
    pub fn reads(kind: AttachmentKind) -> bool {
        file_types::has_reader(kind)
    }

    /// Whether the attachment's text depends on its file.
    pub fn opens(attachment: &Attachment) -> bool {
        let is_one_picture = attachment.kind().is_picture() && attachment.later_pages.is_empty();
        Self::reads(attachment.kind()) || (is_one_picture && !attachment.has_recognised_text)
    }

    pub fn recognises(&self) -> bool {
        self.may_recognise && recognition::is_available()
    }

    /// The first of the paths that is a file or a package inside the Notes folder, links resolved, and its key.
    pub fn locate(&self, paths: &[PathBuf]) -> Option<(PathBuf, u64)> {
        paths.iter().filter(|path| path.exists()).find_map(|path| {
            let path = path.canonicalize().ok()?;
            if !path.starts_with(self.notes_folder.canonicalize().ok()?) {
                return None;
            }
            let key = match &files::identities(&path)[..] {
                [] => return None,
                [only] => digest::of(only),
                all => digest::of(&all),
            };
            Some((path, key))
        })
    }

    /// The key of the attachment's file, and its content as far as that is known without reading it.
    pub fn known(&self, attachment: &Attachment) -> (Option<u64>, Content) {
        let file = Self::opens(attachment).then(|| self.locate(&attachment.files));
        let key = file.flatten().map(|(_, key)| key);
        let content = match (Self::reads(attachment.kind()), key) {
            (true, None) => FileState::NotDownloaded.into(),
            (true, Some(key)) => self.cached(key).unwrap_or(FileState::Pending.into()),
            (false, Some(key)) => self.cached(key).unwrap_or_else(Content::of_picture),
            (false, None) => match attachment.kind() {
                AttachmentKind::Link => FileState::Ready.into(),
                AttachmentKind::Other => FileState::Unsupported.into(),
                _ => FileState::NoText.into(),
            },
        };
        (key, self.with_recognition_state(attachment, content))
    }

    /// Its state also tells what Notes has recognised, and what we have yet to.
    fn with_recognition_state(&self, attachment: &Attachment, mut content: Content) -> Content {
        if attachment.has_recognised_text {
            content.unrecognised.clear();
        }
        let is_unfinished = !content.unrecognised.is_empty();
        content.state = match content.state {
            _ if is_unfinished && self.recognises() => FileState::Pending,
            FileState::Ready if is_unfinished => FileState::Partial,
            _ if !Self::reads(attachment.kind()) && !attachment.recognised.trim().is_empty() => {
                FileState::Ready
            }
            state => state,
        };
        content
    }

    /// As `known`, but it reads the file if need be, and says when any kind of file is missing.
    pub fn content(&self, attachment: &Attachment) -> Result<Content> {
        let (_, known) = self.known(attachment);
        match self.locate(&attachment.files) {
            Some((path, _)) if known == FileState::Pending.into() => {
                let content =
                    self.extract(attachment.kind(), &attachment.uti, &path, self.cpu_time)?;
                Ok(self.with_recognition_state(attachment, content))
            }
            None if !attachment.files.is_empty() => Ok(FileState::NotDownloaded.into()),
            _ => Ok(known),
        }
    }

    /// How long work in the background waits for one file.
    pub fn full_patience(&self) -> Duration {
        SLOWEST * self.cpu_time
    }

    /// A bad file gives a state, and an interruption `Pending`. Only a fault on our side is an error.
    pub fn extract(
        &self,
        kind: AttachmentKind,
        uti: &str,
        path: &Path,
        patience: Duration,
    ) -> Result<Content> {
        let Some(reader) = file_types::reader_for(kind, uti, path) else {
            return Ok(FileState::Unsupported.into());
        };
        let reading = match input(path, reader.max_file_bytes) {
            Ok(input) if reader.in_child_process => {
                let job = Job::Read {
                    reader: reader.name.to_owned(),
                };
                child::run(
                    job,
                    input,
                    Allowance {
                        cpu_time: self.cpu_time,
                        patience,
                    },
                )?
            }
            Ok(_) => std::fs::read(path).map_err(damaged).and_then(reader.read),
            Err(state) => Err(state),
        };
        Ok(reading.unwrap_or_else(Content::from))
    }

    /// The cached content, with the next of its pages recognised. After an interruption it is `Pending`.
    pub fn recognise_next(
        &self,
        kind: AttachmentKind,
        path: &Path,
        key: u64,
    ) -> Result<Option<Content>> {
        let content = self
            .cached(key)
            .or_else(|| kind.is_picture().then(Content::of_picture));
        let Some((&page, content)) = content
            .as_ref()
            .and_then(|own| Some((own.unrecognised.first()?, own)))
        else {
            return Ok(None);
        };
        let job = Job::Recognise {
            page: (kind == AttachmentKind::Pdf).then_some(page as usize),
        };
        let outcome = match input(path, ATTACHMENT_BYTES) {
            Ok(input) => self.recognise(job, input)?,
            Err(state) => Err(state),
        };
        Ok(Some(match outcome {
            Err(FileState::Pending) => FileState::Pending.into(),
            outcome => content.clone().with_page(page, outcome),
        }))
    }

    /// The text in a picture of a PDF's first page, for `self-test`.
    pub fn recognise_pdf(&self, file: Vec<u8>) -> Result<Result<String, FileState>> {
        self.recognise(Job::Recognise { page: Some(1) }, Input::Bytes(file))
    }

    fn recognise(&self, job: Job, input: Input) -> Result<Result<String, FileState>> {
        let cpu_time = RECOGNITION_TIME * self.cpu_time;
        child::run(
            job,
            input,
            Allowance {
                cpu_time,
                patience: self.full_patience(),
            },
        )
    }

    /// A picture that a model can see: an image or drawing, or a page of a PDF.
    pub fn picture(
        &self,
        kind: AttachmentKind,
        path: &Path,
        page: usize,
    ) -> Result<Result<Picture, FileState>> {
        Identity::of(path).map_err(Error::io(path))?;
        match (kind, input(path, ATTACHMENT_BYTES)) {
            (_, Err(state)) => Ok(Err(state)),
            (AttachmentKind::Pdf, Ok(input)) => {
                child::run(Job::Picture { page }, input, self.while_one_waits())
            }
            (AttachmentKind::Image | AttachmentKind::Drawing, _) => Ok(picture::from_file(path)),
            _ => Ok(Err(FileState::Unsupported)),
        }
    }

    /// Where a line and words in it stand on a page of a PDF. A bad file has no regions.
    pub fn regions(
        &self,
        path: &Path,
        page: usize,
        line: &str,
        words: &[String],
    ) -> Result<Vec<Region>> {
        // The job travels in the child's environment, which has little room.
        const LONGEST: usize = 2000;
        let line = line[..line.floor_char_boundary(LONGEST)].to_owned();
        let words = words
            .iter()
            .filter(|word| line.contains(*word))
            .unique()
            .cloned()
            .collect();
        let Ok(input) = input(path, ATTACHMENT_BYTES) else {
            return Ok(Vec::new());
        };
        let regions = child::run(
            Job::Locate { page, line, words },
            input,
            self.while_one_waits(),
        )?;
        Ok(regions.unwrap_or_default())
    }

    fn while_one_waits(&self) -> Allowance {
        Allowance {
            cpu_time: self.cpu_time,
            patience: 2 * self.cpu_time,
        }
    }

    pub fn postpone(&self, key: u64) {
        self.postponed
            .lock()
            .insert(key, Instant::now() + RETRY_AFTER);
    }

    pub fn is_postponed(&self, key: u64) -> bool {
        self.postponed
            .lock()
            .get(&key)
            .is_some_and(|until| Instant::now() < *until)
    }

    pub fn cached(&self, key: u64) -> Option<Content> {
        let (cpu_time, content): (Duration, Content) =
            files::read_json(&self.cache.join(cache_name(key)))?;
        // With more time allowed, it gets another try.
        (content.state != FileState::TooLarge || cpu_time >= self.cpu_time).then_some(content)
    }

    pub fn remember(&self, key: u64, content: &Content) -> Result<()> {
        files::private_folder(&self.cache)?;
        files::write_json(&self.cache.join(cache_name(key)), &(self.cpu_time, content))
    }

    pub fn keep_only(&self, keys: &FxHashSet<u64>) -> Result<()> {
        let names: FxHashSet<String> = keys.iter().copied().map(cache_name).collect();
        files::sweep(&self.cache, |name| names.contains(name))
    }
}

fn input(path: &Path, most_bytes: u64) -> Result<Input, FileState> {
    if path.is_dir() {
        return archive::of_package(path, most_bytes, file_types::is_media).map(Input::Bytes);
    }
    match Identity::of(path).map_err(damaged)?.bytes > most_bytes {
        true => Err(FileState::TooLarge),
        false => File::open(path).map(Input::File).map_err(damaged),
    }
}

fn cache_name(key: u64) -> String {
    format!("{key:016x}-{VERSION}.json")
}

#[cfg(test)]
mod tests;
