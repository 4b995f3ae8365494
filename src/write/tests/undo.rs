//! `undo-changes`, and what it and `restore-note` do with lines that were typed afterwards.

use std::cell::RefCell;
use std::fs;

use serde_json::{Value, json};

use super::{edit, first_error_code, world};
use crate::app::stand_in::StandIn;
use crate::base::error::Code;
use crate::config::Flags;
use crate::testing::{World, field};
use crate::tools::Caller;
use crate::tools::shared::filters::PlaceArgs;
use crate::tools::write::move_notes;

fn saving_at_once(sources: &[&str]) -> (World, StandIn) {
    let (world, notes) = world(sources);
    notes.set("delay", 0);
    (world, notes)
}

fn folders(world: &World) -> Vec<String> {
    field(&world.call("list-folders", json!({}))["folders"], "path")
}

#[test]
fn every_kind_of_change_is_listed_and_undone_in_one_call() {
    let (world, notes) = world(&["A\nold", "B", "C"]);
    world.store.folder("Spare").unwrap();
    let first_folders = folders(&world);
    world.call("create-folder", json!({ "folder": "To/Deep" }));
    world.call(
        "move-notes",
        json!({ "ids": ["A", "B"], "folder": "To/Deep" }),
    );
    world.call("edit-note", edit("A", "old", "new"));
    world.append("A", "more");
    world.call("create-note", json!({ "title": "D", "folder": "To" }));
    world.call("delete-notes", json!({ "ids": ["A", "C"] }));
    world.call("delete-folder", json!({ "folder": "Spare" }));
    notes.save();

    let changes = notes.changes();
    let plan = world.call("undo-changes", json!({ "dryRun": true }));
    let kinds =
        "delete-folder delete delete create append edit move move create-folder create-folder";
    assert_eq!(field(&plan["results"], "change").join(" "), kinds);
    assert_eq!(
        (&plan["results"][5]["diff"], &plan["results"][5]["call"]),
        (&json!("- old\n+ new\n"), &json!(5))
    );
    assert_eq!(notes.changes(), changes);

    let undone = world.call("undo-changes", json!({ "since": "2026-01-01" }));
    assert_eq!(
        field(&undone["results"], "outcome"),
        ["undone"; 10],
        "{undone}"
    );
    notes.save();
    assert_eq!(
        (world.titles(), folders(&world)),
        (["A", "B", "C"].map(String::from).to_vec(), first_folders)
    );
    assert_eq!(
        (world.content("A"), world.note("A")["folder"].take()),
        ("# A\nold".into(), json!("Notes"))
    );
    assert_eq!(world.undo(9)["results"], json!([]));
}

#[test]
fn each_undo_goes_one_call_further_back_and_needs_an_extent() {
    let (world, _) = world(&["A"]);
    world.append("A", "one");
    world.append("A", "two");
    for call in [
        json!({}),
        json!({ "last": 0 }),
        json!({ "last": 1, "since": "today" }),
    ] {
        assert_eq!(
            world.refusal("undo-changes", call).code,
            Code::InvalidArgument
        );
    }
    for wanted in ["# A\none", "# A"] {
        world.undo(1);
        assert_eq!(world.content("A"), wanted);
    }
}

#[test]
fn a_line_that_was_typed_afterwards_stays() {
    let (world, notes) = saving_at_once(&["A\nold"]);
    let asked = world.call("backup-note", json!({ "id": "A" }))["backup"].take();
    let first = world.call("edit-note", edit("A", "old", "new"))["backup"].take();
    notes.type_line("A", "typed");
    world.append("A", "ours");
    for backup in [first, asked] {
        world.call("restore-note", json!({ "backup": backup }));
        assert_eq!(world.content("A"), "# A\nold\ntyped");
    }
    notes.type_line("A", "again");
    assert_eq!(world.undo(9)["failed"], 0);
    assert_eq!(world.content("A"), "# A\nold\ntyped\nagain");
}

