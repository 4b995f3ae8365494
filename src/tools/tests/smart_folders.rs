use super::*;
use crate::testing::call;

/// Today is 2026-03-15.
fn library() -> World {
    let world = World::new();
    world.add("Work", "2026-03-15", "Plan\n[ ] book the room {#Café}");
    world.add("Work/Old", "2026-03-14", "Done\n[x] book the train");
    world.add("Private", "2026-03-01", "Diary\na book {#café}");
    world.add("Notes", "2024-01-01", "Pinned\nanother book");
    world.add("Recently Deleted", "2026-03-15", "Gone\nbook {#café}");
    world.store.set("Pinned", &[("ZISPINNED", &1)]).unwrap();
    world
}

fn set_rule(world: &World, path: &str, rule: Value) {
    let query = json!({ "entity": "note", "type": { "and": [{ "deleted": false }, rule] } });
    world.store.folder(path).unwrap();
    let column = query.to_string();
    world
        .store
        .set(
            &format!("folder:{path}"),
            &[("ZSMARTFOLDERQUERYJSON", &column)],
        )
        .unwrap();
}

fn tagged() -> World {
    let world = library();
    set_rule(&world, "Work/Smart", json!({ "tag": "CAFE" }));
    world
}

fn listed(world: &World, folder: &str) -> Vec<String> {
    field(
        &world.call("list-notes", json!({ "folder": folder }))["notes"],
        "title",
    )
}

#[test]
fn a_smart_folder_gives_the_notes_of_its_rule() {
    let world = library();
    let custom = json!({ "type": 6, "customAmount": 3, "customUnit": 2 });
    let year_2024 = json!({ "fromDate": 725_760_000.5, "toDate": 757_382_400 });
    for (rule, titles) in [
        (json!({ "tag": "CAFE" }), "Plan Diary"),
        (json!({ "tagged": false }), "Done Pinned"),
        (
            json!({ "or": [{ "pinned": true }, { "folder": "folder:Private" }] }),
            "Diary Pinned",
        ),
        (json!({ "not": { "checklist": true } }), "Diary Pinned"),
        (json!({ "checklistInProgress": true }), "Plan"),
        (json!({ "checklistCompleted": true }), "Done"),
        (
            json!({ "attachment": false, "shared": false, "passwordProtected": false, "pinned": true }),
            "Pinned",
        ),
        (
            json!({ "creationDateRelativeRange": { "type": 0 } }),
            "Plan",
        ),
        (
            json!({ "creationDateRelativeRange": { "type": 1 } }),
            "Done",
        ),
        (
            json!({ "modificationDateRelativeRange": { "type": 2 } }),
            "Plan Done",
        ),
        (
            json!({ "modificationDateRelativeRange": custom }),
            "Plan Done Diary",
        ),
        (json!({ "creationDateRange": year_2024 }), "Pinned"),
    ] {
        set_rule(&world, "Smart", rule.clone());
        assert_eq!(listed(&world, "smart").join(" "), titles, "{rule}");
    }
}

#[test]
fn every_kind_of_tool_follows_the_rule() {
    let world = library();
    set_rule(
        &world,
        "Smart",
        json!({ "creationDateRelativeRange": { "type": 0 } }),
    );
    assert_eq!(world.by_keyword("book folder:Smart"), ["Plan"]);
    assert_eq!(world.by_keyword("book -folder:Smart").len(), 3);
    let in_smart = |tool: &str, mut arguments: Value| {
        arguments["folder"] = "Smart".into();
        world.call(tool, arguments)
    };
    assert_eq!(
        in_smart("find-notes", json!({ "query": "book" }))["total"],
        1
    );
    assert_eq!(in_smart("list-checklist-items", json!({}))["total"], 1);
    assert_eq!(in_smart("list-tags", json!({}))["tags"][0]["count"], 1);
    assert_eq!(
        in_smart("get-note", json!({ "title": "Plan" }))["id"],
        "Plan"
    );
    assert_eq!(
        in_smart("entity-notes", json!({ "entity": "book" }))["total"],
        1
    );
}

#[test]
fn its_notes_count_for_it_and_not_for_the_folder_above() {
    let world = tagged();
    assert_eq!(listed(&world, "Work"), ["Plan", "Done"]);
    for name in ["Smart", "Work/Smart", "folder:Work/Smart"] {
        assert_eq!(listed(&world, name), ["Plan", "Diary"]);
    }
    let folders = world.call("list-folders", json!({}))["folders"].take();
    let counts = |path: &str| {
        let mut all = folders.as_array().unwrap().iter();
        let folder = all.find(|folder| folder["path"] == path).unwrap();
        json!([folder["count"], folder["total"]])
    };
    assert_eq!(
        [counts("Work"), counts("Work/Smart")],
        [json!([1, 2]), json!([2, 2])]
    );
}

#[test]
fn a_rule_that_cannot_be_followed_is_named() {
    let world = library();
    let rule = json!({ "or": [{ "pinned": true }, { "mentionParticipant": "secret" }] });
    set_rule(&world, "Work/Smart", rule);
    let error = world
        .try_call("list-notes", json!({ "folder": "Smart" }))
        .unwrap_err();
    assert_eq!(error.code, Code::InvalidArgument);
    let search = json!({ "query": "book folder:Smart", "mode": "keyword" });
    for said in [
        error.cause,
        world.call("search-notes", search)["warnings"].to_string(),
        world.call("list-folders", json!({}))["warnings"].to_string(),
    ] {
        assert!(
            said.contains("Mentions") && !said.contains("secret"),
            "{said}"
        );
    }
    assert_eq!(listed(&world, "Work"), ["Plan", "Done"]);
}

#[test]
fn a_smart_folder_widens_no_scope() {
    let world = tagged();
    let list = |scope: &str| {
        call(
            &world.open("data", &[scope]),
            "list-notes",
            json!({ "folder": "Smart" }),
        )
    };
    assert_eq!(field(&list("Work").unwrap()["notes"], "title"), ["Plan"]);
    assert_eq!(list("Private").unwrap_err().code, Code::NotFound);
    let alone = list("Work/Smart").unwrap();
    assert_eq!(alone["total"], 0);
    assert!(alone["warnings"].to_string().contains("lets in no notes"));
}

#[test]
fn excluded_notes_stay_out_and_excluding_a_smart_folder_is_refused() {
    let world = tagged();
    world.configure("exclude_folders = [\"Private\"]");
    assert_eq!(listed(&world, "Smart"), ["Plan"]);
    world.configure("exclude_folders = [\"Work/Smart\"]");
    let refusal = world.try_call("list-notes", json!({})).unwrap_err();
    assert_eq!(refusal.code, Code::InvalidSettings);
}

#[test]
fn a_folder_stored_without_a_rule_still_opens() {
    let stored = json!({
        "id": "F", "parent_id": null, "path": ["Smart"], "account": "iCloud",
        "trash": false, "smart": true, "shared": false, "default": false,
    });
    let folder: crate::note::Folder = serde_json::from_value(stored).unwrap();
    assert!(folder.smart && folder.rule.is_none());
}
