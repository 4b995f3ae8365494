//! The readers by themselves. tests/it/documents.rs has them behind the child process.

use std::io::{Cursor, Write};

use itertools::Itertools;

use super::number_format::NumberFormats;
use super::*;

fn read(extension: &str, file: impl Into<Vec<u8>>) -> Content {
    let name = PathBuf::from(format!("file.{extension}"));
    let kind = Attachment {
        files: vec![name.clone()],
        ..Attachment::default()
    }
    .kind();
    let reader = file_types::reader_for(kind, "", &name).unwrap();
    (reader.read)(file.into()).unwrap_or_else(Content::from)
}

fn text(extension: &str, file: impl Into<Vec<u8>>) -> String {
    let content = read(extension, file);
    assert_eq!(content.state, FileState::Ready, "{extension}");
    content.pages.iter().map(|page| page.trim()).join("\n---\n")
}

fn zip<T: AsRef<[u8]>>(parts: &[(&str, T)]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        let stored = zip::write::SimpleFileOptions::default()
            .compression_method(zip::CompressionMethod::Stored);
        writer.start_file(*name, stored).unwrap();
        writer.write_all(content.as_ref()).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

/// Each is a kind and a target. Their ids are r1, r2 and so on.
fn relations(related: &[(&str, &str)]) -> String {
    const KINDS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let one = |((kind, target), number)| {
        format!(r#"<Relationship Id="r{number}" Type="{KINDS}/{kind}" Target="{target}"/>"#)
    };
    format!(
        "<Relationships>{}</Relationships>",
        related.iter().copied().zip(1..).map(one).join("")
    )
}

#[test]
fn text_is_read_in_the_encoding_that_it_was_saved_in() {
    use encoding_rs::{GBK, SHIFT_JIS, UTF_8, WINDOWS_1250, WINDOWS_1251, WINDOWS_1252};
    for (encoding, words) in [
        (WINDOWS_1252, "Name;Ort\nMüller;Köln"),
        (WINDOWS_1250, "Imię;Miasto\nMałgorzata;Łódź"),
        (WINDOWS_1251, "Имя;Город\nИван;Москва"),
        (SHIFT_JIS, "名前,住所\n佐藤さん,東京"),
        (GBK, "姓名,城市\n张三,北京"),
        (UTF_8, "é"),
    ] {
        assert_eq!(
            text("csv", encoding.encode(&words.replace('\n', "\r\n")).0),
            words
        );
        let page = format!(
            "<meta charset={}><p>{}",
            encoding.name(),
            words.replace('\n', "<p>")
        );
        assert_eq!(
            text("html", encoding.encode(&page).0)
                .split_whitespace()
                .join("\n"),
            words
        );
    }
    let wide = "\u{feff}Müller\rKöln"
        .encode_utf16()
        .flat_map(u16::to_le_bytes);
    assert_eq!(text("txt", wide.collect_vec()), "Müller\nKöln");
}

#[test]
fn a_number_is_given_as_the_sheet_shows_it() {
    for (number, id, code, shown) in [
        (0.0435, 10, None, "4.35%"),
        (833.333_333_333_333_4, 164, Some("\"$\"#,##0.00"), "$833.33"),
        (2134.0, 164, Some("00000"), "02134"),
        (10.632_060_185_185_2, 46, None, "255:10:10"),
        (44198.0, 14, None, "2021-01-02"),
        (44198.0, 15, None, "2-Jan-21 (2021-01-02)"),
        (0.1 + 0.2, 0, None, "0.3"),
        (4_915_112_345_678.0, 0, None, "4915112345678"),
        (1250.0, 999, None, "1250"),
    ] {
        let mut formats = NumberFormats::default();
        formats.add(1, id, code);
        assert_eq!(formats.show(number, 1), shown);
    }
}

fn workbook(sheets: [&str; 2]) -> Vec<u8> {
    let names =
        r#"<sheet name="One" sheetId="1" r:id="r1"/><sheet name="Two" sheetId="2" r:id="r2"/>"#;
    let [one, two] =
        sheets.map(|rows| format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"));
    zip(&[
        (
            "_rels/.rels",
            relations(&[("officeDocument", "xl/workbook.xml")]),
        ),
        (
            "xl/workbook.xml",
            format!("<workbook><sheets>{names}</sheets></workbook>"),
        ),
        (
            "xl/_rels/workbook.xml.rels",
            relations(&[
                ("worksheet", "worksheets/a.xml"),
                ("worksheet", "worksheets/b.xml"),
            ]),
        ),
        ("xl/worksheets/a.xml", one),
        ("xl/worksheets/b.xml", two),
    ])
}

const NEAR_ROW: &str = r#"<row r="1"><c r="A1"><v>1</v></c></row>"#;

#[test]
fn a_far_cell_is_read_and_a_broken_sheet_shows_in_the_state() {
    let far = format!(r#"{NEAR_ROW}<row r="1048560"><c r="XFD1048560"><v>7</v></c></row>"#);
    assert_eq!(
        text("xlsx", workbook([&far, NEAR_ROW])),
        "One\n1\n7\n---\nTwo\n1"
    );
    let broken = read("xlsx", workbook([NEAR_ROW, "<row><c></row></x>"]));
    assert_eq!(
        (broken.state, broken.pages[0].as_str()),
        (FileState::Partial, "One\n1")
    );
}

fn report(chart: &str) -> Vec<u8> {
    let inner = [
        ("chart", "charts/c.xml"),
        ("aFChunk", "/word/pasted.html"),
        ("package", "in.xlsx"),
    ];
    zip::<Vec<u8>>(&[
        (
            "_rels/.rels",
            relations(&[("officeDocument", "word/document.xml")]).into(),
        ),
        ("word/document.xml", "<w:p><w:t>Body</w:t></w:p>".into()),
        ("word/_rels/document.xml.rels", relations(&inner).into()),
        ("word/charts/c.xml", chart.into()),
        ("word/pasted.html", "<p>Pasted".into()),
        ("word/in.xlsx", workbook([NEAR_ROW, ""])),
    ])
}

#[test]
fn a_word_file_gives_its_charts_and_the_documents_in_it() {
    let chart = "<c:ser><c:v>Pears</c:v><c:v>12</c:v></c:ser>";
    assert_eq!(
        text("docx", report(chart)),
        "Body\nPears | 12\nPasted\nOne\n1\nTwo"
    );
    assert_eq!(read("docx", report("<a></b>")).state, FileState::Partial);
}

const RICH_TEXT: &str = r"{\rtf1 Body{\*\annotation Comment}{\shp{\*\shpinst{\sp{\sn fill}{\sv 1}}{\shptxt Box}}{\shprslt Box}}}";

#[test]
fn rich_text_gives_its_comments_and_text_boxes_once() {
    let flat = format!("rtfd\0\0\0TXT.rtf{RICH_TEXT}picture");
    for (extension, file) in [
        ("rtf", RICH_TEXT.into()),
        ("doc", RICH_TEXT.into()),
        ("rtfd", flat.into()),
        ("rtfd", zip(&[("TXT.rtf", RICH_TEXT)])),
    ] {
        assert_eq!(text(extension, file), "Body\nComment\nBox");
    }
}

const MAIL: &str = "Subject: Fwd\nContent-Type: multipart/mixed; boundary=a\n\n--a\n\nSee below.\n\
    --a\nContent-Type: image/png; name=map.png\nContent-Disposition: inline\n\nAAAA\n\
    --a\nContent-Type: message/rfc822\nContent-Disposition: attachment\n\nSubject: Hut\n\nIt has a stove.\n--a--\n";

#[test]
fn a_mail_gives_what_it_forwards_and_names_its_inline_files() {
    let of_apple = format!("{}     \n{MAIL}<?xml?><plist>flags</plist>", MAIL.len());
    for read in [text("eml", MAIL), text("emlx", of_apple)] {
        assert_eq!(
            read.split_whitespace().join(" "),
            "Subject: Fwd See below. Subject: Hut It has a stove. map.png"
        );
    }
}

const CARDS: &str = "BEGIN:VCALENDAR\r\nBEGIN:VTIMEZONE\r\nDTSTART:19700101T000000\r\nEND:VTIMEZONE\r\nBEGIN:VEVENT\r\n\
    summary:Vet\r\nDTSTART;TZID=\"Europe:Paris\":20260301T093000\r\nDTEND:20260301T090000Z\r\nATTENDEE;CN=\"Jo Ng\":mailto:jo@example.org\r\n\
    END:VEVENT\r\nBEGIN:VCARD\r\nFN;ENCODING=QUOTED-PRINTABLE:J=C3=BCrgen M=\r\n=C3=BCller\r\nitem1.ADR:;;1 High St;Leeds\r\nBDAY:19800229\r\n\
    PHOTO;ENCODING=b:AAAA\r\n BBBB==\r\nEND:VCARD\r\n";

#[test]
fn events_and_contacts_are_read_without_their_photos() {
    assert_eq!(
        text("ics", CARDS),
        "Event: Vet\nStarts: 2026-03-01 09:30\nEnds: 2026-03-01 09:00 UTC\nGuest: Jo Ng jo@example.org\n\n\
         Contact: Jürgen Müller\nAddress: 1 High St, Leeds\nBirthday: 1980-02-29"
    );
}

#[test]
fn any_value_of_a_card_comes_back_wherever_it_is_folded() {
    let mut random = fastrand::Rng::with_seed(25);
    for _ in 0..200 {
        let letters = (0..random.usize(..40)).map(|_| {
            random
                .choice(['a', 'ü', '東', ' ', ',', ';', ':', '"', '\\', '\n', '='])
                .unwrap()
        });
        let value = format!("x{}x", letters.collect::<String>());
        let escaped = value
            .replace('\\', r"\\")
            .replace('\n', r"\n")
            .replace(',', r"\,")
            .replace(';', r"\;");
        let line = format!("NOTE:{escaped}").into_bytes();
        let fold = random.choice(["\r\n ", "\n\t"]).unwrap();
        let folded = line
            .chunks(random.usize(1..20))
            .collect_vec()
            .join(fold.as_bytes());
        assert_eq!(text("vcf", folded), format!("Note: {value}"));
    }
}

const OLDER_KEYNOTE: &str = r#"<key:presentation><key:theme-list><sf:p>Title Text</sf:p></key:theme-list>
    <key:slide><sf:p>Plums<sf:br/></sf:p></key:slide>
    <key:slide><sf:datasource><sf:t><sf:ct sfa:s="R&amp;D"/></sf:t><sf:n sf:v="12"/></sf:datasource></key:slide></key:presentation>"#;

#[test]
fn an_older_keynote_gives_its_slides_without_their_templates() {
    assert_eq!(
        text("key", zip(&[("index.apxl", OLDER_KEYNOTE)])),
        "Plums\n---\nR&D | 12"
    );
    assert_eq!(
        read("key", zip(&[(".iwpv2", "")])).state,
        FileState::Encrypted
    );
}

#[test]
fn a_numbers_file_is_read_as_a_file_and_as_a_package() {
    let folder = tempfile::tempdir().unwrap();
    let mut document = ::iwork::Document::new_spreadsheet("Costs", "March", 2, 2).unwrap();
    let mut table = document.table_mut("March").unwrap();
    table.set("A1", "Rent").unwrap();
    table.set("B1", 900).unwrap();
    let (file, package) = (
        folder.path().join("a.numbers"),
        folder.path().join("b.numbers"),
    );
    document.save(&file).unwrap();
    let bytes = std::fs::read(file).unwrap();
    std::fs::create_dir(&package).unwrap();
    std::fs::write(package.join("Index.zip"), &bytes).unwrap();
    let zipped = archive::of_package(&package, 1 << 20, file_types::is_media).unwrap();
    for file in [bytes, zipped] {
        assert_eq!(text("numbers", file), "Costs\nMarch\nRent | 900");
    }
}

#[test]
fn a_book_is_read_in_the_order_of_its_spine() {
    let spine = r#"<item id="a" href="a%20b.xhtml"/><item id="b" href="b.xhtml"/><itemref idref="b"/><itemref idref="a"/>"#;
    let mut parts = vec![
        (
            "META-INF/container.xml",
            r#"<rootfile full-path="in/book.opf"/>"#,
        ),
        ("in/book.opf", spine),
        ("in/a b.xhtml", "<p>Second"),
        ("in/b.xhtml", "<p>First"),
    ];
    assert_eq!(text("epub", zip(&parts)), "First\nSecond");
    parts.pop();
    assert_eq!(read("epub", zip(&parts)).state, FileState::Partial);
}

#[test]
fn an_open_spreadsheet_has_a_page_for_each_sheet() {
    let sheet = |name| {
        format!(
            r#"<table:table table:name="{name}"><table:table-row><table:table-cell><text:p>4.35%</text:p></table:table-cell></table:table-row></table:table>"#
        )
    };
    assert_eq!(
        text("ods", zip(&[("content.xml", sheet("A") + &sheet("B"))])),
        "A\n4.35%\n---\nB\n4.35%"
    );
}

/// A format 164 of five digits, a style with it, and the end of the workbook's own records.
const OLDER_STYLES: &[u8] = b"\x1e\x04\x0a\0\xa4\0\x05\0\x0000000\xe0\0\x04\0\0\0\xa4\0\x0a\0\0\0";

#[test]
fn the_formats_of_an_older_workbook_are_read() {
    assert_eq!(
        spreadsheet::formats_in(OLDER_STYLES)
            .unwrap()
            .show(2134.0, 0),
        "02134"
    );
}

#[test]
fn no_damage_makes_a_parser_of_ours_panic_or_swell() {
    let mut random = fastrand::Rng::with_seed(25);
    let mut damage = |whole: &[u8]| {
        let mut bytes = whole.to_vec();
        for _ in 0..random.usize(1..6) {
            let (at, other) = (random.usize(..bytes.len()), random.usize(..bytes.len()));
            match random.u8(..3) {
                0 => bytes[at] = random.u8(..),
                1 => bytes.insert(at, bytes[other]),
                _ => drop(bytes.remove(at)),
            }
        }
        bytes
    };
    for _ in 0..300 {
        spreadsheet::formats_in(&damage(OLDER_STYLES));
        for (extension, file) in [
            ("ics", damage(CARDS.as_bytes())),
            ("rtfd", damage(RICH_TEXT.as_bytes())),
            ("emlx", damage(format!("300\n{MAIL}").as_bytes())),
            (
                "key",
                zip(&[("index.apxl", damage(OLDER_KEYNOTE.as_bytes()))]),
            ),
        ] {
            let most = 3 * file.len();
            assert!(
                read(extension, file).pages.concat().len() <= most,
                "{extension}"
            );
        }
    }
}
