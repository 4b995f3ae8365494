//! Replacing a note's content or title.

use serde_json::{Value, json};

use super::{NONE, warns, world};
use crate::app::stand_in::StandIn;
use crate::testing::World;

const LONG: &str = "A long first line that is content";

/// One note, whose title is only the start of its first line.
fn world_with_cut_title(source: &str) -> (World, StandIn) {
    let (world, notes) = world(&[source]);
    world
        .store
        .set(LONG, &[("ZTITLE1", &"A long first…")])
        .unwrap();
    (world, notes)
}

#[test]
fn an_update_keeps_one_title() {
    let (world, notes) = world(&["T\nold"]);
    world.call(
        "update-note",
        json!({ "id": "T", "revision": world.note("T")["revision"], "content": "# T\nnew" }),
    );
    assert_eq!(StandIn::text_of(&notes.newest()), "T\nnew");
}

#[test]
fn a_rename_keeps_a_long_first_line() {
    let (world, notes) = world_with_cut_title(LONG);
    world.call(
        "update-note",
        json!({ "id": LONG, "revision": world.note(LONG)["revision"], "newTitle": "Short" }),
    );
    assert_eq!(StandIn::text_of(&notes.newest()), format!("Short\n{LONG}"));
}

#[test]
fn new_content_goes_below_a_long_first_line() {
    let (world, notes) = world_with_cut_title(&format!("{LONG}\nold"));
    world.call(
        "update-note",
        json!({ "id": LONG, "revision": world.note(LONG)["revision"], "content": "new" }),
    );
    assert_eq!(StandIn::text_of(&notes.newest()), format!("{LONG}\nnew"));
}

#[test]
fn lines_that_come_back_unchanged_stay_as_they_were() {
    let typed = "Sums\n2*3*4 or ~~5~~\n\\\\nas\\share `x`\n\tindented &amp; <b>\n===\n[task](things:///show?id=1)\nold";
    for format in ["markdown", "text"] {
        let (world, notes) = world(&[typed]);
        let read = world.call("get-note", json!({ "id": "Sums", "format": format }));
        let content = read["content"].as_str().unwrap().replace("old", "new");
        let update = json!({ "id": "Sums", "revision": read["revision"], "content": content, "format": format });
        assert!(world.call("update-note", update)["warnings"].is_null());
        assert_eq!(
            StandIn::text_of(&notes.newest()),
            typed
                .replace("old", "new")
                .replace("[task](things:///show?id=1)", "task")
        );
        assert!(
            notes.newest()["html"]
                .as_str()
                .unwrap()
                .contains("things:///show?id=1")
        );
    }
}

#[test]
fn an_update_names_the_links_that_it_drops() {
    let (world, _) = world(&["Sums\n[task](things:///show?id=1)\nold"]);
    let update = |content: &str| {
        let revision = world.note("Sums")["revision"].take();
        world.call(
            "update-note",
            json!({ "id": "Sums", "revision": revision, "content": content }),
        )
    };
    assert!(update("[task](things:///show?id=1)\nnew")["warnings"].is_null());
    assert!(warns(&update("none"), "no longer links to: things:"));
}

#[test]
fn one_page_of_a_long_note_does_not_replace_it() {
    let (world, notes) = world(&[&format!("Long\n{}", "a line of words\n".repeat(2000))]);
    let update =
        |page: &Value| json!({ "id": "Long", "revision": page["revision"], "content": "x" });
    let first = world.note("Long");
    assert!(
        world
            .refusal("update-note", update(&first))
            .next_step
            .contains("last page")
    );
    assert_eq!(notes.changes(), NONE);
    world.call(
        "update-note",
        update(&world.call(
            "get-note",
            json!({ "id": "Long", "cursor": first["nextCursor"] }),
        )),
    );
}

#[test]
fn a_first_line_stays_unless_the_new_title_holds_it_or_it_is_dropped() {
    for (more, wanted) in [
        (
            json!({ "newTitle": "Gate code" }),
            "Gate code\n4471#\nback gate",
        ),
        (
            json!({ "newTitle": "Gate 14471#" }),
            "Gate 14471#\n4471#\nback gate",
        ),
        (
            json!({ "newTitle": "Gate code", "content": "side" }),
            "Gate code\nside",
        ),
        (
            json!({ "newTitle": "Gate: 4471#" }),
            "Gate: 4471#\nback gate",
        ),
        (
            json!({ "newTitle": "Gate", "dropOldTitle": true }),
            "Gate\nback gate",
        ),
    ] {
        let (world, notes) = world(&["4471#\nback gate"]);
        let mut update = more;
        update["id"] = "4471#".into();
        update["revision"] = world.note("4471#")["revision"].take();
        world.call("update-note", update);
        assert_eq!(StandIn::text_of(&notes.newest()), wanted);
    }
}

#[test]
fn with_never_a_new_title_cannot_confirm_a_guess_at_the_old_one() {
    let mut world = World::with(&["gate code 5193\nback gate"]);
    world.configure("secrets = 'never'");
    let notes = StandIn::of(&mut world);
    let id = "gate code 5193";
    let rename = json!({ "id": id, "revision": world.note(id)["revision"], "newTitle": "Old gate code 5193" });
    world.call("update-note", rename);
    assert_eq!(
        StandIn::text_of(&notes.newest()),
        "Old gate code 5193\ngate code 5193\nback gate"
    );
}
