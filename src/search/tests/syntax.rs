use super::*;

#[test]
fn filters_in_the_query_apply_and_all_else_is_text() {
    let world = World::new();
    world.add(
        "Big Work/Plans",
        "2025-06-01",
        "Plan\nlemon {#fruit}\n[ ] todo: rm -rf #1234",
    );
    world.add("Home", "2024-01-01", "List\nlemon");
    for query in [
        "lemon folder:plans",
        "Folder:\"big work\" lemon",
        "lemon #Fruit",
        "tag:fruit",
        "lemon has:checklist",
        "lemon after:2025-06-01",
    ] {
        assert_eq!(world.by_keyword(query), ["Plan"], "{query}");
    }
    assert_eq!(world.by_keyword("lemon before:2025-06-01"), ["List"]);
    for query in ["todo:", "-rf", "#1234", "(todo AND", "has:todo", "todo \""] {
        assert_eq!(world.by_keyword(query), ["Plan"], "{query}");
    }
    assert_eq!(world.ranked(" "), ["Plan", "List"]);
}

#[test]
fn filters_apply_before_any_cut() {
    let world = World::new();
    world
        .store
        .save(|| {
            (0..1100).try_for_each(|note| {
                world.store.add(
                    &format!("n{note}"),
                    "Notes",
                    now().timestamp(),
                    "Lemon\nlemon lemon",
                )
            })
        })
        .unwrap();
    world.add(
        "Rare",
        "2020-01-01",
        "Aside\nA long note that mentions a lemon only once among many other words.",
    );
    assert_eq!(world.by_keyword("lemon folder:rare"), ["Aside"]);
}

#[test]
fn no_query_is_an_error() {
    let world = everyday_and(&["Odd\n1.5 ½ ǅ İstanbul ﬁ ｶﾞ e\u{301} v1.2 a1b2c3d4"]);
    let pieces = [
        "\"",
        "“",
        " ",
        "folder:",
        "after:",
        "#",
        "in ",
        "may ",
        "999 days ago",
        "31 feb 2023",
        "latest",
        "½",
        "İ",
        "ﬁ",
        "ｶﾞ",
        "\u{301}",
        "\0",
        "1.5",
        "v1",
        "a1b2c3d",
        "-",
        "北",
        "boil",
        "-",
        "title:",
        "since ",
        "between ",
        " and ",
        "my last ",
        "\\",
        "🎉",
    ];
    let mut random = fastrand::Rng::with_seed(6);
    for _ in 0..400 {
        let query: String = (0..random.usize(..7))
            .map(|_| pieces[random.usize(..pieces.len())])
            .collect();
        assert!(
            world
                .try_call("search-notes", json!({ "query": query }))
                .is_ok(),
            "{query:?}"
        );
    }
}
