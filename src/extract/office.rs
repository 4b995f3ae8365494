//! Word and PowerPoint. A file of the newer formats is a tree of parts, and an older one is read by `office_oxide`.

use std::collections::{HashMap, HashSet};
use std::io::Cursor;

use office_oxide::doc::{DocDocument, DocError};
use office_oxide::ppt::{PptDocument, PptError, SlideText, TextRun};

use super::archive::{Archive, is_older, resolved};
use super::content::Content;
use super::reader::{FileType, Reader, Reading, lines, row, with_plain_line_ends};
use super::xml::{self, Dialect};
use super::{mail, plain_text, rtf, spreadsheet, web};
use crate::note::{AttachmentKind, FileState};

pub const WORD: FileType = FileType {
    kind: AttachmentKind::Document,
    utis: &[
        "org.openxmlformats.wordprocessingml.document",
        "com.microsoft.word.doc",
    ],
    extensions: &["docx", "docm", "dotx", "doc", "dot"],
    reader: Some(Reader::in_child("word", word)),
};

pub const POWERPOINT: FileType = FileType {
    kind: AttachmentKind::Presentation,
    utis: &[
        "org.openxmlformats.presentationml.presentation",
        "org.openxmlformats.presentationml.slideshow",
        "com.microsoft.powerpoint.ppt",
    ],
    extensions: &["pptx", "pptm", "ppsx", "potx", "ppt", "pps"],
    reader: Some(Reader::in_child("powerpoint", slides)),
};

const DIALECT: Dialect = Dialect {
    // A run, a chart's value and a slide's comment.
    holders: &["t", "v", "text"],
    // A second copy for older programs, deleted text, settings, and the numbers of slides.
    skipped: &["Fallback", "del", "moveFrom", "pPr", "fld"],
    values: &[],
    page: None,
};
const BESIDE_THE_BODY: [&str; 5] = [
    "word/footnotes",
    "word/endnotes",
    "word/comments.",
    "word/header",
    "word/footer",
];
/// The relations that lead to more of a part's text.
const WITH_TEXT: [&str; 6] = [
    "chart",
    "chartEx",
    "chartUserShapes",
    "comments",
    "diagramData",
    "notesSlide",
];

fn word(file: Vec<u8>) -> Reading {
    // Word opens whatever is called .doc, and so programs save RTF and HTML under that name.
    match file.as_slice() {
        bytes if is_older(bytes) => return older_word(file),
        [b'{', b'\\', ..] => return rtf::read(file),
        [b'<', ..] => return web::page(file),
        _ => {}
    }
    let mut parts = Parts::open(&file)?;
    let relations = parts.relations("");
    let main = relations.iter().find(|own| own.kind == "officeDocument");
    let mut text = parts.with_related(&main.ok_or(FileState::Damaged)?.target)?;
    let is_beside = |name: &str| BESIDE_THE_BODY.iter().any(|start| name.starts_with(start));
    for name in parts.archive.names(is_beside) {
        text += &parts.with_related(&name)?;
    }
    Ok(Content::of_text(text).partial_if(parts.lacks_one))
}

fn slides(file: Vec<u8>) -> Reading {
    const MAIN: &str = "ppt/presentation.xml";
    if is_older(&file) {
        return older_slides(file);
    }
    let mut parts = Parts::open(&file)?;
    let relations = parts.relations(MAIN).into_iter();
    let targets: HashMap<_, _> = relations.map(|own| (own.id, own.target)).collect();
    let mut pages = Vec::new();
    for [id] in parts.archive.attributes(MAIN, "sldId", ["r:id"])? {
        pages.push(parts.with_related(targets.get(&id).map_or("", String::as_str))?);
    }
    Ok(Content::of(pages).partial_if(parts.lacks_one))
}

struct Parts<'a> {
    archive: Archive<'a>,
    seen: HashSet<String>,
    lacks_one: bool,
}

struct Relation {
    id: String,
    kind: String,
    target: String,
}

impl<'a> Parts<'a> {
    fn open(file: &'a [u8]) -> Result<Self, FileState> {
        Ok(Self {
            archive: Archive::open(file)?,
            seen: HashSet::new(),
            lacks_one: false,
        })
    }