#[test]
fn a_line_that_was_typed_over_is_refused_with_the_difference() {
    let (world, notes) = saving_at_once(&["A\nold"]);
    let backup = world.call("edit-note", edit("A", "old", "new"))["backup"].take();
    notes.user(&["retype", "A", "new", "newer"]);
    let error = world.refusal("restore-note", json!({ "backup": backup }));
    assert!(
        error.code == Code::Conflict && error.cause.ends_with("- new\n+ newer\n"),
        "{error}"
    );
    assert_eq!(first_error_code(&world.undo(1)), "conflict");
    assert_eq!(world.content("A"), "# A\nnewer");

    world.call(
        "restore-note",
        json!({ "backup": backup, "allowLoss": true }),
    );
    assert_eq!(world.content("A"), "# A\nold");
    world.undo(1);
    assert_eq!(world.content("A"), "# A\nnewer");
}

#[test]
fn what_the_user_has_made_their_own_stays() {
    let (world, notes) = saving_at_once(&["Moved"]);
    world.call("create-folder", json!({ "folder": "Ours" }));
    let made = world.call("create-note", json!({ "title": "Made", "folder": "Ours" }))["id"].take();
    world.call("move-notes", json!({ "ids": ["Moved"], "folder": "Ours" }));
    notes.type_line(made.as_str().unwrap(), "typed");
    world.move_to("Moved", "Theirs");
    let undone = world.undo(3);
    assert_eq!(
        field(&undone["results"], "outcome"),
        ["failed"; 3],
        "{undone}"
    );
    assert!(
        undone["results"][1]["error"]["cause"]
            .as_str()
            .unwrap()
            .contains("+ typed")
    );
    assert_eq!(world.content(made), "# Made\ntyped");
    assert_eq!(world.note("Moved")["folder"], "Theirs");
}

#[test]
fn a_note_that_was_taken_from_the_trash_goes_back() {
    let (world, notes) = saving_at_once(&["Quiet", "Typed"]);
    ["Quiet", "Typed"]
        .iter()
        .for_each(|id| world.move_to(id, "Recently Deleted"));
    world.call(
        "move-notes",
        json!({ "ids": ["Quiet", "Typed"], "folder": "Notes" }),
    );
    notes.type_line("Typed", "mine");
    world.append("Quiet", "ours");
    assert_eq!(world.undo(2)["failed"], 1);
    assert_eq!(world.content("Quiet"), "# Quiet");
    assert_eq!(world.titles(), ["Typed"]);
}

#[test]
fn an_undo_stays_inside_the_server_s_folders() {
    let mut world = World::with(&["Private"]);
    world.add("Work", "2024-01-01", "Plan");
    let notes = StandIn::of(&mut world);
    world.append("Plan", "one");
    world.append("Private", "quokka");
    let flags = |read: &[&str]| Flags {
        read_folder: read.iter().map(|name| name.to_string()).collect(),
        write_folder: vec!["Work".into()],
        ..Flags::default()
    };
    world.library = notes.library(&world, flags(&[]));
    assert_eq!(first_error_code(&world.undo(1)), "not_allowed");
    world.library = notes.library(&world, flags(&["Work"]));
    assert_eq!(field(&world.undo(9)["results"], "title"), ["Plan"]);
    world.restart();
    assert_eq!(world.content("Private"), "# Private\nquokka");
}

#[test]
fn a_secret_that_only_a_backup_still_has_is_masked() {
    let (world, _) = saving_at_once(&["Home\nwifi password mapleKettle42\nrouter"]);
    world.index();
    world.call(
        "edit-note",
        edit("Home", "wifi password mapleKettle42\n", ""),
    );
    let plan = world.call("undo-changes", json!({ "dryRun": true }));
    assert_eq!(plan["results"][0]["diff"], "- wifi password [secret]\n");
}

#[test]
fn the_record_of_a_new_note_is_erased_when_that_is_locked() {
    let (world, notes) = saving_at_once(&[]);
    let made = world.call(
        "create-note",
        json!({ "title": "Diary", "content": "quokka" }),
    );
    notes.lock(made["id"].as_str().unwrap());
    world.index();
    assert_eq!(world.files_with("quokka"), [] as [std::path::PathBuf; 0]);
    assert_eq!(first_error_code(&world.undo(1)), "note_locked");
}

