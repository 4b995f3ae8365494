use std::fs;

use prost::Message;
use serde_json::{Value, json};

use super::embedded::Embedded;
use super::*;
use crate::base::limits;
use crate::fixture;
use crate::note::{Block, Role, Style, plain};
use crate::testing::{World, field};

fn error_for(path: &Path) -> Error {
    Store::new(path.into(), None, None, path.with_extension("writes"))
        .scan(drop)
        .err()
        .unwrap()
}

#[test]
fn each_bad_store_has_a_message_of_its_own() {
    let world = World::new();
    fs::write(
        world.path("text"),
        "not a database, though long enough to be taken for one".repeat(9),
    )
    .unwrap();
    rusqlite::Connection::open(world.path("other"))
        .unwrap()
        .execute_batch("CREATE TABLE t (x)")
        .unwrap();
    let codes = ["absent", "text", "other"].map(|name| error_for(&world.path(name)).code);
    assert_eq!(
        codes,
        [
            Code::StoreMissing,
            Code::StoreNotSqlite,
            Code::StoreNotNotes
        ]
    );
}

#[test]
fn a_store_error_keeps_the_error_below_it() {
    let error = error_for(&World::new().path("absent"));
    assert!(std::error::Error::source(&error).is_some());
}

#[test]
fn a_new_version_of_extract_changes_only_the_notes_with_files() {
    let world = World::with(&["Plain", "File\n@file"]);
    world
        .store
        .attach("File", "file", "public.data", "a.bin")
        .unwrap();
    let changes_with_version = |id: &str| {
        let note = world.store_note(id);
        note.fingerprint_with(1) != note.fingerprint_with(2)
    };
    assert!(changes_with_version("File"));
    assert!(!changes_with_version("Plain"));
}

#[test]
fn a_missing_column_is_named_and_the_index_stays() {
    let world = World::with(&["Kept"]).indexed();
    let rename = |from, to| {
        world
            .store
            .database
            .execute_batch(&format!(
                "ALTER TABLE ZICCLOUDSYNCINGOBJECT RENAME {from} TO {to}"
            ))
            .unwrap()
    };
    rename("ZISPASSWORDPROTECTED", "GONE");
    let error = world.try_call("list-notes", json!({})).unwrap_err();
    assert!(error.code == Code::StoreSchema && error.cause.contains("ZISPASSWORDPROTECTED"));
    rename("GONE", "ZISPASSWORDPROTECTED7");
    assert_eq!(
        (&world.index()["notes"], &world.index()["embedded"]),
        (&json!(1), &json!(0))
    );
}

#[test]
fn a_denial_leads_to_full_disk_access() {
    let denied = failure::Failure::File(std::io::Error::from_raw_os_error(1))
        .explain(Path::new("/x/NoteStore.sqlite"));
    assert!(
        denied.code == Code::StoreDenied
            && denied
                .next_step
                .contains("Privacy & Security > Full Disk Access")
    );
}

#[test]
fn the_grant_goes_to_the_app_above_us_or_under_claude_desktop_to_its_direct_child() {
    const DESKTOP: [&str; 2] = [
        "/Applications/Claude.app/Contents/Helpers/disclaimer",
        "/Applications/Claude.app/Contents/MacOS/Claude",
    ];
    let cursor = ["/Applications/Cursor.app/Contents/Frameworks/Helper.app/Contents/MacOS/Helper"];
    let code = "/Claude/claude-code/2.1/claude.app/Contents/MacOS/claude";
    for (between, above, holder) in [
        (&["/bin/zsh"][..], &cursor[..], "/Applications/Cursor.app"),
        (&[], &DESKTOP, "/bin/applenotes"),
        (&["/bin/sh", "/opt/node"], &DESKTOP, "/opt/node"),
        (&[code], &DESKTOP, "/Claude/claude-code/2.1/claude.app"),
    ] {
        let ancestors: Vec<String> = between
            .iter()
            .chain(above)
            .map(|&path| path.into())
            .collect();
        let host = Host::among("/bin/applenotes".into(), &ancestors);
        assert!(host.access_steps().contains(&format!("add {holder} ")));
        assert_eq!(host.needs_own_grant, between.is_empty());
    }
}

