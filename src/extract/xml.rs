//! The text of a document in XML: a line for each paragraph or table row.

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::reader::damaged;
use crate::base::limits::ATTACHMENT_TEXT_BYTES;
use crate::note::FileState;

/// Where a format keeps its text. Elements are named without their prefix, and attributes with it.
pub struct Dialect {
    /// The elements within which there is text.
    pub holders: &'static [&'static str],
    pub skipped: &'static [&'static str],
    /// Elements within a holder whose text is an attribute.
    pub values: &'static [(&'static str, &'static str)],
    /// The element that starts a page, and the attribute that is the page's first line.
    pub page: Option<(&'static str, &'static str)>,
}

pub fn pages(xml: &str, dialect: &Dialect) -> Result<Vec<String>, FileState> {
    let mut reader = Reader::from_str(xml);
    let mut text = Text {
        dialect,
        words: String::new(),
        page_starts: Vec::new(),
        open_holders: 0,
        open_cells: 0,
    };
    loop {
        match reader.read_event().map_err(damaged)? {
            Event::Start(tag) if dialect.skipped.contains(&tag.local_name().as_ref()) => {
                reader.read_to_end(tag.name()).map_err(damaged)?;
            }
            Event::Start(tag) => text.open(&tag),
            Event::End(tag) => text.close(tag.local_name().as_ref()),
            Event::Empty(tag) => {
                text.open(&tag);
                text.close(tag.local_name().as_ref());
            }
            Event::Text(words) if words.trim().is_empty() && words.contains('\n') => {
                text.add_indentation()
            }
            Event::Text(words) => text.add(&words),
            Event::GeneralRef(name) => {
                text.add(&html_escape::decode_html_entities(&format!("&{};", &*name)))
            }
            Event::Eof => return Ok(text.pages()),
            _ => {}
        }
        if text.words.len() > ATTACHMENT_TEXT_BYTES {
            return Err(FileState::TooLarge);
        }
    }
}

pub fn attributes<const N: usize>(
    xml: &str,
    element: &str,
    names: [&str; N],
) -> Result<Vec<[String; N]>, FileState> {
    let mut reader = Reader::from_str(xml);
    let mut found = Vec::new();
    loop {
        match reader.read_event().map_err(damaged)? {
            Event::Start(tag) | Event::Empty(tag) if tag.local_name().as_ref() == element => {
                found.push(names.map(|name| attribute(&tag, name).unwrap_or_default()));
            }
            Event::Eof => return Ok(found),
            _ => {}
        }
    }
}

fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    let value = tag.try_get_attribute(name).ok()??.value;
    Some(html_escape::decode_html_entities(&value).into_owned())
}

/// Lays text out by the element names of Office, OpenDocument and iWork, which do not clash.
struct Text<'a> {
    dialect: &'a Dialect,
    words: String,
    page_starts: Vec<usize>,
    open_holders: usize,
    open_cells: usize,
}

impl Text<'_> {
    fn open(&mut self, tag: &BytesStart) {
        let name = tag.local_name();
        let element: &str = name.as_ref();
        self.open_holders += usize::from(self.dialect.holders.contains(&element));
        if let Some((_, title)) = self
            .dialect
            .page
            .filter(|(own, _)| *own == element && self.open_cells == 0)
        {
            self.end_line();
            self.page_starts.push(self.words.len());
            self.words
                .extend(attribute(tag, title).map(|title| title + "\n"));
        }
        for (_, name) in self
            .dialect
            .values
            .iter()
            .filter(|(own, _)| *own == element)
        {
            if let Some(value) = attribute(tag, name) {
                self.add(&(value + " | "));
            }
        }
        match element {
            "tc" | "table-cell" => self.open_cells += 1,
            "tab" | "s" => self.words.push(' '),
            "noBreakHyphen" => self.words.push('-'),
            "p" | "h" | "br" | "cr" | "line-break" | "lnbr" | "crbr" => self.end_line(),
            _ => {}
        }
    }

    fn close(&mut self, element: &str) {
        let is_holder = self.dialect.holders.contains(&element);
        self.open_holders = self.open_holders.saturating_sub(usize::from(is_holder));
        match element {
            "tc" | "table-cell" => {
                self.open_cells = self.open_cells.saturating_sub(1);
                self.words.push_str("| ");
            }
            // A chart's value.
            "v" => self.words.push_str(" | "),
            "tr" | "table-row" | "ser" | "datasource" => {
                let page_start = self.page_starts.last().copied().unwrap_or(0);
                let kept = self.words[page_start..].trim_end_matches(['|', ' ']).len();
                self.words.truncate(page_start + kept);
                self.end_line();
            }
            "p" | "h" | "text" => self.end_line(),
            _ => {}
        }
    }

    fn add(&mut self, words: &str) {
        if self.open_holders > 0 {
            self.words.push_str(words);
        }
    }

    fn add_indentation(&mut self) {
        if self.words.ends_with(|last: char| !last.is_whitespace()) {
            self.add(" ");
        }
    }

    /// A table's row stays on one line.
    fn end_line(&mut self) {
        let end = if self.open_cells > 0 { ' ' } else { '\n' };
        if !self.words.is_empty() && !self.words.ends_with([end, '\n']) {
            self.words.push(end);
        }
    }

    /// What stands before the first page goes to its end.
    fn pages(mut self) -> Vec<String> {
        let last_first = self.page_starts.iter().rev();
        let mut pages: Vec<String> = last_first
            .map(|start| self.words.split_off(*start))
            .collect();
        pages.reverse();
        match pages.first_mut() {
            Some(first) => first.push_str(&self.words),
            None => pages.push(self.words),
        }
        pages
    }
}
