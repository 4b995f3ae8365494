use serde_json::json;

use super::time;
use crate::testing::{World, field, now};

const EVERYDAY: [&str; 6] = [
    "Pricing decision\nThe Solo plan goes to 12 euros a month.",
    "Sourdough\nFold the dough four times and bake it covered.",
    "Knee\nThe physio says wall sits, and no running downhill.",
    "Lisbon\nTake the ferry for grilled fish at sunset.",
    "Boiler\nOpen the blue taps until the pressure rises.",
    "Router\nThe Wi-Fi box is behind the bookshelf.",
];

fn everyday_and(notes: &[&str]) -> World {
    World::with(&[&EVERYDAY, notes].concat()).indexed()
}

#[test]
fn a_note_is_found_by_none_of_its_words() {
    let world = everyday_and(&[]);
    for (query, title) in [
        ("how much do we charge?", "Pricing decision"),
        ("making bread", "Sourdough"),
        ("leg injury exercises", "Knee"),
    ] {
        assert_eq!(world.ranked(query)[0], title);
    }
}

#[test]
fn a_stray_word_in_an_unrelated_note_does_not_beat_the_meaning() {
    let world = everyday_and(&[
        "Dal\nSimmer the lentils overnight.",
        "Night train to Vienna\nPay for the sleeper.",
    ]);
    assert_eq!(world.by_keyword("overnight rail journey"), ["Dal"]);
    assert_eq!(
        world.ranked("overnight rail journey")[0],
        "Night train to Vienna"
    );
}

#[test]
fn the_last_sentence_of_a_long_note_is_found_under_its_heading() {
    let filler = "The committee went through the budget line by line once more.\n".repeat(60);
    let world = everyday_and(&[&format!(
        "Minutes\n{filler}## Other business\nThe spare key is under the flowerpot."
    )]);
    for mode in ["keyword", "semantic"] {
        let hit = &world.call(
            "search-notes",
            json!({ "query": "where is the spare key", "mode": mode }),
        )["results"][0];
        assert_eq!(
            (&hit["title"], &hit["snippet"]),
            (
                &json!("Minutes"),
                &json!("Other business\nThe spare key is under the flowerpot.")
            )
        );
    }
}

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
fn latest_puts_the_newest_convincing_hit_first() {
    let world = World::with(&EVERYDAY);
    world.add(
        "Notes",
        "2025-12-05",
        "Blood test\nBlood test results: iron is low. Repeat the blood test in two months.",
    );
    world.add(
        "Notes",
        "2026-02-10",
        "Lab visit\nThe blood test shows that iron is back to normal.",
    );
    world.add(
        "Notes",
        "2026-03-15",
        "Shopping\n[ ] blood oranges\n[ ] milk",
    );
    world.index();
    assert_eq!(
        world.ranked("my blood test")[..2],
        ["Blood test", "Lab visit"]
    );
    for query in ["my latest blood test", "most recent blood test"] {
        assert_eq!(world.ranked(query)[..2], ["Lab visit", "Blood test"]);
    }
    assert_eq!(
        world.search("my latest blood test")["reading"]["newestFirst"],
        "latest"
    );
    let sorted = |sort: &str| {
        field(
            &world.call(
                "search-notes",
                json!({ "query": "blood test results", "sort": sort }),
            )["results"],
            "title",
        )
    };
    assert_eq!(sorted("created")[..2], ["Lab visit", "Blood test"]);
    assert_eq!(sorted("title")[..2], ["Blood test", "Lab visit"]);
}

#[test]
fn a_period_favours_its_notes_and_hides_none() {
    let world = World::with(&EVERYDAY);
    let days = [
        ("today", "2026-03-15"),
        ("yesterday", "2026-03-14"),
        ("last week", "2026-03-04"),
        ("in April", "2025-04-20"),
        ("in 2023", "2023-06-01"),
    ];
    for ((_, day), letter) in days.iter().zip('A'..) {
        world.add(
            "Notes",
            day,
            &format!("Meeting {letter}{letter}\nWe discussed the roadmap."),
        );
    }
    world.index();
    for ((words, _), letter) in days.iter().zip('A'..) {
        let ranked = world.ranked(&format!("roadmap meeting {words}"));
        assert_eq!(ranked[0], format!("Meeting {letter}{letter}"), "{words}");
        assert!(ranked[..5].iter().all(|title| title.starts_with("Meeting")));
    }
    assert_eq!(world.ranked("what did I write last week?")[0], "Meeting CC");
}

