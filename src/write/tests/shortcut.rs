//! Installing the Shortcut, and writing through it.

use serde_json::{Value, json};

use super::{NONE, warns, world};
use crate::app::stand_in::StandIn;
use crate::base::error::Code;
use crate::testing::{self, World};
use crate::write::install_shortcut;

const SHOPPING: &str = "Shopping\n[x] eggs\n[ ] bread\n";

fn milk() -> Value {
    json!({ "id": "Shopping", "content": "milk" })
}

/// Notes saves at once, so that results can say what the text became.
fn with_shortcut(sources: &[&str], system: &str) -> (World, StandIn) {
    let (world, notes) = world(sources);
    notes.set("system", system);
    notes.set("delay", 0);
    notes.install_shortcut(&world);
    (world, notes)
}

fn content(world: &World, id: impl Into<Value>) -> String {
    world.note(id)["content"].as_str().unwrap().to_owned()
}

#[test]
fn without_the_shortcut_a_refusal_points_to_it() {
    let (world, notes) = world(&[SHOPPING]);
    assert!(
        world
            .refusal("append-note", milk())
            .next_step
            .contains("setup shortcut")
    );
    assert_eq!(notes.changes(), NONE);
}

#[test]
fn setup_gets_consent_on_a_scratch_note_and_deletes_it() {
    let (world, notes) = world(&[]);
    assert!(
        install_shortcut(&world.library, |_| {})
            .unwrap()
            .reads_markdown
    );
    assert_eq!(notes.state()["shortcut"]["isAllowed"], true);
    assert_eq!(notes.changes(), ["create", "shortcut", "delete"]);
}

#[test]
fn a_shortcut_that_does_nothing_or_waits_for_consent_is_noticed() {
    for switch in ["refusesShortcut", "userIsAway"] {
        let (mut world, notes) = with_shortcut(&[SHOPPING], "26.0");
        world.library = notes.impatient(&world);
        notes.set(switch, true);
        assert_eq!(
            world.refusal("append-note", milk()).code,
            Code::OutcomeUnknown
        );
        assert_eq!(notes.changes(), NONE);
    }
}

#[test]
fn the_shortcut_adds_real_items_and_says_so() {
    let (world, notes) = with_shortcut(&[SHOPPING], "26.0");
    assert_eq!(
        world.call("append-note", milk())["became"],
        "checklist items (1)"
    );
    assert_eq!(
        world.append("Shopping", "## Drinks\n- [x] tea")["became"],
        "checklist items (1), ticks (1), headings (1)"
    );
    assert!(
        content(&world, "Shopping")
            .ends_with("- [x] eggs\n- [ ] bread\n- [ ] milk\n\n## Drinks\n- [x] tea")
    );
    assert_eq!(notes.changes(), ["shortcut", "shortcut"]);
}

#[test]
fn an_append_shows_before_notes_saves_it() {
    let (world, notes) = with_shortcut(&[SHOPPING], "26.0");
    notes.set("delay", Value::Null);
    assert!(warns(&world.call("append-note", milk()), "yet to save"));
    assert!(content(&world, "Shopping").ends_with("- [ ] milk"));
}

#[test]
fn what_the_system_does_not_make_is_named() {
    for (system, ending) in [("26.0", "\n- tea"), ("15.6", "\n\\- [x] tea")] {
        let (world, notes) = with_shortcut(&[SHOPPING], system);
        notes.set("appendsBullets", true);
        let added = world.append("Shopping", "- [x] tea");
        assert!(
            warns(&added, "did not make its checklist items (1), ticks (1)"),
            "{added}"
        );
        assert!(
            content(&world, "Shopping").ends_with(ending),
            "{}",
            content(&world, "Shopping")
        );
    }
}

#[test]
fn a_new_note_gets_a_real_checklist_in_the_folder_that_was_named() {
    let (world, notes) = with_shortcut(&[], "26.0");
    world.store.folder("Lists").unwrap();
    let made = world.call(
        "create-note",
        json!({ "title": "Trip", "folder": "Lists", "content": "## Pack\n- [ ] socks" }),
    );
    assert_eq!(
        (&made["folder"], &made["became"]),
        (&json!("Lists"), &json!("checklist items (1), headings (1)"))
    );
    assert_eq!(
        content(&world, made["id"].clone()),
        "# Trip\n## Pack\n- [ ] socks"
    );
    assert_eq!(notes.changes(), ["shortcut create", "move"]);
}

#[test]
fn an_older_system_makes_a_new_note_by_script() {
    let (world, notes) = with_shortcut(&[], "15.6");
    assert!(warns(
        &world.call(
            "create-note",
            json!({ "title": "Trip", "content": "- [ ] socks" })
        ),
        "checklists"
    ));
    assert_eq!(notes.changes(), ["create"]);
}

#[test]
fn the_shortcut_is_not_run_for_a_note_with_a_namesake() {
    let (world, notes) = with_shortcut(&[SHOPPING], "26.0");
    world
        .store
        .add("twin", "Elsewhere", testing::now().timestamp(), "shopping")
        .unwrap();
    assert_eq!(
        world.refusal("append-note", milk()).code,
        Code::WouldLoseContent
    );
    // The Shortcut's own check, for a namesake that the store does not show yet.
    world
        .library
        .app()
        .run_shortcut(crate::app::Operation::Append, "Shopping", "milk")
        .unwrap();
    assert_eq!(notes.changes(), NONE);
}

#[test]
fn a_line_joins_a_checklist_with_a_remark_below_it_but_not_an_essay() {
    let (world, _) = with_shortcut(
        &[
            "Shopping\n[x] eggs\n[ ] bread\nask Sam",
            "Essay\n[ ] read\none\ntwo",
        ],
        "26.0",
    );
    world.append("Shopping", "milk");
    assert!(content(&world, "Shopping").ends_with("- [ ] milk"));
    assert!(warns(&world.append("Essay", "three"), "added as text"));
}
