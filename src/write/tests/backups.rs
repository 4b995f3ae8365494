//! What a backup holds, and what a restore does with it.

use std::fs;

use serde_json::json;

use super::{NONE, world};
use crate::app::stand_in::StandIn;
use crate::base::error::Code;
use crate::config::Flags;
use crate::library::backups::Backup;
use crate::testing::World;

/// Gives the HTML of its note.
fn write_backup_of_format_1(world: &World) -> &'static str {
    let folder = world.path("data/backups/20260101-000000-00000a");
    let manifest = r#"{"version": 1, "id": "20260101-000000-00000a", "made": "2026-01-01T00:00:00Z", "reason": "delete", "noteId": "GONE",
        "scriptId": "x-coredata://S/ICNote/p9", "title": "Old", "account": "iCloud", "folderId": "F", "folder": ["Was", "Here"],
        "created": "2025-01-01T00:00:00Z", "modified": "2025-01-01T00:00:00Z", "notRestorable": []}"#;
    fs::create_dir_all(&folder)
        .and_then(|()| fs::write(folder.join("backup.json"), manifest))
        .unwrap();
    let html = "<div><h1>Old</h1></div><div><tt>code</tt></div><div><br></div><ol start=\"3\"><li>a<br>b</li></ol><div><a href=\"x-app://1\">c</a></div>";
    fs::write(folder.join("rebuilt.html"), html).unwrap();
    html
}

#[test]
fn without_a_backup_nothing_is_changed() {
    let (world, notes) = world(&["A\nb"]);
    world.store.folder("To").unwrap();
    world.call("list-notes", json!({}));
    fs::write(world.path("data/backups"), "not a folder").unwrap();
    assert_eq!(
        world.refusal("create-note", json!({ "title": "B" })).code,
        Code::BackupFailed
    );
    assert_eq!(
        world
            .refusal("create-folder", json!({ "folder": "New" }))
            .code,
        Code::Io
    );
    assert_eq!(
        world
            .refusal("append-note", json!({ "id": "A", "content": "c" }))
            .code,
        Code::BackupFailed
    );
    for (tool, arguments) in [
        ("delete-notes", json!({ "ids": ["A"] })),
        ("move-notes", json!({ "ids": ["A"], "folder": "To" })),
    ] {
        assert_eq!(
            world.call(tool, arguments)["results"][0]["error"]["code"],
            "backup_failed"
        );
    }
    assert_eq!(notes.changes(), NONE);
}

#[test]
fn a_scan_is_rewritten_only_with_a_backup_of_every_page() {
    let mut world = World::with(&["Scan\n@scan"]);
    let [first, second] = world.scan("Scan", "scan");
    world.configure("allow_loss = true");
    StandIn::of(&mut world);
    let append = || {
        world.try_call(
            "append-note",
            json!({ "id": "Scan", "content": "x", "allowLoss": true }),
        )
    };
    fs::write(first, "one").unwrap();
    assert_eq!(append().unwrap_err().code, Code::BackupFailed);
    fs::write(second, "two").unwrap();
    let backup = world
        .path("data/backups")
        .join(append().unwrap()["backup"].as_str().unwrap());
    assert_eq!(
        fs::read(backup.join("attachment 2 Attachment.png")).unwrap(),
        b"two"
    );
}

#[test]
fn a_backup_of_format_1_is_restored() {
    let (world, notes) = world(&[]);
    let html = write_backup_of_format_1(&world);
    assert_eq!(
        world.call(
            "restore-note",
            json!({ "backup": "20260101-000000-00000a" })
        )["folder"],
        "Was/Here"
    );
    assert_eq!(notes.newest()["html"], html);
}

#[test]
fn a_backup_id_is_never_a_path() {
    let (world, _) = world(&[]);
    write_backup_of_format_1(&world);
    assert_eq!(
        world
            .refusal(
                "restore-note",
                json!({ "backup": "../backups/20260101-000000-00000a" })
            )
            .code,
        Code::NotFound
    );
}

#[test]
fn a_backup_is_no_way_to_a_note_that_has_been_locked() {
    let (world, _) = world(&["Diary\nsecret"]);
    let backup = world.call("backup-note", json!({ "title": "diary" }))["backup"].take();
    world.store.lock("Diary", "Locked", "").unwrap();
    assert_eq!(
        world
            .refusal("restore-note", json!({ "backup": backup }))
            .code,
        Code::NoteLocked
    );
    assert_eq!(Backup::all(&world.library).unwrap().len(), 1);
}

#[test]
fn a_restore_takes_nothing_new_from_the_trash_and_refuses_before_it_moves() {
    let mut world = World::new();
    world.add("Work", "2024-01-01", "Plan\nold");
    let notes = StandIn::of(&mut world);
    let restore = json!({ "backup": world.call("backup-note", json!({ "id": "Plan" }))["backup"] });
    world.store.rewrite("Plan", "Plan\n[x] secret").unwrap();
    let trash = world.store.folder("Recently Deleted").unwrap();
    world
        .store
        .set(
            "Plan",
            &[("ZFOLDER", &trash), ("ZMODIFICATIONDATE1", &790_000_000)],
        )
        .unwrap();
    assert_eq!(
        world.refusal("restore-note", restore.clone()).code,
        Code::Conflict
    );
    world.library = notes.library(
        &world,
        Flags {
            read_folder: vec!["Work".into()],
            ..Flags::default()
        },
    );
    assert_eq!(world.refusal("restore-note", restore).code, Code::NotFound);
    assert_eq!(notes.changes(), NONE);
}
