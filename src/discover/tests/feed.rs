use std::fs::File;
use std::io::Write;

use itertools::Itertools;
use serde_json::{Value, json};

use super::{items, sample};
use crate::discover::votes::Votes;
use crate::testing::{World, field};
use crate::tools::discover::feed::{self, Ballot};

fn whole_feed(world: &World) -> Value {
    world.call("feed", json!({ "limit": 500 }))["items"].take()
}

fn vote(world: &World, item: &Value, vote: i8) {
    let ballot = Ballot::parse(json!({ "id": item["id"], "vote": vote })).unwrap();
    feed::vote(&world.library, ballot).unwrap();
}

#[test]
fn the_feed_is_varied_in_kinds_and_in_notes() {
    let feed = whole_feed(&sample());
    let kinds = field(&feed, "kind");
    assert!(kinds.iter().unique().count() >= 3, "{kinds:?}");
    // The last kind that is left goes on alone.
    let mut runs = kinds.iter().rev().dedup_with_count().skip(1);
    assert!(runs.all(|(length, _)| length <= 2), "{kinds:?}");
    for page in items(&feed).chunks(20) {
        let notes = page.iter().flat_map(|item| field(&item["notes"], "id"));
        assert!(notes.counts().values().all(|uses| *uses <= 2));
    }
}

#[test]
fn every_item_has_evidence() {
    for item in items(&whole_feed(&sample())) {
        assert!(item["evidence"][0]["text"].is_string(), "{item}");
    }
}

#[test]
fn the_feed_learns_from_votes_that_outlive_a_crash_and_the_index() {
    let world = sample();
    let before = whole_feed(&world);
    let of_kind = |kind: &'static str| {
        items(&before)
            .iter()
            .filter(move |item| item["kind"] == kind)
    };
    let [liked, like_it] = of_kind("entity").next_array().unwrap();
    let disliked = of_kind("bridge").next().unwrap();

    vote(&world, liked, 1);
    let mut log = File::options()
        .append(true)
        .open(world.path("data/votes.jsonl"))
        .unwrap();
    log.write_all(b"\n{\"format\":1,\"it").unwrap();
    vote(&world, disliked, -1);
    world.call("index-notes", json!({ "rebuild": true }));

    let after = whole_feed(&world);
    let now = |item: &Value| items(&after).iter().find(|other| other["id"] == item["id"]);
    assert!(now(disliked).is_none());
    let dismissed = world.call("feed", json!({ "dismissed": true }));
    assert_eq!(
        field(&dismissed["items"], "id"),
        [disliked["id"].as_str().unwrap()]
    );
    assert_eq!(now(liked).unwrap()["vote"], 1);
    assert!(now(like_it).unwrap()["score"].as_f64() > like_it["score"].as_f64());
}

#[test]
fn a_vote_moves_items_on_its_subject_more_than_others_of_their_kind() {
    let world = World::new();
    let names = ["Anna", "Omar", "Priya", "Lucas"];
    let trades = ["bakes loaves", "bakes bread", "mends cars", "plays jazz"];
    for (name, trade) in names.into_iter().zip(trades) {
        world.add("Home", "2020-01-01", &format!("Ask {name}, who {trade}"));
        world.add("Work", "2024-01-01", &format!("{name} says she {trade}"));
    }
    world.index();
    let thread = |name: &str| {
        let is_hers = |item: &&Value| item["entity"]["name"] == name;
        items(&whole_feed(&world)).iter().find(is_hers).cloned()
    };
    let score = |name| thread(name).unwrap()["score"].as_f64().unwrap();
    let lead_before = score("Omar") - score("Priya");
    vote(&world, &thread("Anna").unwrap(), 1);
    assert!(score("Omar") - score("Priya") > lead_before + 0.02);
}

#[test]
fn votes_of_format_one_still_count() {
    let folder = tempfile::tempdir().unwrap();
    let line = r#"{"format":1,"item":"a","vote":1,"features":{"bridge":1.0,"entity":0.0,"pair":0.0,"strength":1.0,"folders":1.0,"years":0.0}}"#;
    std::fs::write(
        folder.path().join("votes.jsonl"),
        format!("\n{}\n{line}", line.replace(":1,\"f", ":-1,\"f")),
    )
    .unwrap();
    assert_eq!(Votes::read(folder.path()).unwrap().on("a"), 1);
}

#[test]
fn the_feed_goes_on_when_one_kind_is_left_and_two_notes_make_no_thread_of_a_word() {
    let world = World::new();
    for (number, name) in ["Anna", "Omar", "Priya", "Thomas"].into_iter().enumerate() {
        world.add(
            "Home",
            "2020-01-01",
            &format!("Call {number}\nI phoned {name}."),
        );
        world.add(
            "Work",
            "2024-01-01",
            &format!("Lunch {number}\n{name} said yes."),
        );
    }
    world.add("Home", "2020-01-01", "Drive\nWe keep it in Dropbox.");
    world.add("Work", "2024-01-01", "Share\nThe deck is in Dropbox.");
    let feed = whole_feed(&world.indexed());
    let threads = items(&feed)
        .iter()
        .filter_map(|item| item["entity"]["name"].as_str());
    assert_eq!(
        threads.sorted().collect_vec(),
        ["Anna", "Omar", "Priya", "Thomas"]
    );
}
