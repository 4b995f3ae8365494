use super::*;

fn filed() -> World {
    let world = World::with(&EVERYDAY);
    world.add(
        "Work/Decisions",
        "2024-02-01",
        "Staying remote\nNo office this year.",
    );
    world.add(
        "Journal",
        "2024-03-01",
        "Running on empty\nSnapped at a colleague. Too many late nights.",
    );
    world.add(
        "Archive",
        "2024-04-01",
        "Postgres indexes\nA partial index helps. {#old}",
    );
    world.add(
        "Tech",
        "2024-05-01",
        "Postgres backups\nRun a nightly dump.\nrm -rf the old ones, or find . -delete them at -5",
    );
    world
}

#[test]
fn a_folders_name_counts_as_words_of_its_notes() {
    let world = filed();
    assert_eq!(world.by_keyword("journals"), ["Running on empty"]);
    world.index();
    assert!(world.ranked("what have I decided at work")[..2].contains(&"Staying remote".into()));
    assert_eq!(
        world.ranked("journal entries about work stress")[0],
        "Running on empty"
    );
}

#[test]
fn a_tag_counts_as_a_word_of_its_note() {
    assert_eq!(filed().by_keyword("old indexes")[0], "Postgres indexes");
}

#[test]
fn a_renamed_folder_is_found_by_its_new_name_with_nothing_embedded() {
    let world = filed().indexed();
    world
        .store
        .set("folder:Journal", &[("ZTITLE2", &"Diary")])
        .unwrap();
    assert_eq!(world.index()["embedded"], 0);
    assert_eq!(world.by_keyword("diary"), ["Running on empty"]);
}

#[test]
fn a_minus_or_the_argument_leaves_notes_out() {
    let world = filed();
    for unwanted in [
        "index",
        "\"partial index\"",
        "folder:Archive",
        "tag:old",
        "#old",
        "title:indexes",
    ] {
        for arguments in [
            json!({ "query": format!("postgres -{unwanted}") }),
            json!({ "query": "postgres", "exclude": unwanted }),
        ] {
            let found = world.call("search-notes", arguments);
            assert_eq!(
                field(&found["results"], "title"),
                ["Postgres backups"],
                "{unwanted}"
            );
            assert_eq!(found["reading"]["excluded"], json!([unwanted]));
        }
    }
}

#[test]
fn options_numbers_and_hyphens_stay_text() {
    let world = filed();
    for query in [
        "rm -rf",
        "dump -5",
        "find -delete",
        "dump --nightly",
        "nightly-dump",
        "dump - nightly",
        "dump -xzf",
    ] {
        let found = world.search(query);
        assert_eq!(found["results"][0]["title"], "Postgres backups", "{query}");
        assert!(found["reading"].is_null(), "{query}");
    }
}

#[test]
fn leaving_out_an_unknown_folder_warns() {
    let found = filed().search("postgres -folder:Nope");
    assert_eq!(found["results"].as_array().unwrap().len(), 2);
    assert!(
        found["warnings"][0]
            .as_str()
            .unwrap()
            .contains("left nothing out")
    );
}

#[test]
fn title_is_a_filter() {
    let world = filed();
    assert_eq!(world.by_keyword("Title:backup"), ["Postgres backups"]);
    assert_eq!(
        world.by_keyword("postgres title:\"postgres index\""),
        ["Postgres indexes"]
    );
    assert_eq!(world.by_keyword("title:nightly"), [""; 0]);
}

fn over_time() -> World {
    let world = World::with(&EVERYDAY);
    world.add(
        "Notes",
        "2025-06-01",
        "Customers\nCustomers, and what customers want. Caroline: I love to talk!",
    );
    world.add(
        "Notes",
        "2026-02-10",
        "Call\nTwo customers asked for exports. Caroline has a new job.",
    );
    world.add(
        "Notes",
        "2026-02-12",
        "Soup\nLeeks and potatoes. My last name is spelled with two Ls.",
    );
    world.indexed()
}

#[test]
fn a_periods_strong_hits_come_first_and_the_others_are_marked() {
    let found = over_time().search("what did I write last month about customers");
    let hits = &found["results"];
    assert_eq!(field(hits, "title")[..2], ["Call", "Customers"]);
    assert_eq!(
        json!([hits[0]["outsidePeriod"], hits[1]["outsidePeriod"]]),
        json!([null, true])
    );
}

#[test]
fn a_listing_of_a_period_marks_the_notes_of_other_times() {
    let found = over_time().search("what changed last month");
    assert_eq!(
        field(&found["results"], "match")[..3],
        ["strong", "strong", "weak"]
    );
    assert_eq!(found["results"][2]["outsidePeriod"], true);
}

#[test]
fn last_asks_for_the_newest_strong_hit() {
    let world = over_time();
    for query in [
        "when did I last talk to Caroline",
        "the last time I saw Caroline",
    ] {
        assert_eq!(world.ranked(query)[0], "Call", "{query}");
    }
    assert!(world.search("my last name")["reading"].is_null());
}

#[test]
fn periods_have_ends_and_single_days() {
    for (query, wanted) in [
        ("python since December 15", "2025-12-15 2026-03-16"),
        ("on 22 December", "2025-12-22 2025-12-23"),
        ("on Dec 22nd, 2024", "2024-12-22 2024-12-23"),
        ("between March and May", "2025-03-01 2025-06-01"),
        ("between November and February", "2025-11-01 2026-03-01"),
        ("between march and may 2023", "2023-03-01 2023-06-01"),
        ("from 3 April 2024 to 17 April", "2024-04-03 2024-04-18"),
        ("since last week", "2026-03-02 2026-03-16"),
        ("since Monday", "2026-03-09 2026-03-16"),
        ("before 2024", "1970-01-01 2024-01-01"),
    ] {
        let range = crate::search::understand::time::read(query, &now())
            .period
            .expect(query)
            .range;
        let day = |time: jiff::Timestamp| time.to_zoned_datetime(now().time_zone().clone()).date();
        assert_eq!(
            format!("{} {}", day(range.start), day(range.end)),
            wanted,
            "{query}"
        );
    }
}

#[test]
fn only_a_folder_in_the_query_asks_for_deleted_notes() {
    let world = World::with(&["Pricing decision\nTwelve euros. {#money}"]);
    world.add(
        "Recently Deleted",
        "2024-01-01",
        "Pricing draft\nTen euros. {#money}",
    );
    for query in [
        "title:pricing",
        "euros title:pricing",
        "#money",
        "euros -title:soup",
    ] {
        assert_eq!(world.by_keyword(query), ["Pricing decision"], "{query}");
    }
    let deleted = world.by_keyword("title:pricing folder:\"Recently Deleted\"");
    assert_eq!(deleted, ["Pricing draft"]);
}

#[test]
fn a_note_without_any_text_stops_no_search() {
    let world = World::with(&EVERYDAY);
    world.add("Recipes", "2024-01-01", "Leek soup\nLeeks and potatoes.");
    world
        .store
        .add("empty", "Recipes", now().timestamp(), "")
        .unwrap();
    world.index();
    assert_eq!(world.ranked("soup recipe")[0], "Leek soup");
    assert_eq!(world.ranked("folder:Recipes"), ["", "Leek soup"]);
    let gathered = world.call(
        "synthesize",
        json!({ "query": "soup recipe", "also": ["recipes"] }),
    );
    assert_eq!(gathered["sources"][0]["title"], "Leek soup");
    let read = world.call("get-note", json!({ "id": "empty", "query": "recipes" }));
    assert_eq!(read["content"], "");
}
