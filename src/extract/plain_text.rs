//! Files that are text already.

use super::file_types::{FileType, Reader};
use crate::base::limits::ATTACHMENT_TEXT_BYTES;
use crate::note::{AttachmentKind, FileState};

pub const FILE_TYPE: FileType = FileType {
    kind: AttachmentKind::Text,
    utis: &["public.plain-text", "public.utf8-plain-text"],
    extensions: &[
        "txt", "text", "md", "markdown", "csv", "tsv", "json", "log", "xml", "yaml", "yml", "ics",
        "vcf",
    ],
    reader: Some(Reader {
        name: "plain text",
        read,
        max_file_bytes: ATTACHMENT_TEXT_BYTES as u64,
        in_child_process: false,
    }),
};

/// UTF-8, unless a byte order mark says otherwise.
fn read(file: Vec<u8>) -> Result<Vec<String>, FileState> {
    let (text, ..) = encoding_rs::UTF_8.decode(&file);
    Ok(vec![text.replace("\r\n", "\n")])
}
