//! How results describe an attachment.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use crate::base::files;
use crate::extract::{Content, Extractor};
use crate::library::attachment::page_count;
use crate::note::{Attachment, AttachmentKind, FileState};

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AttachmentSummary {
    pub id: String,
    pub name: String,
    #[serde(rename = "type")]
    pub kind: AttachmentKind,
    pub uti: String,
    #[schemars(with = "String")]
    pub state: FileState,
    /// In bytes
    pub size: Option<u64>,
    pub page_count: Option<usize>,
    pub url: Option<String>,
    #[schemars(with = "Option<String>")]
    pub created: Option<Timestamp>,
    #[schemars(with = "Option<String>")]
    pub modified: Option<Timestamp>,
}

impl AttachmentSummary {
    pub fn new(extractor: &Extractor, attachment: &Attachment, content: &Content) -> Self {
        let file = extractor.locate(&attachment.files);
        let is_missing = file.is_none() && !attachment.files.is_empty();
        Self {
            id: attachment.id.clone(),
            name: attachment.name.clone(),
            kind: attachment.kind(),
            uti: attachment.uti.clone(),
            state: if is_missing {
                FileState::NotDownloaded
            } else {
                content.state
            },
            size: file.map(|(path, _)| files::identities(&path).iter().map(|own| own.bytes).sum()),
            page_count: page_count(attachment, content),
            url: attachment.url.clone(),
            created: attachment.created,
            modified: attachment.modified,
        }
    }
}
