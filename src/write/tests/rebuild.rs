//! Editing notes with tags, checklists and tables, by way of a spare copy.

use serde_json::{Value, json};

use super::{NONE, SYSTEMS, edit, warns, with_shortcut, world};
use crate::app::stand_in::StandIn;
use crate::base::error::Code;
use crate::note::Role;
use crate::testing::{World, field};

const TRIP: &str = "Trip\nWe leave early\n[x] pack\n[ ] book **train**\n  [ ] seats\n| Item | Euros |\n| Rent | 900 |\n- dash\n* dot\n{#travel} {#2027-plans}";

fn tick() -> Value {
    edit("Trip", "- [ ] book", "- [x] book")
}

#[test]
fn items_and_cells_change_and_all_else_stays() {
    for system in &SYSTEMS[1..] {
        let (world, _) = with_shortcut(&[TRIP], system);
        let (first, mut wanted) = (world.body("Trip").blocks, world.content("Trip"));
        for (find, replace) in [
            ("- [ ] book", "- [x] book"),
            ("seats", "window seats"),
            ("900 |", "950 |\n| Gym | 40 |"),
            ("- dash", "- dashes"),
        ] {
            let changed = world.call("edit-note", edit("Trip", find, replace));
            assert!(
                !warns(&changed, "moved")
                    && !warns(&changed, "lost")
                    && changed["cannotUndo"].is_null(),
                "{changed}"
            );
            wanted = wanted.replace(find, replace);
            assert_eq!(world.content("Trip"), wanted);
        }
        assert_eq!(world.undo(4)["failed"], 0);
        assert_eq!(world.body("Trip").blocks, first);
        assert_eq!(world.titles(), ["Trip"]);
        let left = world.call(
            "find-notes",
            json!({ "query": "leave early", "trashed": true }),
        );
        assert_eq!(left["total"], 0);
    }
}

#[test]
fn a_tag_that_moves_is_named_and_its_word_stays() {
    let (world, _) = with_shortcut(&["Jobs\nbuy {#milk} today\n{#home} {#old}"], "26.0");
    let changed = world.call("edit-note", edit("Jobs", "#old", "#new"));
    assert!(warns(&changed, "have moved") && warns(&changed, "#milk") && !warns(&changed, "#home"));
    assert_eq!(
        world.content("Jobs"),
        "# Jobs\nbuy #milk today\n#milk #home #new"
    );
    assert_eq!(
        world
            .body("Jobs")
            .spans()
            .filter(|span| span.role == Role::Tag)
            .count(),
        3
    );
}

#[test]
fn pipes_after_a_table_are_a_row_or_a_refusal() {
    let budget = "Budget\n| Item | Euros |\n| Rent | 900 |\n{#money}";
    let row = json!({ "id": "Budget", "content": "| Gym | 40 |" });
    let (world, _) = with_shortcut(&[budget], "26.0");
    let before = world.content("Budget");
    let added = world.call("append-note", row.clone());
    assert_eq!(world.body("Budget").tables()[0].strings()[2], ["Gym", "40"]);
    world.call("restore-note", json!({ "backup": added["backup"] }));
    assert_eq!(world.content("Budget"), before);

    let (world, notes) = with_shortcut(&[budget], "15.6");
    assert_eq!(
        world.refusal("append-note", row).code,
        Code::WouldLoseContent
    );
    assert_eq!(notes.changes(), NONE);
}

#[test]
fn a_divider_is_shown_and_kept() {
    let (world, _) = with_shortcut(&["Log\nmorning"], "27.0");
    assert_eq!(world.append("Log", "---\nnoon")["became"], "dividers (1)");
    world.call("edit-note", edit("Log", "noon", "evening"));
    assert_eq!(world.content("Log"), "# Log\nmorning\n\n---\n\nevening");
    let html = world.call("get-note", json!({ "id": "Log", "format": "html" }));
    assert!(
        html["content"]
            .as_str()
            .unwrap()
            .contains("<hr>\n<div>evening")
    );
}

#[test]
fn a_shared_note_or_one_with_attachments_is_never_cleared() {
    let mut world = World::with(&["Ours\n[ ] a", "Filed\n[ ] a\n@file"]);
    world
        .store
        .attach("Filed", "file", "public.png", "a.png")
        .unwrap();
    world
        .store
        .set("Ours", &[("ZSERVERSHAREDATA", &vec![1_u8])])
        .unwrap();
    world.configure("write_folders = ['Notes']");
    let notes = StandIn::of(&mut world);
    notes.add_shortcut(&world, "27.0");
    for id in ["Ours", "Filed"] {
        let error = world.refusal("edit-note", edit(id, "[ ]", "[x]"));
        assert!(
            error.code == Code::WouldLoseContent && error.next_step.contains("never cleared"),
            "{error}"
        );
    }
    assert_eq!(notes.changes(), NONE);
}

