//! Excel workbooks. Each sheet is a page, whose first line is its name.

use std::collections::HashMap;
use std::io::Cursor;
use std::iter::zip;

use itertools::chain;
use office_oxide::cfb::CfbReader;
use office_oxide::xls::{self, XlsDocument, XlsError};
use office_oxide::xlsx::{self, XlsxDocument};

use super::archive::{Archive, is_older};
use super::content::Content;
use super::number_format::NumberFormats;
use super::reader::{FileType, Reader, Reading, damaged, lines, row};
use crate::note::{AttachmentKind, FileState};

pub const FILE_TYPE: FileType = FileType {
    kind: AttachmentKind::Spreadsheet,
    utis: &[
        "org.openxmlformats.spreadsheetml.sheet",
        "org.openxmlformats.spreadsheetml.sheet.macroenabled",
        "com.microsoft.excel.xls",
    ],
    extensions: &["xlsx", "xlsm", "xltx", "xls"],
    reader: Some(Reader::in_child("excel", read)),
};

pub fn read(file: Vec<u8>) -> Reading {
    match is_older(&file) {
        true => older(&file),
        false => newer(&file),
    }
}

fn newer(file: &[u8]) -> Reading {
    let has_broken_sheet = has_broken_sheet(Archive::open(file)?);
    let mut book = XlsxDocument::from_reader(Cursor::new(file)).map_err(damaged)?;
    let formats = newer_formats(&mut book);
    let cell = |cell: &xlsx::Cell| match cell.value {
        xlsx::CellValue::Number(number) => formats.show(number, cell.style_index.unwrap_or(0)),
        _ => book.format_cell_value(cell),
    };
    let page = |sheet: &xlsx::Worksheet| {
        lines(chain!(
            [sheet.name.clone()],
            sheet.rows.iter().map(|own| row(own.cells.iter().map(cell))),
            sheet
                .comments
                .iter()
                .map(|own| format!("{}: {}", own.cell_ref, own.text)),
            sheet.text_shapes.iter().map(|own| own.text.clone()),
            sheet.chart_text.iter().map(ToString::to_string),
        ))
    };
    let is_cut = |sheet: &xlsx::Worksheet| sheet.damage.is_some() || sheet.comments_truncated;
    let lacks_a_part = has_broken_sheet
        || !book.unreadable_sheets.is_empty()
        || !book.unreadable_parts.is_empty()
        || book.worksheets.iter().any(is_cut);
    Ok(Content::of(book.worksheets.iter().map(page).collect()).partial_if(lacks_a_part))
}

/// `office_oxide` reads what it can of such a sheet, and does not say so.
fn has_broken_sheet(mut archive: Archive) -> bool {
    let sheets = archive.names(|name| name.starts_with("xl/worksheets/") && name.ends_with(".xml"));
    sheets
        .iter()
        .any(|sheet| archive.attributes(sheet, "worksheet", []).is_err())
}

fn newer_formats(book: &mut XlsxDocument) -> NumberFormats {
    let mut formats = NumberFormats::default();
    if book.workbook.date1904 {
        formats.count_days_from_1904();
    }
    if let Some(styles) = book.ensure_styles() {
        let ids = (0..).map_while(|style| styles.number_format_id_for(style));
        for (style, id) in zip(0.., ids) {
            formats.add(style, id, styles.number_format_override_for(style));
        }
    }
    formats
}

fn older(file: &[u8]) -> Reading {
    let book = XlsDocument::from_reader(Cursor::new(file)).map_err(|error| match error {
        XlsError::Encrypted | XlsError::EncryptionNotSupported(_) => FileState::Encrypted,
        XlsError::UnsupportedVersion(_) => FileState::Unsupported,
        _ => FileState::Damaged,
    })?;
    let stream = CfbReader::new(Cursor::new(file)).and_then(|mut own| own.open_stream("Workbook"));
    let formats = formats_in(&stream.unwrap_or_default());
    let page = |sheet: &xls::Sheet| {
        let cell = |(value, style): (&xls::CellValue, &u16)| match (value, &formats) {
            (xls::CellValue::Number(number), Some(formats)) => {
                formats.show(*number, u32::from(*style))
            }
            _ => sheet.formats.display(value, *style).into_owned(),
        };
        lines(chain!(
            [sheet.name.clone()],
            zip(&sheet.rows, &sheet.xf).map(|(values, styles)| row(zip(values, styles).map(cell))),
            sheet.comments.iter().map(|own| own.text.clone()),
            sheet.chart_text.iter().cloned(),
        ))
    };
    Ok(Content::of(book.sheets.iter().map(page).collect()).partial_if(book.truncated()))
}

/// `office_oxide` keeps an older workbook's formats to itself, and shows neither leading zeros nor durations.
/// `None` for a file from before Excel 97, or an encrypted one.
pub fn formats_in(stream: &[u8]) -> Option<NumberFormats> {
    const END: u16 = 0x0a;
    const DATE_1904: u16 = 0x22;
    const PASSWORD: u16 = 0x2f;
    const STYLE: u16 = 0xe0;
    const FORMAT: u16 = 0x41e;
    let number =
        |bytes: &[u8], at: usize| Some(u16::from_le_bytes(*bytes.get(at..)?.first_chunk()?));
    let (mut formats, mut codes, mut ids) = (NumberFormats::default(), HashMap::new(), Vec::new());
    let mut rest = stream;
    loop {
        let (kind, length) = (number(rest, 0)?, number(rest, 2)?);
        let (record, after) = rest[4..].split_at_checked(length.into())?;
        match kind {
            END => break,
            PASSWORD => return None,
            DATE_1904 if number(record, 0)? == 1 => formats.count_days_from_1904(),
            STYLE => ids.push(number(record, 2)?),
            FORMAT => {
                let is_wide = record.get(4)? & 1 == 1;
                let encoding = if is_wide {
                    encoding_rs::UTF_16LE
                } else {
                    encoding_rs::WINDOWS_1252
                };
                codes.insert(number(record, 0)?, encoding.decode(&record[5..]).0);
            }
            _ => {}
        }
        rest = after;
    }
    for (style, id) in zip(0.., ids) {
        formats.add(style, id.into(), codes.get(&id).map(AsRef::as_ref));
    }
    Some(formats)
}
