use super::*;

fn ids(world: &World, arguments: Value) -> Vec<String> {
    field(&world.call("list-notes", arguments)["notes"], "id")
}

fn add(world: &World, id: &str, source: &str) {
    world
        .store
        .add(id, "Notes", "2024-01-01T12:00Z".parse().unwrap(), source)
        .unwrap();
}

#[test]
fn creation_dates_filter_apart_from_changes() {
    let world = World::with(&["Old"]);
    world.add("Notes", "2025-06-01", "New");
    world
        .store
        .set("Old", &[("ZMODIFICATIONDATE1", &790_000_000)])
        .unwrap();
    assert_eq!(
        ids(&world, json!({ "createdAfter": "2025-01-01" })),
        ["New"]
    );
    assert_eq!(
        ids(&world, json!({ "createdBefore": "January 2025" })),
        ["Old"]
    );
}

#[test]
fn an_unknown_tag_says_so_with_the_closest_first() {
    let world = World::with(&["A\n{#garden} {#health}"]);
    let error = world
        .try_call("list-notes", json!({ "tag": "helth" }))
        .unwrap_err();
    assert_eq!(error.code, Code::NotFound);
    assert_eq!(error.next_step, "The closest tags are: health, garden.");
}

#[test]
fn a_note_with_one_line_a_file_or_a_lock_is_not_empty() {
    let world = World::with(&[
        "48213\n\n ",
        "✓",
        "Words\nhere",
        "Picture\n@file",
        "Secret\ntext",
    ]);
    add(&world, "Blank", "");
    world
        .store
        .set("Blank", &[("ZTITLE1", &"New Note")])
        .unwrap();
    world
        .store
        .attach("Picture", "file", "public.png", "a.png")
        .unwrap();
    world.store.lock("Secret", "Locked", "").unwrap();
    assert_eq!(ids(&world, json!({ "empty": true })), ["Blank"]);
}

#[test]
fn duplicates_come_in_groups() {
    let world = World::new();
    for (id, source) in [
        ("a", "List\nMilk"),
        ("b", "Plan\nwalk"),
        ("c", "list\n\n**milk** "),
        ("d", "Plan\nwalk"),
        ("e", "Plan\nrun"),
    ] {
        add(&world, id, source);
    }
    let listed = world.call("list-notes", json!({ "duplicates": true }));
    let row = |note: &Value| format!("{}{}", note["id"].as_str().unwrap(), note["group"]);
    assert_eq!(
        listed["notes"]
            .as_array()
            .unwrap()
            .iter()
            .map(row)
            .collect_vec(),
        ["a1", "c1", "b2", "d2"]
    );
}

#[test]
fn other_ticks_or_another_picture_of_the_same_name_make_no_duplicate() {
    let world = World::new();
    add(&world, "open", "Jobs\n[ ] sweep");
    add(&world, "done", "Jobs\n[x] sweep");
    for (id, bytes) in [("one", "cat"), ("two", "dog"), ("copy", "cat")] {
        add(&world, id, &format!("Photo\n@{id}file"));
        fs::write(
            world
                .store
                .attach(id, &format!("{id}file"), "public.png", "a.png")
                .unwrap(),
            bytes,
        )
        .unwrap();
    }
    assert_eq!(ids(&world, json!({ "duplicates": true })), ["copy", "one"]);
}

#[test]
fn near_copies_are_a_group_that_says_so() {
    let world = World::new();
    let letter = "Letter\nThe boiler has been broken since Monday, and I ask you to have it repaired this week";
    add(&world, "first", letter);
    add(&world, "second", &letter.replace("Monday", "Tuesday"));
    add(
        &world,
        "other",
        "Letter\nThe window has been broken since Monday, so the rain comes in at night",
    );
    let listed = world.call("list-notes", json!({ "duplicates": true }))["notes"].take();
    assert_eq!(field(&listed, "id"), ["first", "second"]);
    assert!(
        listed[0]["differs"] == true && listed[1]["group"] == 1,
        "{listed}"
    );
}

#[test]
fn the_start_of_a_note_keeps_its_lines_and_its_words_whole() {
    let long = format!("Long\n{}", "We bought a pomegranate, ".repeat(9));
    let world = World::with(&["List\n[ ] Oranges\n[x] Eggs\n| a | b |\n| c | d |", &long]);
    let listed = world.call("list-notes", json!({ "sort": "title" }))["notes"].take();
    let [list, long] = &field(&listed, "snippet")[..] else {
        panic!("{listed}")
    };
    assert_eq!(list, "[ ] Oranges\n[x] Eggs\na | b\nc | d");
    assert!(long.ends_with(" We bought…"), "{long}");
}
