//! Each test goes from a tool call, through the real scripts, to the stand-in for Notes.app.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::sync::Arc;

use itertools::Itertools;
use serde_json::{Value, json};

use super::backup::Backup;
use crate::app::stand_in::StandIn;
use crate::base::error::{Code, Error};
use crate::config::{Flags, Settings};
use crate::testing::{self, World, call, field};
use crate::tools::Toolbox;

const NONE: [&str; 0] = [];

fn world(notes: &[&str]) -> (World, StandIn) {
    let mut world = World::with(notes);
    let notes = StandIn::of(&mut world);
    (world, notes)
}

impl World {
    fn refusal(&self, tool: &str, arguments: Value) -> Error {
        self.try_call(tool, arguments).unwrap_err()
    }

    fn note(&self, id: impl Into<Value>) -> Value {
        self.call("get-note", json!({ "id": id.into() }))
    }

    fn append(&self, id: &str, content: &str) -> Value {
        self.call("append-note", json!({ "id": id, "content": content }))
    }
}

fn warns(result: &Value, words: &str) -> bool {
    result["warnings"].to_string().contains(words)
}

#[test]
fn a_note_made_over_mcp_is_found_before_and_after_notes_saves_it() {
    let (world, notes) = world(&[]);
    let server = crate::mcp::Server {
        library: Arc::new(notes.library(&world, Flags::default())),
        toolbox: Toolbox::everything(),
    };
    let (mut ours, theirs) = UnixStream::pair().unwrap();
    std::thread::spawn(move || {
        crate::mcp::runtime().unwrap().block_on(async {
            theirs.set_nonblocking(true).unwrap();
            let (input, output) = tokio::net::UnixStream::from_std(theirs)
                .unwrap()
                .into_split();
            server.talk(input, output).await
        })
    });
    let mut replies = BufReader::new(ours.try_clone().unwrap()).lines();
    let mut request = |method: &str, mut parameters: Value| {
        parameters["_meta"] = json!({ "io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {} });
        writeln!(
            ours,
            "{}",
            json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": parameters })
        )
        .unwrap();
        serde_json::from_str::<Value>(&replies.next().unwrap().unwrap()).unwrap()["result"].take()
    };
    let tools = request("tools/list", json!({}))["tools"].take();
    let asking = tools
        .as_array()
        .unwrap()
        .iter()
        .filter(|tool| tool["_meta"]["anthropic/requiresUserInteraction"] == true);
    assert_eq!(
        field(&asking.cloned().collect(), "name"),
        ["delete-notes", "delete-folder"]
    );

    let mut tool = |name: &str, arguments: Value| {
        request(
            "tools/call",
            json!({ "name": name, "arguments": arguments }),
        )["structuredContent"]
            .take()
    };
    let made = tool(
        "create-note",
        json!({ "title": "Zoo", "content": "The **quokka** smiles." }),
    );
    assert!(
        made["pending"] == true && made["folder"] == "Notes" && made["link"].is_null(),
        "{made}"
    );
    assert_eq!(
        field(
            &tool("search-notes", json!({ "query": "quokka" }))["results"],
            "id"
        ),
        [made["id"].as_str().unwrap()]
    );
    notes.save(&world.store);
    assert_eq!(
        field(
            &tool("search-notes", json!({ "query": "quokka" }))["results"],
            "id"
        ),
        ["NEW-11000"]
    );
    let read = tool("get-note", json!({ "id": made["id"] }));
    assert_eq!(
        (&read["content"], &read["revision"]),
        (&json!("**Zoo**\nThe **quokka** smiles."), &made["revision"])
    );
    assert!(
        crate::base::files::children(&world.library.syncer.index.folder().join("writes"))
            .is_empty()
    );
}

#[test]
fn markdown_becomes_what_notes_keeps_and_the_rest_is_named() {
    let (world, notes) = world(&[]);
    let content = "# Plan\r\none\r\ntwo #trip\r\n\r\n- [ ] pack\r\n    1. [map](https://example.com/?a=1&b=2)\r\n\r\n> said\r\n\r\n```\r\n  x < y\r\n```\r\n\
        [bad](javascript:alert(1)) <script>x</script>\r\n\r\n| a | b |\r\n|---|---|\r\n| 1 | 2 |";
    let made = world.call(
        "create-note",
        json!({ "title": "Plan", "content": content }),
    );
    assert_eq!(
        notes.newest()["html"],
        "<div><h1>Plan</h1></div><div>one</div><div>two #trip</div><div><br></div><ul><li>[ ] pack</li>\
         <ol><li><a href=\"https://example.com/?a=1&amp;b=2\">map</a></li></ol></ul><div><br></div><div>&gt; said</div><div><br></div>\
         <div><tt><span style=\"white-space:pre-wrap\">  x &lt; y</span></tt></div><div>bad &lt;script&gt;x&lt;/script&gt;</div><div><br></div>\
         <table><tr><td>a</td><td>b</td></tr><tr><td>1</td><td>2</td></tr></table>"
    );
    assert!(
        ["checklists", "#tag", "block quotes", "plain text"]
            .iter()
            .all(|words| warns(&made, words))
            && !warns(&made, "differs"),
        "{made}"
    );

    let html = "<p style='font-size:9px' onclick='x()'>a <b>b</b><script>x()</script><img src=//example.com/x><a href='file:///etc'>c</a>";
    assert!(warns(
        &world.call(
            "create-note",
            json!({ "title": "H", "content": html, "format": "html" })
        ),
        "left out"
    ));
    assert_eq!(
        notes.newest()["html"],
        "<div><h1>H</h1></div><div>a <b>b</b>c</div>"
    );
}

#[test]
fn any_text_arrives_unchanged() {
    let (world, notes) = world(&[]);
    let pieces = [
        "\"", "'", "\\", "$(id)", "`id`", "<script>", "</div>", "&amp;", "-e", "--", "🎉", "שלום",
        "\u{202e}", "e\u{301}", "  ", " ", "\t", "*", "#", "%s", "${x}", "\u{a0}", "a",
    ];
    let mut random = fastrand::Rng::with_seed(6);
    let mut text = |breaks: bool| -> String {
        let piece = |random: &mut fastrand::Rng| {
            if breaks && random.u8(..5) == 0 {
                "\n"
            } else {
                pieces[random.usize(..pieces.len())]
            }
        };
        format!("-{}.", (0..12).map(|_| piece(&mut random)).join(""))
    };
    for _ in 0..12 {
        let (title, content, name) = (text(false), text(true), text(false));
        let folder = name.replace('/', "\\/");
        world.call("create-folder", json!({ "folder": folder }));
        assert_eq!(
            notes.state()["folders"].as_array().unwrap().last().unwrap()["name"],
            name
        );
        world.call(
            "create-note",
            json!({ "title": title, "content": content, "format": "text", "folder": folder }),
        );
        assert_eq!(
            StandIn::text_of(&notes.newest()),
            format!("{title}\n{content}")
        );
    }
}

#[test]
fn what_cannot_be_written_is_refused_by_name_before_any_script() {
    let (world, notes) = world(&[]);
    for (tool, arguments, words) in [
        ("create-note", json!({ "title": "a\0b" }), "NUL"),
        (
            "create-note",
            json!({ "title": "a", "content": "\u{1b}" }),
            "U+001B",
        ),
        ("create-note", json!({ "title": "a\nb" }), "line break"),
        (
            "create-note",
            json!({ "title": "a", "content": "x".repeat((2 << 20) + 1) }),
            "2 MB",
        ),
        ("create-folder", json!({ "folder": "a/\0" }), "NUL"),
        ("delete-notes", json!({ "ids": vec!["a"; 501] }), "501"),
    ] {
        assert!(
            world.refusal(tool, arguments).cause.contains(words),
            "{words}"
        );
    }
    assert_eq!(notes.state()["scripts"], json!([]));
}

#[test]
fn no_store_but_apples_own_is_written_to() {
    assert_eq!(
        World::with(&["A"])
            .refusal("append-note", json!({ "id": "A", "content": "b" }))
            .code,
        Code::AppUnavailable
    );
}

#[test]
fn a_rewrite_that_would_lose_content_is_refused_by_name() {
    let rich = [
        ("File\n@file", "attachments (a.txt)"),
        (
            "Ticks\n[x] a\n[ ] b",
            "checklist items (2, of which 1 ticked)",
        ),
        ("Grid\n| a | b |", "tables (1)"),
        ("Tag\n{#trip}", "tags (#trip)"),
        ("Link\n{see>File}", "links to notes (see)"),
        ("Who\n{@Sam}", "mentions (@Sam)"),
        ("Unknown\n@no-such-row", "other embedded objects (1)"),
    ];
    let mut world = World::with(&rich.map(|(source, _)| source));
    world
        .store
        .attach("File", "file", "public.plain-text", "a.txt")
        .unwrap();
    let notes = StandIn::of(&mut world);
    for (source, named) in rich {
        let id = source.lines().next().unwrap();
        let update = json!({ "id": id, "revision": world.note(id)["revision"], "content": "x", "allowLoss": true });
        for error in [
            world.refusal("update-note", update),
            world.refusal("append-note", json!({ "id": id, "content": "x" })),
        ] {
            assert!(
                error.code == Code::WouldLoseContent
                    && error.cause.contains(named)
                    && error.next_step.contains("allow_loss"),
                "{error}"
            );
        }
    }
    assert_eq!(notes.changes(), NONE);
}

#[test]
fn loss_needs_the_setting_and_the_argument_and_a_backup_of_the_files() {
    let mut world = World::with(&["File\nold words\n@file"]);
    let file = world
        .store
        .attach("File", "file", "public.plain-text", "a.txt")
        .unwrap();
    world.configure("allow_loss = true");
    let notes = StandIn::of(&mut world);
    let update = |allow: bool| {
        world.try_call(
            "update-note",
            json!({ "id": "File", "revision": world.note("File")["revision"], "content": "new", "allowLoss": allow }),
        )
    };
    assert_eq!(update(false).unwrap_err().code, Code::WouldLoseContent);
    assert_eq!(update(true).unwrap_err().code, Code::BackupFailed);
    assert_eq!(notes.changes(), NONE);

    fs::write(file, "attached").unwrap();
    let backup = update(true).unwrap()["backup"].take();
    let read = |name: &str| {
        fs::read(
            world
                .path("data/backups")
                .join(backup.as_str().unwrap())
                .join(name),
        )
        .unwrap()
    };
    assert_eq!(read("attachment 1 a.txt"), b"attached");
    assert!(
        read("body.bin").starts_with(&[0x1f, 0x8b])
            && read("note.md").starts_with(b"# File\nold")
            && read("note.html").starts_with(b"<div>File")
    );
    assert!(warns(
        &world.call("restore-note", json!({ "backup": backup })),
        "attachments (a.txt)"
    ));
    assert_eq!(StandIn::text_of(&notes.newest()), "File\nold words\na.txt");
}

#[test]
fn without_a_backup_nothing_is_changed() {
    let (world, notes) = world(&["A\nb"]);
    world.call("create-folder", json!({ "folder": "To" }));
    fs::write(world.path("data/backups"), "not a folder").unwrap();
    assert_eq!(
        world
            .refusal("append-note", json!({ "id": "A", "content": "c" }))
            .code,
        Code::BackupFailed
    );
    for (tool, arguments) in [
        ("delete-notes", json!({ "ids": ["A"] })),
        ("move-notes", json!({ "ids": ["A"], "folder": "To" })),
    ] {
        assert_eq!(
            world.call(tool, arguments)["results"][0]["error"]["code"],
            "backup_failed"
        );
    }
    assert_eq!(notes.changes(), ["create folder"]);
}

#[test]
fn a_backup_of_format_1_is_restored() {
    let (world, notes) = world(&[]);
    let folder = world.path("data/backups/20260101-000000-00000a");
    let manifest = r#"{"version": 1, "id": "20260101-000000-00000a", "made": "2026-01-01T00:00:00Z", "reason": "delete", "noteId": "GONE",
        "scriptId": "x-coredata://S/ICNote/p9", "title": "Old", "account": "iCloud", "folderId": "F", "folder": ["Was", "Here"],
        "created": "2025-01-01T00:00:00Z", "modified": "2025-01-01T00:00:00Z", "notRestorable": []}"#;
    fs::create_dir_all(&folder)
        .and_then(|()| fs::write(folder.join("backup.json"), manifest))
        .unwrap();
    let html = "<div><h1>Old</h1></div><div><tt>code</tt></div><div><br></div><ol start=\"3\"><li>a<br>b</li></ol><div><a href=\"x-app://1\">c</a></div>";
    fs::write(folder.join("rebuilt.html"), html).unwrap();
    assert_eq!(
        world.call(
            "restore-note",
            json!({ "backup": "20260101-000000-00000a" })
        )["folder"],
        "Was/Here"
    );
    assert_eq!(notes.newest()["html"], html);
    assert_eq!(
        world
            .refusal(
                "restore-note",
                json!({ "backup": "../backups/20260101-000000-00000a" })
            )
            .code,
        Code::NotFound
    );
}

#[test]
fn a_backup_is_no_way_to_a_note_that_has_been_locked() {
    let (world, _) = world(&["Diary\nsecret"]);
    let backup = world.call("backup-note", json!({ "title": "diary" }))["backup"].take();
    world.store.lock("Diary", "Locked", "").unwrap();
    assert_eq!(
        world
            .refusal("restore-note", json!({ "backup": backup }))
            .code,
        Code::NoteLocked
    );
    assert_eq!(Backup::all(&world.library).unwrap().len(), 1);
}

#[test]
fn an_ordinary_note_passes_with_its_links_and_a_warning_about_styling() {
    let (world, notes) = world(&[
        "Plain\nwords #typed",
        "Styled\n## Part\n[site](https://example.com/a)",
    ]);
    assert!(world.append("Plain", "more")["warnings"].is_null());
    let added = world.call(
        "append-note",
        json!({ "id": "Styled", "content": "first", "position": "start", "separator": "\n\n" }),
    );
    assert!(warns(&added, "headings"));
    notes.save(&world.store);
    assert_eq!(
        world.note("Styled")["content"],
        "**Styled**\nfirst\n\n**Part**\n[site](https://example.com/a)"
    );
}

#[test]
fn writes_in_a_row_build_on_each_other_before_notes_saves() {
    let (world, notes) = world(&["List\none"]);
    world.append("List", "two");
    let other = notes.library(&world, Flags::default());
    let revision = call(
        &other,
        "append-note",
        json!({ "id": "List", "content": "three" }),
    )
    .unwrap()["revision"]
        .take();
    world.call(
        "update-note",
        json!({ "id": "List", "revision": revision, "newTitle": "Count" }),
    );
    assert_eq!(StandIn::text_of(&notes.newest()), "Count\none\ntwo\nthree");
    assert_eq!(world.by_keyword("three"), ["Count"]);

    // If Notes never saves them, they stop showing after ten minutes.
    for (path, number) in
        crate::base::files::children(&world.library.syncer.index.folder().join("writes"))
            .iter()
            .zip(0..)
    {
        fs::rename(
            path,
            path.with_file_name(format!(
                "{}.json",
                jiff::Timestamp::now().as_nanosecond() - 601_000_000_000 - number
            )),
        )
        .unwrap();
    }
    assert_eq!(world.note("List")["content"], "# List\none");
}

#[test]
fn two_processes_take_turns() {
    let (world, notes) = world(&["List"]);
    let libraries = [0, 1, 2].map(|_| notes.library(&world, Flags::default()));
    std::thread::scope(|scope| {
        for (library, word) in libraries.iter().zip(["a", "b", "c"]) {
            scope.spawn(move || {
                call(
                    library,
                    "append-note",
                    json!({ "id": "List", "content": word }),
                )
                .unwrap()
            });
        }
    });
    assert_eq!(
        StandIn::text_of(&notes.newest()).lines().sorted().join(" "),
        "List a b c"
    );
}

#[test]
fn no_update_is_lost() {
    let (world, notes) = world(&["A\nold"]);
    let (revision, date) = (
        world.note("A")["revision"].take(),
        notes.newest()["modified"].as_i64().unwrap(),
    );
    let append = || {
        world
            .refusal("append-note", json!({ "id": "A", "content": "x" }))
            .code
    };
    notes.set("/notes/0/modified", date + 1);
    assert_eq!(append(), Code::Conflict);
    assert!(Backup::all(&world.library).unwrap().is_empty());
    notes.set("/notes/0/modified", date);
    world.store.rewrite("A", "A\nfrom the phone").unwrap();
    assert_eq!(
        world
            .refusal(
                "update-note",
                json!({ "id": "A", "revision": revision, "content": "x" })
            )
            .code,
        Code::Conflict
    );
    notes.set("typesMeanwhile", true);
    assert_eq!(append(), Code::Conflict);
    assert_eq!(notes.changes(), NONE);
}

#[test]
fn an_update_keeps_one_title_and_a_rename_keeps_a_long_first_line() {
    let (world, notes) = world(&["A long first line that is content", "T\nold"]);
    world.call(
        "update-note",
        json!({ "id": "T", "revision": world.note("T")["revision"], "content": "# T\nnew" }),
    );
    assert_eq!(StandIn::text_of(&notes.newest()), "T\nnew");
    let long = "A long first line that is content";
    world
        .store
        .set(long, &[("ZTITLE1", &"A long first…")])
        .unwrap();
    world.call(
        "update-note",
        json!({ "id": long, "revision": world.note(long)["revision"], "newTitle": "Short" }),
    );
    assert_eq!(
        StandIn::text_of(&notes.state()["notes"][0]),
        format!("Short\n{long}")
    );

    let (world, notes) = self::world(&[&format!("{long}\nold")]);
    world
        .store
        .set(long, &[("ZTITLE1", &"A long first…")])
        .unwrap();
    world.call(
        "update-note",
        json!({ "id": long, "revision": world.note(long)["revision"], "content": "new" }),
    );
    assert_eq!(StandIn::text_of(&notes.newest()), format!("{long}\nnew"));
}

#[test]
fn lines_that_come_back_unchanged_stay_as_they_were() {
    let typed = "Sums\n2*3*4 or ~~5~~\n\\\\nas\\share `x`\n\tindented &amp; <b>\n===\n[task](things:///show?id=1)\nold";
    for format in ["markdown", "text"] {
        let (world, notes) = world(&[typed]);
        let read = world.call("get-note", json!({ "id": "Sums", "format": format }));
        let content = read["content"].as_str().unwrap().replace("old", "new");
        let update = json!({ "id": "Sums", "revision": read["revision"], "content": content, "format": format });
        assert!(world.call("update-note", update)["warnings"].is_null());
        assert_eq!(
            StandIn::text_of(&notes.newest()),
            typed
                .replace("old", "new")
                .replace("[task](things:///show?id=1)", "task")
        );
        assert!(
            notes.newest()["html"]
                .as_str()
                .unwrap()
                .contains("things:///show?id=1")
        );
        let update =
            json!({ "id": "Sums", "revision": world.note("Sums")["revision"], "content": "none" });
        assert!(warns(
            &world.call("update-note", update),
            "no longer links to: things:"
        ));
    }
}

#[test]
fn markdown_drops_no_words() {
    let (world, notes) = world(&[]);
    let content = "[TODO]: call\n\n[TODO]: write\n\n- [x1]: done\n\n[a][1]\n\n[1]: https://example.com/\n\n| h | i |\n|---|---|\n| short |\n| 1 | 2 | extra | more |";
    world.call("create-note", json!({ "title": "T", "content": content }));
    let html = notes.newest()["html"].take();
    for kept in [
        "[TODO]: call",
        "[TODO]: write",
        "<li>[x1]: done",
        "example.com/\">a<",
        "short</td><td><br>",
        "2 | extra | more",
    ] {
        assert!(html.as_str().unwrap().contains(kept), "{kept}: {html}");
    }
}

#[test]
fn one_page_of_a_long_note_does_not_replace_it() {
    let (world, notes) = world(&[&format!("Long\n{}", "a line of words\n".repeat(2000))]);
    let update =
        |page: &Value| json!({ "id": "Long", "revision": page["revision"], "content": "x" });
    let first = world.note("Long");
    assert!(
        world
            .refusal("update-note", update(&first))
            .next_step
            .contains("last page")
    );
    assert_eq!(notes.changes(), NONE);
    world.call(
        "update-note",
        update(&world.call(
            "get-note",
            json!({ "id": "Long", "cursor": first["nextCursor"] }),
        )),
    );
}

#[test]
fn a_restore_takes_nothing_new_from_the_trash_and_refuses_before_it_moves() {
    let mut world = World::new();
    world.add("Work", "2024-01-01", "Plan\nold");
    let notes = StandIn::of(&mut world);
    let restore = json!({ "backup": world.call("backup-note", json!({ "id": "Plan" }))["backup"] });
    world.store.rewrite("Plan", "Plan\n[x] secret").unwrap();
    let trash = world.store.folder("Recently Deleted").unwrap();
    world
        .store
        .set(
            "Plan",
            &[("ZFOLDER", &trash), ("ZMODIFICATIONDATE1", &790_000_000)],
        )
        .unwrap();
    assert_eq!(
        world.refusal("restore-note", restore.clone()).code,
        Code::WouldLoseContent
    );
    world.library = notes.library(
        &world,
        Flags {
            read_folder: vec!["Work".into()],
            ..Flags::default()
        },
    );
    assert_eq!(world.refusal("restore-note", restore).code, Code::NotFound);
    assert_eq!(notes.changes(), NONE);
}

#[test]
fn a_scoped_server_undoes_its_delete_and_tells_nothing_of_hidden_folders() {
    let mut world = World::new();
    world.add("Work/Public", "2024-01-01", "Plan");
    world.store.folder("Work/Secret").unwrap();
    let notes = StandIn::of(&mut world);
    let flags = Flags {
        read_folder: vec!["Work/Public".into()],
        write_folder: vec!["Work".into()],
        ..Flags::default()
    };
    world.library = notes.library(&world, flags);
    let refusal = |folder: &str| {
        world
            .refusal("create-folder", json!({ "folder": folder }))
            .to_string()
    };
    assert_eq!(refusal("Work/Secret"), refusal("Work/Absent"));
    let backup_id =
        world.call("delete-notes", json!({ "ids": ["Plan"] }))["results"][0]["backup"].take();
    notes.save(&world.store);
    assert_eq!(
        world.call("restore-note", json!({ "backup": backup_id }))["folder"],
        "Work/Public"
    );

    world.configure("exclude_folders = ['Work']");
    world.restart();
    assert!(
        Backup::all(&world.library)
            .unwrap()
            .iter()
            .all(|backup| backup.id != backup_id)
    );
    assert_eq!(Backup::remove_all(&world.library).unwrap(), 2);
    assert!(crate::base::files::children(&world.path("data/backups")).is_empty());
}

#[test]
fn a_scan_is_rewritten_only_with_a_backup_of_every_page() {
    let mut world = World::with(&["Scan\n@scan"]);
    let [first, second] = world.scan("Scan", "scan");
    world.configure("allow_loss = true");
    StandIn::of(&mut world);
    let append = || {
        world.try_call(
            "append-note",
            json!({ "id": "Scan", "content": "x", "allowLoss": true }),
        )
    };
    fs::write(first, "one").unwrap();
    assert_eq!(append().unwrap_err().code, Code::BackupFailed);
    fs::write(second, "two").unwrap();
    let backup = world
        .path("data/backups")
        .join(append().unwrap()["backup"].as_str().unwrap());
    assert_eq!(
        fs::read(backup.join("attachment 2 Attachment.png")).unwrap(),
        b"two"
    );
}

#[test]
fn what_changed_in_notes_or_lies_in_another_account_is_left_alone() {
    let mut world = World::with(&["A", "B"]);
    for path in ["To", "Shared", "Local"] {
        world.store.folder(path).unwrap();
    }
    world
        .store
        .set("folder:Shared", &[("ZSERVERSHAREDATA", &[1u8])])
        .unwrap();
    let account = world
        .store
        .insert(14, "Mac", &[("ZNAME", &"On My Mac"), ("ZACCOUNTTYPE", &3)])
        .unwrap();
    world
        .store
        .set("folder:Local", &[("ZOWNER", &account)])
        .unwrap();
    let notes = StandIn::of(&mut world);
    let moving = |id: &str, folder: &str| {
        world.call("move-notes", json!({ "ids": [id], "folder": folder }))["results"][0]["error"]["code"].take()
    };
    assert_eq!(moving("A", "Local"), "not_allowed");
    assert_eq!(
        world
            .refusal("delete-folder", json!({ "folder": "Shared" }))
            .code,
        Code::NotAllowed
    );
    notes.set("/notes/0/locked", true);
    assert_eq!(
        world
            .refusal("append-note", json!({ "id": "A", "content": "x" }))
            .code,
        Code::NoteLocked
    );
    notes.set(
        "/notes/1/folder",
        world.library.store().script_id("folder:Shared").unwrap(),
    );
    assert_eq!(moving("B", "To"), "conflict");
    assert_eq!(notes.changes(), NONE);
}

#[test]
fn a_line_joins_a_checklist_with_a_remark_below_it_but_not_an_essay() {
    let (world, notes) = world(&[
        "Shopping\n[x] eggs\n[ ] bread\nask Sam",
        "Essay\n[ ] read\none\ntwo",
    ]);
    notes.set("shortcut", true);
    world.append("Shopping", "milk");
    assert!(
        world.note("Shopping")["content"]
            .as_str()
            .unwrap()
            .ends_with("- [ ] milk")
    );
    assert!(warns(&world.append("Essay", "three"), "added as text"));
}

#[test]
fn ambiguous_and_locked_notes_refuse_and_shared_ones_warn() {
    let mut world = World::with(&["Twin", "Locked", "Shared"]);
    world
        .store
        .add("second", "Work", testing::now().timestamp(), "Twin")
        .unwrap();
    world
        .store
        .set("Locked", &[("ZISPASSWORDPROTECTED", &1)])
        .unwrap();
    world
        .store
        .set("Shared", &[("ZSERVERSHAREDATA", &[1u8])])
        .unwrap();
    let notes = StandIn::of(&mut world);
    assert!(
        world
            .refusal("append-note", json!({ "title": "Twin", "content": "x" }))
            .next_step
            .contains("second")
    );
    assert_eq!(
        world
            .refusal("append-note", json!({ "id": "Locked", "content": "x" }))
            .code,
        Code::NoteLocked
    );
    assert_eq!(notes.changes(), NONE);
    assert!(warns(&world.append("Shared", "x"), "shared"));
}

#[test]
fn the_shortcut_adds_an_unticked_item_and_is_verified() {
    let (world, notes) = world(&["Shopping\n[x] eggs\n[ ] bread\n"]);
    let milk = || json!({ "id": "Shopping", "content": "milk" });
    assert!(
        world
            .refusal("append-note", milk())
            .next_step
            .contains("Shortcut")
    );
    notes.set("shortcut", "refuses");
    assert_eq!(
        world.refusal("append-note", milk()).code,
        Code::OutcomeUnknown
    );
    notes.set("shortcut", true);
    world.call("append-note", milk());
    assert!(warns(&world.append("Shopping", "- [x] tea"), "unticked"));
    for _ in 0..2 {
        assert!(
            world.note("Shopping")["content"]
                .as_str()
                .unwrap()
                .ends_with("\n- [x] eggs\n- [ ] bread\n- [ ] milk\n- [ ] tea")
        );
        notes.save(&world.store);
    }
    world
        .store
        .add("twin", "Elsewhere", testing::now().timestamp(), "shopping")
        .unwrap();
    assert_eq!(
        world.refusal("append-note", milk()).code,
        Code::WouldLoseContent
    );
    assert_eq!(notes.changes(), ["shortcut", "shortcut"]);
}

#[test]
fn a_delete_can_be_undone_and_is_never_final() {
    let (world, notes) = world(&["A\n[x] ticked", "B"]);
    let deleted = world.call("delete-notes", json!({ "ids": ["A", "nope", "a"] }));
    assert_eq!(field(&deleted["results"], "outcome"), ["deleted", "failed"]);
    assert_eq!(world.by_keyword("ticked"), NONE);
    assert_eq!(
        world.call("delete-notes", json!({ "ids": "A" }))["results"][0]["error"]["code"],
        "not_allowed"
    );
    // The user has deleted B, and the store does not show it yet.
    notes.set(
        "/notes/1/folder",
        notes.state()["notes"][0]["folder"].take(),
    );
    assert_eq!(
        world.call("delete-notes", json!({ "ids": ["B"] }))["results"][0]["error"]["code"],
        "conflict"
    );
    assert_eq!(notes.changes(), ["delete"]);

    notes.save(&world.store);
    world.call(
        "restore-note",
        json!({ "backup": deleted["results"][0]["backup"] }),
    );
    let back = world.note("A");
    assert!(
        back["folder"] == "Notes"
            && back["trashed"].is_null()
            && back["content"] == "# A\n- [x] ticked",
        "{back}"
    );
    notes.set("ignoresDeletes", true);
    assert_eq!(
        world.call("delete-notes", json!({ "ids": ["A"] }))["results"][0]["error"]["code"],
        "app_failed"
    );
}

#[test]
fn folders_are_made_once_found_exactly_and_deleted_only_when_empty() {
    let mut world = World::with(&["A"]);
    for path in ["One/Plans", "Two/Plans", "Smart"] {
        world.store.folder(path).unwrap();
    }
    world
        .store
        .set("folder:Smart", &[("ZSMARTFOLDERQUERYJSON", &"{}")])
        .unwrap();
    let notes = StandIn::of(&mut world);
    let ambiguous = world.refusal("create-note", json!({ "title": "x", "folder": "plans" }));
    assert!(ambiguous.code == Code::Ambiguous && ambiguous.next_step.contains("Two/Plans"));
    assert!(
        world
            .refusal("create-note", json!({ "title": "x", "folder": "Nope" }))
            .next_step
            .contains("One/Plans")
    );
    for (tool, arguments) in [
        ("create-note", json!({ "title": "x", "folder": "Smart" })),
        ("move-notes", json!({ "ids": ["A"], "folder": "Smart" })),
        (
            "move-notes",
            json!({ "ids": ["A"], "folder": "Recently Deleted" }),
        ),
        ("create-folder", json!({ "folder": "Smart/Below" })),
        ("delete-folder", json!({ "folder": "Smart" })),
        ("delete-folder", json!({ "folder": "Notes" })),
        ("delete-folder", json!({ "folder": "One" })),
    ] {
        assert_eq!(
            world.refusal(tool, arguments.clone()).code,
            Code::NotAllowed,
            "{tool} {arguments}"
        );
    }
    assert_eq!(notes.changes(), NONE);

    assert_eq!(
        [1, 2].map(
            |_| world.call("create-folder", json!({ "folder": "one/New/Deep" }))["created"].take()
        ),
        [true, false]
    );
    let moved = [1, 2]
        .map(|_| world.call("move-notes", json!({ "ids": ["A"], "folder": "Deep" }))["results"][0]["outcome"].take());
    assert_eq!(moved, ["moved", "unchanged"]);
    world.call("delete-folder", json!({ "folder": "Two/Plans" }));
    for _ in 0..2 {
        assert_eq!(
            field(
                &world.call("list-notes", json!({ "folder": "One/New" }))["notes"],
                "folder"
            ),
            ["One/New/Deep"]
        );
        assert!(
            !field(&world.call("list-folders", json!({}))["folders"], "path")
                .contains(&"Two/Plans".into())
        );
        notes.save(&world.store);
    }
    assert_eq!(
        notes.changes(),
        ["create folder", "create folder", "move", "delete"]
    );
}

#[test]
fn write_folders_bind_every_change() {
    let mut world = World::with(&["Outside"]);
    world.add("Work/Sub", "2024-01-01", "Inside");
    let notes = StandIn::of(&mut world);
    let backup = world.call("backup-note", json!({ "id": "Outside" }))["backup"].take();
    world.library = notes.library(
        &world,
        Flags {
            write_folder: vec!["work,Inbox".into()],
            ..Flags::default()
        },
    );
    for (tool, arguments) in [
        ("create-note", json!({ "title": "x", "folder": "Notes" })),
        ("append-note", json!({ "id": "Outside", "content": "x" })),
        (
            "update-note",
            json!({ "id": "Outside", "content": "x", "revision": world.note("Outside")["revision"] }),
        ),
        (
            "move-notes",
            json!({ "ids": ["Inside"], "folder": "Notes" }),
        ),
        ("create-folder", json!({ "folder": "Other/Work" })),
        ("restore-note", json!({ "backup": backup })),
    ] {
        assert_eq!(
            world.refusal(tool, arguments).code,
            Code::NotAllowed,
            "{tool}"
        );
    }
    assert_eq!(
        world.call(
            "move-notes",
            json!({ "ids": ["Outside"], "folder": "Work" })
        )["failed"],
        1
    );
    assert_eq!(
        world.call("delete-notes", json!({ "ids": ["Outside"] }))["failed"],
        1
    );
    assert!(
        world
            .refusal("create-note", json!({ "title": "x" }))
            .next_step
            .contains("work, Inbox")
    );
    assert_eq!(notes.changes(), NONE);

    world.append("Inside", "x");
    world.library = notes.library(
        &world,
        Flags {
            read_folder: vec!["Work".into()],
            write_folder: vec!["Inbox".into()],
            ..Flags::default()
        },
    );
    assert_eq!(
        [1, 2].map(|_| world.call("create-note", json!({ "title": "x" }))["folder"].take()),
        ["Inbox", "Inbox"]
    );
    assert_eq!(
        notes.changes(),
        ["rewrite", "create folder", "create", "create"]
    );
    assert_eq!(world.call("list-notes", json!({}))["total"], 1);
}

#[test]
fn failures_are_told_by_number_and_only_reads_are_retried() {
    let (mut world, notes) = world(&[]);
    let create = |world: &World| world.refusal("create-note", json!({ "title": "x" })).code;
    notes.set("failures", json!([-609, 0, -609]));
    assert_eq!(create(&world), Code::OutcomeUnknown);
    assert_eq!(
        notes.state()["scripts"],
        json!(["probe", "probe", "createNote"])
    );
    notes.set("denied", true);
    assert_eq!(create(&world), Code::AutomationDenied);
    notes.set("denied", false);

    world.library = notes.impatient(&world);
    notes.set("hangs", "always");
    assert_eq!(
        (create(&world), notes.changes().len()),
        (Code::AutomationUnanswered, 0)
    );
    notes.set("hangs", "afterChange");
    assert_eq!(
        (create(&world), notes.changes().len()),
        (Code::OutcomeUnknown, 1)
    );
}

#[test]
fn notes_are_shown_and_the_selection_is_read() {
    let (world, notes) = world(&["A", "B"]);
    notes.select(&["B"]);
    assert_eq!(
        field(&world.call("get-selected-notes", json!({}))["notes"], "id"),
        ["B"]
    );
    for (id, entity) in [
        ("A", "ICNote"),
        ("DefaultFolder-CloudKit", "ICFolder"),
        ("CloudAccount", "ICAccount"),
    ] {
        world.call("show-in-notes", json!({ "id": id, "separately": true }));
        assert!(
            notes.state()["shown"][0].as_str().unwrap().contains(entity)
                && notes.state()["shown"][1] == true
        );
    }
}

#[test]
fn without_full_disk_access_notes_are_read_through_the_app() {
    let mut world = World::with(&["Quote\nshe said \"a & b\"", "Other\nwords"]);
    world.add("Work/Sub", "2024-01-01", "Deep");
    world.add("Recently Deleted", "2024-01-01", "Binned");
    for path in ["Empty", "Smart"] {
        world.store.folder(path).unwrap();
    }
    world
        .store
        .set("folder:Smart", &[("ZSMARTFOLDERQUERYJSON", &"{}")])
        .unwrap();
    let notes = StandIn::of(&mut world);
    let open = |world: &World| {
        testing::library_with(Settings {
            through_app: true,
            store: "/denied".into(),
            ..notes.settings(world, Flags::default())
        })
    };
    world.library = open(&world);
    let found = world.search("said");
    assert!(
        found["results"][0]["snippet"] == "she said \"a & b\"" && warns(&found, "attachments"),
        "{found}"
    );
    assert_eq!(world.call("list-notes", json!({}))["total"], 3);

    notes.set("bodiesRead", json!([]));
    notes.set("/notes/1/modified", 1_800_000_000);
    world.library = open(&world);
    world.search("words");
    assert_eq!(
        notes.state()["bodiesRead"],
        json!([notes.state()["notes"][1]["id"]])
    );

    let id = world.call(
        "create-note",
        json!({ "title": "Made", "content": "quokka" }),
    )["id"]
        .take();
    for folder in ["Smart", "Empty"] {
        assert_eq!(
            world
                .refusal("move-notes", json!({ "ids": [id], "folder": folder }))
                .code,
            Code::NotAllowed
        );
    }
    world.call("create-folder", json!({ "folder": "Ours" }));
    for folder in ["Work/Sub", "Ours"] {
        assert_eq!(
            world.call("move-notes", json!({ "ids": [id], "folder": folder }))["succeeded"],
            1
        );
        assert_eq!(world.search("quokka")["results"][0]["folder"], folder);
    }
    assert_eq!(
        world
            .refusal("append-note", json!({ "id": id, "content": "x" }))
            .code,
        Code::NotAllowed
    );
    assert_eq!(
        world.refusal("delete-notes", json!({ "ids": [id] })).code,
        Code::NotAllowed
    );
    let trash = notes.state()["folders"]
        .as_array()
        .unwrap()
        .iter()
        .position(|it| it["trash"] == true)
        .unwrap();
    notes.set(&format!("/folders/{trash}/name"), "Ostatnio usunięte");
    assert_eq!(
        world
            .refusal(
                "move-notes",
                json!({ "ids": [id], "folder": "Ostatnio usunięte" })
            )
            .code,
        Code::NotAllowed
    );
}

#[test]
fn a_change_of_source_leaves_no_second_index() {
    let (world, notes) = world(&["Diary"]);
    let open = |through_app| {
        testing::library_with(Settings {
            through_app,
            is_apples: true,
            ..notes.settings(&world, Flags::default())
        })
    };
    let libraries = [open(false), open(true)];
    let after_indexing = |library| {
        call(library, "index-notes", json!({})).unwrap();
        libraries
            .each_ref()
            .map(|library| library.syncer.index.folder().exists())
    };
    assert_eq!(after_indexing(&libraries[0]), [true, false]);
    world.configure("source = 'automation'");
    assert_eq!(after_indexing(&libraries[1]), [false, true]);
    world.configure("");
    assert_eq!(after_indexing(&libraries[0]), [true, false]);
}

#[test]
fn the_self_test_passes_and_notices_a_failure() {
    let (world, notes) = world(&["Mine"]);
    notes.set("shortcut", true);
    let report = crate::self_test::run(&world.library).unwrap();
    assert_eq!(report["healthy"], true, "{report}");
    assert_eq!(
        (
            notes.state()["folders"].as_array().unwrap().len(),
            notes.state()["notes"][0]["edits"].take()
        ),
        (2, json!(0))
    );
    notes.set("ignoresDeletes", true);
    assert_eq!(
        crate::self_test::run(&world.library).unwrap()["healthy"],
        false
    );
}
