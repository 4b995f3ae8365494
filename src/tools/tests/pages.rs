use super::*;

fn with_cursor(arguments: &Value, cursor: &Value) -> Value {
    let mut arguments = arguments.clone();
    arguments["cursor"] = cursor.clone();
    arguments
}

#[test]
fn long_results_come_in_pages_that_add_up() {
    let rows = (0..3000)
        .map(|row| format!("| row {row} | 日本語のテキスト |"))
        .join("\n");
    let world = World::with(&[&format!("Long\n{rows}"), "B", "A"]);
    let pages = |tool: &str, arguments: Value| {
        let next = |page: &Value| {
            page.get("nextCursor")
                .map(|cursor| world.call(tool, with_cursor(&arguments, cursor)))
        };
        std::iter::successors(Some(world.call(tool, arguments.clone())), next)
            .inspect(|page| assert!(page.to_string().len() < 36_000))
            .collect_vec()
    };
    let text: String = pages("get-note", json!({ "id": "Long", "format": "text" }))
        .iter()
        .map(|page| page["content"].as_str().unwrap())
        .collect();
    assert_eq!(
        text,
        world
            .store_note("Long")
            .body()
            .unwrap()
            .to_text()
            .trim_end()
    );
    assert_eq!(
        pages("get-tables", json!({ "id": "Long" }))
            .iter()
            .map(|page| page["tables"][0]["rows"].as_array().unwrap().len())
            .sum::<usize>(),
        3000
    );
    assert_eq!(
        pages("list-notes", json!({ "sort": "title", "limit": 2 }))
            .iter()
            .flat_map(|page| field(&page["notes"], "title"))
            .collect_vec(),
        ["A", "B", "Long"]
    );
}

#[test]
fn one_huge_row_item_or_tag_list_does_not_outgrow_a_result() {
    let (words, tags) = (
        "word ".repeat(20_000),
        (0..9000).map(|number| format!("#tag{number}")).join(" "),
    );
    let world = World::with(&[&format!("Huge\n| {words} | b |\n[ ] {words}\n{tags}")]);
    for tool in ["get-note", "get-tables", "list-checklist-items"] {
        let result = world.call(tool, json!({ "id": "Huge" }));
        assert!(
            result.to_string().len() < 36_000 && result["warnings"].is_array(),
            "{tool}"
        );
    }
}
