//! Writes that meet other writes, the user, or a store that is behind.

use std::fs;

use itertools::Itertools;
use serde_json::json;

use super::{NONE, first_error_code, world};
use crate::app::stand_in::StandIn;
use crate::base::error::Code;
use crate::config::Flags;
use crate::library::backups::Backup;
use crate::testing::{World, call};

#[test]
fn writes_in_a_row_build_on_each_other_before_notes_saves() {
    let (world, notes) = world(&["List\none"]);
    world.append("List", "two");
    let other = notes.library(&world, Flags::default());
    let revision = call(
        &other,
        "append-note",
        json!({ "id": "List", "content": "three" }),
    )
    .unwrap()["revision"]
        .take();
    world.call(
        "update-note",
        json!({ "id": "List", "revision": revision, "newTitle": "Count" }),
    );
    assert_eq!(
        StandIn::text_of(&notes.newest()),
        "Count\nList\none\ntwo\nthree"
    );
    assert_eq!(world.by_keyword("three"), ["Count"]);
}

#[test]
fn writes_that_notes_never_saves_stop_showing_after_ten_minutes() {
    let (world, _) = world(&["List\none"]);
    let revision = world.append("List", "two")["revision"].take();
    world.call(
        "update-note",
        json!({ "id": "List", "revision": revision, "newTitle": "Count" }),
    );
    assert_eq!(world.by_keyword("two"), ["Count"]);

    let too_long_ago = jiff::Timestamp::now().as_nanosecond() - 601_000_000_000;
    for (path, number) in world.pending_writes().iter().zip(0..) {
        let name = format!("{}.json", too_long_ago - number);
        fs::rename(path, path.with_file_name(name)).unwrap();
    }
    assert_eq!(world.note("List")["content"], "# List\none");
}

#[test]
fn two_processes_take_turns() {
    let (world, notes) = world(&["List"]);
    let libraries = [0, 1, 2].map(|_| notes.library(&world, Flags::default()));
    std::thread::scope(|scope| {
        for (library, word) in libraries.iter().zip(["a", "b", "c"]) {
            scope.spawn(move || {
                call(
                    library,
                    "append-note",
                    json!({ "id": "List", "content": word }),
                )
                .unwrap()
            });
        }
    });
    assert_eq!(
        StandIn::text_of(&notes.newest()).lines().sorted().join(" "),
        "List a b c"
    );
}

#[test]
fn no_update_is_lost() {
    let (world, notes) = world(&["A\nold"]);
    let (revision, date) = (
        world.note("A")["revision"].take(),
        notes.newest()["modified"].as_f64().unwrap(),
    );
    let append = || {
        world
            .refusal("append-note", json!({ "id": "A", "content": "x" }))
            .code
    };
    notes.set("/notes/0/modified", date + 1.0);
    assert_eq!(append(), Code::Conflict);
    assert!(Backup::all(&world.library).unwrap().is_empty());
    notes.set("/notes/0/modified", date);
    world.store.rewrite("A", "A\nfrom the phone").unwrap();
    assert_eq!(
        world
            .refusal(
                "update-note",
                json!({ "id": "A", "revision": revision, "content": "x" })
            )
            .code,
        Code::Conflict
    );
    notes.set("typesMeanwhile", true);
    assert_eq!(append(), Code::Conflict);
    assert_eq!(notes.changes(), NONE);
}

#[test]
fn a_note_just_locked_in_notes_is_left_alone() {
    let (world, notes) = world(&["A"]);
    notes.set("/notes/0/locked", true);
    let error = world.refusal("append-note", json!({ "id": "A", "content": "x" }));
    assert_eq!(error.code, Code::NoteLocked);
    assert_eq!(notes.changes(), NONE);
}

#[test]
fn a_note_just_moved_in_notes_is_left_alone() {
    let mut world = World::with(&["A"]);
    for path in ["To", "Elsewhere"] {
        world.store.folder(path).unwrap();
    }
    let notes = StandIn::of(&mut world);
    let elsewhere = world.library.store().script_id("folder:Elsewhere").unwrap();
    notes.set("/notes/0/folder", elsewhere);
    let moved = world.call("move-notes", json!({ "ids": ["A"], "folder": "To" }));
    assert_eq!(first_error_code(&moved), "conflict");
    assert_eq!(notes.changes(), NONE);
}
