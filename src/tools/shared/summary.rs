//! How results name a note.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::is_false;
use crate::index::Record;
use crate::note::{AttachmentKind, Header, escape_markdown};
use crate::store::is_script_id;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Summary {
    pub id: String,
    pub title: String,
    pub folder: String,
    pub account: String,
    #[schemars(with = "String")]
    pub created: Timestamp,
    #[schemars(with = "String")]
    pub modified: Timestamp,
    /// Opens the note in Notes.app
    pub link: Option<String>,
    pub snippet: String,
    #[serde(skip_serializing_if = "is_false")]
    pub pinned: bool,
    #[serde(skip_serializing_if = "is_false")]
    pub shared: bool,
    #[serde(skip_serializing_if = "is_false")]
    pub locked: bool,
    #[serde(skip_serializing_if = "is_false")]
    pub trashed: bool,
}

impl Summary {
    pub fn new(note: &Header, snippet: &str) -> Self {
        Self {
            id: note.id.clone(),
            title: note.title.clone(),
            folder: note.folder.to_string(),
            account: note.account.clone(),
            created: note.created,
            modified: note.modified,
            link: link(note),
            snippet: snippet.to_owned(),
            pinned: note.pinned,
            shared: note.shared,
            locked: note.locked,
            trashed: note.trashed,
        }
    }

    /// With the note's start as its snippet.
    pub fn of(record: &Record) -> Self {
        Self::new(&record.header, &record.snippet)
    }
}

/// No link can be made to a note that is known only by its script id.
pub fn link(note: &Header) -> Option<String> {
    (!is_script_id(&note.id)).then(|| note.link())
}

/// A Markdown link that opens the note.
pub fn citation(note: &Header) -> String {
    let title = match note.title.trim() {
        "" => "Untitled",
        title => title,
    };
    let title = escape_markdown(title).replace('\n', " ");
    match link(note) {
        Some(link) => format!("[{title}]({link})"),
        None => title,
    }
}

/// The attachment in which a passage stands.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct InAttachment {
    pub id: String,
    pub name: String,
    /// From 1. It also counts slides and sheets
    pub page: Option<u32>,
    pub slide: Option<u32>,
    pub sheet: Option<String>,
    /// The text was recognised in a picture, and may have errors
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub recognised: bool,
}

impl InAttachment {
    pub fn new(attachment: &crate::index::AttachmentRecord, page: Option<u32>) -> Self {
        Self {
            id: attachment.id.clone(),
            name: attachment.name.clone(),
            page,
            slide: page.filter(|_| attachment.kind == AttachmentKind::Presentation),
            sheet: page.and_then(|page| attachment.sheets.get(page as usize - 1).cloned()),
            recognised: attachment.recognised.contains(&page.unwrap_or(1)),
        }
    }
}
