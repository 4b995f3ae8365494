//! Most of these go through the tools, on real indexes and the real model.

mod bridges;
mod cache;
mod entities;
mod feed;
mod people;
mod prose;
mod related;
mod space;
mod support;
mod synthesis;
mod topics;

use serde_json::{Value, json};

use crate::fixture;
use crate::testing::{World, now};

fn sample() -> World {
    let world = World::new();
    fixture::write_sample(&world.store).unwrap();
    // Only the real binary can read the PDF.
    std::fs::remove_dir_all(world.path("Accounts")).unwrap();
    world.indexed()
}

fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

/// A note on bread, one on spreadsheets, and one on both.
fn bakery() -> World {
    let world = World::new();
    world.add(
        "Kitchen",
        "2022-01-01",
        "Sourdough\nFeed the starter, mix flour and water, let the dough rise overnight and bake the loaf.",
    );
    world.add(
        "Office",
        "2023-01-01",
        "Spreadsheet tips\nA pivot table sums each column. Formulas in Excel cells update the chart.",
    );
    world.add("Ideas", "2024-01-01", "Baking log\nI bake a sourdough loaf with rye flour each week. I track the results in an Excel spreadsheet with formulas and a chart.");
    world.add(
        "Garden",
        "2024-01-01",
        "Tyres\nThe winter tyres are stored at the garage.",
    );
    world.indexed()
}

#[test]
fn too_few_or_identical_notes_give_the_reason() {
    for (count, reason) in [
        (0, "no readable notes"),
        (1, "only one"),
        (3, "all say the same"),
    ] {
        let world = World::new();
        for number in 0..count {
            world
                .store
                .add(
                    &number.to_string(),
                    &format!("F{number}"),
                    now().timestamp(),
                    "Same\nI met Anna in Paris.",
                )
                .unwrap();
        }
        world.index();
        for (tool, list) in [
            ("bridge-notes", "bridges"),
            ("list-topics", "topics"),
            ("list-entities", "entities"),
            ("feed", "items"),
        ] {
            let result = world.call(tool, json!({}));
            assert!(
                result[list] == json!([]) && result["reason"].as_str().unwrap().contains(reason),
                "{tool}: {result}"
            );
        }
    }
}
