//! Attaching files.

use std::fs;

use serde_json::json;

use super::NONE;
use crate::app::stand_in::StandIn;
use crate::base::error::Code;
use crate::config::Flags;
use crate::testing::{self, World, field};

/// The store and the data folder are inside its save folder.
fn world_with_file() -> (World, StandIn) {
    let mut world = World::with(&["Lease\n[x] signed"]);
    fs::write(world.path("terms.txt"), "No pets").unwrap();
    world.configure(&format!("save_folders = [{:?}]", world.path("")));
    let notes = StandIn::of(&mut world);
    notes.add_shortcut(&world, "26.0");
    (world, notes)
}

#[test]
fn a_file_arrives_whole_and_the_result_says_that_it_stays() {
    let (world, _) = world_with_file();
    let files = [world.path("terms.txt")];
    let added = world.call(
        "append-note",
        json!({ "id": "Lease", "content": "sent", "files": files }),
    );
    assert_eq!(added["cannotUndo"], true);
    let note = world.note("Lease");
    assert!(
        world
            .content("Lease")
            .contains("- [x] signed\n- [ ] sent\n\n[terms.txt](attachment:")
    );
    let file = world.call(
        "get-attachment",
        json!({ "id": note["attachments"][0]["id"], "format": "base64" }),
    );
    assert_eq!(file["content"], "Tm8gcGV0cw==");
    assert_eq!(world.undo(1)["failed"], 1);
    assert_eq!(world.note("Lease")["content"], note["content"]);

    let made = world.call(
        "append-note",
        json!({ "title": "New", "create": true, "files": files }),
    );
    assert_eq!(
        world.note(made["id"].clone())["attachments"][0]["name"],
        "terms.txt"
    );
    assert_eq!(world.undo(1)["failed"], 0);
    assert_eq!(world.titles(), ["Lease"]);
}

#[test]
fn only_ordinary_files_in_the_save_folders_are_attached() {
    let (world, notes) = world_with_file();
    let outside = tempfile::NamedTempFile::new().unwrap();
    std::os::unix::fs::symlink(outside.path(), world.path("link")).unwrap();
    for (path, code) in [
        (outside.path().to_owned(), Code::NotAllowed),
        (world.path("link"), Code::NotAllowed),
        (world.path("NoteStore.sqlite-wal"), Code::NotAllowed),
        (world.path("data/shortcut/abilities.json"), Code::NotAllowed),
        (world.path("missing"), Code::NotFound),
        (world.path("stand-in"), Code::NotFound),
        ("terms.txt".into(), Code::InvalidArgument),
    ] {
        let files = [world.path("terms.txt"), path];
        let error = world.refusal(
            "append-note",
            json!({ "id": "Lease", "content": "x", "files": files }),
        );
        assert_eq!(error.code, code, "{files:?}");
    }
    assert_eq!(notes.changes(), NONE);
}

#[test]
fn a_file_that_notes_saves_late_is_not_taken_for_the_user_s_own() {
    let (world, notes) = world_with_file();
    let id = world.call("create-note", json!({ "title": "New" }))["id"].take();
    notes.set("delay", serde_json::Value::Null);
    let late = world.refusal(
        "append-note",
        json!({ "id": id, "files": [world.path("terms.txt")] }),
    );
    assert_eq!(late.code, Code::OutcomeUnknown);
    notes.save();
    assert_eq!(world.undo(2)["failed"], 0);
    assert_eq!(world.titles(), ["Lease"]);
}

#[test]
fn a_save_that_comes_a_second_late_is_waited_for() {
    let (world, notes) = world_with_file();
    let id = world.call("create-note", json!({ "title": "New" }))["id"].take();
    let mut settings = testing::settings(&world.folder, "data", Flags::default());
    settings.save_time = std::time::Duration::from_secs(30);
    notes.set("delay", 1);
    let arguments = json!({ "id": id, "files": [world.path("terms.txt")] });
    testing::call(&notes.library_with(settings), "append-note", arguments).unwrap();
    assert_eq!(field(&world.note(id)["attachments"], "name"), ["terms.txt"]);
}
