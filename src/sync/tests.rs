use std::collections::BTreeSet;
use std::fs;
use std::time::{Duration, Instant};

use itertools::Itertools;
use serde_json::{Value, json};

use super::*;
use crate::base::crash;
use crate::base::error::Code;
use crate::index::audit::audit;
use crate::library::Library;
use crate::testing::{World, call, field};

const WORDS: [&str; 12] = [
    "harbour", "lemon", "invoice", "glacier", "violin", "tractor", "saffron", "ledger", "otter",
    "comet", "brick", "tulip",
];

fn sentence(random: &mut fastrand::Rng) -> String {
    (0..random.usize(2..6))
        .map(|_| WORDS[random.usize(..WORDS.len())])
        .join(" ")
}

fn index(library: &Library) -> Value {
    call(library, "index-notes", json!({})).unwrap()
}

/// All that a user could tell two indexes apart by: records, text, folders, and scores with their reasons.
fn contents(library: &Library) -> Vec<String> {
    let view = library.view().unwrap();
    assert!(view.coverage().is_complete());
    let notes = view
        .notes()
        .map(|(note, record)| format!("{record:?} {}", view.text(note).unwrap()));
    let ranking = |query: &str| {
        let found = call(
            library,
            "search-notes",
            json!({ "query": query, "explain": true }),
        )
        .unwrap();
        let hit = |hit: &Value| {
            format!(
                "{} {} {:.3}",
                hit["id"],
                hit["explain"]["keyword"],
                hit["explain"]["semantic"]["score"].as_f64().unwrap()
            )
        };
        found["results"]
            .as_array()
            .unwrap()
            .iter()
            .map(hit)
            .join("\n")
    };
    notes
        .chain([
            format!("{:?}", view.outline),
            ranking("lemon ledger"),
            ranking("otter"),
        ])
        .collect()
}

fn assert_equals_a_fresh_build(world: &World) {
    let fresh = world.open("fresh", &[]);
    call(&fresh, "index-notes", json!({ "rebuild": true })).unwrap();
    assert_eq!(contents(&world.library), contents(&fresh));
}

/// Reads every term, document and vector.
fn assert_forgotten(world: &World, word: &str) {
    let audit = audit(world.library.syncer.index.folder());
    let view = world.library.view().unwrap();
    let live: BTreeSet<u64> = view
        .notes()
        .flat_map(|(_, record)| &record.passages)
        .map(|passage| passage.key)
        .collect();
    assert!(
        !audit.text.to_lowercase().contains(word),
        "{word} is still there"
    );
    assert!(audit.vector_keys.is_subset(&live), "a vector is left");
    assert_eq!(audit.strays, [""; 0]);
}

#[test]
fn after_random_changes_the_index_equals_a_fresh_build() {
    for seed in 0..3 {
        let (world, mut random, mut ids) = (
            World::new(),
            fastrand::Rng::with_seed(seed),
            Vec::<String>::new(),
        );
        let other = world.open("data", &[]);
        for step in 0..40 {
            let (store, folder) = (
                &world.store,
                ["Notes", "A", "A/B", "C", "Recently Deleted"][random.usize(..5)],
            );
            let source = format!(
                "n{step}\n{}\n| {} | x |",
                sentence(&mut random),
                sentence(&mut random)
            );
            let at = random.usize(..ids.len().max(1));
            match if ids.len() < 3 { 0 } else { random.u8(..9) } {
                0..=2 => {
                    world.add(folder, "2024-01-01", &source);
                    ids.push(format!("n{step}"));
                }
                3 => store.rewrite(&ids[at], &source).unwrap(),
                4 => store
                    .set(&ids[at], &[("ZFOLDER", &store.folder(folder).unwrap())])
                    .unwrap(),
                5 => store
                    .set("folder:A", &[("ZTITLE2", &format!("A{step}"))])
                    .unwrap(),
                6 => store
                    .lock(&ids.swap_remove(at), &format!("locked{step}"), "leftover")
                    .unwrap(),
                7 => store
                    .set(&ids.swap_remove(at), &[("ZMARKEDFORDELETION", &1)])
                    .unwrap(),
                _ => store
                    .set(
                        &format!("{}-0", ids[at]),
                        &[(
                            "ZMERGEABLEDATA1",
                            &crate::fixture::table(&[vec![sentence(&mut random)]]),
                        )],
                    )
                    .unwrap(),
            }
            match random.u8(..4) {
                0 => drop(index(&other)),
                1 => drop(world.library.view().unwrap()),
                _ => {}
            }
        }
        world.index();
        assert_equals_a_fresh_build(&world);
        assert!(
            !audit(world.library.syncer.index.folder())
                .text
                .contains("leftover")
        );
    }
}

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

