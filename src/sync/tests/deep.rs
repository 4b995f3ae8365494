//! The deep model. No other test uses it.

use super::*;
use crate::config::{Flags, Settings};
use crate::index::Rows;
use crate::model::{Manifest, ModelCache, Source};
use crate::testing;

const NOTES: [&str; 3] = [
    "Boiler\nThe pressure drops when the heating has been off.",
    "Bread\nFlour, water and salt.",
    "Diary\nWe sailed to Zanzibar.",
];

fn deep_settings(world: &World) -> Settings {
    let flags = Flags {
        deep: Some(true),
        ..Flags::default()
    };
    testing::settings(&world.folder, "data", flags)
}

/// As a server has it, but with no threads.
fn deep_library(world: &World) -> Library {
    testing::models().download(Manifest::deep()).unwrap();
    testing::library_with(deep_settings(world)).with_battery(|| false)
}

fn deepen(library: &Library) {
    index(library);
    while library.deepen_in_background().unwrap() != Backlog::Empty {}
}

fn state(library: &Library) -> Value {
    call(library, "index-health", json!({})).unwrap()["deep"].take()
}

fn hits(library: &Library, mut arguments: Value) -> Vec<Value> {
    arguments["explain"] = json!(true);
    let found = call(library, "search-notes", arguments).unwrap();
    found["results"].as_array().unwrap().clone()
}

fn has_a_say(library: &Library, arguments: Value) -> bool {
    hits(library, arguments)[0]["explain"]["deep"].is_object()
}

#[test]
fn the_first_model_answers_alone_until_the_deep_vectors_are_there() {
    let world = World::with(&NOTES);
    let (library, asked) = (
        deep_library(&world),
        json!({ "query": "radiators are cold" }),
    );
    library.sync_text().unwrap();
    assert_eq!(library.deepen_in_background().unwrap(), Backlog::Empty);

    assert_eq!(index(&library)["state"], "ready");
    assert_eq!(state(&library)["embeddedChunks"], 0);
    assert!(!has_a_say(&library, asked.clone()));

    deepen(&library);
    let done = state(&library);
    assert!(
        done["embeddedChunks"] == 3 && done["inUse"] == true,
        "{done}"
    );
    assert!(has_a_say(&library, asked.clone()));
    assert_eq!(hits(&library, asked.clone())[0]["title"], "Boiler");
    assert!(!has_a_say(
        &library,
        json!({ "query": "boiler", "rerank": false })
    ));
    assert!(!has_a_say(&world.library, asked) && state(&world.library).is_null());
}

#[test]
fn a_command_indexes_to_the_end_even_on_battery_and_a_server_waits() {
    let world = World::with(&NOTES);
    let server = deep_library(&world).with_battery(|| true);
    deepen(&server);
    let waiting = state(&server);
    assert_eq!(waiting["embeddedChunks"], 0);
    assert!(waiting["reason"].as_str().unwrap().contains("mains power"));

    let command = Library::for_command(deep_settings(&world)).with_models(testing::models());
    assert_eq!(
        index(&command.with_battery(|| true))["deep"]["embeddedChunks"],
        3
    );
    assert!(state(&server)["reason"].is_null());
}

#[test]
fn a_note_that_it_has_yet_to_read_can_be_first() {
    let world = World::new();
    for word in WORDS {
        world.add(
            "Notes",
            "2024-01-01",
            &format!("{word}\nA few thoughts on the {word}."),
        );
    }
    let library = deep_library(&world);
    deepen(&library);
    world.add("Notes", "2024-02-01", NOTES[0]);
    index(&library);
    let found = hits(&library, json!({ "query": "why are the radiators cold?" }));
    assert_eq!(found[0]["title"], "Boiler");
    assert!(found[0]["explain"]["deep"].is_null() && found[1]["explain"]["deep"].is_object());
}

#[test]
fn a_process_without_it_erases_its_vectors_too_and_a_late_step_brings_none_back() {
    let world = World::with(&NOTES);
    let library = deep_library(&world);
    deepen(&library);
    let view = library.view().unwrap();
    let key = view.record(view.number_of("Diary").unwrap()).passages[0].key;
    let has_it = || {
        library
            .syncer()
            .index
            .vectors(Manifest::deep())
            .row(key)
            .is_some()
    };
    assert!(has_it());

    world.store.lock("Diary", "Locked", "zanzibar").unwrap();
    world.index();
    let mut late = Rows::default();
    late.push(key, &Manifest::deep().references[0].vector);
    let settings = library.index_settings().unwrap();
    library.syncer().add_deep(&settings, late).unwrap();
    assert_forgotten(&world, "zanzibar");
    assert!(!has_it() && state(&library)["embeddedChunks"].as_u64() >= Some(2));
}

#[test]
fn with_never_it_does_not_compare_a_guess_with_the_secret() {
    let world = World::with(&["Gate\ngate code 5193", NOTES[1]]);
    world.configure("secrets = 'never'");
    let library = deep_library(&world);
    deepen(&library);
    let found = hits(&library, json!({ "query": "gate code 5193" }));
    let compared = found
        .iter()
        .filter(|hit| hit["explain"]["deep"].is_object());
    assert_eq!(compared.map(|hit| &hit["title"]).collect_vec(), ["Bread"]);
}

#[test]
fn index_names_it_when_it_cannot_be_had() {
    let world = World::with(&NOTES);
    testing::copy_embedder(&world.path("model"));
    let source = Source {
        folder: Some(world.path("model")),
        marks: world.path("marks"),
    };
    let models = Arc::new(ModelCache::new(source, false));
    let command = Library::for_command(deep_settings(&world)).with_models(models);
    let indexed = index(&command);
    assert_eq!(indexed["state"], "ready");
    assert!(
        indexed["deep"]["reason"]
            .as_str()
            .unwrap()
            .contains("all-mpnet-base-v2"),
        "{indexed}"
    );
    assert!(!has_a_say(&command, json!({ "query": "boiler" })));
}

#[test]
fn a_library_in_another_language_does_without_it() {
    let world = World::with(&[
        "Heizung\nDer Druck fällt, wenn die Heizung eine Woche lang ausgeschaltet war. Wir müssen den Handwerker anrufen.",
    ]);
    let library = deep_library(&world);
    deepen(&library);
    assert!(state(&library).is_null());
    assert!(!library.syncer().index.has_vectors_of(Manifest::deep()));
}
