//! Appending and creating through the Shortcut.

use serde_json::{Value, json};

use super::{NONE, SYSTEMS, warns, with_shortcut, world};
use crate::app::{Job, Operation, Pick, Ran};
use crate::base::error::Code;
use crate::testing::{self, World};

const SHOPPING: &str = "Shopping\n[x] eggs\n[ ] bread\n";

fn milk() -> Value {
    json!({ "id": "Shopping", "content": "milk" })
}

fn add(world: &World, id: &str, source: &str) {
    world
        .store
        .add(id, "Elsewhere", testing::now().timestamp(), source)
        .unwrap();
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
fn a_shortcut_that_does_nothing_or_hangs_is_noticed() {
    for switch in ["refusesShortcut", "userIsAway"] {
        let (mut world, notes) = with_shortcut(&[SHOPPING], "26.0");
        world.library = notes.impatient(&world);
        notes.set("/shortcuts/0/isAllowed", false);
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
    for system in &SYSTEMS[1..] {
        let (world, notes) = with_shortcut(&[SHOPPING], system);
        assert_eq!(
            world.call("append-note", milk())["became"],
            "checklist items (1)"
        );
        assert_eq!(
            world.append("Shopping", "## Drinks\n- [x] tea")["became"],
            "checklist items (1), ticks (1), headings (1)"
        );
        assert!(
            world
                .content("Shopping")
                .ends_with("- [x] eggs\n- [ ] bread\n- [ ] milk\n\n## Drinks\n- [x] tea")
        );
        assert_eq!(notes.changes(), ["append", "append"]);
    }
}

#[test]
fn text_stays_text_after_a_checklist_or_a_table() {
    let (world, _) = with_shortcut(&[SHOPPING, "Budget\n| a | b |"], "26.0");
    for (id, text) in [("Shopping", "ask *Sam*"), ("Budget", "| c | d |")] {
        let added = world.call(
            "append-note",
            json!({ "id": id, "content": text, "format": "text" }),
        );
        assert_eq!(added["became"], "text");
        assert!(world.body(id).to_text().ends_with(&format!("\n{text}\n")));
    }
}

#[test]
fn styling_that_no_script_keeps_is_left_alone_on_every_system() {
    for system in SYSTEMS {
        let (world, notes) = with_shortcut(&["Styled\n^ centred\n> said"], system);
        let added = world.append("Styled", "more");
        assert_eq!(notes.changes(), ["append"]);
        assert!(
            world.body("Styled").has_other_styling && world.content("Styled").contains("> said")
        );
        assert!(added["cannotUndo"] == true && warns(&added, "cannot be undone"));
        let error = world.refusal("restore-note", json!({ "backup": added["backup"] }));
        assert_eq!(error.code, Code::WouldLoseContent);
    }
}

#[test]
fn an_append_shows_before_notes_saves_it() {
    let (world, notes) = with_shortcut(&[SHOPPING], "26.0");
    notes.set("delay", Value::Null);
    assert!(warns(&world.call("append-note", milk()), "yet to save"));
    assert!(world.content("Shopping").ends_with("- [ ] milk"));
}

#[test]
fn what_the_system_does_not_make_is_named() {
    let (world, _) = with_shortcut(&[SHOPPING], "15.6");
    let added = world.append("Shopping", "- [x] tea");
    assert!(
        warns(&added, "did not make its checklist items (1), ticks (1)"),
        "{added}"
    );
    assert!(world.content("Shopping").ends_with("\n\\- [x] tea"));
}

#[test]
fn a_new_note_gets_a_real_checklist_in_the_folder_that_was_named() {
    for system in &SYSTEMS[1..] {
        let (world, notes) = with_shortcut(&[], system);
        world.store.folder("Lists").unwrap();
        let content = "## Pack\n- [x] socks\n\n| a | b |\n| --- | --- |\n| 1 | 2 |";
        let made = world.call(
            "create-note",
            json!({ "title": "Trip", "folder": "Lists", "content": content }),
        );
        assert_eq!(made["folder"], "Lists");
        assert_eq!(
            made["became"],
            "checklist items (1), ticks (1), headings (1), tables (1)"
        );
        assert_eq!(
            world.content(made["id"].clone()),
            format!("# Trip\n{content}")
        );
        assert_eq!(notes.changes(), ["shortcut create", "move"]);
    }
}

#[test]
fn create_makes_a_missing_note_once() {
    let (world, _) = world(&[]);
    let add = |line| {
        world.call(
            "append-note",
            json!({ "title": "Log", "content": line, "create": true }),
        )
    };
    assert_eq!(add("one")["isNew"], true);
    let second = add("two");
    assert!(second["isNew"].is_null());
    assert_eq!(world.content(second["id"].clone()), "# Log\none\ntwo");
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
fn notes_of_one_title_are_told_apart_by_a_phrase() {
    for finds in ["parts", "words", "fuzzy"] {
        let (world, notes) = with_shortcut(&[SHOPPING], "26.0");
        notes.set("finds", finds);
        add(&world, "twin", "Shopping\n[ ] bread\n[ ] tinned plums, two");
        add(&world, "longer", "Old shopping\nbread");
        world.append("Shopping", "milk");
        world.append("twin", "tea");
        assert!(world.content("Shopping").ends_with("bread\n- [ ] milk"));
        assert!(world.content("twin").ends_with("two\n- [ ] tea"));
        assert_eq!(notes.changes(), ["append", "append"]);
    }
}

#[test]
fn the_shortcut_is_not_run_for_a_note_that_it_could_mistake() {
    let (world, notes) = with_shortcut(&[SHOPPING], "26.0");
    add(&world, "twin", "shopping\nbread and eggs");
    let error = world.refusal("append-note", milk());
    assert!(
        error.code == Code::WouldLoseContent && error.next_step.contains("cannot tell"),
        "{error}"
    );
    assert_eq!(notes.changes(), NONE);
}

#[test]
fn its_own_guard_lets_no_action_reach_the_picker_or_another_note() {
    let (world, notes) = with_shortcut(&[SHOPPING, "Shopping list\neggs and ham"], "26.0");
    let shortcut = notes.state()["shortcuts"][0]["name"].take();
    let run = |name: &str, phrase: Option<&str>| {
        let note = Pick {
            name: name.into(),
            phrase: phrase.map(Into::into),
        };
        let job = Job::new(Operation::AppendText, "milk");
        world
            .library
            .app()
            .run_shortcut(shortcut.as_str().unwrap(), &note, &job)
            .unwrap()
    };
    for (name, phrase) in [
        ("Missing", None),
        ("Shopping", None),
        ("Shopping", Some("eggs")),
        ("Shopping", Some("ham")),
        ("Shopping", Some("BREAD")),
    ] {
        assert_eq!(run(name, phrase), Ran::Refused, "{name} {phrase:?}");
    }
    assert_eq!(notes.changes(), NONE);
    assert_eq!(run("Shopping", Some("bread")), Ran::Ended);
    assert_eq!(notes.changes(), ["append"]);
}

#[test]
fn without_its_guard_an_empty_find_would_change_another_note() {
    let (world, notes) = with_shortcut(&["Other", SHOPPING], "26.0");
    let mut actions = notes.state()["shortcuts"][0]["actions"].take();
    for action in actions.as_array_mut().unwrap() {
        let own = &mut action["WFWorkflowActionParameters"];
        let wanted = &own["WFConditionalActionString"];
        if *wanted == "1" || wanted.is_object() {
            (own["WFCondition"], own["WFConditionalActionString"]) = (99.into(), "".into());
        }
    }
    notes.set("/shortcuts/0/actions", actions);
    notes.set("missedFinds", 1);
    assert_eq!(
        world.refusal("append-note", milk()).code,
        Code::OutcomeUnknown
    );
    assert_eq!(notes.changes(), ["picker", "append"]);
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
    assert!(world.content("Shopping").ends_with("- [ ] milk"));
    assert!(warns(&world.append("Essay", "three"), "added as text"));
}
