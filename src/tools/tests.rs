use std::fs;

use serde_json::json;

use super::*;
use crate::app::stand_in::StandIn;
use crate::config::Flags;
use crate::fixture;
use crate::testing::{World, call, field};

/// Runs on the result of every call in every test.
pub fn assert_conforms(tool: &Tool, result: &Value) {
    for (name, property) in tool.output_schema()["properties"].as_object().unwrap() {
        let kind = match &result[name] {
            Value::Null => continue,
            Value::Bool(_) => "boolean",
            Value::Number(_) => "integer",
            Value::String(_) => "string",
            Value::Array(_) => "array",
            Value::Object(_) => "object",
        };
        assert_eq!(property["type"], kind, "{}.{name}", tool.name);
    }
}

#[test]
fn schemas_are_flat_and_short() {
    let mut size = 0;
    for tool in TOOLS {
        let schema = Value::Object((tool.schema)());
        for (name, property) in schema["properties"].as_object().unwrap() {
            assert!(
                property["type"].is_string() && property["description"].is_string(),
                "{}.{name}",
                tool.name
            );
        }
        assert!(
            !["$ref", "$schema", "anyOf", "null"]
                .iter()
                .any(|word| schema.to_string().contains(word)),
            "{schema}"
        );
        if matches!(tool.group, Group::Read | Group::App) {
            size +=
                json!({ "name": tool.name, "description": tool.description, "inputSchema": schema }).to_string().len();
        }
    }
    assert!(size < 24_000, "{size}");
}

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
        .call(
            &World::new().library,
            Caller::PROGRAM,
            "get-note",
            json!({}),
        )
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
        "folder": ["nope"], "trashed": [true], "path": [world.path("out")], "includeAttachments": [true],
        "ids": [["Zebra", "Bin"]], "backup": [secret], "content": ["more"], "revision": ["0"], "entity": ["Zebrafsh"],
    });
    // Health goes first, while a change is pending.
    for tool in TOOLS
        .iter()
        .sorted_by_key(|tool| tool.name != "index-health")
    {
        let schema = (tool.schema)();
        let known = values
            .as_object()
            .unwrap()
            .iter()
            .filter(|(name, _)| schema["properties"].get(name).is_some());
        let choices = known.map(|(name, values)| {
            values
                .as_array()
                .unwrap()
                .iter()
                .map(move |value| Some((name.clone(), value.clone())))
                .chain([None])
        });
        for arguments in choices.multi_cartesian_product() {
            let arguments = Value::Object(arguments.into_iter().flatten().collect());
            let said = call(&world.library, tool.name, arguments.clone())
                .map_or_else(|error| error.to_string(), |value| value.to_string());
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
                tool.name
            );
        }
    }
    // The only changes are two new notes inside the scope.
    assert_eq!(notes.changes(), ["create"; 2]);
    assert_eq!(world.call("index-health", json!({}))["notes"], 3);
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
fn long_results_come_in_pages_that_add_up() {
    let rows = (0..3000)
        .map(|row| format!("| row {row} | 日本語のテキスト |"))
        .join("\n");
    let world = World::with(&[&format!("Long\n{rows}"), "B", "A"]);
    let pages = |tool: &str, arguments: Value| {
        let next = |page: &Value| {
            page.get("nextCursor").map(|cursor| {
                world.call(
                    tool,
                    summary::joined(arguments.clone(), json!({ "cursor": cursor })),
                )
            })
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
fn recognised_text_transcripts_cards_and_late_files_are_searched() {
    let world = World::with(&["Bits\n@scan\n@sound\n@card\n@late", "Other\nnothing"]);
    fs::write(
        world
            .store
            .attach("Bits", "scan", "public.png", "Receipt.png")
            .unwrap(),
        fixture::png(4000, 200),
    )
    .unwrap();
    world
        .store
        .set(
            "scan",
            &[
                ("ZOCRSUMMARY", &"brake pads\n\tbroke pods"),
                ("ZHANDWRITINGSUMMARY", &"scribble"),
            ],
        )
        .unwrap();
    world
        .store
        .attach("Bits", "sound", "com.apple.m4a-audio", "a.m4a")
        .unwrap();
    world
        .store
        .set_transcript("sound", "we walked home slowly")
        .unwrap();
    let card: fixture::Columns = &[
        ("ZNOTE", &world.store.row("Bits").unwrap()),
        ("ZTYPEUTI", &"public.url"),
        ("ZTITLE", &"Otter facts"),
        ("ZURLSTRING", &"https://example.com/river"),
    ];
    world.store.insert(5, "card", card).unwrap();
    let late = world
        .store
        .attach("Bits", "late", "public.plain-text", "late.txt")
        .unwrap();
    assert_eq!(world.index()["filesPending"], 1);
    fs::write(
        late,
        [0xff, 0xfe]
            .into_iter()
            .chain("glacier".encode_utf16().flat_map(u16::to_le_bytes))
            .collect_vec(),
    )
    .unwrap();
    assert!(world.index()["filesPending"].is_null());

    for (query, id) in [
        ("brake", "scan"),
        ("scribble", "scan"),
        ("\"walked home slowly\"", "sound"),
        ("glacier", "late"),
        ("receipt", "scan"),
    ] {
        assert_eq!(
            world.search(query)["results"][0]["attachment"]["id"],
            id,
            "{query}"
        );
    }
    let beyond = world
        .try_call("get-attachment", json!({ "id": "late", "pages": "2" }))
        .unwrap_err();
    assert!(beyond.cause.contains("It has 1 in all"));
    assert!(
        ["otter", "river", "receipt"]
            .iter()
            .all(|query| world.by_keyword(query) == ["Bits"])
    );
    let reply = Toolbox::everything()
        .call(
            &world.library,
            Caller::PROGRAM,
            "get-note",
            json!({ "id": "Bits", "includeAttachments": true }),
        )
        .unwrap();
    assert_eq!(
        (
            reply.pictures[0].width,
            &reply.value["attachments"][0]["text"]
        ),
        (1568, &json!("brake pads\nscribble"))
    );
}

#[test]
fn saving_stays_inside_the_save_folders_and_overwrites_nothing() {
    let mut world = World::with(&["N\n@file"]);
    fs::write(
        world
            .store
            .attach("N", "file", "public.plain-text", "a.txt")
            .unwrap(),
        "content",
    )
    .unwrap();
    fs::create_dir(world.path("out")).unwrap();
    std::os::unix::fs::symlink(world.folder.path(), world.path("out/up")).unwrap();
    std::os::unix::fs::symlink(world.path("nowhere"), world.path("out/broken")).unwrap();
    world.configure(&format!("save_folders = {:?}", world.path("out")));
    world.restart();
    let save = |path: &str| {
        world
            .try_call(
                "save-attachment",
                json!({ "id": "file", "path": world.path(path) }),
            )
            .map_err(|error| error.code)
    };
    assert!(
        save("out").is_ok() && fs::read_to_string(world.path("out/a.txt")).unwrap() == "content"
    );
    let refused = [
        "out/a.txt",
        "b.txt",
        "out/../b.txt",
        "out/up/b.txt",
        "out/new/../../b.txt",
        "out/broken",
    ]
    .map(|path| save(path).unwrap_err());
    assert_eq!(
        refused,
        [
            Code::AlreadyExists,
            Code::NotAllowed,
            Code::NotAllowed,
            Code::NotAllowed,
            Code::InvalidArgument,
            Code::InvalidArgument
        ]
    );
}

#[test]
fn an_export_has_safe_names_working_links_and_spares_other_files() {
    let mut world = World::with(&["Plan\n{to>PLAN}", "../../up: \"x\"\n@file", "Mine"]);
    world
        .store
        .add(
            "other",
            "Notes",
            crate::testing::now().timestamp(),
            "PLAN\n{back>Mine}",
        )
        .unwrap();
    fs::write(
        world
            .store
            .attach("../../up: \"x\"", "file", "public.plain-text", "a b.txt")
            .unwrap(),
        "content",
    )
    .unwrap();
    world.configure(&format!("save_folders = {:?}", world.path("out")));
    world.restart();
    let notes = world.path("out/iCloud/Notes");
    fs::create_dir_all(&notes)
        .and_then(|()| fs::write(notes.join("Mine.md"), "my own"))
        .unwrap();
    let read = |name: &str| fs::read_to_string(notes.join(name)).unwrap();
    for _ in 0..2 {
        assert_eq!(
            world.call("export-notes", json!({ "path": world.path("out") }))["notes"],
            4
        );
        assert_eq!(
            (
                crate::base::files::children(&notes).len(),
                read("Mine.md").as_str()
            ),
            (5, "my own")
        );
    }
    assert!(read("PLAN 2.md").contains("[back](Mine%202.md)"));
    assert!(
        read("up x.md").starts_with("---\ntitle: \"../../up: \\\"x\\\"\"\n")
            && read("up x.md").contains("(../../Attachments/a%20b.txt)")
    );
    fs::write(notes.join("Plan.md"), "edited").unwrap();
    world.call("export-notes", json!({ "path": world.path("out") }));
    assert_eq!(read("Plan.md"), "edited");

    let as_json = |name: &str| {
        world.try_call(
            "export-notes",
            json!({ "path": world.path(name), "format": "json" }),
        )
    };
    assert!(as_json("out").is_ok() && as_json("out").is_ok());
    assert_eq!(
        crate::base::files::read_json::<Value>(&world.path("out/notes.json")).unwrap()["notes"]
            .as_array()
            .unwrap()
            .len(),
        4
    );
    fs::write(world.path("out/own.json"), "{}").unwrap();
    assert_eq!(
        as_json("out/own.json").unwrap_err().code,
        Code::AlreadyExists
    );
}

#[test]
fn exports_into_one_folder_keep_each_others_files() {
    let mut world = World::new();
    for folder in ["Work", "Travel"] {
        world.add(
            folder,
            "2024-01-01",
            &format!("{folder}: plan\n@{folder}File\n[[Work: plan]]"),
        );
        let file = world.store.attach(
            &format!("{folder}: plan"),
            &format!("{folder}File"),
            "public.data",
            "a.bin",
        );
        fs::write(file.unwrap(), folder).unwrap();
    }
    world.configure(&format!("save_folders = {:?}", world.path("out")));
    world.restart();
    for folder in ["Work", "Travel", "Travel", "Work"] {
        world.call(
            "export-notes",
            json!({ "path": world.path("out"), "folder": folder }),
        );
    }
    let read = |name: &str| fs::read_to_string(world.path("out").join(name)).unwrap();
    assert_eq!(
        ["Attachments/a.bin", "Attachments/a 2.bin"].map(read),
        ["Work", "Travel"]
    );
    assert_eq!(
        crate::base::files::children(&world.path("out/Attachments")).len(),
        2
    );
    assert!(read("iCloud/Travel/Travel plan.md").contains("a%202.bin)\n[[Work plan|Work: plan]]"));
}

#[test]
fn every_page_of_a_scan_is_shown_saved_and_exported() {
    let mut world = World::with(&["Scan\n@scan"]);
    for (file, width) in world.scan("Scan", "scan").iter().zip([10, 20]) {
        fs::write(file, fixture::png(width, 10)).unwrap();
    }
    world.configure(&format!("save_folders = {:?}", world.path("out")));
    world.restart();
    assert_eq!(
        world.call(
            "get-attachment",
            json!({ "id": "scan", "format": "image", "pages": "2" })
        )["width"],
        20
    );
    world.call(
        "save-attachment",
        json!({ "id": "scan", "path": world.path("out/s.png") }),
    );
    assert_eq!(
        fs::read(world.path("out/s page 2.png")).unwrap(),
        fixture::png(20, 10)
    );
    assert_eq!(
        world.call("export-notes", json!({ "path": world.path("out") }))["attachments"],
        2
    );
    assert!(
        fs::read_to_string(world.path("out/iCloud/Notes/Scan.md"))
            .unwrap()
            .contains("Attachment%20page%202.png")
    );
}

#[test]
fn the_generated_reference_matches_the_schemas() {
    let mut page = "# Tool reference\n\n`make generate` writes this page from the schemas. [commands.md](commands.md) has what the tools share.\n".to_owned();
    for tool in TOOLS {
        let (schema, output) = (Value::Object((tool.schema)()), tool.output_schema());
        page += &format!(
            "\n## `{}`\n\nGroup `{}`. {}\n\n",
            tool.name,
            tool.group.name(),
            tool.description
        );
        let rows = schema["properties"]
            .as_object()
            .unwrap()
            .iter()
            .map(|(name, property)| {
                let is_required = schema["required"]
                    .as_array()
                    .is_some_and(|names| names.contains(&json!(name)));
                let kind = property["enum"]
                    .as_array()
                    .map_or(vec![&property["type"]], |words| words.iter().collect());
                let kind = kind
                    .iter()
                    .filter_map(|word| word.as_str())
                    .chain(is_required.then_some("required"))
                    .join(", ");
                format!(
                    "| `{name}` | {kind} | {} |\n",
                    property["description"].as_str().unwrap()
                )
            });
        let rows: String = rows.collect();
        if !rows.is_empty() {
            page += &format!("| Argument | Type | Meaning |\n|---|---|---|\n{rows}\n");
        }
        page += &format!(
            "Main fields of the result: {}.\n",
            output["properties"]
                .as_object()
                .unwrap()
                .keys()
                .map(|name| format!("`{name}`"))
                .join(", ")
        );
    }
    crate::testing::assert_generated("docs/tools.md", &page);
}
