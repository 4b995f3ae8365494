use super::*;
use crate::fixture;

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
        .find("get-note")
        .unwrap()
        .call_with_json(
            &world.library,
            Caller::PROGRAM,
            json!({ "id": "Bits", "includeAttachments": true }),
        )
        .unwrap();
    assert_eq!(
        (
            reply.pictures[0].width,
            &reply.output["attachments"][0]["text"]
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
fn a_scan_has_its_pages_in_the_gallerys_order_and_no_deleted_one() {
    let world = World::with(&["Scan\n@scan"]);
    for (file, width) in world.scan("Scan", "scan").iter().zip([10, 20]) {
        fs::write(file, fixture::png(width, 10)).unwrap();
    }
    let first_page = |order: &[&str]| {
        world
            .store
            .set("scan", &[("ZMERGEABLEDATA1", &fixture::gallery(order))])
            .unwrap();
        world.call("get-attachment", json!({ "id": "scan", "format": "image" }))
    };
    let reordered = first_page(&["second", "first"]);
    assert_eq!([&reordered["width"], &reordered["pageCount"]], [20, 2]);
    let alone = first_page(&["second"]);
    assert!(alone["width"] == 20 && alone["pageCount"].is_null());
}

#[test]
fn a_recording_is_read_take_by_take() {
    let world = World::with(&["Memo\n@sound"]);
    world
        .store
        .attach("Memo", "sound", "com.apple.m4a-audio", "a.m4a")
        .unwrap();
    world
        .store
        .set_transcript("sound", "one two three\nfour five")
        .unwrap();
    let read = world.call("get-attachment", json!({ "id": "sound" }));
    assert_eq!(
        read["content"].as_str().unwrap().trim(),
        "one two three four five"
    );
}

#[test]
fn noisy_pictures_keep_to_a_budget_and_the_rest_are_named() {
    let world = World::with(&["Album\n@0\n@1\n@2\n@3\n@4\n@5"]);
    let mut random = fastrand::Rng::with_seed(1);
    let noise = image::RgbImage::from_fn(1500, 1500, |_, _| {
        image::Rgb([(); 3].map(|()| random.u8(..)))
    });
    noise.save(world.path("noise.png")).unwrap();
    for id in 0..6 {
        let file = world
            .store
            .attach("Album", &id.to_string(), "public.png", "noise.png");
        fs::copy(world.path("noise.png"), file.unwrap()).unwrap();
    }
    let arguments = json!({ "id": "Album", "includeAttachments": true });
    let reply = Toolbox::everything()
        .find("get-note")
        .unwrap()
        .call_with_json(&world.library, Caller::PROGRAM, arguments)
        .unwrap();

    let shown = reply.pictures.len();
    let json = reply.to_json().unwrap();
    assert!(shown > 0 && json.to_string().len() < 6 << 20);
    assert_eq!(shown + json["warnings"].as_array().unwrap().len(), 6);
}
