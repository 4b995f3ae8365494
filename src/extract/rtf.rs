//! Rich Text Format.

use std::collections::HashMap;

use encoding_rs::Encoding;
use rtf_grimoire::tokenizer::{self, Token};

use super::archive::Archive;
use super::content::Content;
use super::reader::{FileType, Reader, Reading};
use crate::note::{AttachmentKind, FileState};

pub const FILE_TYPE: FileType = FileType {
    kind: AttachmentKind::Document,
    utis: &["public.rtf"],
    extensions: &["rtf"],
    reader: Some(Reader::in_child("rtf", read)),
};

pub const WITH_ATTACHMENTS: FileType = FileType {
    kind: AttachmentKind::Document,
    utis: &["com.apple.rtfd", "com.apple.flat-rtfd"],
    extensions: &["rtfd"],
    reader: Some(Reader::in_child("rtfd", with_attachments)),
};

const START: &[u8] = b"{\\rtf";
/// Groups that older readers may skip, and that hold text: notes, comments, and shapes with their text boxes.
const OPTIONAL_TEXT: [&str; 5] = ["footnote", "annotation", "shpinst", "do", "nesttableprops"];
/// Groups that hold no text of the document.
const HIDDEN: [&str; 11] = [
    "fonttbl",
    "colortbl",
    "stylesheet",
    "info",
    "pict",
    "fldinst",
    "listtext",
    "objdata",
    "sp",
    "shprslt",
    "nonesttables",
];
/// Each character set of a font, and its code page.
const CODE_PAGES: [(i32, u16); 12] = [
    (128, 932),
    (129, 949),
    (134, 936),
    (136, 950),
    (161, 1253),
    (162, 1254),
    (177, 1255),
    (178, 1256),
    (186, 1257),
    (204, 1251),
    (222, 874),
    (238, 1250),
];

pub fn read(file: Vec<u8>) -> Reading {
    if !file.starts_with(START) {
        return Err(FileState::Damaged);
    }
    let mut document = Document::default();
    let mut rest = file.as_slice();
    while let Ok((after, token)) = tokenizer::read_token(rest) {
        document.take(token);
        rest = after;
        if document.outer.is_empty() {
            break;
        }
    }
    document.decode_bytes();
    let text = String::from_utf16_lossy(&document.text).replace(" | \n", "\n");
    Ok(Content::of_text(text).partial_if(!document.outer.is_empty()))
}

/// A package with the text in one of its files, or those files laid end to end.
fn with_attachments(file: Vec<u8>) -> Reading {
    if file.starts_with(b"PK") {
        let mut archive = Archive::open(&file)?;
        let names = archive.names(|name| name.ends_with("TXT.rtf"));
        return read(
            archive.bytes(
                names
                    .iter()
                    .min_by_key(|name| name.len())
                    .ok_or(FileState::Damaged)?,
            )?,
        );
    }
    let start = file.windows(START.len()).position(|bytes| bytes == START);
    read(file[start.ok_or(FileState::Damaged)?..].to_vec())
}

#[derive(Clone, Copy, Default)]
struct Group {
    is_hidden: bool,
    /// It is hidden only if we do not know its first word.
    is_optional: bool,
    font: i32,
    /// How many bytes follow a Unicode character, for older readers. The default is 1.
    substitutes: Option<usize>,
}

#[derive(Default)]
struct Document {
    text: Vec<u16>,
    /// A character can take several, so they are decoded together.
    bytes: Vec<u8>,
    to_skip: usize,
    group: Group,
    outer: Vec<Group>,
    encoding: Option<&'static Encoding>,
    font_encodings: HashMap<i32, &'static Encoding>,
}

impl Document {
    fn take(&mut self, token: Token) {
        match token {
            Token::Text(bytes) => self.add_bytes(&bytes),
            Token::ControlWord {
                name,
                arg: Some(byte),
            } if name == "'" => self.add_bytes(&[byte as u8]),
            Token::ControlSymbol(sign @ ('\\' | '{' | '}')) => self.add_bytes(&[sign as u8]),
            Token::Newline(_) | Token::ControlBin(_) => {}
            control => {
                self.decode_bytes();
                self.to_skip = 0;
                self.control(control);
            }
        }
    }

    fn control(&mut self, token: Token) {
        match token {
            Token::StartGroup => self.outer.push(self.group),
            Token::EndGroup => self.group = self.outer.pop().unwrap_or_default(),
            Token::ControlSymbol('*') => self.group.is_optional = true,
            Token::ControlSymbol('\n' | '\r') => self.add("\n"),
            Token::ControlSymbol('~') => self.add(" "),
            Token::ControlSymbol('_') => self.add("-"),
            Token::ControlWord { name, arg } => self.word(&name, arg.unwrap_or(0)),
            _ => {}
        }
    }

    fn word(&mut self, name: &str, number: i32) {
        let is_unknown =
            std::mem::take(&mut self.group.is_optional) && !OPTIONAL_TEXT.contains(&name);
        self.group.is_hidden |= is_unknown || HIDDEN.contains(&name);
        match name {
            "par" | "line" | "row" | "page" | "sect" | "nestrow" | "footnote" | "annotation"
            | "shptxt" | "header" | "footer" => self.add("\n"),
            "cell" | "nestcell" => self.add(" | "),
            "tab" | "emspace" | "enspace" => self.add(" "),
            "emdash" | "endash" => self.add("–"),
            "lquote" => self.add("‘"),
            "rquote" => self.add("’"),
            "ldblquote" => self.add("“"),
            "rdblquote" => self.add("”"),
            "u" if !self.group.is_hidden => {
                self.text.push(number as u16);
                self.to_skip = self.group.substitutes.unwrap_or(1);
            }
            "uc" => self.group.substitutes = usize::try_from(number).ok(),
            "f" => self.group.font = number,
            "ansicpg" => self.encoding = codepage::to_encoding(number as u16),
            "fcharset" => {
                let page = CODE_PAGES.iter().find(|(set, _)| *set == number);
                let encoding = page.and_then(|(_, page)| codepage::to_encoding(*page));
                self.font_encodings
                    .extend(encoding.map(|encoding| (self.group.font, encoding)));
            }
            _ => {}
        }
    }

    fn add_bytes(&mut self, bytes: &[u8]) {
        let skipped = self.to_skip.min(bytes.len());
        self.to_skip -= skipped;
        if !self.group.is_hidden {
            self.bytes.extend(&bytes[skipped..]);
        }
    }

    fn decode_bytes(&mut self) {
        let encoding = self
            .font_encodings
            .get(&self.group.font)
            .copied()
            .or(self.encoding);
        let bytes = std::mem::take(&mut self.bytes);
        self.add(
            &encoding
                .unwrap_or(encoding_rs::WINDOWS_1252)
                .decode(&bytes)
                .0,
        );
    }

    fn add(&mut self, text: &str) {
        if !self.group.is_hidden {
            self.text.extend(text.encode_utf16());
        }
    }
}
