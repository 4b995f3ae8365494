//! Read folders, write folders and exclusions.

use serde_json::{Value, json};

use super::NONE;
use crate::app::stand_in::StandIn;
use crate::base::error::Code;
use crate::base::files;
use crate::config::Flags;
use crate::library::backups::Backup;
use crate::testing::World;

/// It may read Work/Public, which holds "Plan", and write to all of Work.
fn scoped_world() -> (World, StandIn) {
    let mut world = World::new();
    world.add("Work/Public", "2024-01-01", "Plan");
    world.store.folder("Work/Secret").unwrap();
    let notes = StandIn::of(&mut world);
    let flags = Flags {
        read_folder: vec!["Work/Public".into()],
        write_folder: vec!["Work".into()],
        ..Flags::default()
    };
    world.library = notes.library(&world, flags);
    (world, notes)
}

/// Gives the id of the delete's backup, and the result of the restore.
fn delete_and_restore(world: &World, notes: &StandIn) -> (Value, Value) {
    let backup =
        world.call("delete-notes", json!({ "ids": ["Plan"] }))["results"][0]["backup"].take();
    notes.save();
    let restored = world.call("restore-note", json!({ "backup": backup }));
    (backup, restored)
}

#[test]
fn write_folders_bind_every_change() {
    let mut world = World::with(&["Outside"]);
    world.add("Work/Sub", "2024-01-01", "Inside");
    let notes = StandIn::of(&mut world);
    let backup = world.call("backup-note", json!({ "id": "Outside" }))["backup"].take();
    world.library = notes.library(
        &world,
        Flags {
            write_folder: vec!["work,Inbox".into()],
            ..Flags::default()
        },
    );
    for (tool, arguments) in [
        ("create-note", json!({ "title": "x", "folder": "Notes" })),
        ("append-note", json!({ "id": "Outside", "content": "x" })),
        (
            "update-note",
            json!({ "id": "Outside", "content": "x", "revision": world.note("Outside")["revision"] }),
        ),
        (
            "move-notes",
            json!({ "ids": ["Inside"], "folder": "Notes" }),
        ),
        ("create-folder", json!({ "folder": "Other/Work" })),
        ("restore-note", json!({ "backup": backup })),
    ] {
        assert_eq!(
            world.refusal(tool, arguments).code,
            Code::NotAllowed,
            "{tool}"
        );
    }
    assert_eq!(
        world.call(
            "move-notes",
            json!({ "ids": ["Outside"], "folder": "Work" })
        )["failed"],
        1
    );
    assert_eq!(
        world.call("delete-notes", json!({ "ids": ["Outside"] }))["failed"],
        1
    );
    assert!(
        world
            .refusal("create-note", json!({ "title": "x" }))
            .next_step
            .contains("work, Inbox")
    );
    assert_eq!(notes.changes(), NONE);

    world.append("Inside", "x");
    assert_eq!(notes.changes(), ["rewrite"]);
}

#[test]
fn a_write_folder_is_made_at_its_first_use_and_need_not_be_readable() {
    let mut world = World::with(&["Outside"]);
    world.add("Work/Sub", "2024-01-01", "Inside");
    let notes = StandIn::of(&mut world);
    world.library = notes.library(
        &world,
        Flags {
            read_folder: vec!["Work".into()],
            write_folder: vec!["Inbox".into()],
            ..Flags::default()
        },
    );
    assert_eq!(
        [1, 2].map(|_| world.call("create-note", json!({ "title": "x" }))["folder"].take()),
        ["Inbox", "Inbox"]
    );
    assert_eq!(notes.changes(), ["create folder", "create", "create"]);
    assert_eq!(world.call("list-notes", json!({}))["total"], 1);
}

#[test]
fn a_scoped_server_tells_nothing_of_hidden_folders() {
    let (world, _) = scoped_world();
    let refusal = |folder: &str| {
        world
            .refusal("create-folder", json!({ "folder": folder }))
            .to_string()
    };
    assert_eq!(refusal("Work/Secret"), refusal("Work/Absent"));
}

#[test]
fn a_scoped_server_undoes_its_delete() {
    let (world, notes) = scoped_world();
    let (_, restored) = delete_and_restore(&world, &notes);
    assert_eq!(restored["folder"], "Work/Public");
}

#[test]
fn a_delete_just_after_the_user_typed_keeps_that_line_and_can_be_undone() {
    let (world, notes) = scoped_world();
    notes.type_line("Plan", "unsaved");
    let (_, restored) = delete_and_restore(&world, &notes);
    assert_eq!(restored["folder"], "Work/Public");
    let backup = Backup::all(&world.library).unwrap().pop().unwrap();
    let versions = backup.path(&world.library).join("versions.json");
    assert!(
        std::fs::read_to_string(versions)
            .unwrap()
            .contains("unsaved")
    );
}

#[test]
fn backups_of_an_excluded_folder_are_hidden_but_can_be_removed() {
    let (mut world, notes) = scoped_world();
    let (backup_id, _) = delete_and_restore(&world, &notes);
    world.configure("exclude_folders = ['Work']");
    world.restart();
    let listed = Backup::all(&world.library).unwrap();
    assert!(listed.iter().all(|backup| backup.id != backup_id));
    assert_eq!(Backup::remove_all(&world.library).unwrap(), 2);
    assert!(files::children(&world.path("data/backups")).is_empty());
}

#[test]
fn nothing_is_written_to_an_excluded_folder_or_below_it() {
    let mut world = World::new();
    world.store.folder("Private/Deep").unwrap();
    world.configure("exclude_folders = ['Private']");
    let notes = StandIn::of(&mut world);
    for folder in ["Private", "Private/Deep"] {
        let error = world.refusal("create-note", json!({ "title": "x", "folder": folder }));
        assert_eq!(error.code, Code::NotFound);
        assert!(!error.next_step.contains("Private"), "{error}");
    }
    assert_eq!(notes.changes(), NONE);
}
