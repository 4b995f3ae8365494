//! What a file of readers declares, and what the readers share.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use itertools::Itertools;

use super::content::Content;
use crate::base::limits::ATTACHMENT_BYTES;
use crate::note::{AttachmentKind, FileState};

pub struct FileType {
    /// What callers are told, and the index stores. Types that share a kind are told apart by
    /// their extensions alone.
    pub kind: AttachmentKind,
    /// Apple's uniform type identifiers.
    pub utis: &'static [&'static str],
    /// In lower case.
    pub extensions: &'static [&'static str],
    /// Without one, all its text is what is recognised in it.
    pub reader: Option<Reader>,
}

pub type Reading = Result<Content, FileState>;

pub struct Reader {
    /// Unique. The child process finds the reader by it.
    pub name: &'static str,
    /// It is given a file's bytes, or a package folder as a zip archive.
    pub read: fn(Vec<u8>) -> Reading,
    /// A larger file is not opened.
    pub max_file_bytes: u64,
    /// For a parser that a bad file could hang, crash or bloat.
    pub in_child_process: bool,
}

impl Reader {
    pub const fn in_child(name: &'static str, read: fn(Vec<u8>) -> Reading) -> Self {
        Self {
            name,
            read,
            max_file_bytes: ATTACHMENT_BYTES,
            in_child_process: true,
        }
    }
}

/// Text in whichever encoding it was saved.
pub fn decode(bytes: &[u8]) -> String {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Allow);
    detector.feed(bytes, true);
    let (text, ..) = detector.guess(None, Utf8Detection::Allow).decode(bytes);
    with_plain_line_ends(&text)
}

pub fn with_plain_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n")
        .replace(['\r', '\u{b}', '\u{c}', '\u{2028}', '\u{2029}'], "\n")
}

/// A table's row on one line. Empty cells are left out, since a row can have thousands.
pub fn row(cells: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let cells = cells
        .into_iter()
        .map(|cell| cell.as_ref().split_whitespace().join(" "));
    cells.filter(|cell| !cell.is_empty()).join(" | ")
}

/// Those that are not empty, one below the other.
pub fn lines(all: impl IntoIterator<Item = String>) -> String {
    all.into_iter()
        .filter(|line| !line.trim().is_empty())
        .join("\n")
}

pub fn damaged<E>(_: E) -> FileState {
    FileState::Damaged
}
