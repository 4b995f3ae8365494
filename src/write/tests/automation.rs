//! With `source = "automation"`, notes are read through Notes.app too.

use serde_json::{Value, json};

use super::{warns, world};
use crate::app::stand_in::StandIn;
use crate::base::error::Code;
use crate::config::{Flags, Settings};
use crate::library::Library;
use crate::testing::{self, World, call};

/// As a new process without Full Disk Access would open it.
fn open_through_app(world: &World, notes: &StandIn) -> Library {
    notes.library_with(Settings {
        through_app: true,
        store: "/denied".into(),
        ..settings(world)
    })
}

fn settings(world: &World) -> Settings {
    testing::settings(&world.folder, "data", Flags::default())
}

fn world_through_app() -> (World, StandIn) {
    let mut world = World::with(&["Quote\nshe said \"a & b\"", "Other\nwords"]);
    world.add("Work/Sub", "2024-01-01", "Deep");
    world.add("Recently Deleted", "2024-01-01", "Binned");
    for path in ["Empty", "Smart"] {
        world.store.folder(path).unwrap();
    }
    world
        .store
        .set("folder:Smart", &[("ZSMARTFOLDERQUERYJSON", &"{}")])
        .unwrap();
    let notes = StandIn::of(&mut world);
    world.library = open_through_app(&world, &notes);
    (world, notes)
}

/// Gives its id.
fn make_note(world: &World) -> Value {
    world.call(
        "create-note",
        json!({ "title": "Made", "content": "quokka" }),
    )["id"]
        .take()
}

#[test]
fn without_full_disk_access_notes_are_read_through_the_app() {
    let (world, _) = world_through_app();
    let found = world.search("said");
    assert!(
        found["results"][0]["snippet"] == "she said \"a & b\"" && warns(&found, "attachments"),
        "{found}"
    );
    assert_eq!(world.call("list-notes", json!({}))["total"], 3);
}

#[test]
fn only_changed_bodies_are_read_again() {
    let (mut world, notes) = world_through_app();
    world.search("said");
    notes.set("bodiesRead", json!([]));
    notes.set("/notes/1/modified", 1_800_000_000);
    world.library = open_through_app(&world, &notes);
    world.search("words");
    assert_eq!(
        notes.state()["bodiesRead"],
        json!([notes.state()["notes"][1]["id"]])
    );
}

#[test]
fn notes_move_only_to_folders_known_to_be_ordinary() {
    let (world, _) = world_through_app();
    let id = make_note(&world);
    for folder in ["Smart", "Empty"] {
        assert_eq!(
            world
                .refusal("move-notes", json!({ "ids": [id], "folder": folder }))
                .code,
            Code::NotAllowed
        );
    }
    world.call("create-folder", json!({ "folder": "Ours" }));
    for folder in ["Work/Sub", "Ours"] {
        assert_eq!(
            world.call("move-notes", json!({ "ids": [id], "folder": folder }))["succeeded"],
            1
        );
        assert_eq!(world.search("quokka")["results"][0]["folder"], folder);
    }
}

#[test]
fn nothing_is_rewritten_or_deleted_through_the_app_alone() {
    let (world, _) = world_through_app();
    let id = make_note(&world);
    assert_eq!(
        world
            .refusal("append-note", json!({ "id": id, "content": "x" }))
            .code,
        Code::NotAllowed
    );
    assert_eq!(
        world.refusal("delete-notes", json!({ "ids": [id] })).code,
        Code::NotAllowed
    );
}

#[test]
fn a_trash_with_an_unknown_name_takes_no_note() {
    let (world, notes) = world_through_app();
    let id = make_note(&world);
    let trash = notes.state()["folders"]
        .as_array()
        .unwrap()
        .iter()
        .position(|it| it["trash"] == true)
        .unwrap();
    notes.set(&format!("/folders/{trash}/name"), "Ostatnio usunięte");
    assert_eq!(
        world
            .refusal(
                "move-notes",
                json!({ "ids": [id], "folder": "Ostatnio usunięte" })
            )
            .code,
        Code::NotAllowed
    );
}

#[test]
fn a_change_of_source_leaves_no_second_index() {
    let (world, notes) = world(&["Diary"]);
    let open = |through_app| {
        notes.library_with(Settings {
            through_app,
            is_apples: true,
            ..settings(&world)
        })
    };
    let libraries = [open(false), open(true)];
    let after_indexing = |library| {
        call(library, "index-notes", json!({})).unwrap();
        libraries
            .each_ref()
            .map(|library| library.syncer().index.folder().exists())
    };
    assert_eq!(after_indexing(&libraries[0]), [true, false]);
    world.configure("source = 'automation'");
    assert_eq!(after_indexing(&libraries[1]), [false, true]);
    world.configure("");
    assert_eq!(after_indexing(&libraries[0]), [true, false]);
}
