//! Finding, making and deleting folders.

use serde_json::json;

use super::NONE;
use crate::app::stand_in::StandIn;
use crate::base::error::Code;
use crate::testing::{World, field};

fn world_with_folders() -> (World, StandIn) {
    let mut world = World::with(&["A"]);
    for path in ["One/Plans", "Two/Plans", "Smart"] {
        world.store.folder(path).unwrap();
    }
    world
        .store
        .set("folder:Smart", &[("ZSMARTFOLDERQUERYJSON", &"{}")])
        .unwrap();
    let notes = StandIn::of(&mut world);
    (world, notes)
}

#[test]
fn an_unclear_folder_is_refused_with_the_choices() {
    let (world, notes) = world_with_folders();
    let ambiguous = world.refusal("create-note", json!({ "title": "x", "folder": "plans" }));
    assert!(ambiguous.code == Code::Ambiguous && ambiguous.next_step.contains("Two/Plans"));
    assert!(
        world
            .refusal("create-note", json!({ "title": "x", "folder": "Nope" }))
            .next_step
            .contains("One/Plans")
    );
    assert_eq!(notes.changes(), NONE);
}

#[test]
fn special_folders_take_nothing_and_only_empty_ordinary_ones_are_deleted() {
    let (world, notes) = world_with_folders();

    for (tool, arguments) in [
        ("create-note", json!({ "title": "x", "folder": "Smart" })),
        ("move-notes", json!({ "ids": ["A"], "folder": "Smart" })),
        (
            "move-notes",
            json!({ "ids": ["A"], "folder": "Recently Deleted" }),
        ),
        ("create-folder", json!({ "folder": "Smart/Below" })),
        ("delete-folder", json!({ "folder": "Smart" })),
        ("delete-folder", json!({ "folder": "Notes" })),
        ("delete-folder", json!({ "folder": "One" })),
    ] {
        assert_eq!(
            world.refusal(tool, arguments.clone()).code,
            Code::NotAllowed,
            "{tool} {arguments}"
        );
    }
    assert_eq!(notes.changes(), NONE);
}

#[test]
fn changes_to_folders_happen_once_and_show_before_notes_saves() {
    let (world, notes) = world_with_folders();

    assert_eq!(
        [1, 2].map(
            |_| world.call("create-folder", json!({ "folder": "one/New/Deep" }))["created"].take()
        ),
        [true, false]
    );
    let moved = [1, 2]
        .map(|_| world.call("move-notes", json!({ "ids": ["A"], "folder": "Deep" }))["results"][0]["outcome"].take());
    assert_eq!(moved, ["moved", "unchanged"]);
    world.call("delete-folder", json!({ "folder": "Two/Plans" }));
    for _ in 0..2 {
        assert_eq!(
            field(
                &world.call("list-notes", json!({ "folder": "One/New" }))["notes"],
                "folder"
            ),
            ["One/New/Deep"]
        );
        assert!(
            !field(&world.call("list-folders", json!({}))["folders"], "path")
                .contains(&"Two/Plans".into())
        );
        notes.save();
    }
    assert_eq!(
        notes.changes(),
        ["create folder", "create folder", "move", "delete"]
    );
}

#[test]
fn a_shared_folder_is_not_deleted() {
    let mut world = World::new();
    world.store.folder("Shared").unwrap();
    world
        .store
        .set("folder:Shared", &[("ZSERVERSHAREDATA", &[1u8])])
        .unwrap();
    let notes = StandIn::of(&mut world);
    let error = world.refusal("delete-folder", json!({ "folder": "Shared" }));
    assert_eq!(error.code, Code::NotAllowed);
    assert_eq!(notes.changes(), NONE);
}
