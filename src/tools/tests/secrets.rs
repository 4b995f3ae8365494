//! What an assistant gets of passwords and codes.

use super::*;
use crate::app::stand_in::StandIn;

const PASSWORD: &str = "pebbleTram62";

fn with_secrets(setting: &str) -> World {
    let world = World::new();
    for (id, source) in [
        ("wifi", "broadband\n70 meg, wifi password pebbleTram62"),
        ("gate", "5190#\nside gate"),
        ("bike", "bike\nlock code 8264, frame is 54cm"),
        ("sofa", "sofa\nwe paid 8264 kronor for it"),
        (
            "copy",
            "for the lodger\ntell her pebbleTram62 and where the bins go",
        ),
    ] {
        world
            .store
            .add(id, "Notes", crate::testing::now().timestamp(), source)
            .unwrap();
    }
    world.configure(setting);
    let mut world = world.indexed();
    world.restart();
    world
}

#[test]
fn a_list_has_masks_and_says_where_the_values_are() {
    let world = with_secrets("");
    let found = world.search("broadband speed");
    assert_eq!(
        found["results"][0]["snippet"],
        "70 meg, wifi password [secret]"
    );
    assert!(found["warnings"].to_string().contains("get-note"));
    let gate = &world.search("side gate")["results"][0];
    assert_eq!(gate["title"], "[secret]");
    assert!(
        gate["citation"]
            .as_str()
            .unwrap()
            .starts_with("[[secret]](")
    );
    let whole = world
        .call("list-notes", json!({ "detail": "full" }))
        .to_string();
    assert!(
        !whole.contains(PASSWORD) && !whole.contains("5190"),
        "{whole}"
    );
}

#[test]
fn one_notes_pin_does_not_hide_anothers_price() {
    let found = with_secrets("").search("what did the sofa cost");
    assert_eq!(found["results"][0]["snippet"], "we paid 8264 kronor for it");
}

#[test]
fn a_secret_still_finds_its_note_and_get_note_gives_it() {
    let world = with_secrets("");
    assert_eq!(world.search("5190")["results"][0]["id"], "gate");
    let one = world.call("get-note", json!({ "id": "wifi" }));
    assert!(one["content"].as_str().unwrap().contains(PASSWORD) && one["warnings"].is_null());
    let several = world.call("get-note", json!({ "ids": ["gate", "bike"] }));
    assert_eq!(field(&several["notes"], "title"), ["5190#", "bike"]);
}

#[test]
fn get_note_masks_the_other_notes_that_it_names() {
    let world = with_secrets("");
    world
        .store
        .rewrite("gate", "5190#\nside gate, see [[sofa]]")
        .unwrap();
    let sofa = world.call("get-note", json!({ "id": "sofa" }));
    assert_eq!(field(&sofa["backlinks"], "title"), ["[secret]"]);
}

#[test]
fn a_note_is_masked_before_it_is_embedded_and_before_it_is_indexed() {
    let world = with_secrets("");
    world.add("Notes", "2026-01-01", "alarm code 7731\nthen press away");
    let health = world.call("index-health", json!({}));
    assert_eq!(
        field(&health["pending"]["notes"], "title"),
        ["alarm code [secret]"]
    );
    assert_eq!(world.by_keyword("alarm"), ["alarm code [secret]"]);
}

#[test]
fn show_masks_nothing() {
    let found = with_secrets("secrets = 'Show'").search("broadband speed");
    assert!(
        found["results"][0]["snippet"]
            .as_str()
            .unwrap()
            .contains(PASSWORD)
    );
}

#[test]
fn never_masks_a_whole_note_from_any_place_on() {
    let world = with_secrets("secrets = 'never'");
    let read = world.call("get-note", json!({ "id": "wifi", "format": "text" }));
    assert_eq!(read["content"], "broadband\n70 meg, wifi password [secret]");
    for offset in 0..44 {
        let arguments = json!({ "id": "wifi", "format": "text", "cursor": offset.to_string() });
        let content = world.call("get-note", arguments)["content"].to_string();
        assert!(!content.contains('2'), "{content}");
    }
}

