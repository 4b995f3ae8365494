use super::*;

fn texts(world: &World, arguments: Value) -> Vec<String> {
    field(
        &world.call("list-checklist-items", arguments)["items"],
        "text",
    )
}

#[test]
fn typed_items_count_and_are_marked() {
    let world = World::with(&[
        "Jobs\n[ ] own\n- [ ] dashed\n- [X] finished\n☐ boxed\n☑ ticked\nTODO: labelled\nTODO:\n$ TODO: code\nno [ ] item",
    ]);
    let listed = world.call("list-checklist-items", json!({}));
    let item = |item: &Value| format!("{} {} {}", item["text"], item["done"], item["typed"]);
    assert_eq!(
        listed["items"]
            .as_array()
            .unwrap()
            .iter()
            .map(item)
            .collect_vec(),
        [
            r#""own" false null"#,
            r#""dashed" false true"#,
            r#""finished" true true"#,
            r#""boxed" false true"#,
            r#""ticked" true true"#,
            r#""labelled" false true"#
        ]
    );
}

#[test]
fn a_note_with_typed_items_alone_is_found() {
    assert_eq!(
        texts(&World::with(&["Call\ntodo: ring the bank"]), json!({})),
        ["ring the bank"]
    );
}

#[test]
fn every_filter_applies() {
    let world = World::with(&["Old {#home}\n[ ] sweep", "Other\n[ ] file"]);
    world.add("Notes", "2025-06-01", "New\n[ ] paint");
    assert_eq!(texts(&world, json!({ "tag": "home" })), ["sweep"]);
    assert_eq!(
        texts(&world, json!({ "createdAfter": "2025-01-01" })),
        ["paint"]
    );
}

#[test]
fn a_query_gives_a_note_that_is_about_it_or_the_items_that_are() {
    let world = World::with(&[
        "Trip to Japan\n[ ] reserve the ryokan\n[ ] rail pass",
        "Groceries\n[ ] oat milk\n[ ] eggs",
    ])
    .indexed();
    assert_eq!(
        texts(&world, json!({ "query": "Japan" })),
        ["reserve the ryokan", "rail pass"]
    );
    assert_eq!(texts(&world, json!({ "query": "milk" })), ["oat milk"]);
    assert_eq!(
        texts(&world, json!({ "query": "quantum chromodynamics" })),
        [""; 0]
    );
}
