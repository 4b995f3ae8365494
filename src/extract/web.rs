//! Saved web pages and e-books.

use std::collections::HashMap;
use std::io::Cursor;

use plist::{Dictionary, Value};

use super::archive::{Archive, resolved};
use super::content::Content;
use super::reader::{FileType, Reader, Reading, damaged, decode, lines};
use crate::note::{AttachmentKind, Body, FileState};

pub const PAGE: FileType = FileType {
    kind: AttachmentKind::Document,
    utis: &["public.html"],
    extensions: &["html", "htm", "xhtml"],
    reader: Some(Reader::in_child("html", page)),
};

pub const WEB_ARCHIVE: FileType = FileType {
    kind: AttachmentKind::Document,
    utis: &["com.apple.webarchive"],
    extensions: &["webarchive"],
    reader: Some(Reader::in_child("webarchive", web_archive)),
};

pub const BOOK: FileType = FileType {
    kind: AttachmentKind::Document,
    utis: &["org.idpf.epub-container"],
    extensions: &["epub"],
    reader: Some(Reader::in_child("epub", book)),
};

pub fn page(file: Vec<u8>) -> Reading {
    Ok(Content::of_text(text_of(&file)))
}

fn text_of(html: &[u8]) -> String {
    Body::from_html(&decode(html)).to_text().trim().to_owned()
}

fn web_archive(file: Vec<u8>) -> Reading {
    let archive = Value::from_reader(Cursor::new(file)).map_err(damaged)?;
    let text = archive.as_dictionary().and_then(with_frames);
    text.map(Content::of_text).ok_or(FileState::Damaged)
}

fn with_frames(archive: &Dictionary) -> Option<String> {
    let main = archive.get("WebMainResource")?.as_dictionary()?;
    let data = main.get("WebResourceData")?.as_data()?;
    let text = match main.get("WebResourceMIMEType").and_then(Value::as_string) {
        Some("text/plain") => decode(data),
        Some(other) if !other.contains("html") => String::new(),
        _ => text_of(data),
    };
    let frames = archive.get("WebSubframeArchives").and_then(Value::as_array);
    let frames = frames
        .into_iter()
        .flatten()
        .filter_map(Value::as_dictionary);
    Some(lines(
        [text].into_iter().chain(frames.filter_map(with_frames)),
    ))
}

/// Its chapters, in the order of reading.
fn book(file: Vec<u8>) -> Reading {
    let mut archive = Archive::open(&file)?;
    // Of Apple's and Adobe's copy protection.
    if archive.has("META-INF/sinf.xml") || archive.has("META-INF/rights.xml") {
        return Err(FileState::Encrypted);
    }
    let roots = archive.attributes("META-INF/container.xml", "rootfile", ["full-path"])?;
    let [root] = roots.first().ok_or(FileState::Damaged)?;
    let items = archive.attributes(root, "item", ["id", "href"])?;
    let addresses: HashMap<_, _> = items.into_iter().map(|[id, href]| (id, href)).collect();
    let (mut chapters, mut lacks_one) = (Vec::new(), false);
    for [id] in archive.attributes(root, "itemref", ["idref"])? {
        let name = addresses.get(&id).map(|href| resolved(root, href));
        match archive.bytes(&name.unwrap_or_default()) {
            Ok(html) => chapters.push(text_of(&html)),
            Err(FileState::Damaged) => lacks_one = true,
            Err(state) => return Err(state),
        }
    }
    Ok(Content::of_text(lines(chapters)).partial_if(lacks_one))
}
