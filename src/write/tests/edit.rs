//! Editing in place.

use serde_json::{Value, json};

use super::{NONE, warns, world};
use crate::app::stand_in::StandIn;
use crate::base::error::Code;
use crate::library::backups::Backup;

fn edit(id: &str, find: &str, replace: &str) -> Value {
    json!({ "id": id, "edits": [{ "find": find, "replace": replace }] })
}

#[test]
fn edits_are_made_together_and_shown_as_a_diff() {
    let (world, notes) = world(&["Plan\none\n* two\nthree"]);
    let edits = json!([{ "find": "three", "replace": "3" }, { "find": "one\n", "replace": "" }]);
    let changed = world.call("edit-note", json!({ "title": "plan", "edits": edits }));
    assert_eq!(StandIn::text_of(&notes.newest()), "Plan\ntwo\n3");
    assert_eq!(changed["diff"], "- one\n- three\n+ 3\n");
    assert!(changed["backup"].is_string());
}

#[test]
fn a_find_must_occur_exactly_once() {
    let (world, notes) = world(&["Plan\nCall the dentist on Monday\nbanana\nMonday is free"]);
    for (find, code, shown) in [
        (
            "call the dentst",
            Code::NotFound,
            "Call the dentist on Monday",
        ),
        ("Monday", Code::Ambiguous, "is free"),
        ("ana", Code::Ambiguous, "banana"),
        ("", Code::InvalidArgument, "append-note"),
    ] {
        let edits =
            json!([{ "find": "free", "replace": "busy" }, { "find": find, "replace": "x" }]);
        let error = world.refusal("edit-note", json!({ "id": "Plan", "edits": edits }));
        assert!(
            error.code == code && error.next_step.contains(shown),
            "{error}"
        );
    }
    assert_eq!(notes.changes(), NONE);
}

#[test]
fn typed_stars_and_underscores_stay_in_an_edited_line() {
    for (find, replace, wanted) in [
        ("= 24", "= 25", "2*3*4 = 25 in __init__ and a_b"),
        ("2*3*4", "5*6*7", "5*6*7 = 24 in __init__ and a_b"),
    ] {
        let mut world = crate::testing::World::with(&["Sums\nplaceholder"]);
        let notes = StandIn::of(&mut world);
        let typed = json!({ "title": "Typed", "content": "2*3*4 = 24 in __init__ and a_b", "format": "text" });
        let id = world.call("create-note", typed)["id"].take();
        world.call("edit-note", edit(id.as_str().unwrap(), find, replace));
        assert_eq!(
            StandIn::text_of(&notes.newest()),
            format!("Typed\n{wanted}")
        );
    }
}

#[test]
fn headings_keep_their_sizes_through_any_number_of_rewrites() {
    let (world, notes) = world(&["Plan\n## Part\n### Detail\nstep 0"]);
    for step in 0..2 {
        let changed = world.call(
            "edit-note",
            edit(
                "Plan",
                &format!("step {step}"),
                &format!("step {}", step + 1),
            ),
        );
        assert_eq!(warns(&changed, "headings"), step == 0, "{changed}");
        notes.save();
    }
    assert_eq!(
        world.note("Plan")["content"],
        "# Plan\n## Part\n### Detail\nstep 2"
    );
}

#[test]
fn a_dry_run_gives_the_diff_and_the_losses_and_changes_nothing() {
    let (world, notes) = world(&["Jobs\n[x] sweep\nold"]);
    let mut by_edit = edit("Jobs", "old", "new");
    by_edit["dryRun"] = true.into();
    let by_update = json!({ "id": "Jobs", "revision": world.note("Jobs")["revision"], "content": "new", "dryRun": true });
    for (tool, arguments) in [("edit-note", by_edit), ("update-note", by_update)] {
        let tried = world.call(tool, arguments);
        assert!(tried["diff"].as_str().unwrap().contains("+ new"), "{tried}");
        assert_eq!(
            tried["losses"],
            json!(["checklist items (1, of which 1 ticked)"])
        );
        assert!(warns(&tried, "refused"));
    }
    assert_eq!(
        world.refusal("edit-note", edit("Jobs", "old", "new")).code,
        Code::WouldLoseContent
    );
    assert_eq!(notes.changes(), NONE);
    assert!(Backup::all(&world.library).unwrap().is_empty());
}

#[test]
fn an_old_revision_is_a_conflict() {
    let (world, _) = world(&["Plan\nold"]);
    let mut arguments = edit("Plan", "old", "new");
    arguments["revision"] = world.note("Plan")["revision"].take();
    world.store.rewrite("Plan", "Plan\nold\nmore").unwrap();
    assert_eq!(world.refusal("edit-note", arguments).code, Code::Conflict);
}
