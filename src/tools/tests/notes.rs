use super::*;

#[test]
fn a_title_offers_close_ones_or_lists_its_candidates() {
    let world = World::with(&["Weekly sync", "Pricing decision"]);
    world
        .store
        .add(
            "second",
            "Work",
            crate::testing::now().timestamp(),
            "Weekly sync",
        )
        .unwrap();
    let error = |title: &str| {
        world
            .try_call("get-note", json!({ "title": title }))
            .unwrap_err()
    };
    assert!(
        error("prising decison")
            .next_step
            .contains("Pricing decision")
    );
    assert!(
        error("weekly sync").code == Code::Ambiguous
            && error("weekly sync")
                .next_step
                .contains("second (in iCloud/Work")
    );
    let note = world.call(
        "get-note",
        json!({ "title": "Weekly sync", "folder": "work" }),
    );
    for id in ["link", "appleScriptId", "iphoneLink"] {
        assert_eq!(
            world.call("get-note", json!({ "id": note[id] }))["id"],
            "second"
        );
    }
}

#[test]
fn find_is_literal_in_any_case() {
    let world = World::with(&["One\nIt’s $5.00 (a.b) ÉCOLE", "Two\nit's 5x00 aXb"]);
    let total = |query: &str| {
        world.call("find-notes", json!({ "query": query }))["total"]
            .as_u64()
            .unwrap()
    };
    assert_eq!(
        ["it's", "$5.00 (A.", "écol", "a.b", "e\u{301}cole"].map(total),
        [2, 1, 1, 1, 1]
    );
}

#[test]
fn checklists_links_folders_and_tags_are_listed() {
    let world = World::new();
    world.add(
        "A/B",
        "2024-01-01",
        "Old\n[x] packed\n[ ] medicines\n  [ ] iron {#trip}",
    );
    world.add("A", "2025-01-01", "New\n[ ] call {see>Old} #Trip");
    let open = world.call("list-checklist-items", json!({ "done": false }));
    assert_eq!(
        field(&open["items"], "text"),
        ["call see #Trip", "medicines", "iron #trip"]
    );
    assert_eq!(
        (&open["items"][2]["parent"], &open["progress"]),
        (
            &json!("medicines"),
            &json!({ "done": 1, "open": 3, "total": 4 })
        )
    );
    assert_eq!(
        world.call("get-note", json!({ "id": "New" }))["links"],
        json!([{ "id": "Old", "title": "Old" }])
    );
    assert_eq!(
        world.call("get-note", json!({ "id": "Old" }))["backlinks"],
        json!([{ "id": "New", "title": "New" }])
    );
    assert_eq!(
        world.call("list-tags", json!({}))["tags"],
        json!([{ "name": "Trip", "count": 2 }])
    );
    let folder = &world.call("list-folders", json!({}))["folders"][0];
    assert_eq!(
        json!([folder["path"], folder["count"], folder["total"]]),
        json!(["A", 1, 2])
    );
}

#[test]
fn icloud_state_is_counted_and_warned_of() {
    let world = World::with(&["Ahead", "Placeholder"]);
    world
        .store
        .database
        .execute(
            "INSERT INTO ZICCLOUDSTATE VALUES (1, ?1, 2, 1)",
            [world.store.row("Ahead").unwrap()],
        )
        .unwrap();
    world
        .store
        .set("Placeholder", &[("ZNEEDSINITIALFETCHFROMCLOUD", &1)])
        .unwrap();
    assert!(
        world.search("x")["warnings"][0]
            .as_str()
            .unwrap()
            .contains("iCloud")
    );
    assert_eq!(
        world.call("index-health", json!({}))["iCloud"],
        json!({ "notUploaded": 1, "notDownloaded": 1 })
    );
}

#[test]
fn naming_the_trash_folder_gives_its_notes() {
    let world = World::with(&["Kept\nlemon"]);
    world.add("Recently Deleted", "2024-01-01", "Binned\nlemon");
    world
        .store
        .set("TrashFolder-CloudKit", &[("ZTITLE2", &"Zuletzt gelöscht")])
        .unwrap();
    let listed = world.call("list-notes", json!({ "folder": "Recently Deleted" }));
    assert_eq!(field(&listed["notes"], "title"), ["Binned"]);
    assert_eq!(
        world.by_keyword("lemon folder:\"Recently Deleted\""),
        ["Binned"]
    );
}

#[test]
fn a_link_too_long_for_the_list_is_flagged_and_whole_in_the_content() {
    let url = format!("https://example.org/{}", "a".repeat(3000));
    let note =
        World::with(&[&format!("Long\n[here]({url})")]).call("get-note", json!({ "id": "Long" }));
    assert_eq!(note["links"][0]["truncated"], true);
    assert!(note["content"].as_str().unwrap().contains(&url));
}

#[test]
fn words_titles_tags_and_folders_fold_their_case_alike() {
    let world = World::new();
    world.add("İşler", "2024-01-01", "İskele\nSu ılık {#İzmir}");
    for query in ["iskele", "ILIK"] {
        assert_eq!(
            world.call("find-notes", json!({ "query": query }))["total"],
            1,
            "{query}"
        );
        assert_eq!(world.by_keyword(query), ["İskele"]);
    }
    assert_eq!(
        world.call("list-notes", json!({ "folder": "işler", "tag": "izmir" }))["total"],
        1
    );
    assert_eq!(
        world.call("get-note", json!({ "title": "iskele" }))["id"],
        "İskele"
    );
}

#[test]
fn a_folders_id_means_that_folder_alone() {
    let world = World::new();
    world.add("Work/Plans", "2024-01-01", "New");
    world.add("Archive/Work", "2024-01-01", "Old");
    let total =
        |folder: &str| world.call("list-notes", json!({ "folder": folder }))["total"].take();
    assert_eq!([total("Work"), total("folder:Work")], [2, 1]);
}