#[test]
fn any_damaged_or_missing_file_is_repaired() {
    let mut world = World::with(&["One\nlemon ledger", "Two\notter", "Three\ncomet"]).indexed();
    world.store.rewrite("Two", "Two\notter brick").unwrap();
    world.index();
    let (wanted, root) = (
        contents(&world.library),
        world.library.syncer.index.folder().to_owned(),
    );
    let files = walkdir::WalkDir::new(&root)
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file());
    let saved = files
        .map(|entry| (entry.path().to_owned(), fs::read(entry.path()).unwrap()))
        .collect_vec();
    for ((victim, bytes), damage) in saved.iter().cartesian_product(0..3) {
        world.restart();
        fs::remove_dir_all(&root).unwrap();
        for (path, bytes) in &saved {
            fs::create_dir_all(path.parent().unwrap())
                .and_then(|()| fs::write(path, bytes))
                .unwrap();
        }
        let third = bytes.len() / 3;
        match damage {
            0 => fs::remove_file(victim),
            1 => fs::write(victim, &bytes[..third]),
            _ => fs::write(
                victim,
                [&bytes[..third], &vec![0xa5; third], &bytes[2 * third..]].concat(),
            ),
        }
        .unwrap();
        let embedded = world.index()["embedded"].as_u64().unwrap();
        assert_eq!(
            contents(&world.library),
            wanted,
            "{victim:?}, damage {damage}"
        );
        let holds_vectors = victim
            .extension()
            .is_some_and(|extension| extension == "lance");
        assert!(
            embedded == 0 || holds_vectors,
            "{victim:?}, damage {damage}: {embedded} embedded again"
        );
    }
}

#[test]
fn only_what_changed_is_embedded() {
    let lines = (0..120)
        .map(|line| {
            format!(
                "Entry {line} says that the {} is near the {}.",
                WORDS[line % 12],
                WORDS[line % 7]
            )
        })
        .collect_vec();
    let world = World::with(&[&format!("Log\n{}", lines.join("\n"))]);
    assert!(world.index()["embedded"].as_u64() > Some(12));
    assert_eq!(world.index()["embedded"], 0);
    world
        .store
        .set(
            "Log",
            &[("ZFOLDER", &world.store.folder("Elsewhere").unwrap())],
        )
        .unwrap();
    assert_eq!(world.index()["embedded"], 0);
    world
        .store
        .rewrite(
            "Log",
            &format!(
                "Log\nA new first line pushes all the others down.\n{}",
                lines.join("\n")
            ),
        )
        .unwrap();
    assert!((1..=3).contains(&world.index()["embedded"].as_u64().unwrap()));
}

#[test]
fn passages_cover_any_text_and_stay_short() {
    let pieces = [
        "word ",
        "Sentence. ",
        "\n",
        "\n\n",
        "長い文章",
        "。",
        "aGVsbG8gd29ybGQ",
        "-",
        "🎉",
        " ",
        "12345",
    ];
    let mut random = fastrand::Rng::with_seed(4);
    for round in 0..300 {
        let kinds = &pieces[round % pieces.len()..];
        let text: String = (0..random.usize(..900))
            .map(|_| kinds[random.usize(..kinds.len().min(1 + round / 30))])
            .collect();
        let passages = chunker::cut(&text, &[]);
        assert_eq!(
            passages
                .iter()
                .map(|span| &text[span.clone()])
                .collect::<String>(),
            text
        );
        assert!(
            passages.iter().all(|span| text[span.clone()]
                .chars()
                .filter(|letter| !letter.is_whitespace())
                .count()
                < 2000),
            "{text}"
        );
    }
}

