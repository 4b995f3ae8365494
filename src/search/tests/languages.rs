use super::*;
use crate::model::{Manifest, ModelCache};

pub const GERMAN: [&str; 2] = [
    "Zahnarzt\nDie Zahnärztin hat gesagt, dass ich nachts mit den Zähnen knirsche und eine Schiene brauche.",
    "Wohnung\nWir haben uns am Wochenende mehrere Wohnungen angesehen, aber keine davon hatte einen Balkon.",
];

#[test]
fn vectors_get_no_say_in_a_script_that_the_model_cannot_read() {
    let world = everyday_and(&["会议\n明天去北京开会"]);
    let found = world.call(
        "search-notes",
        json!({ "query": "北京的会议", "explain": true }),
    );
    assert_eq!(field(&found["results"], "title"), ["会议"]);
    assert!(found["results"][0]["explain"]["semantic"].is_null());
}

#[test]
fn languages_are_detected_or_set() {
    let world = World::with(&GERMAN);
    assert_eq!(world.by_keyword("schienen?"), ["Zahnarzt"]);
    let health = world.call("index-health", json!({}));
    assert!(
        health["languages"][0] == "de"
            && health["suggestion"]
                .as_str()
                .unwrap()
                .contains("multilingual")
    );
    assert!(world.search("balkonen?")["corrections"].is_null());
    world.configure("languages = 'English'");
    assert!(world.search("balkonen?")["corrections"].is_array());
}

#[test]
fn with_the_multilingual_model_an_english_question_finds_a_german_note() {
    let mut world = everyday_and(&GERMAN);
    world.configure("model = 'Multilingual'");
    let models = ModelCache::new(crate::testing::source(), false);
    world.library = world.open("data", &[]).with_models(models.into());
    let meanwhile = world.search("Balkon");
    assert!(
        meanwhile["results"][0]["title"] == "Wohnung" && meanwhile["index"]["state"] != "ready"
    );
    world
        .library
        .models()
        .download(Manifest::named("multilingual").unwrap())
        .unwrap();
    assert_eq!(world.index()["embedded"], 8);
    assert_eq!(
        world.ranked("which apartments did we look at?")[0],
        "Wohnung"
    );
}
