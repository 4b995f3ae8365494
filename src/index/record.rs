//! What the index keeps about each note, and about the library as a whole.

use std::ops::Range;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Feature;
use super::languages::CachedGuess;
use crate::note::{AttachmentKind, FileState, Header, LinkTarget, Outline, Tick};
use crate::secrets::Suspect;

/// Everything about a note but its text. All records are held in memory.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub header: Header,
    /// Of the stored note that this was made from.
    pub fingerprint: u64,
    pub snippet: String,
    /// The text starts with the title. These are its length in bytes and in words.
    pub title_bytes: u32,
    pub title_words: u32,
    /// The size of the title and body, without attachments.
    pub body_words: u32,
    pub body_passages: u32,
    /// How many passages of long attachments get no vector.
    pub keyword_passages: u32,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    /// To other notes only.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub links: Vec<LinkTarget>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub features: Vec<Feature>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<AttachmentRecord>,
    /// Beside the text and not in it, so that ticking an item embeds nothing.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ticks: Vec<Tick>,
    /// Values of its text that may be secrets.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub suspects: Vec<Suspect>,
    /// Why the body could not be read. Only the title is then indexed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
    #[serde(default, skip_serializing_if = "CachedGuess::is_empty")]
    pub language: CachedGuess,
    #[serde(skip)]
    pub passages: Vec<Passage>,
    /// Those that have a vector of their own, in order.
    #[serde(skip)]
    pub lines: Vec<Line>,
}

impl Record {
    /// The keys of all its vectors: those of its passages, then those of its lines.
    pub fn vector_keys(&self) -> impl Iterator<Item = u64> {
        let of_passages = self.passages.iter().map(|passage| passage.key);
        of_passages.chain(self.lines.iter().map(|line| line.key))
    }

    /// When a passage was most likely written. A note starts when it is created and grows at its
    /// end, while a new title or a mended typo moves the other date too.
    pub fn written(&self, passage: usize) -> Timestamp {
        let last = self.header.modified.as_second();
        let first = self.header.created.as_second().min(last);
        let second = first + (last - first) * passage as i64 / self.passages.len().max(1) as i64;
        Timestamp::from_second(second).unwrap_or(self.header.modified)
    }

    /// The text that a passage is embedded as: the title, its heading, then the passage.
    pub fn chunk(&self, passage: &Passage, text: &str) -> String {
        const CONTEXT_BYTES: usize = 200;
        let mut lines = Vec::new();
        // A passage that starts with its title or heading does not repeat it.
        if passage.start > 0 {
            lines.push(&text[..self.title_bytes as usize]);
        }
        if passage.heading_start < passage.start {
            lines.push(&text[passage.heading()]);
        }
        for line in &mut lines {
            *line = &line[..line.floor_char_boundary(CONTEXT_BYTES)];
        }
        lines.push(text[passage.span()].trim());
        lines.retain(|line| !line.is_empty());
        lines.join("\n")
    }

    /// A stretch of the text, with the box of each checklist item that starts in it.
    pub fn with_ticks(&self, text: &str, span: Range<usize>) -> String {
        let mut shown = String::new();
        let mut done = span.start;
        for tick in self.ticks.iter().filter(|tick| span.contains(&tick.at)) {
            shown.extend([
                &text[done..tick.at],
                if tick.done { "[x] " } else { "[ ] " },
            ]);
            done = tick.at;
        }
        shown + &text[done..span.end]
    }

    /// From the first to the last of the passages that pass a test.
    pub fn span_of(&self, test: impl Fn(&Passage) -> bool) -> Range<usize> {
        let spans = self
            .passages
            .iter()
            .filter(|passage| test(passage))
            .map(Passage::span);
        spans
            .reduce(|first, last| first.start..last.end)
            .unwrap_or_default()
    }

    /// `at` counts bytes of the text.
    pub fn passage_holding(&self, at: usize) -> Option<&Passage> {
        self.passages.get(self.passages_before(at))
    }

    /// How many passages end at or before this byte, which is the number of the one that holds it.
    pub fn passages_before(&self, at: usize) -> usize {
        self.passages
            .partition_point(|passage| passage.end as usize <= at)
    }

    pub fn attachment_of(&self, passage: &Passage) -> Option<&AttachmentRecord> {
        self.attachments
            .get((passage.part as usize).checked_sub(1)?)
    }

    /// The number of the passage that holds the word at `position`.
    pub fn passage_at(&self, position: u32) -> usize {
        self.passages
            .partition_point(|passage| passage.first_word <= position)
            .saturating_sub(1)
    }
}

/// A stretch of a note's text. Passages follow each other without gap or overlap.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Passage {
    /// A hash of its chunk, and the key of its vector.
    pub key: u64,
    pub start: u32,
    pub end: u32,
    pub heading_start: u32,
    pub heading_end: u32,
    pub first_word: u32,
    pub words: u32,
    /// 0 for the body, then 1 for the first attachment, and so on.
    pub part: u32,
    /// 0 where there are no pages.
    pub page: u32,
}

impl Passage {
    /// The key of one that is searched by keyword alone.
    pub const NO_VECTOR: u64 = 0;

    pub fn span(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn heading(&self) -> Range<usize> {
        self.heading_start as usize..self.heading_end as usize
    }
}

/// A line of a list or of a pile of jottings. It is embedded as it stands.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Line {
    /// A hash of its text, and the key of its vector.
    pub key: u64,
    pub start: u32,
    pub end: u32,
}

impl Line {
    pub fn span(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AttachmentRecord {
    pub id: String,
    pub name: String,
    pub kind: AttachmentKind,
    pub uti: String,
    /// The names of a spreadsheet's pages.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sheets: Vec<String>,
    pub state: FileState,
    /// Where its file may be, if its text depends on that.
    pub files: Vec<PathBuf>,
    /// The identity of the file that was there when the note was indexed.
    pub file_key: Option<u64>,
    /// Some of its pages have yet to go through text recognition.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_unrecognised: bool,
    /// The pages, from 1, whose text we recognised. A picture is one page.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub recognised: Vec<u32>,
}

/// Saved with each commit, so that it changes together with the notes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct State {
    pub outline: Outline,
    pub synced: Timestamp,
    /// Text that must be forgotten may still be in our files. It is saved, so an erase follows even after a crash.
    pub needs_erase: bool,
}
