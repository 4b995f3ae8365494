//! Editing in place.

use serde_json::json;

use super::{NONE, edit, warns, world};
use crate::app::stand_in::StandIn;
use crate::base::error::Code;
use crate::library::backups::Backup;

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
fn real_headings_go_only_when_accepted_and_then_keep_their_sizes() {
    let (world, notes) = world(&["Plan\n## Part\n### Detail\nstep 0"]);
    let mut first = edit("Plan", "step 0", "step 1");
    assert!(
        world
            .refusal("edit-note", first.clone())
            .cause
            .contains("heading styles")
    );
    first["allowLoss"] = true.into();
    assert_eq!(world.call("edit-note", first)["cannotUndo"], true);
    notes.save();
    assert!(world.call("edit-note", edit("Plan", "step 1", "step 2"))["warnings"].is_null());
    notes.save();
    assert_eq!(world.content("Plan"), "# Plan\n## Part\n### Detail\nstep 2");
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
