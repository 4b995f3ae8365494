use itertools::Itertools;
use serde_json::json;

use super::items;
use crate::testing::{World, field};

/// Each person, with the titles of their notes. Every count must equal its list.
fn people(notes: &[&str]) -> Vec<String> {
    let world = World::with(notes);
    let entities = world.call("list-entities", json!({}))["entities"].take();
    let mut people = Vec::new();
    for entity in items(&entities)
        .iter()
        .filter(|entity| entity["type"] == "person")
    {
        let about = world.call("entity-notes", json!({ "entity": entity["name"] }));
        assert_eq!(about["total"], entity["count"], "{entity}");
        let titles = field(&about["results"], "title")
            .into_iter()
            .sorted()
            .join(" ");
        people.push(format!("{}: {titles}", entity["name"].as_str().unwrap()));
    }
    people.sort();
    people
}

#[test]
fn a_name_is_its_capitalised_uses() {
    let notes = [
        "a\nI had lunch with Mark. Later I phoned Bill.",
        "b\nMark said no, and so did Bill.",
        "c\nThere is a mark on the wall. Pay the phone bill.",
        "d\nMark the date in the calendar. Bill is due on Friday.",
    ];
    assert_eq!(people(&notes), ["Bill: a b", "Mark: a b"]);
}

#[test]
fn april_and_will_can_be_people() {
    let notes = [
        "a\nDinner with April and Will. April brought wine.",
        "b\nWill said that the roof leaks. I asked April about it.",
        "c\nThe tax is due in April. Will you remind me? April 5 at the latest. It will rain.",
    ];
    assert_eq!(people(&notes), ["April: a b", "Will: a b"]);
}

#[test]
fn two_who_are_named_together_are_two() {
    let notes = [
        "a\nI met Dan and Daniela. Daniela said hello.",
        "b\nDaniela told Dan about the flat.",
    ];
    assert_eq!(people(&notes), ["Dan: a b", "Daniela: a b"]);
}

#[test]
fn a_first_name_joins_a_full_name_only_on_evidence() {
    let notes = [
        "a\nI met Maria Rossi about the mortgage application. Maria wants payslips.",
        "b\nMaria said that the mortgage application has gone through.",
        "c\nMaria suggested a softer reed for my clarinet.",
    ];
    assert_eq!(people(&notes), ["Maria Rossi: a b", "Maria: c"]);
}

#[test]
fn a_list_and_lower_case_name_a_person_and_one_line_makes_no_full_name() {
    let notes = [
        "a\nI owe Simon twenty. Havent paid yet.",
        "b\nSimon\nmilk",
        "c\nring simon about the van",
        "d\nSimon Sweden\nAugust EMPTY",
    ];
    assert_eq!(people(&notes), ["Simon: a b c d"]);
}

#[test]
fn formats_are_not_people() {
    let notes = [
        "a\nI emailed PDF copies. The JSON says otherwise.",
        "b\nThe PDF says so. Ask JSON for it.",
    ];
    assert_eq!(people(&notes), [""; 0]);
}

#[test]
fn a_person_has_dates_and_their_notes_come_newest_first() {
    let world = World::new();
    world.add(
        "Notes",
        "2021-01-01",
        "Old\nI met Anna. Anna said that Anna will write.",
    );
    world.add("Notes", "2025-06-01", "New\nI phoned Anna.");
    let about = world.call("entity-notes", json!({ "entity": "anna" }));
    assert_eq!(field(&about["results"], "title"), ["New", "Old"]);
    assert_eq!(
        [&about["entity"]["first"], &about["entity"]["last"]],
        ["2021-01-01T12:00:00Z", "2025-06-01T12:00:00Z"]
    );
}
