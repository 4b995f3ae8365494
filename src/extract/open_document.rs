//! OpenDocument, as LibreOffice saves it. A cell holds its text as it is shown.

use super::archive::Archive;
use super::content::Content;
use super::reader::{FileType, Reader, Reading};
use super::xml::{self, Dialect};
use crate::note::AttachmentKind;

pub const TEXT: FileType = FileType {
    kind: AttachmentKind::Document,
    utis: &["org.oasis-open.opendocument.text"],
    extensions: &["odt"],
    reader: Some(Reader::in_child("odt", text)),
};

pub const SPREADSHEET: FileType = FileType {
    kind: AttachmentKind::Spreadsheet,
    utis: &["org.oasis-open.opendocument.spreadsheet"],
    extensions: &["ods"],
    reader: Some(Reader::in_child("ods", |file| {
        paged(&file, ("table", "table:name"))
    })),
};

pub const PRESENTATION: FileType = FileType {
    kind: AttachmentKind::Presentation,
    utis: &["org.oasis-open.opendocument.presentation"],
    extensions: &["odp"],
    reader: Some(Reader::in_child("odp", |file| paged(&file, ("page", "")))),
};

const DIALECT: Dialect = Dialect {
    holders: &["p", "h"],
    // Deleted text, and the numbers of footnotes.
    skipped: &["tracked-changes", "note-citation"],
    values: &[],
    page: None,
};

/// Headers and footers are among the styles.
fn text(file: Vec<u8>) -> Reading {
    let mut archive = Archive::open(&file)?;
    let mut parts = xml::pages(&archive.text("content.xml")?, &DIALECT)?;
    let margins = xml::pages(&archive.text("styles.xml").unwrap_or_default(), &DIALECT);
    let lacks_margins = margins.is_err();
    parts.extend(margins.unwrap_or_default());
    Ok(Content::of_text(parts.concat()).partial_if(lacks_margins))
}

fn paged(file: &[u8], page: (&'static str, &'static str)) -> Reading {
    let dialect = Dialect {
        page: Some(page),
        ..DIALECT
    };
    xml::pages(&Archive::open(file)?.text("content.xml")?, &dialect).map(Content::of)
}
