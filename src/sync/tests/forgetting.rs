//! Locked, deleted and excluded notes.

use super::*;

#[test]
fn locked_deleted_and_excluded_text_leaves_the_files_with_two_writers() {
    let world = World::with(&["Stays\nlemon", "Diary\nzanzibar\n@file", "Gone\nquagmire"]);
    attach_text(&world, "Diary", "xylophone");
    world.add("Private/Inner", "2024-01-01", "Hidden\nkumquat");
    let other = world.open("data", &[]);
    world.index();
    world
        .store
        .rewrite("Diary", "Diary\nzanzibar again\n@file")
        .unwrap();
    index(&other);
    let before = audit(world.library.syncer().index.folder()).text;
    assert!(
        ["zanzibar", "xylophone", "quagmire", "kumquat"]
            .iter()
            .all(|word| before.contains(word))
    );

    world.store.lock("Diary", "Locked", "zanzibar").unwrap();
    world.index();
    assert_forgotten(&world, "zanzibar");
    assert_forgotten(&world, "xylophone");
    delete_for_good(&world, "Gone");
    index(&other);
    assert_forgotten(&world, "quagmire");
    world.configure("exclude_folders = ['private']");
    world.index();
    assert_forgotten(&world, "kumquat");
    assert_forgotten(&world, "inner");
}

/// An excluded folder that was renamed, with one of its notes trashed, and the index rebuilt since.
fn renamed_exclusion() -> World {
    let world = World::new();
    world.add("Private", "2024-01-01", "Hidden");
    world.add("Private", "2024-01-01", "Binned");
    world.add("Work/Private study", "2024-01-01", "Shown");
    world.configure("exclude_folders = ['Private']");
    world.index();
    world
        .store
        .set("folder:Private", &[("ZTITLE2", &"Renamed")])
        .unwrap();
    move_to(&world, "Binned", "Recently Deleted");
    fs::write(world.library.syncer().index.beside("excluded"), "damaged").unwrap();
    world.call("index-notes", json!({ "rebuild": true }));
    world
}

#[test]
fn an_exclusion_outlasts_a_rename_the_trash_and_a_rebuild() {
    let world = renamed_exclusion();
    assert_eq!(
        field(&world.call("list-notes", json!({}))["notes"], "title"),
        ["Shown"]
    );
    assert_eq!(
        world.call("list-notes", json!({ "trashed": true }))["total"],
        0
    );
    assert!(
        !world
            .call("list-folders", json!({}))
            .to_string()
            .contains("Renamed")
    );
}

#[test]
fn a_mistyped_entry_shows_nothing_and_forgets_no_renamed_folder() {
    let world = renamed_exclusion();
    world.configure("exclude_folders = ['Privat']");
    let refusal = world.try_call("list-notes", json!({})).unwrap_err();
    assert!(refusal.cause.contains("matches no folder"));
    world.configure("exclude_folders = ['Private']");
    assert_eq!(world.call("list-notes", json!({}))["total"], 1);
}

#[test]
fn with_an_exclusion_the_trash_shows_only_notes_seen_elsewhere() {
    let world = World::with(&["Seen"]);
    world.add("Private", "2024-01-01", "Hidden");
    world.add("Recently Deleted", "2024-01-01", "Before");
    let trashed = || {
        field(
            &world.call("list-notes", json!({ "trashed": true }))["notes"],
            "title",
        )
    };
    assert_eq!(trashed(), ["Before"]);
    world.configure("exclude_folders = ['Private']");
    assert_eq!(trashed(), [""; 0]);
    world.add("Recently Deleted", "2024-01-01", "Unseen");
    move_to(&world, "Seen", "Recently Deleted");
    assert_eq!(trashed(), ["Seen"]);
}

#[test]
fn an_erase_that_fails_after_a_command_is_a_warning_and_stays_pending() {
    let world = World::with(&["Secret\nquokka", "Other"]).indexed();
    let command = Library::for_command(world.library.settings().clone());
    world.store.lock("Secret", "locked", "").unwrap();
    command.sync_text().unwrap();

    let log = fs::File::create(world.path("log")).unwrap();
    let logger = tracing_subscriber::fmt().with_writer(log).finish();
    crash::AFTER.set(Some(0));
    tracing::subscriber::with_default(logger, || command.finish_call());
    crash::AFTER.set(None);
    assert!(
        fs::read_to_string(world.path("log"))
            .unwrap()
            .contains("could not be erased")
    );

    command.finish_call();
    assert_forgotten(&world, "quokka");
}
