//! Crashes, damage, and indexes of other versions.

use std::path::{Path, PathBuf};

use super::*;

#[test]
fn a_sync_stopped_at_any_step_is_repaired_and_still_erases() {
    let mut stops = 0;
    loop {
        let mut world =
            World::with(&["Kept\nlemon ledger", "Edited\notter", "Diary\nzanzibar"]).indexed();
        world
            .store
            .rewrite("Edited", "Edited\notter comet")
            .unwrap();
        world.store.lock("Diary", "Locked", "zanzibar").unwrap();
        crash::AFTER.set(Some(stops));
        let stopped = world.try_call("index-notes", json!({})).is_err();
        crash::AFTER.set(None);
        world.restart();
        assert!(
            world.index()["embedded"].as_u64() <= Some(2),
            "the good vector is kept"
        );
        assert_forgotten(&world, "zanzibar");
        assert_equals_a_fresh_build(&world);
        if !stopped {
            break;
        }
        stops += 1;
    }
    assert!(stops >= 7, "{stops}");
}

#[derive(Clone, Copy, Debug)]
enum Damage {
    Missing,
    CutShort,
    Overwritten,
}

impl Damage {
    const ALL: [Self; 3] = [Self::Missing, Self::CutShort, Self::Overwritten];

    fn inflict(self, file: &Path) {
        let mut bytes = fs::read(file).unwrap();
        let third = bytes.len() / 3;
        match self {
            Self::Missing => return fs::remove_file(file).unwrap(),
            Self::CutShort => bytes.truncate(third),
            Self::Overwritten => bytes[third..2 * third].fill(0xa5),
        }
        fs::write(file, bytes).unwrap();
    }
}

/// Every file below a folder, with its content.
fn snapshot(root: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let entries = walkdir::WalkDir::new(root).into_iter().flatten();
    let files = entries.filter(|entry| entry.file_type().is_file());
    files
        .map(|file| (file.path().to_owned(), fs::read(file.path()).unwrap()))
        .collect()
}

fn restore(root: &Path, snapshot: &[(PathBuf, Vec<u8>)]) {
    fs::remove_dir_all(root).unwrap();
    for (path, bytes) in snapshot {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
}

#[test]
fn any_damaged_or_missing_file_is_repaired() {
    let mut world = World::with(&["One\nlemon ledger", "Two\notter", "Three\ncomet"]).indexed();
    world.store.rewrite("Two", "Two\notter brick").unwrap();
    world.index();
    let wanted = contents(&world.library);
    let root = world.library.syncer().index.folder().to_owned();
    let saved = snapshot(&root);
    for ((victim, _), damage) in saved.iter().cartesian_product(Damage::ALL) {
        world.restart();
        restore(&root, &saved);
        damage.inflict(victim);
        let embedded = world.index()["embedded"].as_u64().unwrap();
        assert_eq!(contents(&world.library), wanted, "{victim:?}, {damage:?}");
        let holds_vectors = victim.starts_with(root.join("vectors"));
        assert!(
            embedded == 0 || holds_vectors,
            "{victim:?}, {damage:?}: {embedded} embedded again"
        );
    }
}

#[test]
fn a_table_that_cannot_be_opened_is_still_erased() {
    let mut world = World::with(&["Kept\nlemon", "Diary\nzanzibar"]).indexed();
    let vectors = world.library.syncer().index.folder().join("vectors");
    for (file, _) in snapshot(&vectors) {
        if file
            .extension()
            .is_some_and(|extension| extension == "manifest")
        {
            Damage::CutShort.inflict(&file);
        }
    }
    delete_for_good(&world, "Diary");
    world.restart();
    world.index();
    assert_forgotten(&world, "zanzibar");
}

const STAMP_PARTS: [&str; 3] = ["format", "analyzer", "chunker"];

/// An index whose stamp gives another version for one part.
fn stamped(part: &str, version: u32) -> World {
    let world = World::with(&["One\nlemon"]).indexed();
    let path = world.library.syncer().index.folder().join("stamp.json");
    let mut stamp: Value = crate::base::files::read_json(&path).unwrap();
    stamp[part] = json!(version);
    fs::write(&path, stamp.to_string()).unwrap();
    world
}

#[test]
fn an_older_stamp_rebuilds_only_the_text() {
    for part in STAMP_PARTS {
        let mut world = stamped(part, 0);
        world.restart();
        let indexed = world.index();
        assert_eq!(indexed["embedded"], 0, "{indexed}");
        assert!(
            indexed["rebuilt"][0].as_str().unwrap().contains(part),
            "{indexed}"
        );
    }
}

#[test]
fn a_newer_stamp_stops_a_rebuild_and_loses_no_vector() {
    for part in STAMP_PARTS {
        let world = stamped(part, 99);
        let vectors = world.library.syncer().index.folder().join("vectors");
        let before = snapshot(&vectors);
        let refused = world.try_call("index-notes", json!({ "rebuild": true }));
        assert_eq!(refused.unwrap_err().code, Code::IndexNewer);
        assert!(snapshot(&vectors) == before);
    }
}
