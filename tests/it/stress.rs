//! A running server, under damage and under load.

use std::fs::{self, File};

use serde_json::json;

use crate::deadline::eventually;
use crate::harness::{Home, Server};

fn index_folder(home: &Home) -> std::path::PathBuf {
    let entries = fs::read_dir(home.path("data/indexes")).unwrap();
    entries
        .map(|entry| entry.unwrap().path())
        .find(|path| path.is_dir())
        .unwrap()
}

#[test]
fn a_truncated_text_index_is_rebuilt_before_it_is_read() {
    let home = Home::with(&["Bread\nFold the dough."]);
    let mut server = home.server();
    for (tool, endings) in [
        ("search-notes", &["idx", "pos", "term", "store"][..]),
        ("find-notes", &["store"]),
    ] {
        server.catch_up();
        assert_eq!(server.first("dough"), "Bread");
        for entry in fs::read_dir(index_folder(&home).join("text")).unwrap() {
            let path = entry.unwrap().path();
            if endings
                .iter()
                .any(|ending| path.extension().is_some_and(|own| own == *ending))
            {
                File::create(path).unwrap();
            }
        }
        assert_eq!(
            server.call(tool, json!({ "query": "dough" }))["results"][0]["title"],
            "Bread"
        );
    }
}

#[test]
fn cancelled_calls_that_have_not_begun_are_dropped() {
    let home = Home::with(&["Bread"]);
    home.configure(&format!("save_folders = {:?}", home.path("out")));
    home.text(&["list"]);
    // With no index to serve, every call waits for this lock.
    let lock = File::open(index_folder(&home).with_extension("lock")).unwrap();
    lock.lock().unwrap();
    fs::remove_dir_all(index_folder(&home)).unwrap();
    let mut server = Server::start(home.command(&["mcp", "--allow", "write"]));
    server.initialize();
    let export = |name: u32| json!({ "name": "export-notes", "arguments": { "path": home.path(&format!("out/{name}.json")) } });
    for id in 100..150 {
        server.send(
            &json!({ "jsonrpc": "2.0", "id": id, "method": "tools/call", "params": export(id) })
                .to_string(),
        );
    }
    for id in 100..150 {
        server.send(&json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": id } }).to_string());
    }
    server.request("ping", json!({}));
    drop(lock);
    server.request("tools/call", export(0));
    let exports = fs::read_dir(home.path("out")).unwrap().count();
    // Eight calls run at once.
    assert!(exports <= 9, "{exports}");
}

#[test]
fn edits_in_a_row_do_not_grow_the_index_without_end() {
    let home = Home::with(&[]);
    let text = |note: usize, edit: usize| {
        format!("Note {note}\nVersion {edit} of a few words about harbour number {note}.")
    };
    (0..60).for_each(|note| home.add(&text(note, 0)));
    let bytes = || {
        let entries = walkdir::WalkDir::new(index_folder(&home))
            .into_iter()
            .flatten();
        entries
            .filter_map(|entry| entry.metadata().ok())
            .filter(fs::Metadata::is_file)
            .map(|file| file.len())
            .sum::<u64>()
    };
    home.text(&["index"]);
    let at_rest = bytes();
    let mut server = home.server();
    let mut most = 0;
    for edit in 1..=200 {
        home.store
            .rewrite(&format!("Note {}", edit % 60), &text(edit % 60, edit))
            .unwrap();
        server.call("list-notes", json!({ "limit": 1 }));
        most = most.max(bytes());
    }
    eventually(|| bytes() <= 2 * at_rest);
    assert!(most <= 4 * at_rest, "{most} bytes, from {at_rest}");
}
