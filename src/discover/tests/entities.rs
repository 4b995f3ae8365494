use itertools::Itertools;
use serde_json::{Value, json};

use super::items;
use crate::testing::{World, field};

fn notes_with_names() -> World {
    World::with(&[
        "Chat\nMelanie: Hey Carol! Thanks for coming.\nCarol: Wow, Mel. Thanks!\nMelanie: Sure.\nCarol: Hey, it was fun.\nMelanie: Bye.\nCarol: Bye.",
        "Lunch\nI had lunch with Mercedes Okafor in Lisbon on Monday. We spoke about the interest rate.",
        "Call\nMercedes said that the interest rate is high. She left Initech Ltd in March.",
        "Reminder\nsend the book to mercedes, with code QX7L2M, and move it to Postgres",
        "Database\nWe run PostgreSQL.",
        "Job\nAn offer from Initech. The World Health Organization pays less, and the NHS too.\n```\nlet x = Foo Bar\n```",
    ])
}

fn about(world: &World, name: &str) -> Value {
    world.call("entity-notes", json!({ "entity": name }))
}

#[test]
fn entities_are_typed_and_merged_and_greetings_are_none() {
    let world = notes_with_names();
    let found = world.call("list-entities", json!({}))["entities"].take();
    let listed = items(&found).iter().map(|entity| {
        format!("{} {} {}", entity["name"], entity["type"], entity["count"]).replace('"', "")
    });
    assert_eq!(
        listed.sorted().collect_vec(),
        [
            "Carol person 1",
            "Initech Ltd organisation 2",
            "Lisbon place 1",
            "Mel person 1",
            "Melanie person 1",
            "Mercedes Okafor person 2",
            "NHS organisation 1",
            "World Health Organization organisation 1",
            "interest rate concept 2",
            "mercedes person 1"
        ]
    );
}

#[test]
fn any_variant_of_a_name_finds_its_entity() {
    let world = notes_with_names();
    let mut titles = field(&about(&world, "MERCEDES OKAFOR")["results"], "title");
    titles.sort();
    assert_eq!(titles, ["Call", "Lunch"]);
    assert_eq!(about(&world, "initech")["entity"]["name"], "Initech Ltd");
}

#[test]
fn a_name_that_is_no_entity_finds_the_notes_that_have_it() {
    let world = notes_with_names();
    assert_eq!(
        field(&about(&world, "okafor")["results"], "title"),
        ["Lunch"]
    );
    assert!(about(&world, "Zanzibar")["reason"].is_string());
}
