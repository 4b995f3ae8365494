use super::*;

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
fn total_hits_counts_the_notes_that_bear_on_the_query() {
    let world = World::with(&EVERYDAY);
    for number in 0..40 {
        world.add(
            "Notes",
            "2024-02-01",
            &format!("Run {number}\n{number} laps of the park."),
        );
    }
    world.index();
    let total = |query: &str| {
        let found = world.call("search-notes", json!({ "query": query, "limit": 100 }));
        assert_eq!(found["totalHits"], field(&found["results"], "id").len());
        found["totalHits"].as_u64().unwrap()
    };
    assert!(total("how long to bake the dough") <= 6);
    assert!(total("laps of the park") >= 40);
}
