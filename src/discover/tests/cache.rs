use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::{bakery, items};
use crate::index::audit::audit;
use crate::library::Revisions;
use crate::testing::{World, call};

fn topics(world: &World) -> Value {
    world.call("list-topics", json!({ "k": 4 }))
}

fn lock(world: &World, note: &str) {
    world
        .store
        .set(note, &[("ZISPASSWORDPROTECTED", &1)])
        .unwrap();
}

/// A server that has kept every kind of result.
fn warm_server() -> World {
    let world = bakery();
    world.library.findings().refresh_in_background();
    assert!(topics(&world).to_string().contains("winter"));
    world.call("feed", json!({}));
    world
}

fn wait_for_fresh_topics(world: &World) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while topics(world)["warnings"].is_array() {
        assert!(Instant::now() < deadline, "the topics were never refreshed");
        std::thread::sleep(Duration::from_millis(5));
    }
}

#[test]
fn a_server_serves_the_last_result_less_hidden_notes_while_it_refreshes() {
    let world = warm_server();
    lock(&world, "Tyres");
    let stale = topics(&world);
    assert!(stale["warnings"].is_array(), "{stale}");
    assert_eq!(items(&stale["topics"]).len(), 3, "{stale}");
    assert!(!stale.to_string().contains("winter"), "{stale}");
    wait_for_fresh_topics(&world);
}

#[test]
fn an_erase_clears_the_cache() {
    let world = warm_server();
    lock(&world, "Tyres");
    wait_for_fresh_topics(&world);
    lock(&world, "Baking log");
    assert_eq!(world.call("bridge-notes", json!({}))["bridges"], json!([]));
    world.index();
    let on_disk = audit(world.library.syncer().index.folder()).text;
    for word in ["winter", "rye"] {
        assert!(!on_disk.contains(word), "{word}");
    }
}

#[test]
fn results_are_kept_apart_by_scope() {
    let world = bakery();
    assert_eq!(
        items(&world.call("bridge-notes", json!({}))["bridges"]).len(),
        1
    );
    let scoped = world.open("data", &["Kitchen", "Office"]);
    scoped.findings().refresh_in_background();
    let result = call(&scoped, "bridge-notes", json!({})).unwrap();
    assert!(result["bridges"] == json!([]) && result["warnings"].is_null());
}

#[test]
fn no_kept_result_quotes_words_that_were_edited_away() {
    let world = warm_server();
    let feed = || world.call("feed", json!({})).to_string();
    assert!(feed().contains("rye"));
    world
        .store
        .rewrite("Baking log", "Baking log\nNothing this week.")
        .unwrap();
    assert!(!feed().contains("rye"));
}

#[test]
fn the_revision_follows_only_what_the_caller_may_see() {
    let world = bakery();
    let scoped = world.open("data", &["Kitchen"]);
    let mut both = [world.library.clone(), scoped].map(|library| Revisions::of(library.into()));
    let mut now = || both.each_mut().map(Revisions::current);
    let before = now();
    assert_eq!(now(), before);
    lock(&world, "Tyres");
    let locked = now();
    assert!(locked[0] != before[0] && locked[1] == before[1]);

    world.add("Kitchen", "2024-01-01", "Scones\nflour and milk");
    let unembedded = now();
    world.index();
    assert!(unembedded[1] != locked[1] && now()[1] != unembedded[1]);
}
