use super::*;

fn library() -> World {
    let world = World::new();
    for number in 0..12 {
        let id = format!("3F2504E0-4F89-11D3-9A0C-0305E82C33{number:02}");
        let body = format!(
            "Today we walked along the river with Maria Rossi, and talked about plan {number}. "
        )
        .repeat(6);
        let written = "2024-01-01T12:00Z".parse().unwrap();
        world
            .store
            .add(&id, "Notes", written, &format!("Walk {number}\n{body}"))
            .unwrap();
    }
    world.indexed()
}

fn listings() -> [(&'static str, Value, &'static str); 5] {
    [
        ("search-notes", json!({ "query": "river" }), "results"),
        ("find-notes", json!({ "query": "river" }), "results"),
        ("list-notes", json!({}), "notes"),
        ("related-notes", json!({ "title": "Walk 1" }), "results"),
        (
            "entity-notes",
            json!({ "entity": "Maria Rossi" }),
            "results",
        ),
    ]
}

fn rows_at(world: &World, tool: &str, mut arguments: Value, list: &str, detail: &str) -> Value {
    arguments["detail"] = detail.into();
    world.call(tool, arguments)[list].take()
}

#[test]
fn brief_has_the_same_notes_in_under_half_the_bytes() {
    let world = library();
    for (tool, arguments, list) in listings() {
        let [brief, normal] = ["brief", "normal"]
            .map(|detail| rows_at(&world, tool, arguments.clone(), list, detail));
        assert_eq!(field(&brief, "id"), field(&normal, "id"));
        assert!(
            brief.to_string().len() * 2 < normal.to_string().len(),
            "{tool}: {brief}\n{normal}"
        );
    }
}

#[test]
fn full_has_what_get_note_gives() {
    let world = library();
    for (tool, arguments, list) in listings() {
        let first = rows_at(&world, tool, arguments, list, "full")[0].take();
        let note = world.call("get-note", json!({ "id": first["id"] }));
        assert_eq!(
            (&first["content"], &first["revision"]),
            (&note["content"], &note["revision"]),
            "{tool}"
        );
    }
}

#[test]
fn long_notes_share_what_short_ones_leave_of_a_result() {
    let long = |title: &str| format!("{title}\n{}", "A line of the long note.\n".repeat(2000));
    let world = World::with(&[&long("A"), &long("B"), "C\nshort"]);
    for (tool, arguments) in [
        ("list-notes", json!({ "detail": "full" })),
        ("get-note", json!({ "ids": ["A", "B", "C"] })),
    ] {
        let result = world.call(tool, arguments);
        assert!(
            (20_000..28_000).contains(&result.to_string().len()),
            "{}",
            result.to_string().len()
        );
        let notes = &result["notes"];
        assert_eq!(notes[2]["content"], "# C\nshort");
        let next = world.call(
            "get-note",
            json!({ "id": "A", "cursor": notes[0]["nextCursor"] }),
        );
        assert!(next["content"].as_str().unwrap().starts_with("A line"));
    }
}

#[test]
fn one_bad_id_does_not_stop_the_others() {
    let world = World::with(&["A\none"]);
    let read = world.call("get-note", json!({ "ids": ["Nope", "A"] }));
    assert_eq!(field(&read["notes"], "content"), ["# A\none"]);
    assert!(read["warnings"][0].as_str().unwrap().starts_with("Nope: "));
}

#[test]
fn more_than_twenty_ids_are_refused() {
    let error = World::new()
        .try_call("get-note", json!({ "ids": vec!["A"; 21] }))
        .unwrap_err();
    assert_eq!(error.next_step, "Pass up to 20 at a time.");
}

/// Sixty notes that every listing finds.
fn many(body: &str) -> World {
    let world = World::new();
    for number in 0..60 {
        let source = format!("Walk {number}\nBy the river with Maria Rossi. #walks\n{body}");
        world.add("Notes", "2024-01-01", &source);
    }
    world.indexed()
}

#[test]
fn a_large_limit_gives_fewer_notes_each_with_content() {
    let world = many(&"We went on and on. ".repeat(70));
    for (tool, mut arguments, list) in listings() {
        arguments["detail"] = "full".into();
        arguments["limit"] = 100.into();
        if tool == "search-notes" {
            arguments["mode"] = "keyword".into();
        }
        let mut ids = Vec::new();
        let last = loop {
            let result = world.call(tool, arguments.clone());
            assert!(result.to_string().len() <= 28_000, "{tool}");
            let contents = field(&result[list], "content");
            assert!(contents.iter().all(|content| content.len() > 500), "{tool}");
            ids.extend(field(&result[list], "id"));
            if result["nextCursor"].is_null() {
                break result;
            }
            arguments["cursor"] = result["nextCursor"].clone();
        };
        if tool == "related-notes" {
            assert!(
                last["warnings"]
                    .to_string()
                    .contains("fit with their content")
            );
        } else {
            assert!(
                ids.len() == 60 && ids.iter().all_unique(),
                "{tool}: {ids:?}"
            );
        }
    }
}

#[test]
fn content_with_many_escapes_keeps_to_the_budget() {
    for (lines, is_whole) in [(40, true), (400, false)] {
        let world = World::new();
        for number in 0..100 {
            world.add(
                "Notes",
                "2024-01-01",
                &format!("List {number}\n{}", "\"a\"\n".repeat(lines)),
            );
        }
        let result = world.call("list-notes", json!({ "detail": "full", "limit": 100 }));
        let bytes = result.to_string().len();
        assert!((20_000..=28_000).contains(&bytes), "{bytes}");
        assert_eq!(result["notes"][0]["nextCursor"].is_null(), is_whole);
    }
}

#[test]
fn the_smallest_budget_still_gives_a_note_with_content() {
    let mut world = World::with(&["A\none", "B\ntwo"]);
    world.configure("result_bytes = 1000");
    world.restart();
    let result = world.call("list-notes", json!({ "detail": "full", "limit": 100 }));
    assert_eq!(field(&result["notes"], "content"), ["# A\none"]);
    assert_eq!(result["nextCursor"], "1");
}
