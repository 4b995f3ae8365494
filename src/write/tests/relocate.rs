//! Moving and deleting notes.

use serde_json::{Value, json};

use super::{NONE, first_error_code, world};
use crate::app::stand_in::StandIn;
use crate::testing::{World, field};

#[test]
fn a_delete_can_be_undone() {
    let (world, notes) = world(&["A\n[x] ticked"]);
    let deleted = world.call("delete-notes", json!({ "ids": ["A", "nope", "a"] }));
    assert_eq!(field(&deleted["results"], "outcome"), ["deleted", "failed"]);
    assert_eq!(world.by_keyword("ticked"), NONE);

    notes.save();
    world.call(
        "restore-note",
        json!({ "backup": deleted["results"][0]["backup"] }),
    );
    let back = world.note("A");
    assert_eq!(back["folder"], "Notes");
    assert!(back["trashed"].is_null(), "{back}");
    assert_eq!(back["content"], "# A\n- [x] ticked");
}

#[test]
fn a_backup_from_the_trash_is_restored_to_an_ordinary_folder() {
    // Until Notes saves, the trash that its first delete makes has no id.
    for saves in [true, false] {
        let (world, notes) = world(&["A"]);
        world.store.folder("Work").unwrap();
        let delete = || world.call("delete-notes", json!({ "ids": ["A"] }));
        delete();
        if saves {
            notes.save();
        }
        let moved = world.call("move-notes", json!({ "ids": ["A"], "folder": "Work" }));
        let undo = json!({ "backup": moved["results"][0]["backup"] });
        notes.save();

        let restored = world.call("restore-note", undo.clone());
        assert_eq!(restored["folder"], "Work");
        assert!(restored["warnings"].to_string().contains("never deletes"));
        delete();
        assert_eq!(world.call("restore-note", undo)["folder"], "Notes");
    }
}

#[test]
fn a_delete_is_never_final() {
    let (world, notes) = world(&["A", "B"]);
    let delete = |ids: Value| world.call("delete-notes", json!({ "ids": ids }));
    delete(json!(["A"]));
    assert_eq!(first_error_code(&delete(json!("A"))), "not_allowed");
    // The user has deleted B, and the store does not show it yet.
    let trash = notes.state()["notes"][0]["folder"].take();
    notes.set("/notes/1/folder", trash);
    assert_eq!(first_error_code(&delete(json!(["B"]))), "conflict");
    assert_eq!(notes.changes(), ["delete"]);
}

#[test]
fn a_delete_that_notes_ignores_has_failed() {
    let (world, notes) = world(&["A"]);
    notes.set("ignoresDeletes", true);
    let deleted = world.call("delete-notes", json!({ "ids": ["A"] }));
    assert_eq!(first_error_code(&deleted), "app_failed");
}

#[test]
fn a_note_is_not_moved_to_another_account() {
    let mut world = World::with(&["A"]);
    world.store.folder("Local").unwrap();
    let account = world
        .store
        .insert(14, "Mac", &[("ZNAME", &"On My Mac"), ("ZACCOUNTTYPE", &3)])
        .unwrap();
    world
        .store
        .set("folder:Local", &[("ZOWNER", &account)])
        .unwrap();
    let notes = StandIn::of(&mut world);
    let moved = world.call("move-notes", json!({ "ids": ["A"], "folder": "Local" }));
    assert_eq!(first_error_code(&moved), "not_allowed");
    assert_eq!(notes.changes(), NONE);
}