#[test]
fn locked_deleted_and_excluded_text_leaves_the_files_with_two_writers() {
    let world = World::with(&["Stays\nlemon", "Diary\nzanzibar\n@file", "Gone\nquagmire"]);
    fs::write(
        world
            .store
            .attach("Diary", "file", "public.plain-text", "a.txt")
            .unwrap(),
        "xylophone",
    )
    .unwrap();
    world.add("Private/Inner", "2024-01-01", "Hidden\nkumquat");
    let other = world.open("data", &[]);
    world.index();
    world
        .store
        .rewrite("Diary", "Diary\nzanzibar again\n@file")
        .unwrap();
    index(&other);
    let before = audit(world.library.syncer.index.folder()).text;
    assert!(
        ["zanzibar", "xylophone", "quagmire", "kumquat"]
            .iter()
            .all(|word| before.contains(word))
    );

    world.store.lock("Diary", "Locked", "zanzibar").unwrap();
    world.index();
    assert_forgotten(&world, "zanzibar");
    assert_forgotten(&world, "xylophone");
    world
        .store
        .set("Gone", &[("ZMARKEDFORDELETION", &1)])
        .unwrap();
    index(&other);
    assert_forgotten(&world, "quagmire");
    world.configure("exclude_folders = ['private']");
    world.index();
    assert_forgotten(&world, "kumquat");
    assert_forgotten(&world, "inner");
}

#[test]
fn an_exclusion_outlasts_a_rename_the_trash_and_a_rebuild() {
    let world = World::new();
    world.add("Private", "2024-01-01", "Hidden");
    world.add("Private", "2024-01-01", "Binned");
    world.add("Work/Private", "2024-01-01", "Shown");
    world.configure("exclude_folders = ['Private']");
    world.index();
    world
        .store
        .set("folder:Private", &[("ZTITLE2", &"Renamed")])
        .unwrap();
    world
        .store
        .set(
            "Binned",
            &[("ZFOLDER", &world.store.folder("Recently Deleted").unwrap())],
        )
        .unwrap();
    fs::write(world.library.syncer.index.beside("excluded"), "damaged").unwrap();
    world.call("index-notes", json!({ "rebuild": true }));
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
    world.configure("exclude_folders = ['Privat']");
    let listed = world.call("list-notes", json!({}));
    assert!(
        listed["total"] == 2
            && listed["warnings"][0]
                .as_str()
                .unwrap()
                .contains("matches no folder")
    );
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
    world
        .store
        .set(
            "Seen",
            &[("ZFOLDER", &world.store.folder("Recently Deleted").unwrap())],
        )
        .unwrap();
    assert_eq!(trashed(), ["Seen"]);
}

#[test]
fn files_are_read_after_bodies_are_embedded() {
    let world = World::with(&["N\n@file", "A", "B", "C", "D", "E"]);
    fs::write(
        world
            .store
            .attach("N", "file", "public.plain-text", "a.txt")
            .unwrap(),
        "glacier",
    )
    .unwrap();
    let index_settings = world.library.syncer.text().unwrap().index_settings.clone();
    world.library.work(&index_settings, Duration::ZERO).unwrap();
    assert_eq!(world.search("glacier")["index"]["filesPending"], 1);
    assert!(world.index()["filesPending"].is_null());
}

#[test]
fn a_changed_stamp_rebuilds_only_the_text_and_a_newer_one_nothing() {
    let mut world = World::with(&["One\nlemon"]).indexed();
    let path = world.library.syncer.index.folder().join("stamp.json");
    let stamp: Value = crate::base::files::read_json(&path).unwrap();
    for part in ["format", "analyzer", "chunker"] {
        let restamp = |version: u32| {
            fs::write(
                &path,
                stamp
                    .to_string()
                    .replace(&format!("\"{part}\":1"), &format!("\"{part}\":{version}")),
            )
            .unwrap()
        };
        restamp(99);
        assert_eq!(
            world
                .try_call("index-notes", json!({ "rebuild": true }))
                .unwrap_err()
                .code,
            Code::IndexNewer
        );
        restamp(0);
        world.restart();
        let indexed = world.index();
        assert!(
            indexed["embedded"] == 0 && indexed["rebuilt"][0].as_str().unwrap().contains(part),
            "{indexed}"
        );
    }
}

