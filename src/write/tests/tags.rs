//! Tags and pins.

use serde_json::json;

use super::{NONE, first_error_code, with_shortcut};
use crate::base::error::Code;
use crate::testing::field;
use crate::write::tagged::native_tags;

#[test]
fn tags_and_pins_are_native_and_are_undone() {
    let (world, notes) = with_shortcut(&["Scan\n@file\n{#old}", "Bare", "Done\n{#Trip}"], "26.0");
    world
        .store
        .attach("Scan", "file", "public.png", "a.png")
        .unwrap();
    world.store.set("Done", &[("ZISPINNED", &1)]).unwrap();
    let call = json!({ "ids": ["Scan", "Bare", "Done", "Missing"], "add": ["#trip", "TRIP"], "remove": ["OLD"], "pinned": true });
    let result = world.call("tag-notes", call);
    assert_eq!(
        field(&result["results"], "outcome"),
        ["changed", "changed", "unchanged", "failed"]
    );
    for id in ["Scan", "Bare"] {
        assert_eq!(native_tags(&world.body(id).blocks), ["trip"]);
        assert_eq!(world.note(id)["pinned"], true);
    }

    world.call(
        "restore-note",
        json!({ "backup": result["results"][1]["backup"] }),
    );
    assert!(world.content("Bare") == "# Bare" && world.note("Bare")["pinned"].is_null());
    assert_eq!(world.undo(2)["failed"], 0);
    assert_eq!(native_tags(&world.body("Scan").blocks), ["old"]);
    assert!(world.note("Scan")["pinned"].is_null() && world.note("Bare")["pinned"].is_null());
    assert_eq!(world.note("Done")["pinned"], true);
    assert!(!notes.changes().contains(&"rewrite".into()));
}

#[test]
fn what_cannot_be_done_is_refused_before_any_change() {
    let (world, notes) = with_shortcut(&["A\nwords #typed"], "26.0");
    for more in [
        json!({}),
        json!({ "add": ["two words"] }),
        json!({ "add": ["2027"] }),
        json!({ "add": ["a"], "remove": ["A"] }),
    ] {
        let mut call = more;
        call["ids"] = json!(["A"]);
        assert_eq!(world.refusal("tag-notes", call).code, Code::InvalidArgument);
    }
    let typed = world.call("tag-notes", json!({ "ids": ["A"], "remove": ["typed"] }));
    assert_eq!(first_error_code(&typed), "invalid_argument");
    assert_eq!(notes.changes(), NONE);

    let (world, _) = with_shortcut(&["A"], "15.6");
    let error = world.refusal("tag-notes", json!({ "ids": ["A"], "pinned": true }));
    assert!(error.code == Code::AppUnavailable && error.cause.contains("pins"));
}

#[test]
fn a_tag_that_does_not_arrive_is_not_reported_as_made() {
    let (world, notes) = with_shortcut(&["A"], "26.0");
    notes.set("ignores", json!(["tag"]));
    let result = world.call("tag-notes", json!({ "ids": ["A"], "add": ["x"] }));
    assert_eq!(first_error_code(&result), "outcome_unknown");
}

#[test]
fn an_undo_does_not_pass_over_a_change_whose_note_is_now_hidden() {
    let (world, _) = with_shortcut(&["Diary", "Plan"], "26.0");
    world.append("Plan", "kept");
    assert_eq!(
        world.call("tag-notes", json!({ "ids": ["Diary"], "add": ["noai"] }))["failed"],
        0
    );
    let undone = world.undo(1);
    assert!(
        undone["failed"] == 1 && !undone.to_string().contains("Diary"),
        "{undone}"
    );
    assert_eq!(world.content("Plan"), "# Plan\nkept");
}
