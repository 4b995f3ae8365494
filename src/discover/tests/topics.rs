use itertools::Itertools;
use serde_json::{Value, json};

use super::{items, sample};
use crate::library::Library;
use crate::testing::{World, call, field};

/// Four notes on each. A note's id starts with its subject.
fn three_subjects() -> World {
    let subjects = [
        (
            "Soup",
            [
                "with lentils and cumin",
                "with tomatoes and basil",
                "with leeks and potatoes",
                "with miso and tofu",
            ],
        ),
        (
            "Git",
            [
                "rebase a branch",
                "amend a commit",
                "stash the changes",
                "merge the branch",
            ],
        ),
        (
            "Running",
            [
                "intervals on the track",
                "a marathon pace",
                "shoes for the trail",
                "a long jog",
            ],
        ),
    ];
    let notes = subjects
        .iter()
        .flat_map(|(subject, rest)| rest.map(|rest| format!("{subject} {rest}")))
        .collect_vec();
    World::with(&notes.iter().map(String::as_str).collect_vec()).indexed()
}

fn topics_and_map(library: &Library) -> Value {
    call(library, "list-topics", json!({ "k": 3, "map": true })).unwrap()
}

#[test]
fn topics_part_subjects() {
    let found = topics_and_map(&three_subjects().library);
    assert_eq!(items(&found["topics"]).len(), 3);
    for topic in items(&found["topics"]) {
        assert_eq!(topic["count"], 4, "{topic}");
        let word = topic["words"][0].as_str().unwrap();
        for id in items(&topic["noteIds"]) {
            let id = id.as_str().unwrap().to_lowercase();
            assert!(id.starts_with(word), "{topic}");
        }
    }
}

#[test]
fn the_map_keeps_topics_apart() {
    let found = topics_and_map(&three_subjects().library);
    let points = items(&found["points"]);
    assert_eq!(points.len(), 12);
    for point in points {
        let distance = |other: &Value| {
            let offset = |axis: &str| point[axis].as_f64().unwrap() - other[axis].as_f64().unwrap();
            offset("x").hypot(offset("y"))
        };
        let others = points.iter().filter(|other| *other != point);
        let nearest = others.min_by(|a, b| distance(a).total_cmp(&distance(b)));
        assert_eq!(nearest.unwrap()["topic"], point["topic"]);
    }
}

#[test]
fn the_same_notes_give_the_same_topics_and_map() {
    let world = three_subjects();
    let first = topics_and_map(&world.library);
    std::fs::remove_dir_all(world.library.syncer().index.folder().join("cache")).unwrap();
    assert_eq!(topics_and_map(&world.open("data", &[])), first);
}

#[test]
fn a_new_note_moves_no_dot_and_renames_no_topic() {
    let world = sample();
    let map = || {
        let map = world.call("list-topics", json!({ "map": true }));
        let place = |own: &Value| json!([own["id"], own["x"], own["y"]]);
        let labels = field(&map["topics"], "label").into_iter().sorted();
        (
            items(&map["points"]).iter().map(place).collect_vec(),
            labels.collect_vec(),
        )
    };
    let (places, labels) = map();
    world.add("Notes", "2026-01-01", "A soup\nleeks, potatoes and cream");
    world.index();
    let (new_places, new_labels) = map();
    assert_eq!(new_places.len(), places.len() + 1);
    assert!(places.iter().all(|own| new_places.contains(own)));
    assert_eq!(new_labels, labels);
}

#[test]
fn a_topic_is_named_after_its_folder() {
    let topics = sample().call("list-topics", json!({}))["topics"].take();
    let labels = field(&topics, "label");
    assert!(
        ["Recipes", "Health"]
            .iter()
            .all(|name| labels.iter().any(|label| label.starts_with(name))),
        "{labels:?}"
    );
}
