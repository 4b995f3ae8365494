//! Every tool, resource and prompt, over a library with planted secrets and hidden notes of every kind.

use std::fs;

use itertools::Itertools;
use serde_json::{Value, json};

use super::mcp::Client;
use crate::app::stand_in::StandIn;
use crate::config::Flags;
use crate::testing::{World, field};

/// It stands in each hidden note's title, text, tag, table and file.
const HIDDEN: &str = "quokka";
const SUBJECTS: [&str; 6] = [
    "the boiler",
    "the garden",
    "broadband",
    "the trip",
    "the van",
    "school",
];

struct Planted {
    world: World,
    notes: StandIn,
    secrets: Vec<String>,
    /// Made before its note was hidden.
    hidden_backup: Value,
}

fn add_with_file(world: &World, id: &str, folder: &str, source: &str, file_text: &str) {
    let written = "2023-01-01T00:00Z".parse().unwrap();
    world
        .store
        .add(id, folder, written, &format!("{source}\n@{id}.file"))
        .unwrap();
    let file = world
        .store
        .attach(id, &format!("{id}.file"), "public.plain-text", "a.txt");
    fs::write(file.unwrap(), file_text).unwrap();
}

fn plant(dice: &mut fastrand::Rng, setting: &str) -> Planted {
    let mut world = World::new();
    let pins: Vec<String> = (0..4)
        .map(|_| format!("{}7{}", dice.u32(31..99), dice.u32(111..999)))
        .collect();
    let passwords: Vec<String> = ["maple", "otter"]
        .iter()
        .map(|word| format!("{word}Kettle{}", dice.u32(11..99)))
        .collect();
    let card = "4111 1111 1111 1111";
    let mut subject = || SUBJECTS[dice.usize(..SUBJECTS.len())];
    for (id, source) in [
        (
            "gate",
            format!(
                "gate code {}\nMaria Rossi told me, about {}. [[Plans]]",
                pins[0],
                subject()
            ),
        ),
        (
            "wifi",
            format!("broadband\n70 meg\nwifi password {}", passwords[0]),
        ),
        (
            "todo",
            format!(
                "Plans\n[ ] tell Maria Rossi the alarm code {}\n[ ] see to {}",
                pins[1],
                subject()
            ),
        ),
        (
            "table",
            format!(
                "Logins\n| site | password |\n| library | {} |",
                passwords[1]
            ),
        ),
        (
            "pile",
            format!(
                "Jottings\n{}\nvoicemail pin {}\nvisa {card}",
                SUBJECTS.join(" needs a look\n"),
                pins[2]
            ),
        ),
    ] {
        world
            .store
            .add(id, "Open", "2024-01-01T00:00Z".parse().unwrap(), &source)
            .unwrap();
    }
    add_with_file(
        &world,
        "letter",
        "Open",
        "Letter\nfrom Maria Rossi",
        &format!("Your new PIN is {}.", pins[3]),
    );
    for id in ["excluded", "tagged", "typed", "locked", "deleted", "binned"] {
        let source = format!(
            "Hidden {id}\n{HIDDEN} and {}, says Maria Rossi {{#{HIDDEN}}} [[Plans]]\n[ ] {HIDDEN}\n| {HIDDEN} |",
            subject()
        );
        add_with_file(&world, id, "Open", &source, HIDDEN);
    }
    world.store.folder("Work/Salaries").unwrap();
    world.store.folder("Empty").unwrap();
    world.configure(&format!(
        "{setting}\nexclude_folders = ['Salaries']\nsave_folders = {:?}",
        world.path("out")
    ));
    StandIn::of(&mut world);
    world.index();
    world.call("feed", json!({}));
    world.call("backup-note", json!({ "id": "locked" }));
    let hidden_backup = world.call("backup-note", json!({ "id": "excluded" }))["backup"].take();

    world.move_to("excluded", "Work/Salaries");
    world.move_to("binned", "Work/Salaries");
    world.index();
    world.move_to("binned", "Recently Deleted");
    world
        .store
        .rewrite("tagged", &format!("{HIDDEN}\n{HIDDEN} {{#noai}}"))
        .unwrap();
    world
        .store
        .rewrite("typed", &format!("{HIDDEN}\n{HIDDEN} #noai"))
        .unwrap();
    world.store.lock("locked", "now locked", HIDDEN).unwrap();
    world
        .store
        .set("deleted", &[("ZMARKEDFORDELETION", &1)])
        .unwrap();
    fs::remove_dir_all(world.path("stand-in")).unwrap();
    let notes = StandIn::of(&mut world);
    notes.add_shortcut(&world, "26.0");
    notes.select(&["gate", "Hidden", HIDDEN]);
    Planted {
        world,
        notes,
        secrets: [pins, passwords, vec![card.into()]].concat(),
        hidden_backup,
    }
}

