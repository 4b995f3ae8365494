use super::*;
use crate::app::stand_in::StandIn;
use crate::config::Flags;
use crate::testing::call;

#[test]
fn no_tool_shows_anything_outside_the_scope() {
    let mut world = World::new();
    world.add(
        "Work",
        "2024-01-01",
        "Open\nlemon {see>Zebra} [[Hidden title]]\n[ ] task\n@shown",
    );
    world
        .store
        .add(
            "Zebra",
            "Private/Work",
            crate::testing::now().timestamp(),
            "Zebrafish\nlemon zebrafish {#zebratag} [[Open]]\n[ ] zebratask\n| zebracell |\n@secret",
        )
        .unwrap();
    world
        .store
        .add(
            "Bin",
            "Recently Deleted",
            crate::testing::now().timestamp(),
            "Zebra binned",
        )
        .unwrap();
    for (note, id) in [("Open", "shown"), ("Zebra", "secret")] {
        fs::write(
            world
                .store
                .attach(note, id, "public.plain-text", "a.txt")
                .unwrap(),
            format!("{note}fish text"),
        )
        .unwrap();
    }
    let notes = StandIn::of(&mut world);
    let secret = world.call("backup-note", json!({ "id": "Zebra" }))["backup"].take();
    notes.select(&["Zebra", "Open"]);
    world.index();
    world
        .store
        .rewrite("Zebra", "Zebrafish\nzebrafish [[Open]]\n@secret")
        .unwrap();
    world.configure(&format!("save_folders = {:?}", world.path("out")));
    world.library = notes.library(
        &world,
        Flags {
            read_folder: vec!["work".into()],
            ..Flags::default()
        },
    );

    let values = json!({
        "query": ["lemon", "zebrafsh", "", "folder:nope #zebratag"], "id": ["Zebra", "Open", "secret", "folder:Private/Work"], "title": ["Zebrafis"],
        "folder": ["nope", "Work"], "trashed": [true], "path": [world.path("out")], "includeAttachments": [true],
        "ids": [["Zebra", "Bin"]], "backup": [secret], "pinned": [true], "last": [1], "content": ["more"], "revision": ["0"], "entity": ["Zebrafsh"], "edits": [[{ "find": "zebrafis", "replace": "" }]],
    });
    // Health goes first, while a change is pending.
    for tool in TOOLS
        .iter()
        .sorted_by_key(|tool| tool.name() != "index-health")
    {
        let schema = tool.input_schema();
        let known = values
            .as_object()
            .unwrap()
            .iter()
            .filter(|(name, _)| schema.property(name).is_some());
        let choices = known.map(|(name, values)| {
            values
                .as_array()
                .unwrap()
                .iter()
                .map(move |value| Some((name.clone(), value.clone())))
                .chain([None])
        });
        let mut calls_that_ran = 0;
        for arguments in choices.multi_cartesian_product() {
            let arguments = Value::Object(arguments.into_iter().flatten().collect());
            let said = call(&world.library, tool.name(), arguments.clone())
                .map_or_else(|error| error.to_string(), |value| value.to_string());
            calls_that_ran += usize::from(!said.starts_with("invalid_argument"));
            let leaks = [
                "zebrafish",
                "zebratag",
                "zebratask",
                "zebracell",
                "binned",
                "private",
            ];
            assert!(
                !leaks.iter().any(|leak| said.to_lowercase().contains(leak)),
                "{} {arguments}: {said}",
                tool.name()
            );
        }
        assert!(calls_that_ran > 0, "{}", tool.name());
    }
    // The only changes are new notes inside the scope, and the undo of one.
    assert_eq!(
        notes.changes(),
        ["create", "create", "create", "create", "delete"]
    );
    assert_eq!(world.call("index-health", json!({}))["notes"], 4);
    assert_eq!(
        fs::read_dir(world.path("out/Attachments")).unwrap().count(),
        1
    );
    assert!(
        world
            .open("data", &["Wrok"])
            .check_scope()
            .unwrap_err()
            .next_step
            .contains("Work")
    );
}

#[test]
fn a_locked_note_gives_its_title_and_nothing_else() {
    let world = World::with(&["Diary\nsecret {#secret}\n[ ] secret\n@file"]);
    fs::write(
        world
            .store
            .attach("Diary", "file", "public.plain-text", "a.txt")
            .unwrap(),
        "secret",
    )
    .unwrap();
    world.index();
    world
        .store
        .set(
            "Diary",
            &[("ZISPASSWORDPROTECTED", &1), ("ZWIDGETSNIPPET", &"secret")],
        )
        .unwrap();
    let note = world.call(
        "get-note",
        json!({ "title": "diary", "includeAttachments": true }),
    );
    assert!(
        note["locked"] == true && note["content"] == "" && !note.to_string().contains("secret")
    );
    assert_eq!(
        world.call("find-notes", json!({ "query": "secret" }))["total"],
        0
    );
    assert_eq!(
        world
            .try_call("get-attachment", json!({ "id": "file" }))
            .unwrap_err()
            .code,
        Code::NotFound
    );
}
