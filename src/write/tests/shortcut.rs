//! Appending through the Shortcut.

use serde_json::{Value, json};

use super::{NONE, warns, world};
use crate::base::error::Code;
use crate::testing;

const SHOPPING: &str = "Shopping\n[x] eggs\n[ ] bread\n";

fn milk() -> Value {
    json!({ "id": "Shopping", "content": "milk" })
}

#[test]
fn without_the_shortcut_a_refusal_points_to_it() {
    let (world, notes) = world(&[SHOPPING]);
    let error = world.refusal("append-note", milk());
    assert!(error.next_step.contains("Shortcut"));
    assert_eq!(notes.changes(), NONE);
}

#[test]
fn a_shortcut_that_does_nothing_is_noticed() {
    let (world, notes) = world(&[SHOPPING]);
    notes.set("shortcut", "refuses");
    assert_eq!(
        world.refusal("append-note", milk()).code,
        Code::OutcomeUnknown
    );
    assert_eq!(notes.changes(), NONE);
}

#[test]
fn the_shortcut_adds_unticked_items() {
    let (world, notes) = world(&[SHOPPING]);
    notes.set("shortcut", true);
    world.call("append-note", milk());
    assert!(warns(&world.append("Shopping", "- [x] tea"), "unticked"));
    // Before Notes saves, and after.
    for _ in 0..2 {
        let content = world.note("Shopping")["content"].take();
        let items = "\n- [x] eggs\n- [ ] bread\n- [ ] milk\n- [ ] tea";
        assert!(content.as_str().unwrap().ends_with(items), "{content}");
        notes.save(&world.store);
    }
    assert_eq!(notes.changes(), ["shortcut", "shortcut"]);
}

#[test]
fn the_shortcut_is_not_run_for_a_note_with_a_namesake() {
    let (world, notes) = world(&[SHOPPING]);
    notes.set("shortcut", true);
    world
        .store
        .add("twin", "Elsewhere", testing::now().timestamp(), "shopping")
        .unwrap();
    assert_eq!(
        world.refusal("append-note", milk()).code,
        Code::WouldLoseContent
    );
    assert_eq!(notes.changes(), NONE);
}

#[test]
fn a_line_joins_a_checklist_with_a_remark_below_it_but_not_an_essay() {
    let (world, notes) = world(&[
        "Shopping\n[x] eggs\n[ ] bread\nask Sam",
        "Essay\n[ ] read\none\ntwo",
    ]);
    notes.set("shortcut", true);
    world.append("Shopping", "milk");
    assert!(
        world.note("Shopping")["content"]
            .as_str()
            .unwrap()
            .ends_with("- [ ] milk")
    );
    assert!(warns(&world.append("Essay", "three"), "added as text"));
}
