//! The files that each release wrote open whole.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::releases;
use crate::harness::Home;

/// A copy of each release's store, data folder, settings and exports.
fn homes() -> impl Iterator<Item = Home> {
    releases().into_iter().map(|release| {
        let home = Home::copy_of(&release.join("home"));
        move_index_to_this_store(&home);
        move_exclusions_to_this_settings_file(&home);
        home
    })
}

/// An index is named after its store's path, and is recorded as `ID`.
fn move_index_to_this_store(home: &Home) {
    let store = home.store.path.canonicalize().unwrap();
    let hash = blake3::hash(store.as_os_str().as_encoded_bytes());
    let digest = u64::from_le_bytes(*hash.as_bytes().first_chunk().unwrap());
    let entries = fs::read_dir(home.path("data/indexes")).unwrap();
    let paths: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    for path in paths {
        let name = path.file_name().unwrap().to_str().unwrap();
        let renamed = name.replace("ID", &format!("{digest:016x}"));
        fs::rename(&path, path.with_file_name(renamed)).unwrap();
    }
}

fn move_exclusions_to_this_settings_file(home: &Home) {
    let own = home.path("config.toml").canonicalize().unwrap();
    for entry in fs::read_dir(home.path("data/indexes")).unwrap() {
        let path = entry.unwrap().path();
        if path.is_file() {
            let recorded = fs::read_to_string(&path).unwrap();
            let moved = recorded.replace("HOME/config.toml", own.to_str().unwrap());
            fs::write(path, moved).unwrap();
        }
    }
}

fn field_of_each<'a>(list: &'a Value, name: &str) -> Vec<&'a Value> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|item| &item[name])
        .collect()
}

#[test]
fn every_note_is_searched_and_no_note_is_embedded_again() {
    for home in homes() {
        let indexed = home.json(&["index"]);
        assert_eq!(indexed["state"], "ready");
        assert_eq!(indexed["notes"], 7);
        // New are the vectors of single lines, and that of the attached file, whose copy is
        // another file than the one that was read.
        let count = |name: &str| indexed[name].as_u64().unwrap();
        assert!(count("chunks") - count("embedded") >= 7, "{indexed}");
    }
}

#[test]
fn a_new_analyzer_leaves_search_up() {
    for home in homes() {
        assert_eq!(home.server().first("dough"), "Bread");
    }
}

#[test]
fn search_by_meaning_works() {
    for home in homes() {
        let found = home.json(&["search", "baking a loaf", "--mode", "semantic"]);
        assert_eq!(found["results"][0]["title"], "Bread");
    }
}

#[test]
fn the_backup_is_listed_and_readable() {
    for home in homes() {
        let backups = home.json(&["backups"])["backups"].take();
        assert_eq!(field_of_each(&backups, "title"), ["Bread"]);
        let folder = Path::new(backups[0]["path"].as_str().unwrap());
        let text = fs::read_to_string(folder.join("note.md")).unwrap();
        assert!(text.contains("Fold the dough"));
    }
}

#[test]
fn the_vote_is_still_on_its_item() {
    for home in homes() {
        let feed = home.json(&["feed"]);
        let mut items = feed["items"].as_array().unwrap().iter();
        let voted = items
            .find(|item| item["vote"] == 1)
            .expect("an item has the vote");
        assert_eq!(voted["entity"]["name"], "Mercedes Okafor");
    }
}

#[test]
fn the_excluded_folder_stays_out_after_a_rename() {
    for home in homes() {
        home.store
            .set("folder:Private", &[("ZTITLE2", &"Renamed")])
            .unwrap();
        assert_eq!(home.json(&["find", "quokka"])["total"], 0);

        home.configure("");
        assert_eq!(home.json(&["find", "quokka"])["total"], 1);
    }
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name();
    entries
        .into_iter()
        .map(|entry| entry.unwrap().into_path())
        .collect()
}

#[test]
fn a_second_export_replaces_its_own_files() {
    for home in homes() {
        let folder = home.path("export");
        let before = files_in(&folder);
        home.store
            .rewrite("Bread", "Bread\nNow with spelt.")
            .unwrap();
        home.text(&["export", folder.to_str().unwrap()]);
        assert_eq!(files_in(&folder), before);
        let bread = fs::read_to_string(folder.join("iCloud/Recipes/Bread.md")).unwrap();
        assert!(bread.contains("spelt"));
    }
}

#[test]
fn a_second_json_export_replaces_its_own_file() {
    for home in homes() {
        let file = home.path("export.json");
        home.store
            .rewrite("Bread", "Bread\nNow with spelt.")
            .unwrap();
        home.text(&["export", file.to_str().unwrap()]);
        assert!(fs::read_to_string(file).unwrap().contains("spelt"));
    }
}
