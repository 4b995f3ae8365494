//! Pages, Numbers and Keynote. Since 2013 they are protobuf, which the `iwork` crate reads, and before that XML.

use flate2::read::GzDecoder;
use itertools::{Itertools, chain};
use iwork::Document;
use iwork::package::Package;
use iwork::table::{Cell, TableInfo};

use super::archive::{Archive, at_most};
use super::content::Content;
use super::reader::{FileType, Reader, Reading, damaged, decode, lines, row, with_plain_line_ends};
use super::xml::{self, Dialect};
use crate::base::limits::INFLATED_BYTES;
use crate::note::{AttachmentKind, FileState};

pub const PAGES: FileType = FileType {
    kind: AttachmentKind::Document,
    utis: &[
        "com.apple.iwork.pages.sffpages",
        "com.apple.iwork.pages.pages",
    ],
    extensions: &["pages"],
    reader: Some(Reader::in_child("pages", |file| read(&file, None, whole))),
};

pub const NUMBERS: FileType = FileType {
    kind: AttachmentKind::Spreadsheet,
    utis: &[
        "com.apple.iwork.numbers.sffnumbers",
        "com.apple.iwork.numbers.numbers",
    ],
    extensions: &["numbers"],
    reader: Some(Reader::in_child("numbers", |file| {
        read(&file, Some(("workspace", "ls:workspace-name")), sheets)
    })),
};

pub const KEYNOTE: FileType = FileType {
    kind: AttachmentKind::Presentation,
    utis: &[
        "com.apple.iwork.keynote.sffkey",
        "com.apple.iwork.keynote.key",
    ],
    extensions: &["key"],
    reader: Some(Reader::in_child("keynote", |file| {
        read(&file, Some(("slide", "")), slides)
    })),
};

const OLDER: Dialect = Dialect {
    holders: &[
        "p",
        "datasource",
        "chart-name",
        "chart-column_names",
        "chart-row_names",
    ],
    // The text of templates.
    skipped: &[
        "theme-list",
        "master-slides",
        "section-prototypes",
        "stylesheet",
        "ghost-text",
    ],
    values: &[
        ("ct", "sfa:s"),
        ("n", "sf:v"),
        ("rn", "sf:v"),
        ("string", "sfa:string"),
        ("chart-name", "sfa:string"),
    ],
    page: None,
};
const OLDER_MAIN_PARTS: [&str; 4] = ["index.xml", "index.xml.gz", "index.apxl", "index.apxl.gz"];

/// A table, chart, comment or stretch of text, and what it belongs to.
struct Piece {
    text: String,
    /// The ids of the object and its parent.
    owners: Vec<u64>,
    /// The part of the file that holds it.
    stream: String,
}

type Layout = fn(&Document, Vec<Piece>) -> Vec<String>;

fn read(file: &[u8], older_page: Option<(&'static str, &'static str)>, layout: Layout) -> Reading {
    let mut archive = open(file)?;
    // A package that was zipped has a folder at its top.
    let named = |wanted: &[&str]| {
        let names = archive.names(|name| wanted.contains(&name.rsplit('/').next().unwrap_or(name)));
        names.into_iter().min_by_key(String::len)
    };
    if named(&[".iwph", ".iwpv2"]).is_some() {
        return Err(FileState::Encrypted);
    }
    match (named(&OLDER_MAIN_PARTS), named(&["Index.zip"])) {
        (Some(main), _) => older(archive.bytes(&main)?, &main, older_page),
        (_, Some(inner)) => newer(open(&archive.bytes(&inner)?)?, layout),
        _ => newer(archive, layout),
    }
}

/// iWork '09 marks a protected file by a compression method of its own.
fn open(file: &[u8]) -> Result<Archive<'_>, FileState> {
    match file {
        [b'P', b'K', 3, 4, _, _, _, _, _, 0x63, ..] => Err(FileState::Encrypted),
        _ => Archive::open(file),
    }
}

fn older(mut bytes: Vec<u8>, name: &str, page: Option<(&'static str, &'static str)>) -> Reading {
    if name.ends_with(".gz") {
        bytes = at_most(INFLATED_BYTES, GzDecoder::new(bytes.as_slice()))?;
    }
    xml::pages(&decode(&bytes), &Dialect { page, ..OLDER }).map(Content::of)
}

