use serde_json::{Value, json};

use super::{bakery, items};
use crate::testing::World;

fn bridges(world: &World) -> Value {
    world.call("bridge-notes", json!({}))["bridges"].take()
}

#[test]
fn a_bridge_quotes_the_sentence_that_ties_it_to_each_end() {
    let bridge = bridges(&bakery())[0].take();
    let (bread, tables) = if bridge["a"]["title"] == "Sourdough" {
        ("a", "c")
    } else {
        ("c", "a")
    };
    assert_eq!(
        [bread, "b", tables].map(|end| &bridge[end]["title"]),
        ["Sourdough", "Baking log", "Spreadsheet tips"]
    );
    let evidence = |end: &str| bridge["evidence"][end].as_str().unwrap();
    assert_eq!(
        evidence(bread),
        "I bake a sourdough loaf with rye flour each week."
    );
    assert!(evidence(tables).starts_with("I track the results"));
}

#[test]
fn the_score_follows_from_the_similarities() {
    let bridge = bridges(&bakery())[0].take();
    let [ab, bc, ac] = ["ab", "bc", "ac"].map(|pair| bridge["similarity"][pair].as_f64().unwrap());
    assert!((bridge["score"].as_f64().unwrap() - ab * bc * (1.0 - ac)).abs() < 1e-3);
}

#[test]
fn linked_ends_need_no_bridge() {
    let world = bakery();
    assert_eq!(items(&bridges(&world)).len(), 1);
    let tips = "Spreadsheet tips\nA pivot table sums each column. Formulas in Excel cells update the chart.";
    let linked = format!("{tips} {{see>Sourdough}}");
    world.store.rewrite("Spreadsheet tips", &linked).unwrap();
    world.index();
    assert_eq!(bridges(&world), json!([]));

    world.store.rewrite("Spreadsheet tips", tips).unwrap();
    world.index();
    assert_eq!(items(&bridges(&world)).len(), 1);
}

#[test]
fn ends_in_one_folder_need_no_bridge() {
    let world = bakery();
    assert_eq!(items(&bridges(&world)).len(), 1);
    let kitchen = world.store.folder("Kitchen").unwrap();
    world
        .store
        .set("Spreadsheet tips", &[("ZFOLDER", &kitchen)])
        .unwrap();
    assert_eq!(bridges(&world), json!([]));
}

#[test]
fn a_shared_word_alone_makes_no_bridge() {
    let bridges = bridges(&super::sample());
    let middles = items(&bridges).iter().map(|bridge| &bridge["b"]["title"]);
    assert_eq!(middles.collect::<Vec<_>>(), ["New Year"]);
}
