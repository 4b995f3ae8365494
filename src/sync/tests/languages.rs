//! Detected languages depend on the notes in scope, and on nothing else.

use super::*;
use crate::text::language::Detected;

const ENGLISH: &str = "We looked at several flats over the weekend, but none of them had a balcony \
    and the last one was much too far from the station.";
const GERMAN: &str = "Wir haben uns am Wochenende mehrere Wohnungen angesehen, aber keine davon hatte \
    einen Balkon, und die letzte war viel zu weit vom Bahnhof entfernt.";

/// The notes are called after their folder: A0, A1 and so on.
fn add_many(world: &World, folder: &str, count: usize, text: &str) {
    for number in 0..count {
        world.add(folder, "2024-01-01", &format!("{folder}{number}\n{text}"));
    }
}

fn detected(library: &Library) -> Detected {
    library.view().unwrap().detected().clone()
}

fn codes(library: &Library) -> String {
    library.view().unwrap().languages.iter().join(" ")
}

#[test]
fn languages_follow_the_notes_after_they_were_first_detected() {
    let world = World::new();
    add_many(&world, "A", 40, ENGLISH);
    assert_eq!(codes(&world.library), "en");
    add_many(&world, "B", 50, GERMAN);
    assert_eq!(codes(&world.library), "de en");
    for number in 0..40 {
        delete_for_good(&world, &format!("A{number}"));
    }
    assert_eq!(codes(&world.library), "de");
}

#[test]
fn with_more_notes_than_the_sample_a_sync_equals_a_fresh_build() {
    let world = World::new();
    add_many(&world, "A", 400, ENGLISH);
    world.library.view().unwrap();
    add_many(&world, "B", 100, GERMAN);
    world.library.view().unwrap();
    // This brings notes into the sample that no sync has looked at.
    for number in 0..150 {
        delete_for_good(&world, &format!("A{number}"));
    }
    let synced = detected(&world.library);
    assert_eq!(synced.evidence, 300);
    assert_eq!(synced, detected(&world.open("fresh", &[])));
}

#[test]
fn notes_outside_the_scope_change_neither_languages_nor_scores() {
    let world = World::new();
    add_many(&world, "A", 3, ENGLISH);
    let scoped = world.open("data", &["A"]);
    let seen = || {
        let query = json!({ "query": "the balconies", "mode": "keyword", "explain": true });
        let found = call(&scoped, "search-notes", query).unwrap();
        (detected(&scoped), found["results"].clone())
    };
    let alone = seen();
    assert_eq!(alone.1.as_array().unwrap().len(), 3);
    add_many(&world, "B", 400, GERMAN);
    assert_eq!(codes(&world.library), "de");
    assert_eq!(seen(), alone);
}

#[test]
fn a_filter_keeps_the_languages_of_the_scope() {
    let world = World::new();
    add_many(&world, "A", 3, ENGLISH);
    add_many(&world, "B", 3, GERMAN);
    let view = world.library.view().unwrap();
    let narrowed = view.narrowed(|record| record.header.id.starts_with('A'));
    assert_eq!(narrowed.detected(), view.detected());
}

#[test]
fn a_sync_stores_the_languages_of_its_sample() {
    let mut world = World::new();
    add_many(&world, "A", 3, GERMAN);
    world.library.view().unwrap();
    world.restart();
    let commit = &world.library.syncer().text().unwrap().commit;
    assert!(commit.records().all(|record| !record.language.is_empty()));
}

#[test]
fn an_index_without_stored_languages_gives_the_same_answer_and_is_not_written() {
    let mut world = World::new();
    add_many(&world, "A", 3, GERMAN);
    let wanted = detected(&world.library);
    let synced = world.library.view().unwrap().synced();
    rewrite_records(&mut world, |record| record.language = None.into());
    assert_eq!(detected(&world.library), wanted);
    assert_eq!(world.library.view().unwrap().synced(), synced);
}
