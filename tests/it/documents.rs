//! Office documents, mail and web pages, read by the child process. `make check-documents` reads
//! files that real programs wrote.

use std::io::{Cursor, Write};

use serde_json::{Value, json};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::harness::Home;

const RELATIONS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

fn archive(parts: &[(&str, String)]) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        writer
            .start_file(*name, SimpleFileOptions::default())
            .unwrap();
        writer.write_all(content.as_bytes()).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

/// Each is a kind and a target. Their ids are r1, r2 and so on.
fn relations(related: &[(&str, &str)]) -> String {
    let one = |((kind, target), number)| {
        format!(r#"<Relationship Id="r{number}" Type="{RELATIONS}/{kind}" Target="{target}"/>"#)
    };
    let all: String = related.iter().copied().zip(1..).map(one).collect();
    format!("<Relationships>{all}</Relationships>")
}

fn docx(body: &str) -> Vec<u8> {
    archive(&[
        (
            "_rels/.rels",
            relations(&[("officeDocument", "word/document.xml")]),
        ),
        (
            "word/document.xml",
            format!("<w:document><w:body>{body}</w:body></w:document>"),
        ),
        (
            "word/footnotes.xml",
            "<w:footnotes><w:p><w:t>会议记录</w:t></w:p></w:footnotes>".into(),
        ),
    ])
}

/// The second slide is the first file, as after slides are reordered.
fn pptx() -> Vec<u8> {
    let text = |words: &str| format!("<p:sld><a:p><a:t>{words}</a:t></a:p></p:sld>");
    archive(&[
        ("ppt/presentation.xml", r#"<p:presentation><p:sldId id="9" r:id="r2"/><p:sldId id="8" r:id="r1"/></p:presentation>"#.into()),
        ("ppt/_rels/presentation.xml.rels", relations(&[("slide", "slides/slide1.xml"), ("slide", "slides/slide2.xml")])),
        ("ppt/slides/slide1.xml", text("Revenue doubled this quarter")),
        ("ppt/slides/slide2.xml", text("Welcome")),
        ("ppt/slides/_rels/slide1.xml.rels", relations(&[("notesSlide", "../notesSlides/notes.xml")])),
        ("ppt/notesSlides/notes.xml", text("Thank the sales team")),
    ])
}

fn xlsx() -> Vec<u8> {
    let sheet = |words: &str| {
        let cells = format!(
            r#"<c r="A1" t="inlineStr"><is><t>{words}</t></is></c><c r="B1"><v>1250</v></c>"#
        );
        format!(r#"<worksheet><sheetData><row r="1">{cells}</row></sheetData></worksheet>"#)
    };
    let sheets = r#"<sheet name="Income" sheetId="1" r:id="r1"/><sheet name="Costs" sheetId="2" r:id="r2"/>"#;
    archive(&[
        (
            "_rels/.rels",
            relations(&[("officeDocument", "xl/workbook.xml")]),
        ),
        (
            "xl/workbook.xml",
            format!(r#"<workbook xmlns:r="{RELATIONS}"><sheets>{sheets}</sheets></workbook>"#),
        ),
        (
            "xl/_rels/workbook.xml.rels",
            relations(&[
                ("worksheet", "worksheets/a.xml"),
                ("worksheet", "worksheets/b.xml"),
            ]),
        ),
        ("xl/worksheets/a.xml", sheet("Salary")),
        ("xl/worksheets/b.xml", sheet("Scaffolding")),
    ])
}

/// A note with one attachment, whose id is `file`.
fn with_file(name: &str, content: &[u8]) -> Home {
    let home = Home::with(&["Papers\n@file", "Bread\nFlour, water and salt."]);
    let path = home
        .store
        .attach("Papers", "file", "public.data", name)
        .unwrap();
    std::fs::write(path, content).unwrap();
    home.text(&["index"]);
    home
}

fn read(name: &str, content: &[u8]) -> Value {
    with_file(name, content).json(&["call", "get-attachment", r#"{"id": "file"}"#])
}

#[test]
fn a_word_file_gives_its_runs_tables_and_footnotes_but_no_deleted_text() {
    let cell = |words: &str| format!("<w:tc><w:p><w:t>{words}</w:t></w:p></w:tc>");
    let body = format!(
        "<w:p><w:t>Ten</w:t><w:t>ancy R&amp;D</w:t><w:del><w:t>gone</w:t></w:del></w:p><w:tr>{}{}</w:tr>",
        cell("Rent"),
        cell("900")
    );
    let text = read("Lease.DOCX", &docx(&body))["content"].take();
    assert_eq!(
        text.as_str().unwrap().trim(),
        "Tenancy R&D\nRent | 900\n会议记录"
    );
}

#[test]
fn a_hit_by_meaning_names_its_slide() {
    let home = with_file("talk.pptx", &pptx());
    let found = home.json(&[
        "search",
        "how much did earnings grow?",
        "--mode",
        "semantic",
    ]);
    assert_eq!(found["results"][0]["attachment"]["slide"], 2);
    let slide = home.json(&["call", "get-attachment", r#"{"id": "file", "pages": "2"}"#]);
    assert_eq!(
        slide["content"].as_str().unwrap().trim(),
        "[Slide 2]\nRevenue doubled this quarter\nThank the sales team"
    );
}

#[test]
fn a_hit_names_its_sheet() {
    let home = with_file("budget.xlsx", &xlsx());
    let hit = home.json(&["search", "scaffolding"])["results"][0].take();
    assert_eq!(
        hit["attachment"],
        json!({ "id": "file", "name": "budget.xlsx", "page": 2, "sheet": "Costs" })
    );
    assert!(
        hit["snippet"]
            .as_str()
            .unwrap()
            .contains("Scaffolding | 1250")
    );
    assert!(
        home.text(&["search", "scaffolding"])
            .contains("sheet Costs")
    );
}

#[test]
fn rich_text_mail_web_pages_and_open_documents_give_their_words_alone() {
    let open_text = archive(&[(
        "content.xml",
        "<text:p>Grüße<text:s/>aus <text:span>Köln</text:span></text:p>".into(),
    )]);
    let files: [(&str, &[u8]); 4] = [
        ("a.rtf", br"{\rtf1\ansi{\fonttbl{\f0 Hidden;}}Gr\'fc\u223?e aus {\b K\'f6ln}\par}"),
        ("a.eml", b"Content-Type: text/plain; charset=iso-8859-1\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\nGr=FC=DFe aus K=F6ln"),
        ("a.html", b"<style>hidden{}</style><script>hidden()</script><p>Gr&uuml;&szlig;e aus <b>K&ouml;ln</b>"),
        ("a.odt", &open_text),
    ];
    for (name, content) in files {
        assert_eq!(
            read(name, content)["content"].as_str().unwrap().trim(),
            "Grüße aus Köln",
            "{name}"
        );
    }
}

#[test]
fn a_bad_document_has_its_own_state() {
    let stream = "EncryptedPackage".bytes().flat_map(|byte| [byte, 0]);
    let protected: Vec<u8> = b"\xd0\xcf\x11\xe0".iter().copied().chain(stream).collect();
    let files = [
        ("a.docx", docx(&" ".repeat(129 << 20)), "too-large"),
        ("a.xlsx", protected, "encrypted"),
        (
            "a.ods",
            archive(&[(
                "META-INF/manifest.xml",
                "<manifest:encryption-data/>".into(),
            )]),
            "encrypted",
        ),
        ("a.pptx", b"PK and no more".to_vec(), "damaged"),
        ("a.pages", archive(&[]), "unsupported"),
    ];
    for (name, content, state) in files {
        assert_eq!(read(name, &content)["state"], state, "{name}");
    }
}

#[test]
fn a_package_is_read_saved_and_exported_whole() {
    let home = Home::with(&["Papers\n@file"]);
    let package = home
        .store
        .attach("Papers", "file", "com.apple.rtfd", "Trip.rtfd")
        .unwrap();
    let files = [
        ("TXT.rtf", r"{\rtf1 Ferry at noon}"),
        ("Data/.map.png", "picture"),
    ];
    std::fs::create_dir_all(package.join("Data")).unwrap();
    for (name, content) in files {
        std::fs::write(package.join(name), content).unwrap();
    }
    std::os::unix::fs::symlink(home.path("config.toml"), package.join("link")).unwrap();
    home.text(&["index"]);
    assert_eq!(home.json(&["find", "ferry at noon"])["total"], 1);

    let (saved, vault) = (home.path("saved.rtfd"), home.path("vault"));
    let arguments = json!({ "id": "file", "path": saved }).to_string();
    home.text(&["call", "save-attachment", &arguments, "--allow", "write"]);
    for _ in 0..2 {
        assert_eq!(
            home.json(&["export", vault.to_str().unwrap()])["attachments"],
            1
        );
    }
    let mut exported = walkdir::WalkDir::new(vault).into_iter().flatten();
    let exported = exported
        .find(|entry| entry.file_name() == "Trip.rtfd")
        .unwrap()
        .into_path();
    for copy in [saved, exported] {
        assert_eq!(std::fs::read_dir(&copy).unwrap().count(), 2);
        for (name, content) in files {
            assert_eq!(std::fs::read_to_string(copy.join(name)).unwrap(), content);
        }
    }
}
