//! A caller with read folders cannot tell a library with hidden notes from one without them.

use regex::Regex;

use super::*;
use crate::app::stand_in::StandIn;
use crate::config::Flags;
use crate::testing::call;

fn add_visible(world: &World) {
    world.add(
        "Work",
        "2024-01-01",
        "Open\nLemon prices, by Maria Rossi. {see>Zebra} [[Zebra]] {#fruit}\n[ ] task\n@shown",
    );
    fs::write(
        world
            .store
            .attach("Open", "shown", "public.plain-text", "a.txt")
            .unwrap(),
        "lemon file",
    )
    .unwrap();
    for (number, subject) in [
        "lemon groves",
        "the budget",
        "hiring",
        "lemon exports",
        "travel",
        "the office",
    ]
    .into_iter()
    .enumerate()
    {
        world.add(
            "Work/Sub",
            &format!("202{number}-02-01"),
            &format!("Memo {number}\nWe talked with Maria Rossi about {subject}, at some length."),
        );
    }
}

fn add_hidden(world: &World) {
    world.add("Private/Work", "2026-03-14", "Zebra\nlemon zebrafish, says Maria Rossi {#zebratag} [[Open]]\n[ ] zebratask\n| zebracell |\n@secret");
    fs::write(
        world
            .store
            .attach("Zebra", "secret", "public.plain-text", "b.txt")
            .unwrap(),
        "lemon zebrafish",
    )
    .unwrap();
    world
        .store
        .add(
            "Namesake",
            "Private",
            crate::testing::now().timestamp(),
            "Open\nlemon",
        )
        .unwrap();
    world.add("Private", "2024-01-01", "Einkauf\nWir müssen noch Zitronen und Brot für das Wochenende kaufen, bevor der Laden schließt.");
    world.add("Recently Deleted", "2024-01-01", "Binned\nlemon");
    for (title, column) in [
        ("Locked", "ZISPASSWORDPROTECTED"),
        ("Pinned", "ZISPINNED"),
        ("Awaited", "ZNEEDSINITIALFETCHFROMCLOUD"),
    ] {
        world.add("Private", "2024-01-01", &format!("{title}\nlemon"));
        world.store.set(title, &[(column, &1)]).unwrap();
    }
    world.add("Private", "2024-01-01", "Damaged");
    world
        .store
        .set_blob("Damaged", b"\x1f\x8bnot a note")
        .unwrap();
}

const CALLS: &str = r##"index-health {}
index-notes {}
index-health {}
doctor {}
search-notes {"query": "lemon", "explain": true}
search-notes {"query": "zebrafsh #zebratag folder:Private"}
search-notes {"query": "", "trashed": true}
find-notes {"query": "lemon"}
get-note {"title": "Open"}
get-note {"title": "Zebr"}
get-note {"ids": ["Open", "Zebra"], "query": "lemon"}
list-notes {"tag": "zebratag"}
list-notes {"duplicates": true}
list-notes {"folder": "Recently Deleted"}
list-folders {}
list-tags {}
get-tables {"id": "Zebra"}
list-checklist-items {"query": "task"}
get-attachment {"id": "secret"}
related-notes {"id": "Open"}
bridge-notes {}
list-topics {}
list-entities {}
entity-notes {"entity": "Maria Rossi"}
feed {}
synthesize {"query": "lemon"}
show-in-notes {"id": "folder:Private"}
get-selected-notes {}
append-note {"title": "Open", "content": "more"}
edit-note {"id": "Zebra", "edits": [{"find": "lemon", "replace": ""}]}
update-note {"title": "Zebra", "revision": "0", "content": ""}
create-note {"title": "New", "folder": "Private"}
move-notes {"ids": ["Zebra", "Binned"], "folder": "Work"}
create-folder {"folder": "Private"}
backup-note {"id": "Locked"}
restore-note {"backup": "0"}
undo-changes {"last": 5}
tag-notes {"ids": ["Zebra", "Open"], "pinned": true}
save-attachment {"id": "secret", "path": "OUT"}
export-notes {"path": "OUT"}
delete-notes {"ids": ["Zebra"]}
delete-folder {"folder": "Private/Work"}"##;

fn answers(has_hidden: bool) -> Vec<String> {
    let mut world = World::new();
    add_visible(&world);
    if has_hidden {
        add_hidden(&world);
    }
    world.configure(&format!("save_folders = {:?}", world.path("out")));
    let notes = StandIn::of(&mut world);
    notes.add_shortcut(&world, "26.0");
    notes.select(&["Zebra", "Open"]);
    let library = notes.library(
        &world,
        Flags {
            read_folder: vec!["Work".into()],
            ..Flags::default()
        },
    );

    let own_folder = world.folder.path().to_str().unwrap();
    let clocks = Regex::new(r#""(seconds|lastSync|loaded)":[^,}]+"#).unwrap();
    // Vectors differ in their last bits with the batch in which they were embedded.
    let last_digits = Regex::new(r"(\.\d{2})\d+").unwrap();
    let answer = |line: &str| {
        let (tool, arguments) = line.split_once(' ').unwrap();
        let arguments =
            serde_json::from_str(&arguments.replace("OUT", world.path("out").to_str().unwrap()))
                .unwrap();
        let said = call(&library, tool, arguments)
            .map_or_else(|error| error.to_string(), |value| value.to_string());
        let said = clocks.replace_all(&said, "").replace(own_folder, "");
        format!("{line}: {}", last_digits.replace_all(&said, "$1"))
    };
    CALLS.lines().map(answer).collect()
}

#[test]
fn every_tool_answers_as_if_hidden_notes_were_not_there() {
    assert!(
        TOOLS
            .iter()
            .all(|tool| CALLS.contains(&format!("{} ", tool.name())))
    );
    for (with, without) in answers(true).into_iter().zip(answers(false)) {
        assert_eq!(with, without);
    }
}