fn newer(mut archive: Archive, layout: Layout) -> Reading {
    let (mut package, mut lacks_a_part) = (Package::default(), false);
    for name in archive.names(|name| name.ends_with(".iwa") && !name.starts_with("__MACOSX")) {
        let bytes = archive.bytes(&name)?;
        // A shared document's history of edits is in another encoding.
        if iwork::iwa::parse(&bytes).is_ok() {
            package.set(&name[name.find("Index/").unwrap_or(0)..], bytes);
        } else {
            lacks_a_part |= !name.contains("OperationStorage");
        }
    }
    if package.entries.is_empty() {
        return Err(FileState::Unsupported);
    }
    let document = Document::from_package(package).map_err(damaged)?;
    let tables = document.tables();
    lacks_a_part |= tables.iter().any(|table| !table.problems.is_empty());
    let pages = layout(&document, pieces(&document, &tables));
    let plain = |page: &String| {
        with_plain_line_ends(page).replace(
            |own: char| own == '\u{fffc}' || (own.is_control() && own != '\n'),
            " ",
        )
    };
    Ok(Content::of(pages.iter().map(plain).collect()).partial_if(lacks_a_part))
}

/// The body of a Pages document comes first.
fn pieces(document: &Document, tables: &[TableInfo]) -> Vec<Piece> {
    let body = document.body_storage();
    let texts = document.text_storages().into_iter();
    let texts = texts
        .sorted_by_key(|own| Some(own.identifier) != body)
        .map(|own| Piece {
            text: own.text,
            owners: vec![own.identifier],
            stream: own.stream,
        });
    let tables = tables.iter().map(|own| Piece {
        text: table_text(own),
        owners: chain([own.identifier.get()], own.parent).collect(),
        stream: own.stream.clone(),
    });
    let charts = document.charts().into_iter().map(|own| Piece {
        text: lines([row(own.grid.column_names), row(own.grid.row_names)]),
        owners: chain([own.identifier.get()], own.parent).collect(),
        stream: own.stream,
    });
    let comments = document
        .annotations()
        .comments
        .into_iter()
        .map(|own| Piece {
            text: own.text.unwrap_or_default(),
            owners: vec![own.identifier],
            stream: own.stream,
        });
    let is_of_template = |piece: &Piece| {
        ["MasterSlide", "TemplateSlide"]
            .iter()
            .any(|name| piece.stream.contains(name))
    };
    chain!(texts, tables, charts, comments)
        .filter(|piece| !is_of_template(piece))
        .collect()
}

/// Of a table from before about 2019, whose cells the crate cannot place, only the words.
fn table_text(table: &TableInfo) -> String {
    let rows = table.cells().chunk_by(|a, b| a.row == b.row);
    let rows = rows.map(|cells| row(cells.iter().map(|cell: &Cell| cell.value.to_text())));
    let strings = table.side_tables().strings.entries.values();
    let unplaced = strings
        .filter(|_| !table.problems.is_empty())
        .filter_map(|entry| entry.string.clone());
    lines(chain!([table.name.clone()], rows, unplaced))
}

fn whole(_: &Document, pieces: Vec<Piece>) -> Vec<String> {
    vec![lines(pieces.into_iter().map(|piece| piece.text))]
}

fn take(pieces: &mut Vec<Piece>, is_wanted: impl Fn(&Piece) -> bool) -> String {
    lines(
        pieces
            .extract_if(.., |piece| is_wanted(piece))
            .map(|piece| piece.text),
    )
}

fn sheets(document: &Document, mut pieces: Vec<Piece>) -> Vec<String> {
    let mut pages = Vec::new();
    for sheet in document.sheets() {
        let is_own = |id: &u64| *id == sheet.identifier || sheet.drawables.contains(id);
        let text = take(&mut pieces, |piece| piece.owners.iter().any(is_own));
        pages.push(lines([sheet.name, text]));
    }
    let rest = take(&mut pieces, |_| true);
    pages.extend((!rest.is_empty()).then(|| format!("Text boxes and comments\n{rest}")));
    pages
}

fn slides(document: &Document, mut pieces: Vec<Piece>) -> Vec<String> {
    let mut pages = Vec::new();
    for slide in document.slides() {
        let is_own = |id: &u64| *id == slide.identifier || slide.drawables.contains(id);
        pages.push(take(&mut pieces, |piece| {
            piece.stream == slide.stream || piece.owners.iter().any(is_own)
        }));
    }
    let last = lines(chain(pages.pop(), [take(&mut pieces, |_| true)]));
    pages.push(last);
    pages
}
