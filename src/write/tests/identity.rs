//! A change reaches the note that was meant, as it was read, and nothing that is hidden.

use serde_json::json;

use super::{NONE, first_error_code, world};
use crate::app::stand_in::StandIn;
use crate::base::error::Code;
use crate::config::Flags;
use crate::library::backups::Backup;
use crate::testing::World;

#[test]
fn a_change_needs_the_title_as_spelled() {
    let (world, notes) = world(&["C++\nold"]);
    for (tool, mut arguments) in [
        ("append-note", json!({ "content": "x" })),
        (
            "edit-note",
            json!({ "edits": [{ "find": "old", "replace": "x" }] }),
        ),
        (
            "update-note",
            json!({ "content": "x", "revision": world.note("C++")["revision"] }),
        ),
    ] {
        arguments["title"] = "C#".into();
        let error = world.refusal(tool, arguments);
        assert!(
            error.code == Code::NotFound && error.next_step.contains("C++"),
            "{error}"
        );
    }
    assert_eq!(notes.changes(), NONE);
    world.call("append-note", json!({ "title": " c++ ", "content": "x" }));
}

#[test]
fn a_cursor_belongs_to_one_revision() {
    let long = |first: &str| format!("Long\n{first}\n{}", "a line of words\n".repeat(2000));
    let world = World::with(&[&long("cat")]);
    let cursor = world.note("Long")["nextCursor"].take();
    world.store.rewrite("Long", &long("dog")).unwrap();
    assert_eq!(
        world
            .refusal("get-note", json!({ "id": "Long", "cursor": cursor }))
            .code,
        Code::Conflict
    );
}

#[test]
fn typing_within_the_second_of_the_saved_version_is_a_conflict() {
    let (world, notes) = world(&["Plan\nold"]);
    notes.set("/notes/0/lines/1/runs/0/text", "old and new");
    assert_eq!(
        world
            .refusal("append-note", json!({ "id": "Plan", "content": "x" }))
            .code,
        Code::Conflict
    );
}

#[test]
fn a_note_that_was_renamed_and_locked_is_not_restored() {
    let (world, notes) = world(&["Diary\nsecret"]);
    let backup = world.call("backup-note", json!({ "id": "Diary" }))["backup"].take();
    world.store.rewrite("Diary", "Recipes\nsecret").unwrap();
    world.store.lock("Diary", "Locked", "").unwrap();
    assert_eq!(
        world
            .refusal("restore-note", json!({ "backup": backup }))
            .code,
        Code::NoteLocked
    );
    assert_eq!(notes.changes(), NONE);
}

#[test]
fn a_note_of_a_folder_below_an_excluded_one_is_not_restored() {
    let mut world = World::new();
    world.add("Work", "2024-01-01", "Plan\nsecret");
    let notes = StandIn::of(&mut world);
    let backup =
        world.call("delete-notes", json!({ "ids": ["Plan"] }))["results"][0]["backup"].take();
    notes.save();
    world
        .store
        .set(
            "folder:Work",
            &[("ZPARENT", &world.store.folder("Private").unwrap())],
        )
        .unwrap();
    world.configure("exclude_folders = ['Private']");
    assert_eq!(
        world
            .refusal("restore-note", json!({ "backup": backup }))
            .code,
        Code::NotFound
    );
    assert_eq!(notes.changes(), ["delete"]);
}

#[test]
fn a_shared_note_is_not_deleted() {
    let mut world = World::with(&["Shared"]);
    world
        .store
        .set("Shared", &[("ZSERVERSHAREDATA", &[1u8])])
        .unwrap();
    let notes = StandIn::of(&mut world);
    assert_eq!(
        first_error_code(&world.call("delete-notes", json!({ "ids": ["Shared"] }))),
        "not_allowed"
    );
    assert_eq!(notes.changes(), NONE);
}

#[test]
fn removing_backups_takes_those_outside_the_read_folders_too() {
    let (world, notes) = world(&["Plan"]);
    world.store.folder("Work").unwrap();
    world.call("backup-note", json!({ "id": "Plan" }));
    let scoped = notes.library(
        &world,
        Flags {
            read_folder: vec!["Work".into()],
            ..Flags::default()
        },
    );
    assert_eq!(Backup::remove_all(&scoped).unwrap(), 1);
}

#[test]
fn a_first_line_that_links_is_no_repeat_of_the_title() {
    let (world, _) = world(&[]);
    let made = world.call(
        "create-note",
        json!({ "title": "Offer", "content": "[Offer](https://example.org/o)" }),
    );
    assert_eq!(
        world.note(made["id"].clone())["content"],
        "# Offer\n[Offer](https://example.org/o)"
    );
}

#[test]
fn empty_content_with_a_new_title_empties_the_body() {
    let (world, notes) = world(&["Old\nwords"]);
    world.call("update-note", json!({ "id": "Old", "revision": world.note("Old")["revision"], "content": "", "newTitle": "New" }));
    assert_eq!(StandIn::text_of(&notes.newest()), "New");
}

#[test]
fn a_move_that_throws_and_is_made_has_succeeded() {
    let (world, notes) = world(&["A"]);
    world.store.folder("To").unwrap();
    notes.set("moveThrows", true);
    assert_eq!(
        world.call("move-notes", json!({ "ids": ["A"], "folder": "To" }))["succeeded"],
        1
    );
}
