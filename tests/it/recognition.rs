//! Text recognition, by Tesseract or on a Mac by Vision.

use std::fs;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::attachments::attach;
use crate::fixture::pdf;
use crate::harness::Home;

const WORDS: &str = "The plumber replaced the radiator valve";

/// The words as a JPEG, with its width and height.
fn photo() -> (Vec<u8>, Value) {
    let home = Home::with(&["Note\n@file"]);
    attach(&home, "Note", "file", &pdf(&[WORDS]));
    let mut reply = home
        .server()
        .try_call("get-attachment", json!({ "id": "file", "format": "image" }));
    let jpeg = BASE64_STANDARD.decode(reply["content"][1]["data"].as_str().unwrap());
    (jpeg.unwrap(), reply["structuredContent"].take())
}

/// Its first page has a comment and a form's value, neither of them drawn. Its second is the photo.
fn scan() -> Vec<u8> {
    let (jpeg, size) = photo();
    let (width, height, length) = (&size["width"], &size["height"], jpeg.len());
    let draw = "595 0 0 842 0 0 cm /I Do";
    let objects = [
        "<< /Type /Catalog /Pages 2 0 R >>".to_owned(),
        "<< /Type /Pages /Kids [3 0 R 4 0 R] /Count 2 /MediaBox [0 0 595 842] >>".into(),
        "<< /Type /Page /Parent 2 0 R /Annots [<< /Subtype /Text /Contents <FEFF004B00F6006C006E> >> \
         << /Subtype /Widget /Parent << /T (Sport) /V (curling) >> >> << /Subtype /Widget /Ff 8192 /V (hunter2) >>] >>".into(),
        "<< /Type /Page /Parent 2 0 R /Resources << /XObject << /I 6 0 R >> >> /Contents 5 0 R >>".into(),
        format!("<< /Length {} >>\nstream\n{draw}\nendstream", draw.len()),
    ];
    let mut file = String::from("%PDF-1.4\n");
    for (object, number) in objects.iter().zip(1..) {
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    file += &format!(
        "6 0 obj\n<< /Subtype /Image /Width {width} /Height {height} /ColorSpace /DeviceRGB \
         /BitsPerComponent 8 /Filter /DCTDecode /Length {length} >>\nstream\n"
    );
    [
        file.as_bytes(),
        &jpeg,
        b"\nendstream\nendobj\ntrailer\n<< /Root 1 0 R >>\n%%EOF",
    ]
    .concat()
}

fn read(home: &Home) -> Value {
    home.text(&["index"]);
    home.json(&["call", "get-attachment", r#"{"id": "file"}"#])
}

#[test]
fn a_scanned_page_is_recognised_and_then_erased_like_any_text() {
    let home = Home::with(&["Papers\n@file", "Bread\nflour"]);
    attach(&home, "Papers", "file", &scan());
    home.configure("recognise_text = false");
    let without = read(&home);
    assert_eq!(without["state"], "partial");
    assert_eq!(
        without["content"],
        "[Page 1]\nComment: Köln\nSport: curling"
    );

    home.configure("");
    assert_eq!(read(&home)["state"], "ready");
    let place = |query| {
        home.json(&["search", query, "--mode", "keyword"])["results"][0]["attachment"].take()
    };
    assert_eq!(
        place("radiator"),
        json!({ "id": "file", "name": "file.pdf", "page": 2, "recognised": true })
    );
    assert_eq!(
        place("curling"),
        json!({ "id": "file", "name": "file.pdf", "page": 1 })
    );
    assert!(
        home.text(&["search", "radiator"])
            .contains("page 2 · recognised text")
    );

    let is_on_disk = || {
        let mut files = walkdir::WalkDir::new(home.path("data"))
            .into_iter()
            .flatten();
        files
            .any(|file| fs::read_to_string(file.path()).is_ok_and(|text| text.contains("radiator")))
    };
    assert!(is_on_disk());
    home.store.lock("Papers", "Locked", "").unwrap();
    home.text(&["index"]);
    assert!(!is_on_disk());
}

#[test]
fn a_picture_is_recognised_unless_notes_has_done_so() {
    let home = Home::with(&["Papers\n@file"]);
    let path = home
        .store
        .attach("Papers", "file", "public.jpeg", "photo.jpg");
    fs::write(path.unwrap(), photo().0).unwrap();
    home.store
        .set("file", &[("ZIMAGECLASSIFICATIONSUMMARY", &"document")])
        .unwrap();
    assert_eq!(read(&home)["content"], format!("{WORDS}\n\ndocument"));

    home.store
        .set("file", &[("ZOCRSUMMARY", &"As Notes read it")])
        .unwrap();
    assert_eq!(read(&home)["content"], "As Notes read it\ndocument");
}

#[test]
fn what_only_calls_itself_a_picture_is_not_given_to_the_recogniser() {
    let home = Home::with(&["Papers\n@file"]);
    fs::write(home.path("private.jpg"), photo().0).unwrap();
    let path = home
        .store
        .attach("Papers", "file", "public.png", "list.png");
    fs::write(
        path.unwrap(),
        format!("{}\n", home.path("private.jpg").display()),
    )
    .unwrap();
    assert_eq!(read(&home)["content"], "");
}
