//! Files, pictures, recordings and link cards in a note.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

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
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
}

impl Attachment {
    /// Where each of its files may be.
    pub fn each_file(&self) -> impl Iterator<Item = &[PathBuf]> {
        std::iter::once(&self.files)
            .chain(&self.later_pages)
            .map(Vec::as_slice)
    }

    pub fn kind(&self) -> AttachmentKind {
        use AttachmentKind::*;
        let extension = self
            .files
            .first()
            .and_then(|file| file.extension())
            .unwrap_or_default();
        match (
            self.uti.as_str(),
            extension.to_string_lossy().to_lowercase().as_str(),
        ) {
            ("public.url", _) => Link,
            ("com.apple.paper" | "com.apple.drawing" | "com.apple.drawing.2", _) => Drawing,
            ("com.adobe.pdf", _) | (_, "pdf") => Pdf,
            ("public.jpeg" | "public.png" | "public.heic" | "com.apple.notes.gallery", _)
            | (_, "jpg" | "jpeg" | "png" | "heic" | "heif" | "gif" | "tif" | "tiff" | "webp") => {
                Image
            }
            ("com.apple.m4a-audio" | "public.mp3", _)
            | (_, "m4a" | "mp3" | "wav" | "aiff" | "caf") => Audio,
            (_, "mov" | "mp4" | "m4v") => Video,
            ("public.plain-text" | "public.utf8-plain-text", _)
            | (
                _,
                "txt" | "text" | "md" | "markdown" | "csv" | "tsv" | "json" | "log" | "xml"
                | "yaml" | "yml" | "ics" | "vcf",
            ) => Text,
            _ => Other,
        }
    }
}

/// Whether an attachment's content can be had, and if not, why.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FileState {
    Ready,
    /// Its text has yet to be read.
    Pending,
    NotDownloaded,
    Encrypted,
    NoText,
    TooLarge,
    Damaged,
    Unsupported,
}
