use super::*;

#[test]
fn bad_arguments_say_what_would_be_valid() {
    let world = World::with(&["One"]);
    for (arguments, code, valid) in [
        (
            json!({ "query": "x".repeat(100_000) }),
            Code::InvalidArgument,
            "4096",
        ),
        (json!({ "limit": 0 }), Code::InvalidArgument, "1 to 500"),
        (json!({ "folder": "Nope" }), Code::NotFound, "Notes"),
        (json!({ "account": "Nope" }), Code::NotFound, "iCloud"),
        (
            json!({ "modifiedAfter": "soon" }),
            Code::InvalidArgument,
            "2026-03-14",
        ),
        (json!({ "mode": "magic" }), Code::InvalidArgument, "hybrid"),
        (
            json!({ "cursor": "x" }),
            Code::InvalidArgument,
            "nextCursor",
        ),
        (json!({ "qeury": "x" }), Code::InvalidArgument, "query"),
    ] {
        let error = world.try_call("search-notes", arguments).unwrap_err();
        assert!(
            error.code == code && error.next_step.contains(valid),
            "{error}"
        );
    }
    let loose = json!({ "query": "one", "limit": "1", "mode": "Keyword", "folder": "", "tag": null, "account": "ICL" });
    assert_eq!(
        field(&world.call("search-notes", loose)["results"], "title"),
        ["One"]
    );
}

#[test]
fn allow_takes_groups_and_tools() {
    let allowing = |names: &[&str]| {
        Toolbox::allowing(&names.iter().map(|name| name.to_string()).collect_vec())
    };
    let usual = allowing(&["read", "app"]).unwrap();
    assert!(usual.has("show-in-notes") && !usual.has("create-note") && !usual.has("export-notes"));
    assert_eq!(
        allowing(&["Write"]).unwrap().switched_off().collect_vec(),
        ["delete-notes", "delete-folder"]
    );
    assert_eq!(allowing(&["destructive"]).unwrap().tools().len(), 2);
    assert_eq!(allowing(&["all"]).unwrap().switched_off().count(), 0);
    let error = allowing(&["list-tags"])
        .unwrap()
        .find("get-note")
        .err()
        .unwrap();
    assert_eq!(error.code, Code::NotAllowed);
    assert!(
        allowing(&["serch-notes"])
            .err()
            .unwrap()
            .next_step
            .contains("search-notes")
    );
}