#[test]
fn ghosts_are_no_notes() {
    let world = World::with(&["Marked", "Homeless"]);
    world
        .store
        .set("Marked", &[("ZMARKEDFORDELETION", &1)])
        .unwrap();
    world
        .store
        .set("Homeless", &[("ZFOLDER", &None::<i64>)])
        .unwrap();
    let notes = &world.call("list-notes", json!({}))["notes"];
    assert!(field(notes, "title").is_empty());
}

#[test]
fn a_folder_cycle_ends() {
    let world = World::new();
    world.add("A/B", "2024-01-01", "Looped");
    world
        .store
        .set(
            "folder:A",
            &[
                ("ZPARENT", &world.store.row("folder:A/B").unwrap()),
                ("ZSERVERSHAREDATA", &[1u8]),
            ],
        )
        .unwrap();
    let notes = &world.call("list-notes", json!({}))["notes"];
    assert_eq!(field(notes, "title"), ["Looped"]);
    assert_eq!(field(notes, "folder"), ["A/B"]);
    assert_eq!(notes[0]["shared"], true);
}

#[test]
fn a_damaged_oversized_or_too_deep_note_is_skipped_alone() {
    let world = World::with(&["Good\nfine words", "Damaged", "Huge"]);
    world
        .store
        .set_blob("Damaged", &[0x1f, 0x8b, 8, 0, 1, 2, 3])
        .unwrap();
    world
        .store
        .set_blob(
            "Huge",
            &fixture::pack(&proto::Text {
                string: vec![b' '; limits::BODY_BYTES],
                runs: vec![],
            }),
        )
        .unwrap();
    world.add(
        &["f"; limits::FOLDER_DEPTH + 1].join("/"),
        "2023-01-01",
        "Deep",
    );
    let indexed = world.index();
    assert_eq!(
        field(&indexed["skipped"], "title"),
        ["Damaged", "Huge", "Deep"]
    );
    for (reason, word) in
        field(&indexed["skipped"], "reason")
            .iter()
            .zip(["decompressed", "32 MB", "64 folders"])
    {
        assert!(reason.contains(word), "{reason}");
    }
    assert_eq!(world.by_keyword("fine"), ["Good"]);
    assert_eq!(
        world
            .try_call("get-note", json!({ "id": "Huge" }))
            .unwrap_err()
            .code,
        Code::NoteUnreadable
    );
}

#[test]
fn runs_are_measured_in_utf16() {
    let body = body::decode(
        &fixture::pack(&fixture::parse("🎉 T\n👩‍👩‍👧 **bold** é", "n").text),
        &[],
    )
    .unwrap();
    let bold: Vec<_> = body
        .paragraphs()
        .flat_map(|line| &line.spans)
        .filter(|span| span.marks.bold)
        .map(|span| &span.text)
        .collect();
    assert_eq!(bold, ["bold"]);
}

fn mutated(random: &mut fastrand::Rng, bytes: &[u8]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for _ in 0..random.usize(1..5) {
        let at = random.usize(..bytes.len());
        let end = random.usize(at..bytes.len());
        match random.u8(..5) {
            0 => bytes.truncate(at + 1),
            1 => drop(bytes.splice(at..at, bytes[at..end].to_vec())),
            2 => bytes[at] = [0, 0x7f, 0x80, 0xff][random.usize(..4)],
            _ => bytes[at] ^= 1 << random.u8(..8),
        }
    }
    bytes
}

