//! Notes and folders that the settings keep out.

use super::*;

fn titles(world: &World) -> Vec<String> {
    field(
        &world.call("list-notes", json!({ "sort": "title" }))["notes"],
        "title",
    )
}

#[test]
fn a_tag_hides_its_note_whether_native_or_typed() {
    let world = World::with(&[
        "Native\nquokka {#noai}",
        "Typed\nquokka #NoAI",
        "Other\n#noairbnb",
    ]);
    assert_eq!(titles(&world), ["Other"]);
    world.configure("exclude_tags = '#noairbnb'");
    assert_eq!(titles(&world), ["Native", "Typed"]);
    world.configure("exclude_tags = []");
    assert_eq!(titles(&world).len(), 3);
}

#[test]
fn a_note_leaves_our_files_when_it_is_tagged_and_comes_back_without_the_tag() {
    let world = World::with(&["Diary\nquokka"]).indexed();
    assert!(!world.files_with("quokka").is_empty());
    world.store.rewrite("Diary", "Diary\nquokka #noai").unwrap();
    world.index();
    assert_eq!(world.files_with("quokka"), Vec::<std::path::PathBuf>::new());
    world.store.rewrite("Diary", "Diary\nquokka").unwrap();
    assert_eq!(titles(&world), ["Diary"]);
}

#[test]
fn a_tagged_note_stays_out_when_it_is_locked_or_deleted() {
    let world = World::with(&["Diary\n#noai", "Binned\n#noai"]).indexed();
    world.store.lock("Diary", "Locked", "").unwrap();
    world.move_to("Binned", "Recently Deleted");
    world.index();
    assert_eq!(titles(&world), [""; 0]);
    assert_eq!(
        world.call("list-notes", json!({ "trashed": true }))["total"],
        0
    );
}

#[test]
fn an_exclusion_hides_the_folder_that_a_person_would_mean() {
    for (entry, folder) in [
        ("Salaries", "Work/Salaries"),
        ("iCloud/Work/salaries", "Work/Salaries"),
        ("Kids' meals", "Kids’ meals"),
        ("kids meals", "Home/Kids’ meals"),
        ("Journal", "📔 Journal"),
        ("Sante", "Santé"),
        ("2024/25", r"Tax/2024\/25"),
    ] {
        let world = World::with(&["Open"]);
        world.add(folder, "2024-01-01", "Closed");
        world.configure(&format!("exclude_folders = [{entry:?}]"));
        assert_eq!(titles(&world), ["Open"], "{entry}");
    }
}

#[test]
fn an_exclusion_that_matches_nothing_stops_everything_and_only_the_start_names_folders() {
    let world = World::with(&["Open"]).indexed();
    world.add("Work/Salaries", "2024-01-01", "Closed");
    world.configure("exclude_folders = ['Wages']");
    let at_start = world.library.check_exclusions().unwrap_err().to_string();
    assert!(
        at_start.contains("Wages") && at_start.contains("Work/Salaries"),
        "{at_start}"
    );
    let in_a_call = world.try_call("list-notes", json!({})).unwrap_err();
    assert_eq!(in_a_call.code, Code::InvalidSettings);
    assert!(!in_a_call.to_string().contains("Salaries"));
}

#[test]
fn the_text_of_a_removed_attachment_is_erased() {
    let world = World::with(&["Scan\n@file"]);
    let file = world
        .store
        .attach("Scan", "file", "public.plain-text", "a.txt")
        .unwrap();
    fs::write(file, "quokka").unwrap();
    world.index();
    assert!(!world.files_with("quokka").is_empty());
    world.store.rewrite("Scan", "Scan\nno file").unwrap();
    world.index();
    assert_eq!(world.files_with("quokka"), Vec::<std::path::PathBuf>::new());
}
