//! Spreadsheets. Each sheet is a page, whose first line is its name.

use std::io::Cursor;

use calamine::{Data, Reader as _};
use itertools::Itertools;

use super::archive::Archive;
use super::file_types::{FileType, Reader};
use crate::note::{AttachmentKind, FileState};

pub const FILE_TYPE: FileType = FileType {
    kind: AttachmentKind::Spreadsheet,
    utis: &[
        "org.openxmlformats.spreadsheetml.sheet",
        "org.oasis-open.opendocument.spreadsheet",
    ],
    extensions: &["xlsx", "ods"],
    reader: Some(Reader::in_child("spreadsheet", read)),
};

fn read(file: Vec<u8>) -> Result<Vec<String>, FileState> {
    Archive::open(&file)?;
    let mut book = calamine::open_workbook_auto_from_rs(Cursor::new(file.as_slice()))
        .map_err(|_| FileState::Damaged)?;
    let mut pages = Vec::new();
    for name in book.sheet_names() {
        // A sheet that is only a chart has no cells.
        let cells = book.worksheet_range(&name).unwrap_or_default();
        let line = |row: &[Data]| {
            row.iter()
                .map(text)
                .join(" | ")
                .trim_end_matches(['|', ' '])
                .to_owned()
        };
        let rows = cells.rows().map(line).filter(|line| !line.is_empty());
        pages.push([name].into_iter().chain(rows).join("\n"));
    }
    Ok(pages)
}

fn text(cell: &Data) -> String {
    match cell {
        Data::DateTime(time) if time.is_datetime() => {
            let (year, month, day, hour, minute, ..) = time.to_ymd_hms_milli();
            let has_day = time.as_f64() >= 1.0;
            let day = has_day.then(|| format!("{year}-{month:02}-{day:02}"));
            let clock = (hour + minute > 0 || !has_day).then(|| format!("{hour:02}:{minute:02}"));
            day.into_iter().chain(clock).join(" ")
        }
        _ => cell.to_string().split_whitespace().join(" "),
    }
}