#[test]
fn no_mutated_blob_makes_the_decoder_panic_or_balloon() {
    let parsed = fixture::parse(
        "Title 🎉\n## H\n  1. a **b**\n[x] c [d](https://e.com)\n@t\n@r\n> e",
        "n",
    );
    let table =
        proto::unpack::<proto::Graph>(&fixture::table(&vec![vec!["one".into(), "two".into()]; 3]))
            .unwrap();
    let originals = [
        parsed.text.encode_to_vec(),
        table.encode_to_vec(),
        fixture::transcript("a few spoken words"),
    ];
    // Left uncompressed, so that the changes reach the protobuf and are not all caught by gzip's checksum.
    let wrap = |content| {
        proto::Wrapper {
            version: Some(proto::Version {
                content: Some(content),
            }),
        }
        .encode_to_vec()
    };
    let (mut random, mut decoded) = (fastrand::Rng::with_seed(1), 0);
    for round in 0..9000 {
        let mut blobs = originals.clone();
        blobs[round % 3] = mutated(&mut random, &blobs[round % 3]);
        let size: usize = blobs.iter().map(Vec::len).sum();
        let [text, table, recording] = blobs;
        let objects = [
            (
                "t".into(),
                Embedded::Table {
                    blob: wrap(table),
                    summary: String::new(),
                },
            ),
            (
                "r".into(),
                Embedded::File {
                    attachment: Box::default(),
                    recording,
                },
            ),
        ];
        let blob = if round % 10 == 0 {
            mutated(&mut random, &fixture::pack(&parsed.text))
        } else {
            wrap(text)
        };
        if let Ok(body) = body::decode(&blob, &objects) {
            decoded += 1;
            assert!(
                body.to_markdown().len() + body.to_html().len() + body.searchable().text.len()
                    < 20 * size
            );
        }
    }
    assert!(decoded > 5000, "{decoded}");
}

#[test]
fn a_table_cannot_multiply_its_size() {
    let wide = fixture::table(&[vec![vec![String::new(); 600]], vec![vec![]; 600]].concat());
    assert_eq!(
        table::decode(&wide, |_| Vec::new()),
        Err(proto::Damage::TooLarge)
    );
}

#[test]
fn a_file_name_cannot_lead_outside_the_notes_folder() {
    let (world, outside) = (
        World::with(&["N\n@dots\n@link"]),
        tempfile::tempdir().unwrap(),
    );
    fs::write(outside.path().join("secret.txt"), "swordfish").unwrap();
    world
        .store
        .attach("N", "dots", "public.plain-text", "a.txt")
        .unwrap();
    world
        .store
        .set(
            "dots-media",
            &[(
                "ZFILENAME",
                &format!(
                    "../../../../../../../..{}/secret.txt",
                    outside.path().display()
                ),
            )],
        )
        .unwrap();
    std::os::unix::fs::symlink(
        outside.path().join("secret.txt"),
        world
            .store
            .attach("N", "link", "public.plain-text", "b.txt")
            .unwrap(),
    )
    .unwrap();
    world.index();
    assert!(world.by_keyword("swordfish").is_empty());
    for id in ["dots", "link"] {
        assert_eq!(
            world
                .try_call("get-attachment", json!({ "id": id, "format": "base64" }))
                .unwrap_err()
                .code,
            Code::AttachmentUnavailable
        );
    }
}

#[test]
fn mail_accounts_join_the_library_and_fail_alone() {
    let mut world = World::with(&["Cloud"]);
    let mail = world.add_mail_account();
    world.index();
    let note = world.call(
        "get-note",
        json!({ "id": world.search("chips")["results"][0]["id"] }),
    );
    let wanted = json!([
        "x-coredata://M/IMAPNote/p7",
        "Gmail",
        "Notes/Old",
        "Mailed\n1. **fish** & chips\n\n| a | b |\n| --- | --- |"
    ]);
    assert_eq!(
        json!([note["id"], note["account"], note["folder"], note["content"]]),
        wanted
    );

    mail.execute_batch("ALTER TABLE ZNOTE RENAME TO GONE")
        .unwrap();
    let listed = world.call("list-notes", json!({}));
    assert_eq!(field(&listed["notes"], "title"), ["Cloud"]);
    assert!(listed["warnings"][0].as_str().unwrap().contains("IMAP"));
    mail.execute_batch("ALTER TABLE GONE RENAME TO ZNOTE")
        .unwrap();
    let again = world.index();
    assert_eq!(
        (&again["notes"], &again["embedded"]),
        (&json!(2), &json!(0))
    );
}

/// `APPLENOTES_BLOBS` is a folder of folders, each with blobs that Notes wrote and an expected.json.
#[test]
#[ignore = "needs blobs from outside the project; .ci/run passes them"]
fn real_blobs_decode_as_expected() {
    let mut checked = 0;
    for folder in
        crate::base::files::children(Path::new(&std::env::var("APPLENOTES_BLOBS").unwrap()))
    {
        let expected: serde_json::Map<String, Value> =
            crate::base::files::read_json(&folder.join("expected.json")).unwrap();
        for (name, wanted) in expected {
            let blob = fs::read(folder.join(&name)).unwrap();
            if wanted["kind"] == "table" {
                check_table(&name, blob, &wanted)
            } else {
                check_body(&name, &blob, &wanted)
            }
            checked += 1;
        }
    }
    assert!(checked > 0);
    println!("{checked} blobs decoded as expected");
}

