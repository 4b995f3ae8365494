use super::*;
use crate::search::understand::time;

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
    let by_formula = |query: &str| {
        let found = world.call("search-notes", json!({ "query": query, "rerank": false }));
        field(&found["results"], "title")
    };
    assert_eq!(
        by_formula("my blood test")[..2],
        ["Blood test", "Lab visit"]
    );
    for query in ["my latest blood test", "most recent blood test"] {
        assert_eq!(by_formula(query)[..2], ["Lab visit", "Blood test"]);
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
