use serde_json::{Value, json};

use super::items;
use crate::testing::World;

fn notes_around_a_dog() -> World {
    World::with(&[
        "Dog\nThe puppy needs a walk and its vaccination. {#rare} {#common} {see>Tax}",
        "Dog again\nThe puppy needs a walk and its vaccination. {#rare} {#common} see",
        "Vet\nTake the dog to the animal doctor for shots.",
        "Tax\nFile the return by April.",
        "Loan\nThe mortgage rate is fixed. [[Dog]]",
        "Chess\nThe Sicilian opening. {#rare}",
        "Piano\nPractise scales. {#common}",
        "Kettle\nDescale it. {#common}",
        "Router\nReset it. {#common}",
        "Comet\nIt orbits the sun.",
    ])
    .indexed()
}

fn related_to_dog(world: &World) -> Value {
    world.call("related-notes", json!({ "title": "Dog" }))["results"].take()
}

fn titled<'a>(results: &'a Value, title: &str) -> Option<&'a Value> {
    items(results).iter().find(|hit| hit["title"] == title)
}

#[test]
fn a_near_duplicate_comes_first_and_is_marked() {
    let results = related_to_dog(&notes_around_a_dog());
    assert_eq!(results[0]["title"], "Dog again");
    assert_eq!(results[0]["duplicate"], true);
}

#[test]
fn a_note_is_related_only_for_a_reason_that_is_given() {
    let results = related_to_dog(&notes_around_a_dog());
    for (title, reason) in [
        ("Vet", "similar meaning"),
        ("Tax", "linked from this note"),
        ("Loan", "links to this note"),
        ("Chess", "shares #rare"),
    ] {
        let reasons = &titled(&results, title).unwrap()["reasons"];
        assert!(items(reasons).contains(&json!(reason)), "{title}");
    }
    assert!(titled(&results, "Comet").is_none());
}

#[test]
fn a_rare_tag_counts_for_more() {
    let results = related_to_dog(&notes_around_a_dog());
    let bonus = |title| {
        let hit = titled(&results, title).unwrap();
        hit["score"].as_f64().unwrap() - hit["similarity"].as_f64().unwrap()
    };
    assert!(bonus("Chess") > 1.5 * bonus("Piano"));
}

#[test]
fn streamed_vectors_give_the_same_notes() {
    let mut world = notes_around_a_dog();
    let from_memory = related_to_dog(&world);
    world.configure("vector_memory_mb = 0");
    world.restart();
    assert_eq!(related_to_dog(&world), from_memory);
}

#[test]
fn an_empty_note_relates_to_nothing_and_labels_nothing() {
    let world = World::with(&[
        "Untitled",
        "Untitled 2",
        "Dog\nWalk the puppy.",
        "Tax\nFile the return.",
    ])
    .indexed();
    assert_eq!(
        world.call("related-notes", json!({ "title": "Untitled" }))["results"],
        json!([])
    );
    assert!(
        !world
            .call("list-topics", json!({}))
            .to_string()
            .to_lowercase()
            .contains("untitled")
    );
}

#[test]
fn scraps_that_only_look_alike_are_not_related() {
    let world = World::with(&["Ingrid\n0161 496 0000", "Plumber\n0113 555 0199"]).indexed();
    let related = world.call("related-notes", json!({ "title": "Ingrid" }));
    assert_eq!(related["results"], json!([]));
}

#[test]
fn a_list_that_stops_short_says_why() {
    assert!(
        notes_around_a_dog().call("related-notes", json!({ "title": "Dog" }))["end"].is_string()
    );
}