/// Format 2 has no `change` and no versions.
fn as_format_2(world: &World, backup: &Value, html: &str) {
    let folder = world.path("data/backups").join(backup.as_str().unwrap());
    let mut manifest: Value = crate::base::files::read_json(&folder.join("backup.json")).unwrap();
    manifest.as_object_mut().unwrap().remove("change");
    manifest["version"] = 2.into();
    fs::write(folder.join("backup.json"), manifest.to_string()).unwrap();
    fs::remove_file(folder.join("versions.json")).unwrap();
    fs::write(folder.join("rebuilt.html"), html).unwrap();
}

#[test]
fn an_older_backup_restores_unless_the_note_was_changed_later() {
    let (world, _) = saving_at_once(&["A\nold", "B\nold"]);
    let [a, b] = ["A", "B"].map(|id| {
        let backup = world.call("edit-note", edit(id, "old", "new"))["backup"].take();
        as_format_2(
            &world,
            &backup,
            &format!("<div><h1>{id}</h1></div><div>old</div>"),
        );
        json!({ "backup": backup })
    });
    world.call("restore-note", a);
    assert_eq!(world.content("A"), "# A\nold");
    let in_an_hour = jiff::Timestamp::now().as_second() - 978_307_200 + 3600;
    world
        .store
        .set("B", &[("ZMODIFICATIONDATE1", &in_an_hour)])
        .unwrap();
    assert!(
        world
            .refusal("restore-note", b)
            .cause
            .ends_with("- old\n+ new\n")
    );
}

/// Moves them with a caller who stops listening after `most` notes. Gives how far each report was.
fn move_with_progress(world: &World, ids: &[String], folder: &str, most: u64) -> (usize, Vec<u64>) {
    let reports = RefCell::new(Vec::new());
    let caller = Caller {
        progress: &|progress| {
            reports.borrow_mut().push(progress.done);
            progress.done < most
        },
        ..Caller::PROGRAM
    };
    let args = move_notes::Args {
        ids: ids.to_vec(),
        place: PlaceArgs {
            folder: Some(folder.into()),
            account: None,
        },
    };
    let moved = move_notes::TOOL
        .call(&world.library, caller, &args)
        .unwrap();
    (moved.output.succeeded, reports.into_inner())
}

fn reorganise_and_undo(count: usize, folder_count: usize) {
    let ids: Vec<String> = (0..count).map(|number| format!("Note {number}")).collect();
    let (world, _) = saving_at_once(&ids.iter().map(String::as_str).collect::<Vec<_>>());
    let (first_folders, started) = (folders(&world), std::time::Instant::now());
    for (number, ids) in ids.chunks(count.div_ceil(folder_count)).enumerate() {
        let folder = format!("Folder {number}");
        world.call("create-folder", json!({ "folder": folder }));
        let (moved, reports) = move_with_progress(&world, ids, &folder, u64::MAX);
        assert_eq!(
            (moved, reports),
            (ids.len(), (0..ids.len() as u64).step_by(20).collect())
        );
    }
    let filing = started.elapsed();
    let undone = world.call("undo-changes", json!({ "since": "2026" }));
    println!(
        "{count} notes filed in {filing:.0?}, undone in {:.0?}",
        started.elapsed() - filing
    );
    assert_eq!(undone["succeeded"], count + folder_count, "{undone}");
    assert_eq!(
        world.call("list-notes", json!({ "folder": "Notes" }))["total"],
        count
    );
    assert_eq!(folders(&world), first_folders);
}

#[test]
fn a_reorganisation_reports_its_progress_and_is_undone_in_one_call() {
    reorganise_and_undo(50, 2);
}

#[test]
#[ignore = "takes minutes: make check-writes"]
fn large_reorganisations_are_made_whole_and_undone_in_one_call() {
    reorganise_and_undo(216, 9);
    reorganise_and_undo(500, 1);
}

#[test]
fn a_cancelled_move_stops_between_batches() {
    let ids: Vec<String> = (0..25).map(|number| format!("Note {number}")).collect();
    let (world, _) = world(&ids.iter().map(String::as_str).collect::<Vec<_>>());
    world.store.folder("To").unwrap();
    assert_eq!(move_with_progress(&world, &ids, "To", 20).0, 20);
}