#[test]
fn with_never_no_answer_depends_on_the_secret() {
    let calls = |guess: &str| {
        [
            ("search-notes", json!({ "query": guess, "explain": true })),
            (
                "search-notes",
                json!({ "query": format!("gate -{guess} title:{guess}") }),
            ),
            ("search-notes", json!({ "query": "gate", "also": [guess] })),
            (
                "search-notes",
                json!({ "query": guess[..3], "mode": "keyword" }),
            ),
            ("find-notes", json!({ "query": guess[..2] })),
            ("get-note", json!({ "title": guess })),
            ("get-note", json!({ "id": "a", "query": guess })),
            ("list-checklist-items", json!({ "query": guess })),
            ("entity-notes", json!({ "entity": guess })),
            ("synthesize", json!({ "query": guess })),
            (
                "edit-note",
                json!({ "id": "a", "edits": [{ "find": guess, "replace": "" }], "dryRun": true }),
            ),
        ]
    };
    let answers = |code: &str| {
        let mut world = World::with(&["Bread\nflour and water"]);
        let source = format!("gate code {code}\n[ ] tell Jo that the gate code is {code}");
        world
            .store
            .add("a", "Notes", crate::testing::now().timestamp(), &source)
            .unwrap();
        world.configure("secrets = 'never'");
        StandIn::of(&mut world);
        world.index();
        let last_digits = regex::Regex::new(r"(\.\d{2})\d+").unwrap();
        calls("5193").map(|(tool, arguments)| {
            let said = world.try_call(tool, arguments);
            let said = said.map_or_else(|error| error.to_string(), |result| result.to_string());
            last_digits.replace_all(&said, "$1").into_owned()
        })
    };
    for (right, wrong) in answers("5193").into_iter().zip(answers("7264")) {
        assert_eq!(right, wrong);
    }
}

#[test]
fn a_mask_is_not_stored_over_the_value_and_an_edit_beside_it_keeps_it() {
    for setting in ["", "secrets = 'never'"] {
        let mut world = World::with(&["broadband\n70 meg, wifi password pebbleTram62"]);
        world.configure(setting);
        let notes = StandIn::of(&mut world);
        let listed = world.call("list-notes", json!({ "detail": "full" }))["notes"][0].take();
        let content = listed["content"].as_str().unwrap().replace("70", "900");
        let update =
            json!({ "id": "broadband", "revision": listed["revision"], "content": content });
        assert_eq!(
            world.try_call("update-note", update).unwrap_err().code,
            Code::WouldLoseContent
        );

        let edit = |find: &str| {
            let edits = json!([{ "find": find, "replace": "900" }]);
            world.try_call(
                "edit-note",
                json!({ "id": "broadband", "revision": listed["revision"], "edits": edits }),
            )
        };
        let missed = edit("wifi password [secret]").unwrap_err().to_string();
        assert!(
            missed.contains("password [secret]") && !missed.contains("pebble"),
            "{missed}"
        );
        let diff = edit("70").unwrap()["diff"].take();
        assert_eq!(
            diff,
            "- 70 meg, wifi password [secret]\n+ 900 meg, wifi password [secret]\n"
        );
        assert!(StandIn::text_of(&notes.newest()).contains("900 meg, wifi password pebbleTram62"));
    }
}

#[test]
fn a_diff_masks_the_secret_that_it_removes() {
    let mut world = World::with(&["broadband\nwifi password pebbleTram62\nends in May"]);
    StandIn::of(&mut world);
    let edits = json!([{ "find": "wifi password pebbleTram62\n", "replace": "" }]);
    let changed = world.call("edit-note", json!({ "id": "broadband", "edits": edits }));
    assert_eq!(changed["diff"], "- wifi password [secret]\n");
}

#[test]
fn the_log_has_ids_and_no_text_and_a_ceiling_and_goes_with_a_purge() {
    let mut world = World::new();
    world
        .store
        .add(
            "n1",
            "Notes",
            crate::testing::now().timestamp(),
            "Bread\nflour",
        )
        .unwrap();
    StandIn::of(&mut world);
    world.search("flour");
    world.call("list-folders", json!({}));
    let appended = world.call("append-note", json!({ "id": "n1", "content": "salt" }));
    let log = world.library.log();
    let told = log.iter().map(|entry| {
        (
            &*entry.client,
            &*entry.tool,
            entry.notes.concat(),
            entry.changed,
        )
    });
    let wanted = [
        ("tests", "search-notes", "n1".into(), false),
        ("tests", "append-note", "n1".into(), true),
    ];
    assert_eq!(told.collect_vec(), wanted);
    assert_eq!(json!(log[1].backups), json!([appended["backup"]]));
    let text = fs::read_to_string(world.path("data/log.jsonl")).unwrap();
    assert!(
        ["Bread", "flour", "salt"]
            .iter()
            .all(|word| !text.contains(word))
    );

    (0..3000).for_each(|_| world.library.record(&log[0]).unwrap());
    assert!((100..1500).contains(&world.library.log().len()));
    world.library.purge(false).unwrap();
    assert!(world.library.log().is_empty());
}