#[test]
fn the_folder_stays_small_under_many_edits() {
    let (world, mut random) = (World::new(), fastrand::Rng::with_seed(5));
    (0..60).for_each(|note| {
        world.add(
            "Notes",
            "2024-01-01",
            &format!("n{note}\n{}", sentence(&mut random)),
        )
    });
    world.index();
    let fresh = world.library.syncer.index.bytes_on_disk();
    for _ in 0..60 {
        let id = format!("n{}", random.u8(..60));
        world
            .store
            .rewrite(&id, &format!("{id}\n{}", sentence(&mut random)))
            .unwrap();
        world.index();
        assert!(world.library.syncer.index.bytes_on_disk() <= 2 * fresh);
    }
}

#[test]
fn a_replaced_store_file_is_noticed() {
    let World {
        store,
        library,
        folder,
    } = World::with(&["Same\nbefore"]).indexed();
    let path = store.path.clone();
    drop(store);
    crate::base::files::sweep(folder.path(), |name| !name.starts_with("NoteStore")).unwrap();
    let world = World {
        store: crate::fixture::StoreWriter::create(&path).unwrap(),
        library,
        folder,
    };
    world.add("Notes", "2024-01-01", "Same\nlemons");
    assert_eq!(world.by_keyword("lemons"), ["Same"]);
}

#[test]
fn keywords_work_at_once_and_the_newest_notes_are_embedded_first() {
    let world = World::new();
    (1..=9).for_each(|day| {
        world.add(
            "Notes",
            &format!("2024-01-0{day}"),
            &format!("Day {day}\nlemon"),
        )
    });
    let found = world.search("lemon");
    assert_eq!(
        (
            found["results"].as_array().unwrap().len(),
            &found["index"]["state"]
        ),
        (9, &json!("embedding"))
    );
    let index_settings = world.library.syncer.text().unwrap().index_settings.clone();
    assert_eq!(
        world
            .library
            .syncer
            .embed(&index_settings, &world.library.models, 1, Instant::now())
            .unwrap(),
        Backlog::Pending
    );
    let by_meaning = world.call(
        "search-notes",
        json!({ "query": "fruit", "mode": "semantic" }),
    );
    assert_eq!(
        field(&by_meaning["results"], "title")
            .iter()
            .sorted()
            .collect_vec(),
        ["Day 6", "Day 7", "Day 8", "Day 9"]
    );
}

#[test]
fn health_lists_pending_changes_without_doing_them() {
    let world = World::with(&["Old", "Gone"]).indexed();
    world.store.rewrite("Old", "Old\nmore").unwrap();
    world
        .store
        .set("Gone", &[("ZMARKEDFORDELETION", &1)])
        .unwrap();
    world.add("Notes", "2024-01-01", "New");
    for _ in 0..2 {
        let pending = &world.call("index-health", json!({}))["pending"];
        assert_eq!(
            json!([pending["added"], pending["changed"], pending["removed"]]),
            json!([1, 1, 1])
        );
    }
}

#[test]
fn while_the_index_cannot_be_written_a_locked_note_is_still_hidden() {
    let world = World::with(&["Diary\nlemon", "Other\nlemon"]).indexed();
    let _held = world.library.syncer.index.lock().unwrap();
    world.store.lock("Diary", "Locked", "").unwrap();
    let found = world.search("lemon");
    assert_eq!(field(&found["results"], "title"), ["Other"]);
    assert!(
        found["warnings"][0]
            .as_str()
            .unwrap()
            .contains("index_busy")
    );
}

#[test]
fn vectors_over_the_memory_budget_are_streamed_with_the_same_result() {
    let mut world = World::with(&["One\nlemon ledger", "Two\notter", "Three\ncomet"]).indexed();
    let in_memory = contents(&world.library);
    world.configure("vector_memory_mb = 0");
    world.restart();
    assert_eq!(contents(&world.library), in_memory);
}

#[test]
fn embedding_gives_way_to_a_writer_of_text() {
    let world = World::with(&["One"]).indexed();
    let index = &world.library.syncer.index;
    let background = index.try_lock().unwrap().unwrap();
    assert!(!background.is_wanted());
    std::thread::scope(|scope| {
        let writer = scope.spawn(|| index.lock().is_ok());
        while !background.is_wanted() && !writer.is_finished() {
            std::thread::sleep(Duration::from_millis(1));
        }
        drop(background);
        assert!(writer.join().unwrap());
    });
}
