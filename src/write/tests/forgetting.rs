//! What becomes of a backup when its note is locked or hidden, and what a change says of hidden things.

use std::fs;
use std::path::PathBuf;

use serde_json::json;

use super::world;
use crate::app::stand_in::StandIn;
use crate::base::error::Code;
use crate::base::files;
use crate::library::backups::Backup;
use crate::testing::World;

const NO_FILES: [PathBuf; 0] = [];

#[test]
fn locking_a_note_erases_its_backups_and_no_others() {
    let (world, notes) = world(&["Diary\nquokka", "Gone\nwombat"]);
    world.append("Diary", "more");
    world.call("backup-note", json!({ "id": "Gone" }));
    notes.save();
    world
        .store
        .set("Gone", &[("ZMARKEDFORDELETION", &1)])
        .unwrap();
    world.store.lock("Diary", "Locked", "").unwrap();
    world.index();
    assert_eq!(world.files_with("quokka"), NO_FILES);
    assert!(!world.files_with("wombat").is_empty());
    let all = Backup::all(&world.library).unwrap();
    let listed: Vec<_> = all
        .iter()
        .map(|own| (own.title.as_str(), own.erased))
        .collect();
    assert_eq!(listed, [("Gone", false), ("Diary", true)]);
}

#[test]
fn the_backup_of_a_move_has_no_text_and_undoes_it() {
    let mut world = World::new();
    world
        .store
        .add(
            "n1",
            "Notes",
            "2024-01-01T00:00Z".parse().unwrap(),
            "Quokka\nquokka {#quokka}",
        )
        .unwrap();
    world.store.folder("To").unwrap();
    StandIn::of(&mut world);
    let moved = world.call("move-notes", json!({ "ids": ["n1"], "folder": "To" }));
    let holders = world.files_with("quokka");
    assert!(
        !holders
            .iter()
            .any(|path| path.starts_with(world.path("data/backups")))
    );
    let restored = world.call(
        "restore-note",
        json!({ "backup": moved["results"][0]["backup"] }),
    );
    assert_eq!(restored["folder"], "Notes");
}

#[test]
fn the_backup_of_a_hidden_note_stays_hidden_until_it_is_purged() {
    let (world, _) = world(&["Moved", "Tagged", "Open"]);
    world.store.folder("Private").unwrap();
    world.configure("exclude_folders = ['Private']");
    let backups = ["Moved", "Tagged", "Open"]
        .map(|id| world.call("backup-note", json!({ "id": id }))["backup"].take());
    world.move_to("Moved", "Private");
    world.store.rewrite("Tagged", "Tagged\n#noai").unwrap();
    for is_deleted in [false, true] {
        world
            .store
            .set("Moved", &[("ZMARKEDFORDELETION", &is_deleted)])
            .unwrap();
        world.index();
        assert_eq!(Backup::all(&world.library).unwrap().len(), 1);
        assert_eq!(Backup::hidden(&world.library).unwrap().len(), 2);
        for backup in &backups[..2] {
            assert_eq!(
                world
                    .refusal("restore-note", json!({ "backup": backup }))
                    .code,
                Code::NotFound
            );
        }
    }
    assert_eq!(Backup::remove_hidden(&world.library).unwrap(), 2);
    assert_eq!(files::children(&world.path("data/backups")).len(), 1);
}

#[test]
fn what_a_killed_backup_left_goes_and_the_users_own_files_stay() {
    let (world, _) = world(&[]);
    let leave = |folder: &str, file: &str| {
        let folder = world.path("data/backups").join(folder);
        fs::create_dir_all(&folder)
            .and_then(|()| fs::write(folder.join(file), "quokka"))
            .unwrap();
    };
    leave(".tmpAb12Cd", "note.html");
    world.index();
    assert_eq!(world.files_with("quokka"), NO_FILES);

    leave(".tmpAb12Cd", "note.html");
    leave("20260101-000000-00000a", "backup.json");
    leave(".tmp of mine", "list.txt");
    Backup::remove_all(&world.library).unwrap();
    assert_eq!(
        world.files_with("quokka"),
        [world.path("data/backups/.tmp of mine/list.txt")]
    );
}

#[test]
fn an_append_tells_nothing_of_a_hidden_namesake() {
    let refusal = |hidden_title: &str| {
        let mut world = World::with(&["List\n[ ] milk"]);
        world
            .store
            .add(
                "hidden",
                "Private",
                crate::testing::now().timestamp(),
                hidden_title,
            )
            .unwrap();
        world.configure("exclude_folders = ['Private']");
        let notes = StandIn::of(&mut world);
        notes.add_shortcut(&world, "26.0");
        world
            .refusal("append-note", json!({ "id": "List", "content": "eggs" }))
            .to_string()
    };
    assert_eq!(refusal("List"), refusal("Other"));
}

#[test]
fn a_folder_with_only_hidden_content_is_not_deleted() {
    let mut world = World::new();
    world.store.folder("Work/Salaries").unwrap();
    world.add("Home", "2024-01-01", "Diary\n#noai");
    world.configure("exclude_folders = ['Salaries']");
    StandIn::of(&mut world);
    // No script can run, so a refusal is the core's.
    fs::remove_file(world.path("stand-in/state.json")).unwrap();
    for folder in ["Work", "Home"] {
        let error = world.refusal("delete-folder", json!({ "folder": folder }));
        assert!(error.cause.contains("not empty"), "{error}");
    }
}
