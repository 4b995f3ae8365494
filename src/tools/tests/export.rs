use super::*;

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
