//! An attachment's file, pages and text, and what to say when they cannot be had.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use crate::base::error::{Code, Error, Result};
use crate::extract::{Content, Extractor};
use crate::note::{Attachment, AttachmentKind, FileState};

/// Pages as people write them: 2, or 1-3,7.
pub struct Pages(Vec<RangeInclusive<usize>>);

impl Pages {
    /// `count` is how many there are, if that is known.
    pub fn parse(text: &str, count: Option<usize>) -> Result<Self> {
        let last = count.unwrap_or(usize::MAX);
        let range = |piece: &str| {
            let (from, to) = piece.split_once(['-', '–']).unwrap_or((piece, piece));
            let from = from.trim().parse().ok()?;
            let to = if to.trim().is_empty() {
                last
            } else {
                to.trim().parse().ok()?
            };
            (from <= to && (1..=last).contains(&from)).then_some(from..=to)
        };
        let ranges: Option<Vec<_>> = text.split(',').map(range).collect();
        ranges.map(Self).ok_or_else(|| {
            let count = count
                .map(|count| format!(" It has {count} in all."))
                .unwrap_or_default();
            Error::argument(
                format!("There are no pages {text:?}.{count}"),
                "Write pages as 2, 1-3 or 1,4-6.",
            )
        })
    }

    pub fn first(&self) -> usize {
        *self.0[0].start()
    }

    fn contains(&self, page: usize) -> bool {
        self.0.iter().any(|range| range.contains(&page))
    }
}

/// The first of these paths that exists.
pub fn file(extractor: &Extractor, paths: &[PathBuf]) -> Result<PathBuf> {
    match extractor.locate(paths) {
        Some((path, _)) => Ok(path),
        None if paths.is_empty() => Err(unavailable(FileState::Unsupported)),
        None => Err(unavailable(FileState::NotDownloaded)),
    }
}

pub fn page_count(attachment: &Attachment, content: &Content) -> Option<usize> {
    match attachment.kind() {
        kind if kind.page_name().is_some() && !content.pages.is_empty() => {
            Some(content.pages.len())
        }
        _ => (!attachment.later_pages.is_empty()).then(|| attachment.each_file().count()),
    }
}

/// Empty for a kind that has no pages.
pub fn page_mark(kind: AttachmentKind, page: usize) -> String {
    kind.page_name()
        .map(|name| format!("[{name} {page}]\n"))
        .unwrap_or_default()
}

/// The file's own text, with page marks, then what Notes recognised.
pub fn text(attachment: &Attachment, content: &Content, pages: Option<&Pages>) -> String {
    let mut parts = Vec::new();
    for (text, page) in content.pages.iter().zip(1..) {
        if text.trim().is_empty() || pages.is_some_and(|pages| !pages.contains(page)) {
            continue;
        }
        parts.push(page_mark(attachment.kind(), page) + text);
    }
    // Only for an older scan does Notes say on which page it recognised a text.
    let has_own_pages = content.pages.iter().any(|page| !page.trim().is_empty());
    if pages.is_none() || !has_own_pages {
        let is_wanted =
            |page: u32| page == 0 || pages.is_none_or(|pages| pages.contains(page as usize));
        let recognised = attachment
            .recognised_by_page()
            .into_iter()
            .filter(|(_, page)| is_wanted(*page));
        parts.extend(recognised.map(|(text, _)| text.to_owned()));
    }
    parts.extend(attachment.url.clone());
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n")
}

pub fn unavailable(state: FileState) -> Error {
    let (cause, next_step) = match state {
        FileState::NotDownloaded => (
            "The file is not on this Mac.",
            "Open the note in Notes.app, so that iCloud downloads it.",
        ),
        FileState::Pending => (
            "The file has yet to be read.",
            "Ask again once the index is ready.",
        ),
        FileState::Encrypted => (
            "The file is protected by a password.",
            "Open it in Notes.app.",
        ),
        FileState::TooLarge => (
            "The file is too large, or takes too long, to read.",
            "Open it in Notes.app.",
        ),
        FileState::Damaged => (
            "The file is damaged.",
            "Check whether it opens in Notes.app.",
        ),
        FileState::Partial => (
            "Only a part of the file could be read.",
            "Open it in Notes.app for the rest.",
        ),
        FileState::NoText => (
            "The attachment has no text.",
            "For a picture, scan or drawing, ask for format=image.",
        ),
        _ => (
            "This kind of attachment cannot be given in that form.",
            "Try another format, or open it in Notes.app.",
        ),
    };
    Error::new(Code::AttachmentUnavailable, cause, next_step)
}
