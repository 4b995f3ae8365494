use super::*;

#[test]
fn words_match_across_stems_accents_and_scripts() {
    let world = World::with(&[
        "Dessert\nCrème brûlée",
        "Trip\n明天去北京开会",
        "Run\nShe was hoping to study",
    ]);
    for (query, title) in [
        ("CREME brulee", "Dessert"),
        ("北京", "Trip"),
        ("京", "Trip"),
        ("hopes", "Run"),
        ("studies", "Run"),
    ] {
        assert_eq!(world.by_keyword(query), [title], "{query}");
    }
}

#[test]
fn an_exact_string_wins_however_it_is_written() {
    let world = everyday_and(&[
        "Misc\nPaid INV-2024-0042, 1,250.00 in all. Runs v2.14.3 at 7c41e9b0aa31f2. Mail jo.b@example.com or see https://example.com/a/b. ERR_BAD_GATE",
        "Invoice version commit error\ninvoice 2024 INV-2024-0043 and 0042, 12.50 or 1,250,000, version 2.14.30 and 21.4.3, jo at example com, bad gate err",
    ]);
    for query in [
        "invoice INV-2024-0042",
        "invoice inv20240042",
        "INV 2024 0042",
        "invoice INV\u{2011}2024\u{2011}0042",
        "invoice 1250",
        "version 2.14.3",
        "commit 7c41e9b",
        "invoice jo.b@example.com",
        "error http://www.example.com/a/b/",
        "error ERR_BAD_GATE",
        "invoice version “in all”",
    ] {
        let found = world.call("search-notes", json!({ "query": query, "explain": true }));
        assert_eq!(found["results"][0]["title"], "Misc", "{query}");
        assert!(found["results"][0]["score"].as_f64() > Some(1.0), "{query}");
        assert!(
            found["results"][1]["score"].as_f64()
                < found["results"][0]["score"].as_f64().map(f64::floor),
            "{query}"
        );
    }
}

#[test]
fn an_exact_title_wins() {
    let world = everyday_and(&[
        "Budget\nnothing yet",
        "Budget talks\nbudget budget budget",
        "Today\nnothing",
        "C\nc c",
        "C++\nnotes",
        "🎉",
    ]);
    for title in ["Budget", "Today", "C", "C++", "🎉"] {
        assert_eq!(world.ranked(&title.to_lowercase())[0], title);
    }
}

#[test]
fn typos_and_beginnings_are_matched_and_reported() {
    let world = everyday_and(&["Order\nnumber 88231 and token abc12x"]);
    let found = world.search("sourdugh tips?");
    assert_eq!(
        (&found["results"][0]["title"], &found["corrections"]),
        (
            &json!("Sourdough"),
            &json!([{ "from": "sourdugh", "to": "sourdough" }])
        )
    );
    assert_eq!(world.by_keyword("booksh"), ["Router"]);
    assert_eq!(world.by_keyword("wifi "), ["Router"]);
    for query in ["88232", "abc13x", "\"sourdugh\"", "booksh "] {
        assert_eq!(world.by_keyword(query), [""; 0], "{query}");
    }
}

#[test]
fn a_part_of_an_identifier_is_found_and_the_whole_ranks_first() {
    let world = World::with(&[
        "Code\ncall refreshThumbnails twice",
        "Prose\nrefresh the thumbnails",
    ]);
    assert_eq!(world.by_keyword("thumbnails").len(), 2);
    assert_eq!(world.by_keyword("refreshThumbnails")[0], "Code");
}

#[test]
fn a_word_after_an_emoji_is_found() {
    let world = World::with(&["Trains\nℹ️timetable"]);
    assert_eq!(world.by_keyword("timetable"), ["Trains"]);
}
