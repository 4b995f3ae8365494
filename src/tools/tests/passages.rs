use super::*;

/// About 14,000 words of turns, with one question and its answer far down.
fn transcript() -> String {
    const SUBJECTS: [&str; 6] = [
        "hiring",
        "the office move",
        "test coverage",
        "the newsletter",
        "support tickets",
        "travel costs",
    ];
    let turn = |number: usize| {
        let subject = SUBJECTS[number % SUBJECTS.len()];
        format!(
            "Speaker {}: On {subject}, point {number} is much as it was, and I will send round the figures after this call.",
            number % 4
        )
    };
    let mut lines = (0..700).map(turn).collect_vec();
    lines.insert(500, "## Vendors".into());
    lines.insert(
        520,
        "Speaker 1: So which payment provider are we going with?".into(),
    );
    lines.insert(521, "Speaker 2: Adyen, from the first of June.".into());
    format!("Planning call\n{}", lines.join("\n"))
}

fn content(world: &World, arguments: Value) -> String {
    world.call("get-note", arguments)["content"]
        .as_str()
        .unwrap()
        .to_owned()
}

#[test]
fn a_query_gives_the_question_with_its_heading_and_its_answer() {
    let world = World::with(&[&transcript()]).indexed();
    let excerpt = content(
        &world,
        json!({ "id": "Planning call", "query": "which payment provider did we choose" }),
    );
    assert!(excerpt.len() <= 3000, "{}", excerpt.len());
    let place = |text: &str| {
        excerpt
            .find(text)
            .unwrap_or_else(|| panic!("no {text} in {excerpt}"))
    };
    assert!(place("## Vendors") < place("which payment provider"));
    assert!(place("which payment provider") < place("Adyen, from the first of June."));
}

#[test]
fn reading_at_a_hit_starts_with_its_passage_and_pages_to_the_end() {
    let world = World::with(&[&transcript()]);
    world.configure("result_bytes = 4000");
    let library = world.open("data", &[]);
    let call = |tool, arguments| crate::testing::call(&library, tool, arguments).unwrap();
    let hit = call("search-notes", json!({ "query": "Adyen" }))["results"][0].take();
    let mut page = call(
        "get-note",
        json!({ "id": hit["id"], "at": hit["at"], "format": "text" }),
    );
    let mut read = page["content"].as_str().unwrap().to_owned();
    assert!(read[..800].contains("Adyen"), "{read}");
    while page["nextCursor"].is_string() {
        page = call(
            "get-note",
            json!({ "id": hit["id"], "cursor": page["nextCursor"], "format": "text" }),
        );
        read += page["content"].as_str().unwrap();
    }
    assert!(transcript().ends_with(&read));
    assert!(page["revision"].as_str().unwrap().starts_with("partial-"));
}

#[test]
fn a_place_past_the_end_is_refused() {
    let world = World::with(&["Short\nnote"]);
    let error = world
        .try_call("get-note", json!({ "id": "Short", "at": 900 }))
        .unwrap_err();
    assert_eq!(error.code, Code::InvalidArgument);
}

#[test]
fn an_attachment_is_read_at_a_hit_or_by_a_query() {
    let world = World::with(&["Recording\n@file"]);
    let file = world
        .store
        .attach("Recording", "file", "public.plain-text", "call.txt")
        .unwrap();
    fs::write(file, transcript()).unwrap();
    world.index();
    let hit = world.search("Adyen")["results"][0].take();
    for (tool, arguments) in [
        ("get-attachment", json!({ "id": "file", "at": hit["at"] })),
        ("get-attachment", json!({ "id": "file", "query": "Adyen" })),
        ("get-note", json!({ "id": "Recording", "at": hit["at"] })),
        ("get-note", json!({ "id": "Recording", "query": "Adyen" })),
    ] {
        let read = world.call(tool, arguments.clone());
        let start: String = read["content"]
            .as_str()
            .unwrap()
            .chars()
            .take(3000)
            .collect();
        assert!(start.contains("Adyen"), "{tool} {arguments}: {start}");
    }
}

#[test]
fn a_locked_note_has_no_passages() {
    let world = World::with(&["Diary\nsecret"]).indexed();
    world.store.lock("Diary", "Locked", "secret").unwrap();
    for arguments in [
        json!({ "id": "Locked", "query": "secret" }),
        json!({ "id": "Locked", "at": 3 }),
    ] {
        assert_eq!(content(&world, arguments), "");
    }
}

#[test]
fn every_mention_that_is_counted_can_be_listed() {
    let world = World::with(&["One\notter, then an Otter\nand a last otter", "Two\notter"]);
    let found = world.call("find-notes", json!({ "query": "otter", "mentions": true }));
    assert_eq!(found["total"], 4);
    assert_eq!(
        field(&found["results"], "title"),
        ["One", "One", "One", "Two"]
    );
    let places = found["results"]
        .as_array()
        .unwrap()
        .iter()
        .map(|mention| mention["at"].as_u64().unwrap());
    assert_eq!(places.collect_vec(), [4, 19, 36, 4]);
}

#[test]
fn snippets_keep_ticks() {
    let world = World::with(&["Subscriptions\n[x] cancel the gym\n[ ] cancel the newspaper"]);
    for (tool, arguments, list) in [
        ("search-notes", json!({ "query": "cancel" }), "results"),
        ("find-notes", json!({ "query": "cancel" }), "results"),
        ("list-notes", json!({}), "notes"),
    ] {
        let snippet = field(&world.call(tool, arguments)[list], "snippet").remove(0);
        assert!(
            snippet.contains("[x] cancel the gym") && snippet.contains("[ ] cancel the newspaper"),
            "{snippet}"
        );
    }
}

#[test]
fn a_row_far_down_a_table_comes_with_its_header() {
    let rows = (0..90)
        .map(|row| format!("| Supplier {row} | {row}0 euros |"))
        .join("\n");
    let world = World::with(&[&format!(
        "Costs\n| Payee | Yearly amount |\n{rows}\n| Zeppelin | 7 euros |"
    )]);
    for tool in ["search-notes", "find-notes"] {
        let found = world.call(tool, json!({ "query": "zeppelin" }));
        assert!(
            field(&found["results"], "snippet")[0].starts_with("Payee | Yearly amount\n"),
            "{found}"
        );
    }
    let excerpt = content(&world, json!({ "id": "Costs", "query": "zeppelin" }));
    assert!(
        excerpt.starts_with("| Payee | Yearly amount |\n| --- |") && excerpt.contains("Zeppelin"),
        "{excerpt}"
    );
}

#[test]
fn a_match_on_a_tag_or_the_title_alone_shows_the_start() {
    let middle = "The weather was fair, and nothing else happened on that day at all.\n".repeat(40);
    let world = World::with(&[&format!("Quokka\nFirst words.\n{middle}{{#marsupial}}")]).indexed();
    for query in ["marsupial", "quokka"] {
        let hit = world.search(query)["results"][0].take();
        assert!(
            hit["snippet"].as_str().unwrap().starts_with("First words."),
            "{hit}"
        );
        assert_eq!(hit["at"], 0);
    }
}
