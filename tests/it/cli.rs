use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::deadline;
use crate::harness::{Home, output};

#[test]
fn the_demo_answers() {
    let home = Home::with(&[]);
    assert!(home.json(&["--demo", "index"])["notes"].as_u64() > Some(75));
    for (query, title) in [
        ("what did I decide about pricing?", "Pricing decision"),
        ("what was my ferritin level?", "Follow-up"),
        ("brake pads", "Bike"),
        ("when does the plane leave?", "Flights to Tokyo"),
        ("why am I exhausted all the time?", "Blood test results"),
    ] {
        assert_eq!(
            home.json(&["search", query, "--demo"])["results"][0]["title"],
            title
        );
    }
}

#[test]
fn the_first_search_of_the_demo_finds_a_page_of_a_pdf() {
    let found = Home::with(&[]).json(&["--demo", "search", "what was my ferritin level?"]);
    assert_eq!(found["results"][0]["attachment"]["name"], "Lab report.pdf");
}

#[test]
fn the_demo_leaves_the_real_index_alone() {
    let home = Home::with(&[]);
    home.text(&["--demo", "list"]);
    assert!(!home.path("data/indexes").exists());
}

#[test]
fn the_data_folder_is_private_when_the_demo_makes_it() {
    let home = Home::with(&[]);
    home.text(&["--demo", "list"]);
    assert_eq!(
        home.path("data").metadata().unwrap().permissions().mode() & 0o777,
        0o700
    );
}

#[test]
fn commands_sync_first_and_print_plain_text_into_a_pipe() {
    let home = Home::with(&["Lemons\nsour \u{1b}[31m fruit {#food}"]);
    for (command, wanted) in [
        (&["search", "sour", "fruit"][..], " 1. Lemons"),
        (&["find", "OUR"], "1 note in all"),
        (&["get", "lemons"], "# Lemons\nsour"),
        (&["list", "--tag", "food"], "Lemons  Notes"),
        (&["folders"], "iCloud"),
        (&["tags"], "#food  1"),
        (&["status"], "ready, 1 of 1 passage embedded"),
        (&["call", "list-tags"], "\"food\""),
        (&["purge"], "Removed"),
        (&["index"], "1 embedded now"),
    ] {
        let printed = home.text(command);
        assert!(
            printed.contains(wanted) && !printed.contains('\u{1b}'),
            "{command:?}: {printed}"
        );
    }
}

#[test]
fn a_failure_is_one_json_value_and_a_failing_status() {
    let home = Home::with(&[]);
    for (command, code) in [
        (
            &["list", "--json", "--store", "/nowhere/NoteStore.sqlite"][..],
            "store_missing",
        ),
        (&["call", "export-notes"], "not_allowed"),
    ] {
        let output = deadline::run(&mut home.command(command));
        assert_eq!(
            (
                output.status.code(),
                &serde_json::from_slice::<Value>(&output.stdout).unwrap()["error"]["code"]
            ),
            (Some(1), &json!(code))
        );
    }
}

#[test]
fn without_network_or_model_keywords_work_and_say_why() {
    let home = Home::with(&["Lemons\nsour fruit"]);
    let closed_port = std::net::TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap();
    let offline = |arguments: &[&str]| -> Value {
        let mut command = home.command(arguments);
        command
            .arg("--json")
            .env("HF_HUB_CACHE", home.path("no-models"))
            .env("HF_ENDPOINT", format!("http://{closed_port}"));
        serde_json::from_str(&output(&mut command)).unwrap()
    };
    assert!(
        offline(&["index"])["reason"]
            .as_str()
            .unwrap()
            .contains("could not be downloaded")
    );
    let found = offline(&["search", "sour"]);
    assert_eq!(
        (&found["results"][0]["title"], &found["index"]["state"]),
        (&json!("Lemons"), &json!("keyword-only"))
    );
    assert!(
        found["index"]["reason"]
            .as_str()
            .unwrap()
            .contains("applenotes index")
    );
}

#[test]
fn the_store_is_only_read() {
    let home = Home::with(&["Only in the log"]);
    let bytes = || {
        ["NoteStore.sqlite", "NoteStore.sqlite-wal"]
            .map(|name| std::fs::read(home.path(name)).unwrap())
    };
    let before = bytes();
    assert_eq!(home.json(&["index"])["notes"], 1);
    assert!(before == bytes());
}

#[test]
fn the_terminal_shows_a_secret_and_call_masks_it_and_logs_that() {
    let home = Home::with(&["Broadband\nwifi password pebbleTram62"]);
    assert!(home.text(&["search", "broadband"]).contains("pebbleTram62"));
    assert!(home.text(&["log"]).starts_with("No client"));
    let called = home.text(&["call", "search-notes", r#"{"query": "broadband"}"#]);
    assert!(called.contains("wifi password [secret]") && !called.contains("pebble"));
    assert!(
        home.text(&["log"])
            .contains("call was given 1 note by search-notes")
    );
}
