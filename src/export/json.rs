//! Writes notes as one JSON file.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use jiff::Timestamp;
use serde::Serialize;

use super::{Report, paths};
use crate::base::error::{Error, Result};
use crate::note::{Attachment, AttachmentKind, Body, Header};
use crate::store::StoredNote;

/// The format's version, and the mark by which we know a file as ours.
const OPENING: &str = "{\"applenotesExport\":1,\"notes\":[\n";

pub fn is_json_file(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
}

pub fn json(notes: &[StoredNote], path: &Path, progress: &dyn Fn(usize)) -> Result<Report> {
    let path = if is_json_file(path) {
        path.to_owned()
    } else {
        path.join("notes.json")
    };
    if path.symlink_metadata().is_ok() && !is_ours(&path) {
        return Err(paths::exists(&path));
    }
    write(notes, &path, progress).map_err(Error::io(&path))
}

fn is_ours(path: &Path) -> bool {
    if path.is_symlink() {
        return false;
    }
    let mut opening = [0; OPENING.len()];
    let read = File::open(path).and_then(|mut file| file.read_exact(&mut opening));
    read.is_ok() && opening == OPENING.as_bytes()
}

fn write(notes: &[StoredNote], path: &Path, progress: &dyn Fn(usize)) -> io::Result<Report> {
    let mut report = Report::new(path);
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let turn = File::open(folder)?;
    turn.lock()?;
    let draft = paths::Draft::new(folder.join(".applenotes-export.partial"))?;
    // It holds every note, so only its owner may read it.
    draft
        .file
        .set_permissions(fs::Permissions::from_mode(0o600))?;
    let mut file = BufWriter::new(&draft.file);
    file.write_all(OPENING.as_bytes())?;
    for (done, note) in notes.iter().enumerate() {
        progress(done);
        let Some(body) = report.body_of(note) else {
            continue;
        };
        if report.notes > 1 {
            file.write_all(b",\n")?;
        }
        serde_json::to_writer(&mut file, &ExportedNote::new(&note.header, &body))?;
    }
    file.write_all(b"\n]}\n")?;
    file.into_inner().map_err(io::IntoInnerError::into_error)?;
    draft.put(path)?;
    Ok(report)
}

#[derive(Serialize)]
struct ExportedNote<'a> {
    id: &'a str,
    title: &'a str,
    account: &'a str,
    folder: String,
    created: Timestamp,
    modified: Timestamp,
    pinned: bool,
    shared: bool,
    tags: Vec<String>,
    content: String,
    text: String,
    attachments: Vec<ExportedAttachment<'a>>,
}

impl<'a> ExportedNote<'a> {
    fn new(note: &'a Header, body: &'a Body) -> Self {
        Self {
            id: &note.id,
            title: &note.title,
            account: &note.account,
            folder: note.folder.to_string(),
            created: note.created,
            modified: note.modified,
            pinned: note.pinned,
            shared: note.shared,
            tags: body.tags(),
            content: body.to_markdown(),
            text: body.to_text(),
            attachments: body
                .attachments
                .iter()
                .map(ExportedAttachment::new)
                .collect(),
        }
    }
}

#[derive(Serialize)]
struct ExportedAttachment<'a> {
    id: &'a str,
    name: &'a str,
    #[serde(rename = "type")]
    kind: AttachmentKind,
    url: Option<&'a str>,
    text: &'a str,
}

impl<'a> ExportedAttachment<'a> {
    fn new(attachment: &'a Attachment) -> Self {
        Self {
            id: &attachment.id,
            name: &attachment.name,
            kind: attachment.kind(),
            url: attachment.url.as_deref(),
            text: &attachment.recognised,
        }
    }
}
