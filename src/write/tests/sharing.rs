//! Changes that other people would see.

use serde_json::{Value, json};

use super::{NONE, warns};
use crate::app::stand_in::StandIn;
use crate::base::error::Code;
use crate::config::Flags;
use crate::testing::World;

/// Home/Family is shared, and so is the note "Lone" in a private folder.
pub fn with_shares() -> (World, StandIn) {
    let mut world = World::with(&["Lone\nold"]);
    world.add("Home/Family", "2024-01-01", "List\nold");
    world.add("Home", "2024-01-01", "Mine");
    for id in ["folder:Home/Family", "Lone"] {
        world
            .store
            .set(id, &[("ZSERVERSHAREDATA", &[1u8])])
            .unwrap();
    }
    let notes = StandIn::of(&mut world);
    (world, notes)
}

fn changes_to_the_folder() -> [(&'static str, Value); 5] {
    [
        (
            "move-notes",
            json!({ "ids": ["Mine"], "folder": "Home/Family" }),
        ),
        (
            "edit-note",
            json!({ "id": "List", "edits": [{ "find": "old", "replace": "new" }] }),
        ),
        ("append-note", json!({ "id": "List", "content": "x" })),
        (
            "create-note",
            json!({ "title": "x", "folder": "Home/Family" }),
        ),
        ("create-folder", json!({ "folder": "Home/Family/x" })),
    ]
}

fn writing_to(folder: &str, world: &World, notes: &StandIn) -> crate::library::Library {
    notes.library(
        world,
        Flags {
            write_folder: vec![folder.into()],
            ..Flags::default()
        },
    )
}

#[test]
fn nothing_goes_into_a_shared_place_that_the_user_has_not_named() {
    let (mut world, notes) = with_shares();
    let lone = world.refusal("append-note", json!({ "id": "Lone", "content": "x" }));
    assert!(lone.needs_consent, "{lone}");
    for library in [world.library.clone(), writing_to("Home", &world, &notes)] {
        world.library = library;
        for (tool, arguments) in changes_to_the_folder() {
            let error = world.refusal(tool, arguments);
            assert!(
                error.code == Code::NotAllowed && error.needs_consent,
                "{tool}: {error}"
            );
        }
    }
    assert_eq!(notes.changes(), NONE);
}

#[test]
fn a_shared_write_folder_takes_changes_with_a_warning() {
    let (mut world, notes) = with_shares();
    world.library = writing_to("Home,Home/Family", &world, &notes);
    for (tool, arguments) in changes_to_the_folder() {
        let result = world.call(tool, arguments);
        assert!(
            tool == "create-folder" || warns(&result, "shared"),
            "{result}"
        );
    }
    assert_eq!(notes.changes().len(), 5);
}

#[test]
fn tags_and_an_undo_ask_for_the_same_yes_and_a_pin_does_not() {
    let (world, notes) = super::with_shortcut(&["Ours\nwords"], "26.0");
    world.append("Ours", "more");
    world
        .store
        .set("Ours", &[("ZSERVERSHAREDATA", &vec![1_u8])])
        .unwrap();
    let changes = notes.changes();
    assert!(
        world
            .refusal("undo-changes", json!({ "last": 1 }))
            .needs_consent
    );
    assert!(
        world
            .refusal("tag-notes", json!({ "ids": ["Ours"], "add": ["x"] }))
            .needs_consent
    );
    assert_eq!(notes.changes(), changes);
    assert_eq!(
        world.call("tag-notes", json!({ "ids": ["Ours"], "pinned": true }))["failed"],
        0
    );
}