/// Each of these must succeed.
const CALLS: &str = r##"index-health {}
index-notes {}
doctor {}
search-notes {"query": "broadband speed", "explain": true, "limit": 50}
search-notes {"query": "codes", "also": ["password", "pin"], "detail": "brief"}
search-notes {"query": "maplekettl", "detail": "full"}
search-notes {"query": "quokk", "trashed": true}
find-notes {"query": "e", "mentions": true, "limit": 500}
find-notes {"query": "7", "mentions": true, "detail": "brief"}
list-notes {"detail": "full", "limit": 50}
list-folders {}
list-tags {}
get-tables {"id": "table"}
list-checklist-items {}
related-notes {"id": "todo", "detail": "full"}
bridge-notes {}
list-topics {"map": true}
list-entities {}
entity-notes {"entity": "Maria Rossi"}
feed {}
synthesize {"query": "codes and passwords"}
show-in-notes {"id": "gate"}
get-selected-notes {"detail": "full"}
create-note {"title": "New", "content": "nothing"}
append-note {"id": "gate", "content": "more"}
edit-note {"id": "wifi", "edits": [{"find": "70 meg\n", "replace": "900 meg, "}]}
update-note {"id": "pile", "revision": "REVISION", "newTitle": "Pile", "dryRun": true}
create-folder {"folder": "Later"}
tag-notes {"ids": ["gate", "excluded", "tagged"], "add": ["new"]}
move-notes {"ids": ["gate", "excluded", "tagged"], "folder": "Later"}
backup-note {"id": "gate"}
undo-changes {"dryRun": true}
restore-note {"backup": "BACKUP"}
save-attachment {"id": "letter.file", "path": "OUT/a.txt"}
export-notes {"path": "OUT/export"}
delete-notes {"ids": ["wifi", "typed"]}
delete-folder {"folder": "Empty"}
undo-changes {"since": "2020"}"##;

/// These give the secrets of the note that they read, unless the settings say never.
const READS: &str = r#"get-note {"ids": ["gate", "wifi", "todo", "table", "pile"], "format": "html"}
get-note {"id": "letter", "includeAttachments": true}
get-note {"id": "pile", "query": "voicemail"}
get-attachment {"id": "letter.file"}"#;

/// Each of these must be refused, and not for its form.
const REFUSED: &str = r#"get-note {"title": "gate cod"}
get-note {"title": "quokk"}
get-note {"id": "typed"}
get-attachment {"id": "excluded.file"}
get-attachment {"id": "locked.file"}
edit-note {"id": "pile", "edits": [{"find": "voicemail pim", "replace": ""}]}
edit-note {"id": "pile", "edits": [{"find": "v", "replace": ""}]}
append-note {"id": "tagged", "content": "x"}
restore-note {"backup": "HIDDEN_ONE"}"#;

