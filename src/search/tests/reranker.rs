use super::*;
use crate::model::{ModelCache, Source};

fn with_flights() -> World {
    everyday_and(&[
        "Cat\nShe hides during fireworks, so leave the radio on.",
        "Flights\nOut on 3 April at 13:25, seat 34A.",
    ])
}

#[test]
fn a_question_is_answered_though_another_note_has_its_word() {
    let world = with_flights();
    assert_eq!(world.by_keyword("when does the plane leave?")[0], "Cat");
    assert_eq!(world.ranked("when does the plane leave?")[0], "Flights");
}

fn is_reranked(world: &World, mut arguments: Value) -> bool {
    arguments["explain"] = true.into();
    world.call("search-notes", arguments)["results"][0]["explain"]["rerank"]["logit"].is_number()
}

#[test]
fn the_argument_and_the_setting_turn_it_off() {
    let mut world = with_flights();
    assert!(is_reranked(&world, json!({ "query": "bread" })));
    assert!(!is_reranked(
        &world,
        json!({ "query": "bread", "rerank": false })
    ));
    world.configure("rerank = false");
    world.restart();
    assert!(!is_reranked(&world, json!({ "query": "bread" })));
    assert!(is_reranked(
        &world,
        json!({ "query": "bread", "rerank": true })
    ));
}

#[test]
fn it_steps_aside_for_other_languages() {
    let world = World::with(&super::languages::GERMAN).indexed();
    assert!(!is_reranked(
        &world,
        json!({ "query": "Wohnung mit Balkon" })
    ));
}

#[test]
fn only_the_note_that_answers_is_strong() {
    let world = everyday_and(&[
        "Allergies\nAllergic to penicillin and birch pollen.",
        "Satay\nPeanuts, soy sauce and lime.",
    ]);
    let found = world.search("what am I allergic to");
    let verdicts = field(&found["results"], "match");
    assert_eq!(found["results"][0]["title"], "Allergies");
    assert_eq!(
        (verdicts[0].as_str(), &found["confidence"]),
        ("strong", &json!("high"))
    );
    assert!(
        verdicts[1..].iter().all(|verdict| verdict == "weak"),
        "{found}"
    );
}

fn pages_of(world: &World, query: &str, mut cursor: Value) -> Vec<String> {
    let mut titles = Vec::new();
    while !cursor.is_null() {
        let page = world.call(
            "search-notes",
            json!({ "query": query, "limit": 3, "cursor": cursor }),
        );
        titles.extend(field(&page["results"], "title"));
        cursor = page["nextCursor"].clone();
    }
    titles
}

#[test]
fn pages_neither_repeat_nor_skip_a_hit() {
    let world = with_flights();
    assert_eq!(
        pages_of(&world, "where to leave the radio", json!("0")),
        world.ranked("where to leave the radio")
    );
}

/// The embedder's files in a folder of their own, so that the reranker is missing.
fn without_reranker(world: &mut World) {
    let folder = world.path("model");
    crate::testing::copy_embedder(&folder);
    let source = Source {
        folder: Some(folder),
        marks: world.path("marks"),
    };
    world.library = world
        .open("data", &[])
        .with_models(ModelCache::new(source, false).into());
}

#[test]
fn without_its_model_search_answers_and_says_so() {
    let mut world = with_flights();
    without_reranker(&mut world);
    let found = world.search("making bread");
    assert_eq!(found["results"][0]["title"], "Sourdough");
    assert!(
        found["rerankUnavailable"]
            .as_str()
            .unwrap()
            .contains("ms-marco")
    );
}

#[test]
fn a_search_begun_without_the_model_goes_on_without_it() {
    let mut world = with_flights();
    let query = "when does the plane leave?";
    without_reranker(&mut world);
    let whole = world.ranked(query);
    let cursor =
        world.call("search-notes", json!({ "query": query, "limit": 1 }))["nextCursor"].take();
    world.restart();
    assert_eq!(pages_of(&world, query, cursor), whole[1..]);
}

#[test]
fn a_model_file_cut_short_while_in_use_leaves_keyword_search() {
    let mut world = with_flights();
    without_reranker(&mut world);
    assert_eq!(world.search("dough")["index"]["state"], "ready");
    std::fs::write(world.path("model/model.safetensors"), "").unwrap();
    let found = world.search("dough");
    assert_eq!(found["results"][0]["title"], "Sourdough");
    assert!(
        found["index"]["reason"]
            .as_str()
            .unwrap()
            .contains("checksum")
    );
}