    /// The text of a part, and of the charts, diagrams, comments and documents in it.
    fn with_related(&mut self, part: &str) -> Result<String, FileState> {
        if !self.seen.insert(part.to_owned()) {
            return Ok(String::new());
        }
        let own = self
            .archive
            .text(part)
            .and_then(|own| xml::pages(&own, &DIALECT));
        let mut text = self.unless_damaged(own)?;
        for Relation { kind, target, .. } in self.relations(part) {
            // A chart's workbook only repeats its values.
            let is_document =
                kind == "aFChunk" || (kind == "package" && !part.contains("/charts/"));
            if WITH_TEXT.contains(&kind.as_str()) {
                text += &self.with_related(&target)?;
            } else if is_document && self.seen.insert(target.clone()) {
                let inner = self
                    .archive
                    .bytes(&target)
                    .and_then(|bytes| inner_document(&target, bytes));
                self.lacks_one |= inner
                    .as_ref()
                    .is_ok_and(|own| own.state == FileState::Partial);
                text += &self.unless_damaged(inner.map(|own| vec![lines(own.pages) + "\n"]))?;
            }
        }
        Ok(text)
    }

    fn unless_damaged(
        &mut self,
        pages: Result<Vec<String>, FileState>,
    ) -> Result<String, FileState> {
        self.lacks_one |= pages.is_err();
        match pages {
            Err(FileState::TooLarge) => Err(FileState::TooLarge),
            pages => Ok(pages.unwrap_or_default().concat()),
        }
    }

    /// Those that lead to another part. The empty name is the archive itself.
    fn relations(&mut self, part: &str) -> Vec<Relation> {
        let (folder, name) = part.split_at(part.rfind('/').map_or(0, |slash| slash + 1));
        let list = format!("{folder}_rels/{name}.rels");
        let all = self.archive.attributes(
            &list,
            "Relationship",
            ["Id", "Type", "Target", "TargetMode"],
        );
        self.lacks_one |= all.is_err() && self.archive.has(&list);
        let inner = all
            .into_iter()
            .flatten()
            .filter(|[.., mode]| mode != "External");
        let relation = |[id, kind, target, _]: [String; 4]| Relation {
            id,
            kind: kind.rsplit('/').next().unwrap_or_default().to_owned(),
            target: resolved(part, &target),
        };
        inner.map(relation).collect()
    }
}

fn inner_document(name: &str, file: Vec<u8>) -> Reading {
    match name
        .rsplit('.')
        .next()
        .unwrap_or_default()
        .to_lowercase()
        .as_str()
    {
        "docx" | "docm" | "doc" | "rtf" => word(file),
        "pptx" | "pptm" | "sldx" | "ppt" => slides(file),
        "xlsx" | "xlsm" | "xls" => spreadsheet::read(file),
        "html" | "htm" | "xhtml" => web::page(file),
        "mht" | "mhtml" => mail::message(file),
        "txt" => plain_text::read(file),
        _ => Err(FileState::Unsupported),
    }
}

fn older_word(file: Vec<u8>) -> Reading {
    let document = DocDocument::from_reader(Cursor::new(file)).map_err(|error| match error {
        DocError::Encrypted => FileState::Encrypted,
        DocError::UnsupportedVersion(_) => FileState::Unsupported,
        _ => FileState::Damaged,
    })?;
    let text = with_plain_line_ends(&document.plain_text());
    Ok(
        Content::of_text(lines(text.lines().map(|line| row(line.split('\t')))))
            .partial_if(!document.text_complete()),
    )
}

fn older_slides(file: Vec<u8>) -> Reading {
    let deck = PptDocument::from_reader(Cursor::new(file)).map_err(|error| match error {
        PptError::Encrypted => FileState::Encrypted,
        _ => FileState::Damaged,
    })?;
    let text = |runs: &Vec<TextRun>| lines(runs.iter().map(|run| with_plain_line_ends(&run.text)));
    let page = |slide: &SlideText| {
        let rows = slide.tables.iter().flat_map(|table| &table.rows);
        let rows = rows.map(|cells| row(cells.iter().map(text)));
        lines([text(&slide.text_runs)].into_iter().chain(rows))
    };
    let mut pages: Vec<String> = deck.slides.iter().map(page).collect();
    if let Some(first) = pages.first_mut() {
        *first = lines([first.clone(), text(&deck.master_text)]);
    }
    Ok(Content::of(pages).partial_if(!deck.text_complete()))
}
