//! Files that are text already.

use super::content::Content;
use super::reader::{FileType, Reader, Reading, decode};
use crate::base::limits::ATTACHMENT_TEXT_BYTES;
use crate::note::AttachmentKind;

pub const FILE_TYPE: FileType = FileType {
    kind: AttachmentKind::Text,
    utis: &["public.plain-text", "public.utf8-plain-text"],
    extensions: &[
        "txt", "text", "md", "markdown", "csv", "tsv", "json", "log", "xml", "yaml", "yml",
    ],
    reader: Some(Reader {
        name: "plain text",
        read,
        max_file_bytes: ATTACHMENT_TEXT_BYTES as u64,
        in_child_process: false,
    }),
};

pub fn read(file: Vec<u8>) -> Reading {
    Ok(Content::of_text(decode(&file)))
}
