use super::*;
use crate::base::error::Code;

fn scraps() -> World {
    everyday_and(&[
        "Eliquis\n5mg morning and night",
        "Blood test\nFasting. Bring the list of doses, and wear a thinner sleeve.",
        "plot K 212\nnan and grandad, third row past the yew in the churchyard",
    ])
}

fn with_wordings(world: &World, query: &str, also: &[&str]) -> Value {
    world.call("search-notes", json!({ "query": query, "also": also }))
}

#[test]
fn a_wording_finds_what_the_query_does_not() {
    let world = scraps();
    let query = "what dose is my blood thinner";
    let also = ["Eliquis", "warfarin mg", "anticoagulant"];
    let score = |found: Value| {
        let mut hits = found["results"].as_array().unwrap().iter();
        hits.find(|hit| hit["title"] == "Eliquis").unwrap()["score"]
            .as_f64()
            .unwrap()
    };
    // "Blood test" has every word of the query, and stays first. `benches/cases.py` has that case.
    let (alone, worded) = (
        score(world.search(query)),
        score(with_wordings(&world, query, &also)),
    );
    assert!(worded > alone && worded > 0.5, "{alone} {worded}");
    let gathered = world.call("synthesize", json!({ "query": query, "also": also }));
    assert!(field(&gathered["sources"], "title")[..2].contains(&"Eliquis".into()));

    let query = "where the ancestors rest";
    let found = with_wordings(&world, query, &["grandad grave", "churchyard plot"]);
    assert_eq!(found["results"][0]["title"], "plot K 212");
}

#[test]
fn wordings_vote_by_keyword_and_by_meaning() {
    let world = scraps();
    for (mode, also) in [("keyword", "yew"), ("semantic", "graveyard")] {
        let arguments =
            json!({ "query": "forebears", "also": [also], "mode": mode, "explain": true });
        let found = world.call("search-notes", arguments);
        let vote = |hit: &&Value| (hit["explain"]["also"].as_f64().unwrap() * 1e9) as u64;
        let favourite = found["results"].as_array().unwrap().iter().max_by_key(vote);
        assert_eq!(favourite.unwrap()["title"], "plot K 212", "{mode}");
    }
}

#[test]
fn wordings_of_another_question_leave_the_answer_first() {
    let world = scraps();
    let also = ["Wi-Fi box", "router", "behind the bookshelf"];
    for (query, title) in [
        ("how much do we charge?", "Pricing decision"),
        ("making bread", "Sourdough"),
        ("leg injury exercises", "Knee"),
    ] {
        let found = with_wordings(&world, query, &also);
        assert_eq!(found["results"][0]["title"], title);
    }
}

#[test]
fn filters_periods_and_exact_strings_come_from_the_query_alone() {
    let world = scraps();
    let also = [
        "-dough bread",
        "title:boiler",
        "latest bake yesterday",
        "\"blue taps\"",
    ];
    let found = with_wordings(&world, "making bread", &also);
    assert!(field(&found["results"], "title").contains(&"Sourdough".into()));
    assert!(found["reading"].is_null() && found["corrections"].is_null());
    assert!(found["results"][0]["score"].as_f64() < Some(1.0));
}

#[test]
fn no_wordings_are_as_none_and_six_are_refused() {
    let world = scraps();
    for also in [&[][..], &[" "]] {
        assert_eq!(with_wordings(&world, "bread", also), world.search("bread"));
    }
    let arguments = json!({ "query": "bread", "also": ["a", "b", "c", "d", "e", "f"] });
    let error = world.try_call("search-notes", arguments).unwrap_err();
    assert_eq!(error.code, Code::InvalidArgument);
}

#[test]
fn results_name_the_languages_unless_all_is_english() {
    let english = "Walk\nWe walked along the river in the morning, and then we had breakfast with the children.";
    assert!(World::with(&[english]).search("river")["languages"].is_null());
    let [first, second] = super::languages::GERMAN;
    let world = World::with(&[english, first, second, "会议\n明天去北京开会"]);
    assert_eq!(
        world.search("river")["languages"],
        json!(["German", "English", "Mandarin"])
    );
}
