//! Files, pictures, recordings and link cards in a note.

use std::path::PathBuf;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Its `kind()` comes from the table in `extract/file_types.rs`.
#[derive(Clone, Debug, Default, PartialEq, Hash)]
pub struct Attachment {
    pub id: String,
    pub name: String,
    /// Apple's uniform type identifier, such as `com.adobe.pdf`.
    pub uti: String,
    pub url: Option<String>,
    pub created: Option<Timestamp>,
    pub modified: Option<Timestamp>,
    /// Where its file may be, best first. All are inside the Notes folder.
    pub files: Vec<PathBuf>,
    /// The same for each further page of a scan that has a picture for each.
    pub later_pages: Vec<Vec<PathBuf>>,
    /// What Notes itself read in it: text in pictures, handwriting, a transcript, labels.
    pub recognised: String,
    /// Some of that is text in its pictures, so we need not recognise any.
    pub has_recognised_text: bool,
    /// For such a scan, where the text of each page ends in `recognised`.
    pub page_ends: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum AttachmentKind {
    Pdf,
    Image,
    Drawing,
    Audio,
    Video,
    Text,
    Link,
    Other,
    Document,
    Spreadsheet,
    Presentation,
}

impl AttachmentKind {
    pub fn is_picture(self) -> bool {
        matches!(self, Self::Image | Self::Drawing)
    }

    /// What one of its pages is called, if its text comes in pages.
    pub fn page_name(self) -> Option<&'static str> {
        match self {
            Self::Pdf => Some("Page"),
            Self::Spreadsheet => Some("Sheet"),
            Self::Presentation => Some("Slide"),
            _ => None,
        }
    }
}

impl Attachment {
    /// What Notes read, with the number of its page, or 0 where that is not known.
    pub fn recognised_by_page(&self) -> Vec<(&str, u32)> {
        let mut pages = Vec::new();
        let mut start = 0;
        for (end, number) in self.page_ends.iter().zip(1..) {
            pages.push((self.recognised[start..*end].trim(), number));
            start = *end;
        }
        pages.push((self.recognised[start..].trim(), 0));
        pages
    }

    /// Where each of its files may be.
    pub fn each_file(&self) -> impl Iterator<Item = &[PathBuf]> {
        std::iter::once(&self.files)
            .chain(&self.later_pages)
            .map(Vec::as_slice)
    }
}

/// Whether an attachment's content can be had, and if not, why.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum FileState {
    Ready,
    // Its text has yet to be read.
    Pending,
    NotDownloaded,
    Encrypted,
    NoText,
    TooLarge,
    Damaged,
    Unsupported,
    // Some of its text was read, and some could not be.
    Partial,
}
