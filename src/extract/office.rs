//! Text documents and presentations, of Microsoft Office and of OpenDocument.

use std::collections::HashMap;

use super::archive::Archive;
use super::file_types::{FileType, Reader};
use crate::note::{AttachmentKind, FileState};

pub const WORD: FileType = FileType {
    kind: AttachmentKind::Document,
    utis: &["org.openxmlformats.wordprocessingml.document"],
    extensions: &["docx"],
    reader: Some(Reader::in_child("docx", word)),
};

pub const OPEN_TEXT: FileType = FileType {
    kind: AttachmentKind::Document,
    utis: &["org.oasis-open.opendocument.text"],
    extensions: &["odt"],
    reader: Some(Reader::in_child("odt", open_text)),
};

pub const POWERPOINT: FileType = FileType {
    kind: AttachmentKind::Presentation,
    utis: &["org.openxmlformats.presentationml.presentation"],
    extensions: &["pptx"],
    reader: Some(Reader::in_child("pptx", slides)),
};

fn word(file: Vec<u8>) -> Result<Vec<String>, FileState> {
    const BESIDE_THE_BODY: [&str; 5] = [
        "word/footnotes",
        "word/endnotes",
        "word/comments.",
        "word/header",
        "word/footer",
    ];
    let mut archive = Archive::open(&file)?;
    let mut parts = related(&mut archive, "", "officeDocument")?;
    parts.extend(archive.names(|name| BESIDE_THE_BODY.iter().any(|start| name.starts_with(start))));
    Ok(vec![text_of_all(&mut archive, &parts)?])
}

/// Headers and footers are among the styles.
fn open_text(file: Vec<u8>) -> Result<Vec<String>, FileState> {
    let mut archive = Archive::open(&file)?;
    let body = archive.text("content.xml", &["p", "h"])?;
    Ok(vec![
        body + &archive.text("styles.xml", &["p", "h"]).unwrap_or_default(),
    ])
}

/// A page for each slide, with its diagrams and speaker notes.
fn slides(file: Vec<u8>) -> Result<Vec<String>, FileState> {
    const MAIN: &str = "ppt/presentation.xml";
    let mut archive = Archive::open(&file)?;
    let targets = archive.attributes(&relations_of(MAIN), "Relationship", ["Id", "Target"])?;
    let targets: HashMap<String, String> = targets
        .into_iter()
        .map(|[id, target]| (id, target))
        .collect();
    let mut pages = Vec::new();
    for [_, relation] in archive.attributes(MAIN, "sldId", ["id", "r:id"])? {
        let slide = resolved(MAIN, targets.get(&relation).ok_or(FileState::Damaged)?);
        let mut parts = vec![slide.clone()];
        for kind in ["diagramData", "notesSlide"] {
            parts.extend(related(&mut archive, &slide, kind).unwrap_or_default());
        }
        pages.push(text_of_all(&mut archive, &parts)?);
    }
    Ok(pages)
}

fn text_of_all(archive: &mut Archive, parts: &[String]) -> Result<String, FileState> {
    parts
        .iter()
        .map(|part| archive.text(part, &["t"]))
        .collect()
}

/// The parts of a kind that a part refers to. The empty name is the archive itself.
fn related(archive: &mut Archive, part: &str, kind: &str) -> Result<Vec<String>, FileState> {
    let relations = archive.attributes(&relations_of(part), "Relationship", ["Type", "Target"])?;
    let of_kind = relations
        .iter()
        .filter(|[own, _]| own.rsplit('/').next() == Some(kind));
    Ok(of_kind.map(|[_, target]| resolved(part, target)).collect())
}

fn relations_of(part: &str) -> String {
    let (folder, name) = part.split_at(part.rfind('/').map_or(0, |slash| slash + 1));
    format!("{folder}_rels/{name}.rels")
}

fn resolved(from: &str, target: &str) -> String {
    let mut names: Vec<&str> = from.split('/').collect();
    names.pop();
    for name in target.split('/') {
        match name {
            "" => names.clear(),
            "." => {}
            ".." => drop(names.pop()),
            _ => names.push(name),
        }
    }
    names.join("/")
}