#[test]
fn periods_are_read_in_the_users_zone() {
    let read = |query| {
        time::read(query, &now())
            .period
            .map(|period| format!("{} {}", period.range.start, period.range.end))
    };
    for (query, wanted) in [
        ("Yesterday", "2026-03-14T04:00:00Z 2026-03-15T04:00:00Z"),
        ("last week", "2026-03-02T05:00:00Z 2026-03-09T04:00:00Z"),
        (
            "in the past 3 days",
            "2026-03-12T04:00:00Z 2026-03-16T04:00:00Z",
        ),
        ("in March", "2026-03-01T05:00:00Z 2026-04-01T04:00:00Z"),
        ("last March", "2025-03-01T05:00:00Z 2025-04-01T04:00:00Z"),
        ("in may 2023", "2023-05-01T04:00:00Z 2023-06-01T04:00:00Z"),
        (
            "back in autumn",
            "2025-09-01T04:00:00Z 2025-12-01T05:00:00Z",
        ),
        (
            "back in spring",
            "2025-03-01T05:00:00Z 2025-06-01T04:00:00Z",
        ),
    ] {
        assert_eq!(read(query).as_deref(), Some(wanted), "{query}");
    }
    for query in [
        "New York",
        "last name",
        "current account",
        "May I",
        "this may help",
        "in Spring Boot",
        "the last day of school",
        "\"last week\"",
        "Friday at the latest",
    ] {
        let reading = time::read(query, &now());
        assert_eq!(
            (reading.period, reading.latest, reading.text.as_str()),
            (None, None, query)
        );
    }
}

#[test]
fn recency_decides_between_equals_and_no_more() {
    let world = World::with(&EVERYDAY);
    world.add(
        "Notes",
        "2020-01-01",
        "Old\nThe tulip bulbs are in the shed.",
    );
    world.add(
        "Notes",
        "2026-03-15",
        "New\nThe tulip bulbs are in the shed.",
    );
    world.add("Notes", "2026-03-15", "Near\nThe shed needs paint.");
    assert_eq!(world.by_keyword("tulip shed"), ["New", "Old", "Near"]);
}

#[test]
fn filters_in_the_query_apply_and_all_else_is_text() {
    let world = World::new();
    world.add(
        "Big Work/Plans",
        "2025-06-01",
        "Plan\nlemon {#fruit}\n[ ] todo: rm -rf #1234",
    );
    world.add("Home", "2024-01-01", "List\nlemon");
    for query in [
        "lemon folder:plans",
        "Folder:\"big work\" lemon",
        "lemon #Fruit",
        "tag:fruit",
        "lemon has:checklist",
        "lemon after:2025-06-01",
    ] {
        assert_eq!(world.by_keyword(query), ["Plan"], "{query}");
    }
    assert_eq!(world.by_keyword("lemon before:2025-06-01"), ["List"]);
    for query in ["todo:", "-rf", "#1234", "(todo AND", "has:todo", "todo \""] {
        assert_eq!(world.by_keyword(query), ["Plan"], "{query}");
    }
    assert_eq!(world.ranked(" "), ["Plan", "List"]);
}

#[test]
fn filters_apply_before_any_cut() {
    let world = World::new();
    world
        .store
        .save(|| {
            (0..1100).try_for_each(|note| {
                world.store.add(
                    &format!("n{note}"),
                    "Notes",
                    now().timestamp(),
                    "Lemon\nlemon lemon",
                )
            })
        })
        .unwrap();
    world.add(
        "Rare",
        "2020-01-01",
        "Aside\nA long note that mentions a lemon only once among many other words.",
    );
    assert_eq!(world.by_keyword("lemon folder:rare"), ["Aside"]);
}

#[test]
fn noise_is_called_noise() {
    let world = everyday_and(&[]);
    assert_eq!(
        world.search("how long to bake the dough")["confidence"],
        "high"
    );
    assert_eq!(
        world.search("quantum chromodynamics lecture")["confidence"],
        "low"
    );
}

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

const GERMAN: [&str; 2] = [
    "Zahnarzt\nDie Zahnärztin hat gesagt, dass ich nachts mit den Zähnen knirsche und eine Schiene brauche.",
    "Wohnung\nWir haben uns am Wochenende mehrere Wohnungen angesehen, aber keine davon hatte einen Balkon.",
];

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
    world.library.models = std::sync::Arc::new(crate::model::ModelCache::new(
        crate::testing::source(),
        false,
    ));
    let meanwhile = world.search("Balkon");
    assert!(
        meanwhile["results"][0]["title"] == "Wohnung" && meanwhile["index"]["state"] != "ready"
    );
    world
        .library
        .models()
        .download(crate::model::Manifest::named("multilingual").unwrap())
        .unwrap();
    assert_eq!(world.index()["embedded"], 8);
    assert_eq!(
        world.ranked("which apartments did we look at?")[0],
        "Wohnung"
    );
}

#[test]
fn no_query_is_an_error() {
    let world = everyday_and(&["Odd\n1.5 ½ ǅ İstanbul ﬁ ｶﾞ e\u{301} v1.2 a1b2c3d4"]);
    let pieces = [
        "\"",
        "“",
        " ",
        "folder:",
        "after:",
        "#",
        "in ",
        "may ",
        "999 days ago",
        "31 feb 2023",
        "latest",
        "½",
        "İ",
        "ﬁ",
        "ｶﾞ",
        "\u{301}",
        "\0",
        "1.5",
        "v1",
        "a1b2c3d",
        "-",
        "北",
        "boil",
        "\\",
        "🎉",
    ];
    let mut random = fastrand::Rng::with_seed(6);
    for _ in 0..400 {
        let query: String = (0..random.usize(..7))
            .map(|_| pieces[random.usize(..pieces.len())])
            .collect();
        assert!(
            world
                .try_call("search-notes", json!({ "query": query }))
                .is_ok(),
            "{query:?}"
        );
    }
}