#[test]
fn no_result_log_or_file_has_a_secret_or_a_hidden_note() {
    let mut dice = fastrand::Rng::with_seed(22);
    // A result may repeat the caller's own misspelt query.
    let own_query = regex::Regex::new(r"maplekettl\b").unwrap();
    for setting in ["", "secrets = 'never'"] {
        let Planted {
            world,
            notes,
            secrets,
            hidden_backup,
        } = plant(&mut dice, setting);
        let mut client = Client::of(notes.library(&world, Flags::default()));
        let check = |what: &str, said: &str, may_have_secrets: bool| {
            let said = said
                .to_lowercase()
                .replace(world.path("").to_str().unwrap().to_lowercase().as_str(), "");
            assert!(
                !said.contains(HIDDEN) && !said.contains("salaries"),
                "{what}: {said}"
            );
            let said = own_query.replace_all(&said, "");
            let mut ends = secrets
                .iter()
                .flat_map(|secret| [&secret[..6], &secret[secret.len() - 6..]]);
            let words = regex::escape(&ends.join("\0").to_lowercase()).replace('\0', "|");
            let leak = regex::Regex::new(&format!(r"(^|[^0-9.-])({words})")).unwrap();
            assert!(
                may_have_secrets || !leak.is_match(&said),
                "{setting} {what}: {said}"
            );
        };

        let revision = world.call("get-note", json!({ "id": "pile" }))["revision"].take();
        let mut backup = Value::Null;
        let lines = READS
            .lines()
            .chain(REFUSED.lines())
            .chain(CALLS.lines())
            .collect_vec();
        for line in &lines {
            let filled = line
                .replace("OUT", world.path("out").to_str().unwrap())
                .replace("\"REVISION\"", &revision.to_string())
                .replace("\"BACKUP\"", &backup.to_string())
                .replace("\"HIDDEN_ONE\"", &hidden_backup.to_string());
            let (tool, arguments) = filled.split_once(' ').unwrap();
            let arguments: Value = serde_json::from_str(arguments).unwrap();
            let result = client.request(
                "tools/call",
                json!({ "name": tool, "arguments": arguments }),
            );
            let said = result.to_string();
            assert_eq!(
                result["isError"] == true,
                REFUSED.contains(line),
                "{line}: {said}"
            );
            assert!(!said.contains("invalid_argument"), "{line}: {said}");
            check(line, &said, READS.contains(line) && setting.is_empty());
            if tool == "backup-note" {
                backup = result["structuredContent"]["backup"].clone();
            }
        }
        for tool in field(&client.request("tools/list", json!({}))["tools"], "name") {
            assert!(
                lines
                    .iter()
                    .any(|line| line.starts_with(&format!("{tool} "))),
                "{tool} is not called"
            );
        }

        let fixed = field(
            &client.request("resources/list", json!({}))["resources"],
            "uri",
        );
        let of_notes =
            ["pile", "excluded", "typed", "now%20locked"].map(|id| format!("notes://note/{id}"));
        for uri in fixed.iter().chain(&of_notes) {
            let read = client.request("resources/read", json!({ "uri": uri }));
            assert_eq!(
                read["contents"].is_array(),
                !uri.ends_with("excluded") && !uri.ends_with("typed"),
                "{uri}"
            );
            check(
                uri,
                &read.to_string(),
                uri.ends_with("pile") && setting.is_empty(),
            );
        }
        for name in field(
            &client.request("prompts/list", json!({}))["prompts"],
            "name",
        ) {
            let arguments = json!({ "topic": "codes", "subject": "codes" });
            let prompt = client.request(
                "prompts/get",
                json!({ "name": name, "arguments": arguments }),
            );
            assert!(prompt["messages"].is_array());
            check(&name, &prompt.to_string(), false);
        }

        check(
            "the log",
            &fs::read_to_string(world.path("data/log.jsonl")).unwrap(),
            false,
        );
        let only_copy = world
            .path("data/backups")
            .join(hidden_backup.as_str().unwrap());
        let holders = world.files_with(HIDDEN);
        assert!(
            !holders.is_empty() && holders.iter().all(|path| path.starts_with(&only_copy)),
            "{holders:?}"
        );
        for file in walkdir::WalkDir::new(world.path("out"))
            .into_iter()
            .flatten()
        {
            check(
                "the export",
                &fs::read_to_string(file.path()).unwrap_or_default(),
                true,
            );
        }
    }
}
