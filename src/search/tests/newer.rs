use super::*;

const OLD: &str = "Dad's tablets\nramipril 5mg, atorvastatin 20mg and aspirin 75mg, every morning";
const NEW: &str =
    "review with Dr Rao\naspirin stopped. ramipril up to 10mg now, atorvastatin stays";
const ASKED: &str = "what tablets is dad on";

fn with_a_change() -> World {
    let world = World::with(&EVERYDAY);
    world.add("Family", "2022-05-01", OLD);
    world.add("Family", "2025-11-01", NEW);
    world.add("Notes", "2025-12-01", "Shopping\nmilk, eggs, bin bags");
    world.add("Notes", "2020-02-01", "wifi\nMillLane4 / pw greenHeron22");
    world.add(
        "Notes",
        "2025-02-01",
        "new router\nwifi is now Fibre-9, pw tinyOtter58",
    );
    world.indexed()
}

fn hit<'a>(found: &'a Value, title: &str) -> &'a Value {
    let mut hits = found["results"].as_array().unwrap().iter();
    hits.find(|hit| hit["title"] == title).unwrap()
}

fn newer_of(note: &Value) -> Vec<String> {
    match &note["newer"] {
        Value::Null => Vec::new(),
        newer => field(newer, "title"),
    }
}

/// Of the two notes with a password, the one that comes first. `benches/cases.py` asks for first of all.
fn leading_version(found: &Value) -> String {
    let mut titles = field(&found["results"], "title").into_iter();
    titles
        .find(|title| title == "wifi" || title == "new router")
        .unwrap()
}

#[test]
fn an_old_fact_names_the_note_that_replaces_it() {
    let world = with_a_change();
    let found = world.search(ASKED);
    let wanted = json!([{
        "id": "review with Dr Rao",
        "title": "review with Dr Rao",
        "date": "2025-11-01T12:00:00Z",
        "line": "aspirin stopped. ramipril up to 10mg now, atorvastatin stays",
    }]);
    assert_eq!(hit(&found, "Dad's tablets")["newer"], wanted);
    let brief = world.call("search-notes", json!({ "query": ASKED, "detail": "brief" }));
    assert_eq!(hit(&brief, "Dad's tablets")["newer"], wanted);
    let read = world.call("get-note", json!({ "id": "Dad's tablets" }));
    assert_eq!(read["newer"], wanted);
    let several = world.call("get-note", json!({ "ids": ["Dad's tablets"] }));
    assert_eq!(several["notes"][0]["newer"], wanted);
}

#[test]
fn a_fact_that_never_changed_names_none() {
    let world = with_a_change();
    let found = world.search("how to bake the dough");
    assert_eq!(newer_of(hit(&found, "Sourdough")), [""; 0]);
    let read = world.call("get-note", json!({ "id": "Sourdough" }));
    assert_eq!(newer_of(&read), [""; 0]);
}

#[test]
fn the_present_gets_the_later_note_and_the_past_the_earlier() {
    let world = with_a_change();
    for (query, title) in [
        ("what is the wifi password", "new router"),
        ("wifi password at the old flat", "wifi"),
        ("what was the wifi password in 2021", "wifi"),
        ("what was the wifi password in 2025", "new router"),
    ] {
        assert_eq!(leading_version(&world.search(query)), title, "{query}");
    }
}

#[test]
fn a_mended_typo_does_not_make_an_old_fact_the_newest() {
    let world = with_a_change();
    // March 2026, in seconds since 2001.
    world
        .store
        .set("wifi", &[("ZMODIFICATIONDATE1", &795_000_000.0)])
        .unwrap();
    for query in ["what is the wifi password", "latest wifi password"] {
        let found = world.search(query);
        assert_eq!(leading_version(&found), "new router", "{query}");
        assert_eq!(newer_of(hit(&found, "wifi")), ["new router"]);
        assert_eq!(newer_of(hit(&found, "new router")), [""; 0]);
    }
}

#[test]
fn a_later_note_is_named_past_a_filter_but_is_no_hit() {
    let arguments = json!({ "query": ASKED, "modifiedBefore": "2023-01-01" });
    let found = with_a_change().call("search-notes", arguments);
    assert_eq!(newer_of(&found["results"][0]), ["review with Dr Rao"]);
    assert!(!field(&found["results"], "title").contains(&"review with Dr Rao".into()));
}

#[test]
fn a_note_that_is_left_out_deleted_or_outside_the_scope_is_never_named() {
    let is_named = |found: Value| found.to_string().contains("Rao");
    let asked = json!({ "query": ASKED });
    let world = with_a_change();
    assert!(is_named(world.call("search-notes", asked.clone())));
    assert!(!is_named(world.search(&format!("{ASKED} -stopped"))));

    for (folder, scope) in [("Private", &["Family"][..]), ("Recently Deleted", &[])] {
        let row = world.store.folder(folder).unwrap();
        let moved = world.store.set("review with Dr Rao", &[("ZFOLDER", &row)]);
        moved.unwrap();
        let library = world.open("data", scope);
        for (tool, arguments) in [
            ("search-notes", asked.clone()),
            ("synthesize", asked.clone()),
            ("get-note", json!({ "id": "Dad's tablets" })),
        ] {
            let found = crate::testing::call(&library, tool, arguments).unwrap();
            assert!(found.to_string().contains("ramipril") && !is_named(found));
        }
    }
}

#[test]
fn oldest_gives_a_timeline() {
    let arguments = json!({ "query": "ramipril dose", "sort": "oldest" });
    let found = with_a_change().call("search-notes", arguments);
    assert_eq!(
        field(&found["results"], "title")[..2],
        ["Dad's tablets", "review with Dr Rao"]
    );
}

#[test]
fn the_tense_of_a_question_is_read() {
    use crate::search::understand::time::Tense;
    for (query, tense) in [
        ("who is my dentist", Tense::Present),
        ("how old is the boiler", Tense::Present),
        ("first aid course", Tense::Present),
        ("pills before bed", Tense::Present),
        ("where is the first aid kit", Tense::Present),
        ("what to pack before we leave", Tense::Present),
        ("code used to open the gate", Tense::Present),
        ("tickets for Old Trafford", Tense::Present),
        ("lyrics of \"old man river\"", Tense::Present),
        ("rent before we moved", Tense::Former),
        ("what did the dentist say", Tense::Past),
        ("my OLD dentist", Tense::Former),
        ("who was my dentist before the move", Tense::Former),
        ("where I used to park", Tense::Former),
    ] {
        assert_eq!(Tense::of(query), tense, "{query}");
    }
}
