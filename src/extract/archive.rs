//! The zip archive of XML parts that every office format is.

use std::io::{Cursor, Read};

use quick_xml::Reader;
use quick_xml::events::Event;
use zip::ZipArchive;

use crate::base::limits::{ATTACHMENT_TEXT_BYTES, INFLATED_BYTES};
use crate::note::FileState;

pub struct Archive<'a>(ZipArchive<Cursor<&'a [u8]>>);

impl<'a> Archive<'a> {
    /// Refuses an archive that is protected, or whose XML inflates past the limit.
    pub fn open(file: &'a [u8]) -> Result<Self, FileState> {
        // Office wraps a protected file in its older container format.
        const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";
        if file.starts_with(COMPOUND_FILE) {
            let stream: Vec<u8> = "EncryptedPackage"
                .bytes()
                .flat_map(|byte| [byte, 0])
                .collect();
            let is_protected = file.windows(stream.len()).any(|bytes| bytes == stream);
            return Err(if is_protected {
                FileState::Encrypted
            } else {
                FileState::Unsupported
            });
        }
        let mut archive = Self(ZipArchive::new(Cursor::new(file)).map_err(|_| FileState::Damaged)?);
        let mut inflated = 0u64;
        for name in archive.names(|name| name.ends_with(".xml")) {
            let index = archive.0.index_for_name(&name).ok_or(FileState::Damaged)?;
            let part = archive
                .0
                .by_index_raw(index)
                .map_err(|_| FileState::Damaged)?;
            if part.encrypted() {
                return Err(FileState::Encrypted);
            }
            inflated = inflated.saturating_add(part.size());
        }
        if inflated > INFLATED_BYTES {
            return Err(FileState::TooLarge);
        }
        if archive
            .part("META-INF/manifest.xml")
            .is_ok_and(|manifest| manifest.contains("encryption-data"))
        {
            return Err(FileState::Encrypted);
        }
        Ok(archive)
    }

    /// In the order of the alphabet.
    pub fn names(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<String> {
        let mut names: Vec<String> = self
            .0
            .file_names()
            .flatten()
            .filter(|name| is_wanted(name))
            .map(Into::into)
            .collect();
        names.sort();
        names
    }

    /// An archive can understate a size, so the limit is held here too.
    pub fn part(&mut self, name: &str) -> Result<String, FileState> {
        let part = self.0.by_name(name).map_err(|_| FileState::Damaged)?;
        let mut bytes = Vec::new();
        part.take(INFLATED_BYTES + 1)
            .read_to_end(&mut bytes)
            .map_err(|_| FileState::Damaged)?;
        if bytes.len() as u64 > INFLATED_BYTES {
            return Err(FileState::TooLarge);
        }
        Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
    }

    /// A line for each paragraph or table row of a part. `holders` are the elements that hold text.
    pub fn text(&mut self, name: &str, holders: &[&str]) -> Result<String, FileState> {
        let xml = self.part(name)?;
        let mut reader = Reader::from_str(&xml);
        let mut text = Text {
            holders,
            ..Text::default()
        };
        loop {
            match reader.read_event().map_err(|_| FileState::Damaged)? {
                Event::Start(tag) if SKIPPED.contains(&tag.local_name().as_ref()) => {
                    reader
                        .read_to_end(tag.name())
                        .map_err(|_| FileState::Damaged)?;
                }
                Event::Start(tag) => text.open(tag.local_name().as_ref()),
                Event::End(tag) => text.close(tag.local_name().as_ref()),
                Event::Empty(tag) => {
                    text.open(tag.local_name().as_ref());
                    text.close(tag.local_name().as_ref());
                }
                Event::Text(words) => text.add(&words),
                Event::GeneralRef(name) => {
                    text.add(&html_escape::decode_html_entities(&format!("&{};", &*name)))
                }
                Event::Eof => return Ok(text.words),
                _ => {}
            }
            if text.words.len() > ATTACHMENT_TEXT_BYTES {
                return Err(FileState::TooLarge);
            }
        }
    }

    /// Two attributes of each element of a name, in order. A missing one is empty.
    pub fn attributes(
        &mut self,
        part: &str,
        element: &str,
        names: [&str; 2],
    ) -> Result<Vec<[String; 2]>, FileState> {
        let xml = self.part(part)?;
        let mut reader = Reader::from_str(&xml);
        let mut found = Vec::new();
        loop {
            match reader.read_event().map_err(|_| FileState::Damaged)? {
                Event::Start(tag) | Event::Empty(tag) if tag.local_name().as_ref() == element => {
                    let value = |name| Some(tag.try_get_attribute(name).ok()??.value.into_owned());
                    found.push(names.map(|name| value(name).unwrap_or_default()));
                }
                Event::Eof => return Ok(found),
                _ => {}
            }
        }
    }
}

/// A second copy for older programs, deleted text, settings, and the numbers of slides and footnotes.
const SKIPPED: [&str; 7] = [
    "Fallback",
    "del",
    "moveFrom",
    "tracked-changes",
    "pPr",
    "fld",
    "note-citation",
];

/// Gathers text by the element names of Office and OpenDocument, which do not clash.
#[derive(Default)]
struct Text<'a> {
    holders: &'a [&'a str],
    words: String,
    open_holders: usize,
    open_cells: usize,
}

impl Text<'_> {
    fn open(&mut self, element: &str) {
        self.open_holders += usize::from(self.holders.contains(&element));
        match element {
            "tc" | "table-cell" => self.open_cells += 1,
            "tab" | "s" => self.words.push(' '),
            "noBreakHyphen" => self.words.push('-'),
            "p" | "h" | "br" | "cr" | "line-break" => self.end_line(),
            _ => {}
        }
    }

    fn close(&mut self, element: &str) {
        self.open_holders = self
            .open_holders
            .saturating_sub(usize::from(self.holders.contains(&element)));
        match element {
            "tc" | "table-cell" => {
                self.open_cells = self.open_cells.saturating_sub(1);
                self.words.push_str("| ");
            }
            "tr" | "table-row" => {
                self.words
                    .truncate(self.words.trim_end_matches(['|', ' ']).len());
                self.end_line();
            }
            "p" | "h" => self.end_line(),
            _ => {}
        }
    }

    fn add(&mut self, words: &str) {
        if self.open_holders > 0 {
            self.words.push_str(words);
        }
    }

    /// A table's row stays on one line.
    fn end_line(&mut self) {
        let end = if self.open_cells > 0 { ' ' } else { '\n' };
        if !self.words.is_empty() && !self.words.ends_with([end, '\n']) {
            self.words.push(end);
        }
    }
}
