use std::fs;

use serde_json::json;

use crate::fixture::pdf;
use crate::harness::Home;

pub fn attach(home: &Home, note: &str, id: &str, content: &[u8]) {
    fs::write(
        home.store
            .attach(note, id, "com.adobe.pdf", &format!("{id}.pdf"))
            .unwrap(),
        content,
    )
    .unwrap();
}

/// Each form draws the next one ten times, so the page never ends.
fn endless_pdf() -> Vec<u8> {
    let stream = |keys: String| {
        format!(
            "<< {keys} /Length 60 >>\nstream\n{}\nendstream",
            "/X Do ".repeat(10)
        )
    };
    let resources = |next: usize| format!("/Resources << /XObject << /X {next} 0 R >> >>");
    let mut objects = vec![
        "<< /Type /Catalog /Pages 2 0 R >>".to_owned(),
        "<< /Type /Pages /Kids [3 0 R] /Count 1 /MediaBox [0 0 99 99] >>".to_owned(),
        format!(
            "<< /Type /Page /Parent 2 0 R {} /Contents 4 0 R >>",
            resources(5)
        ),
        stream(String::new()),
    ];
    objects.extend((6..20).map(|next| {
        stream(format!(
            "/Subtype /Form /BBox [0 0 99 99] {}",
            resources(next)
        ))
    }));
    let body: String = objects
        .iter()
        .zip(1..)
        .map(|(object, number)| format!("{number} 0 obj\n{object}\nendobj\n"))
        .collect();
    format!("%PDF-1.4\n{body}trailer\n<< /Root 1 0 R >>\n%%EOF").into_bytes()
}

fn with_lab_report() -> Home {
    let home = Home::with(&["Follow-up\n@labs", "Bread\nflour"]);
    attach(
        &home,
        "Follow-up",
        "labs",
        &pdf(&[
            "Cover letter",
            "Ferritin 41 ng/mL\nYour iron stores have re-\ncovered.",
        ]),
    );
    home.text(&["index"]);
    home
}

#[test]
fn a_hit_in_a_pdf_names_its_page() {
    let home = with_lab_report();
    let mut server = home.server();
    for (query, mode) in [
        ("ferritin", "keyword"),
        ("anaemia blood results", "semantic"),
    ] {
        let hit = server.call("search-notes", json!({ "query": query, "mode": mode }))["results"]
            [0]
        .take();
        assert_eq!(
            hit["attachment"],
            json!({ "id": "labs", "name": "labs.pdf", "page": 2 })
        );
    }
}

#[test]
fn a_pdf_is_read_by_page() {
    let home = with_lab_report();
    let mut server = home.server();
    let page = server.call("get-attachment", json!({ "id": "labs", "pages": 2 }));
    assert_eq!(
        page["content"],
        "[Page 2]\nFerritin 41 ng/mL\nYour iron stores have recovered."
    );
    assert_eq!(
        server.try_call("get-attachment", json!({ "id": "labs", "pages": "3" }))["isError"],
        true
    );
}

#[test]
fn a_page_of_a_pdf_is_drawn() {
    let home = with_lab_report();
    let mut server = home.server();
    let picture = server.try_call(
        "get-attachment",
        json!({ "id": "labs", "format": "image", "pages": "2" }),
    );
    assert_eq!(
        (
            &picture["content"][1]["mimeType"],
            picture["structuredContent"]["height"]
                .as_u64()
                .map(|height| height > 1500)
        ),
        (&json!("image/jpeg"), Some(true))
    );
}

#[test]
fn a_bad_file_has_its_own_state_and_stops_nothing() {
    let home = Home::with(&["Files\n@good\n@broken\n@blank\n@endless\n@absent\n@odd"]);
    home.configure("pdf_timeout_seconds = 3");
    attach(&home, "Files", "good", &pdf(&["glacier"]));
    attach(&home, "Files", "broken", b"%PDF-1.4 and no more");
    attach(&home, "Files", "blank", &pdf(&[""]));
    attach(&home, "Files", "endless", &endless_pdf());
    home.store
        .attach("Files", "absent", "com.adobe.pdf", "absent.pdf")
        .unwrap();
    fs::write(
        home.store
            .attach("Files", "odd", "public.data", "odd.bin")
            .unwrap(),
        "?",
    )
    .unwrap();
    home.text(&["index"]);
    let states: Vec<_> = home.json(&["get", "Files"])["attachments"]
        .as_array()
        .unwrap()
        .iter()
        .map(|file| file["state"].clone())
        .collect();
    assert_eq!(
        states,
        [
            "ready",
            "damaged",
            "no-text",
            "too-large",
            "not-downloaded",
            "unsupported"
        ]
    );
    let found = home.json(&["search", "glacier"]);
    assert_eq!(
        json!([
            found["results"][0]["title"],
            found["index"]["filesPending"],
            found["index"]["filesUnreadable"]
        ]),
        json!(["Files", 1, 4])
    );
}

#[test]
fn a_long_pdf_does_not_crowd_out_short_notes() {
    let home = Home::with(&[
        "Manual\n@manual",
        "Boiler\nOpen the blue taps when the boiler pressure is low.",
    ]);
    let pages: Vec<String> = (0..500)
        .map(|page| format!("Part {page}: boiler valve.\nPressure table."))
        .collect();
    attach(
        &home,
        "Manual",
        "manual",
        &pdf(&pages.iter().map(String::as_str).collect::<Vec<_>>()),
    );
    home.text(&["index"]);
    let found = home.json(&["search", "boiler pressure is low"]);
    assert_eq!(
        found["results"]
            .as_array()
            .unwrap()
            .iter()
            .map(|hit| &hit["title"])
            .collect::<Vec<_>>(),
        ["Boiler", "Manual"]
    );
}

#[test]
fn a_search_reads_new_files_and_leaves_a_slow_one_for_later() {
    let home = Home::with(&["Files\n@file"]);
    attach(&home, "Files", "file", &pdf(&["glacier"]));
    crate::deadline::eventually(|| {
        home.json(&["search", "glacier"])["results"][0]["attachment"]["page"] == 1
    });

    let home = Home::with(&["Files\n@file"]);
    attach(&home, "Files", "file", &endless_pdf());
    home.text(&["search", "glacier"]);
    assert_eq!(
        home.json(&["get", "Files"])["attachments"][0]["state"],
        "pending"
    );
}

#[test]
fn a_pdf_that_timed_out_is_read_again_only_with_more_time() {
    let home = Home::with(&["Files\n@slow"]);
    home.configure("pdf_timeout_seconds = 1");
    attach(&home, "Files", "slow", &endless_pdf());
    home.text(&["index"]);
    let state = || home.json(&["get", "Files"])["attachments"][0]["state"].take();
    assert_eq!(state(), "too-large");

    home.configure("pdf_timeout_seconds = 2");
    assert_eq!(state(), "pending");
    home.text(&["index"]);
    assert_eq!(state(), "too-large");
}
