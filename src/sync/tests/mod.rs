mod attachments;
mod chunks;
mod deep;
mod embedding;
mod forgetting;
mod freshness;
mod languages;
mod repair;

use std::collections::BTreeSet;
use std::fs;
use std::time::{Duration, Instant};

use itertools::Itertools;
use serde_json::{Value, json};

use super::*;
use crate::base::crash;
use crate::base::error::Code;
use crate::index::Record;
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

/// All that a user could tell two indexes apart by: records, text, folders, languages,
/// and scores with their reasons.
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
            format!("{:?}", view.detected()),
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
    let audit = audit(world.library.syncer().index.folder());
    let view = world.library.view().unwrap();
    let live: BTreeSet<u64> = view
        .notes()
        .flat_map(|(_, record)| record.vector_keys())
        .collect();
    assert!(
        !audit.text.to_lowercase().contains(word),
        "{word} is still there"
    );
    assert!(audit.vector_keys.is_subset(&live), "a vector is left");
    assert_eq!(audit.strays, [""; 0]);
}

fn move_to(world: &World, note: &str, folder: &str) {
    let folder = world.store.folder(folder).unwrap();
    world.store.set(note, &[("ZFOLDER", &folder)]).unwrap();
}

fn delete_for_good(world: &World, note: &str) {
    world
        .store
        .set(note, &[("ZMARKEDFORDELETION", &1)])
        .unwrap();
}

/// The note must have a line `@file`.
fn attach_text(world: &World, note: &str, text: &str) {
    let file = world
        .store
        .attach(note, "file", "public.plain-text", "a.txt");
    fs::write(file.unwrap(), text).unwrap();
}

/// Commits every note again with its record changed, as another build would have written it.
fn rewrite_records(world: &mut World, change: impl Fn(&mut Record)) {
    let commit = world.library.syncer().text().unwrap().commit.clone();
    let index = &world.library.syncer().index;
    let lock = index.lock().unwrap();
    let mut writer = index.write_text(&lock).unwrap();
    for (note, record) in commit.notes() {
        let mut record = record.clone();
        change(&mut record);
        writer.put(&record, &commit.text(note).unwrap()).unwrap();
    }
    writer.commit(&commit.state).unwrap();
    writer.close().unwrap();
    drop(lock);
    world.restart();
}