fn check_table(name: &str, blob: Vec<u8>, wanted: &Value) {
    let objects = [(
        "t".into(),
        Embedded::Table {
            blob,
            summary: String::new(),
        },
    )];
    let body = body::decode(&fixture::pack(&fixture::parse("@t", "n").text), &objects).unwrap();
    let [Block::Table(table)] = &body.blocks[..] else {
        panic!("{name}: no table")
    };
    assert_eq!(
        json!(table.strings()).to_string(),
        wanted["rows"].to_string().replace('\u{fffc}', ""),
        "{name}"
    );
    assert_eq!(
        table.right_to_left,
        wanted["direction"] == "CRTableColumnDirectionRightToLeft",
        "{name}"
    );
}

#[test]
fn a_table_that_cannot_be_read_and_has_no_summary_is_reported() {
    let warning = |summary: &str| {
        let table = Embedded::Table {
            blob: b"no table".to_vec(),
            summary: summary.into(),
        };
        let blob = fixture::pack(&fixture::parse("@t", "n").text);
        body::decode(&blob, &[("t".into(), table)])
            .unwrap()
            .table_warning("Rent")
    };
    assert!(warning("").unwrap().contains("\"Rent\" has a table"));
    assert_eq!(warning("Its words"), None);
}

fn check_body(name: &str, blob: &[u8], wanted: &Value) {
    let text: proto::Text = proto::unpack(blob).unwrap();
    assert_eq!(
        json!([String::from_utf8_lossy(&text.string), text.runs.len()]),
        json!([wanted["text"], wanted["run_count"]]),
        "{name}"
    );
    let references: Vec<_> = text
        .runs
        .iter()
        .filter_map(|run| run.attachment.as_ref())
        .collect();
    assert_eq!(
        references.len(),
        wanted["attachments"].as_array().unwrap().len(),
        "{name}"
    );

    let placeholders: Vec<_> = references
        .iter()
        .map(|it| {
            (
                it.id.clone(),
                Embedded::Inline("\u{fffc}".into(), Role::Text),
            )
        })
        .collect();
    let body = body::decode(blob, &placeholders).unwrap();
    let wanted_lines = wanted["paragraphs"].as_array().unwrap();
    assert_eq!(body.blocks.len(), wanted_lines.len(), "{name}");
    for (line, wanted) in body.paragraphs().zip(wanted_lines) {
        let (style, checked) = match line.style {
            Style::Title => (0, None),
            Style::Heading => (1, None),
            Style::Subheading => (2, None),
            Style::Body | Style::Divider => (3, None),
            Style::Code => (4, None),
            Style::Bullet => (100, None),
            Style::Dash => (101, None),
            Style::Numbered(_) => (102, None),
            Style::Checklist { done } => (103, Some(done)),
        };
        let text = wanted["text"].as_str().unwrap().replace('\u{2028}', "\n");
        let wanted = json!([
            text,
            wanted["style"].as_i64().unwrap_or(3),
            wanted["indent"],
            wanted["quote"],
            wanted["checked"]
        ]);
        assert_eq!(
            json!([plain(&line.spans), style, line.indent, line.quote, checked]),
            wanted,
            "{name}"
        );
    }
    let groups = body
        .paragraphs()
        .flat_map(|line| line.spans.chunk_by(|a, b| a.role == b.role));
    let links: Vec<_> = groups
        .filter_map(|spans| {
            if let Role::Link(url) = &spans[0].role {
                Some(json!([plain(spans), url]))
            } else {
                None
            }
        })
        .collect();
    let wanted_links: Vec<_> = wanted["links"]
        .as_array()
        .unwrap()
        .iter()
        .map(|link| {
            json!([
                link["text"].as_str().unwrap().trim_end_matches('\n'),
                link["url"]
            ])
        })
        .collect();
    assert_eq!(links, wanted_links, "{name}");
}