#[test]
fn the_real_note_is_not_touched_if_the_copy_comes_out_wrong() {
    for (switch, value) in [
        ("ticksStayText", json!(true)),
        ("ignores", json!(["tag"])),
        ("delay", Value::Null),
    ] {
        let (world, notes) = with_shortcut(&[TRIP], "27.0");
        notes.set(switch, value);
        assert!(
            world
                .refusal("edit-note", tick())
                .cause
                .starts_with("Nothing was changed")
        );
        notes.save();
        assert_eq!(notes.state()["notes"][0]["edits"], 0);
        assert_eq!(world.titles(), ["Trip"]);
        assert_eq!(world.undo(1)["results"], json!([]));
    }
}

#[test]
fn a_note_that_is_typed_in_meanwhile_is_not_cleared() {
    let (world, notes) = with_shortcut(&[TRIP], "26.0");
    notes.set("typesMeanwhile", true);
    assert_eq!(world.refusal("edit-note", tick()).code, Code::Conflict);
    assert_eq!(notes.state()["notes"][0]["edits"], 0);
    assert_eq!(world.titles(), ["Trip"]);
}

#[test]
fn a_note_that_find_misses_for_a_moment_is_looked_for_again() {
    let (world, notes) = with_shortcut(&[TRIP], "26.0");
    notes.set("missedFinds", 2);
    world.call("edit-note", tick());
    assert!(world.content("Trip").contains("- [x] book"));
}

#[test]
fn a_failure_at_any_run_leaves_the_whole_content_and_says_where() {
    // The copy takes four runs, and the real note four more.
    for runs in 4..8 {
        let (world, notes) = with_shortcut(&[TRIP], "26.0");
        let before = world.content("Trip");
        notes.set("runsLeft", runs);
        let error = world.refusal("edit-note", tick());
        let spare = world.titles().remove(0);
        assert!(
            error.code == Code::OutcomeUnknown && error.cause.contains(&spare),
            "{error}"
        );
        let copy = world.call("get-note", json!({ "title": spare }))["content"].take();
        assert!(
            copy.as_str()
                .unwrap()
                .ends_with(&before.replace("[ ] book", "[x] book"))
        );
        assert!(world.call("doctor", json!({})).to_string().contains(&spare));
        assert!(
            world
                .refusal("append-note", json!({ "id": "Trip", "content": "x" }))
                .cause
                .contains(&spare)
        );

        notes.set("runsLeft", Value::Null);
        notes.type_line("Trip", "typed");
        if runs % 2 == 0 {
            assert_eq!(world.undo(1)["failed"], 0);
        } else {
            let backup = error.next_step.split([' ', ',']).nth(4).unwrap();
            world.call("restore-note", json!({ "backup": backup }));
        }
        assert_eq!(
            world.content("Trip"),
            before.replace("\n#travel", "\ntyped\n#travel")
        );
        assert_eq!(world.titles(), ["Trip"]);
        assert_eq!(world.undo(1)["results"], json!([]));
    }
}

#[test]
fn a_table_that_notes_drops_from_a_script_is_reported() {
    let (world, notes) = world(&[]);
    notes.set("delay", 0);
    let create = || {
        world.call(
            "create-note",
            json!({ "title": "T", "content": "| a |\n| --- |\n| 1 |" }),
        )
    };
    assert!(create()["warnings"].is_null());
    notes.set("dropsScriptTables", true);
    assert!(warns(&create(), "did not make its tables"));
}

#[test]
#[ignore = "takes minutes: make check-writes"]
fn at_least_seventy_of_the_sample_s_notes_can_be_edited_and_restored() {
    for system in SYSTEMS {
        let mut world = World::new();
        crate::fixture::write_sample(&world.store).unwrap();
        let notes = StandIn::of(&mut world);
        notes.add_shortcut(&world, system);
        let listed = world.call("list-notes", json!({ "limit": 500, "detail": "brief" }));
        let ids = field(&listed["notes"], "id");
        let mut edited = Vec::new();
        for id in ids
            .iter()
            .filter(|id| world.note(id.as_str())["locked"].is_null())
        {
            let (blocks, before) = (world.body(id).blocks, world.content(id.as_str()));
            let title = before.lines().next().unwrap();
            match world.try_call(
                "edit-note",
                edit(id, &format!("{title}\n"), &format!("{title} II\n")),
            ) {
                Ok(_) => edited.push((id, blocks)),
                Err(error) => println!("{system} {title}: {}", error.cause),
            }
            assert_eq!(
                world.content(id.as_str()).replacen(" II\n", "\n", 1),
                before
            );
        }
        println!("{system}: {} notes were edited", edited.len());
        assert!(edited.len() >= 70 || system == "15.6");
        assert_eq!(world.undo(500)["failed"], 0);
        for (id, blocks) in edited {
            assert_eq!(world.body(id).blocks, blocks);
        }
    }
}
