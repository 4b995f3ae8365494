use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use crate::deadline::{self, eventually};
use crate::harness::{Home, Server, binary};

fn ranking(home: &Home) -> Vec<Value> {
    let found = home.json(&["search", "harbour entry 77", "-n", "3"]);
    found["results"]
        .as_array()
        .unwrap()
        .iter()
        .map(|hit| json!([hit["id"], hit["snippet"], found["index"]]))
        .collect()
}

#[test]
fn a_server_follows_notes_unasked() {
    let home = Home::with(&["Bread\nflour", "Diary\nsecret"]);
    let mut server = home.server();
    server.catch_up();
    home.store
        .rewrite("Bread", "Bread\nThe volcano erupted.")
        .unwrap();
    server.catch_up();
    assert_eq!(
        server.call(
            "search-notes",
            json!({ "query": "lava", "mode": "semantic" })
        )["results"][0]["title"],
        "Bread"
    );
}

#[test]
fn a_server_forgets_a_locked_note_unasked() {
    let home = Home::with(&["Bread\nflour", "Diary\nsecret"]);
    let mut server = home.server();
    server.catch_up();
    // An erase replaces the vector table, as its last step before the commit that marks it done.
    let tables = || {
        walkdir::WalkDir::new(home.path("data"))
            .into_iter()
            .flatten()
            .map(|entry| entry.into_path())
            .filter(|path| path.ends_with("_versions"))
    };
    let before: Vec<_> = tables().collect();
    home.store.lock("Diary", "Locked", "secret").unwrap();
    eventually(|| tables().all(|table| !before.contains(&table)));
    assert_eq!(
        server.call("find-notes", json!({ "query": "secret" }))["total"],
        0
    );
}

#[test]
fn three_servers_share_one_index_through_a_rebuild_and_a_purge() {
    let home = Home::with(&["Bread\nflour"]);
    let mut servers: Vec<Server> = (0..3).map(|_| home.server()).collect();
    for (round, command) in [&["status"][..], &["index", "--rebuild"], &["purge"]]
        .into_iter()
        .enumerate()
    {
        home.text(command);
        home.add(&format!("Round {round}\nword{round}x"));
        for server in &mut servers {
            assert_eq!(
                server.first(&format!("word{round}x")),
                format!("Round {round}")
            );
            server.catch_up();
        }
    }
    assert_eq!(home.json(&["index"])["embedded"], 0);
}

#[test]
fn three_indexers_embed_nothing_twice() {
    let home = Home::busy();
    let running: Vec<_> = (0..3)
        .map(|_| {
            home.command(&["index", "--json"])
                .stdout(Stdio::piped())
                .spawn()
                .unwrap()
        })
        .collect();
    let reports: Vec<Value> = running
        .into_iter()
        .map(|child| serde_json::from_slice(&deadline::finish(child).stdout).unwrap())
        .collect();
    assert_eq!(
        Some(
            reports
                .iter()
                .map(|report| report["embedded"].as_u64().unwrap())
                .sum()
        ),
        reports[0]["chunks"].as_u64()
    );
}

#[test]
fn after_kills_the_next_run_equals_a_fresh_build() {
    let (home, mut random) = (Home::busy(), fastrand::Rng::with_seed(7));
    for round in 0..12 {
        home.store
            .set(&format!("Note {round}"), &[("ZMARKEDFORDELETION", &1)])
            .unwrap();
        let mut child = home
            .command(&["index"])
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        std::thread::sleep(Duration::from_millis(random.u64(..30 << (round % 7))));
        child.kill().and_then(|()| child.wait()).unwrap();
    }
    assert_eq!(home.json(&["index"])["notes"], 138);
    let repaired = ranking(&home);
    home.text(&["index", "--rebuild"]);
    assert_eq!(repaired, ranking(&home));
}

#[test]
fn a_disk_that_refuses_writes_costs_nothing_that_was_indexed() {
    let home = Home::with(&["Bread\nflour"]);
    home.text(&["index"]);
    home.add("Later\nyeast");
    // A limit of zero on file size fails each write, as a full disk does.
    let without_room = |arguments: &[&str]| {
        let mut shell = Command::new("sh");
        shell.args([
            "-c",
            "trap '' XFSZ; ulimit -f 0; exec \"$0\" \"$@\" --json",
            binary().to_str().unwrap(),
        ]);
        let output = deadline::run(&mut home.in_environment(shell, arguments));
        serde_json::from_slice::<Value>(&output.stdout).unwrap()
    };
    assert_eq!(without_room(&["index"])["error"]["code"], "io");
    let found = without_room(&["search", "flour"]);
    assert!(
        found["results"][0]["title"] == "Bread" && found["warnings"].is_array(),
        "{found}"
    );
    let indexed = home.json(&["index"]);
    assert_eq!(
        (&indexed["notes"], &indexed["embedded"]),
        (&json!(2), &json!(1))
    );
}

#[test]
fn a_save_under_way_is_seen_only_when_it_ends() {
    let home = Home::with(&["Bread\nflour"]);
    let mut server = home.server();
    home.store
        .database
        .execute_batch("BEGIN EXCLUSIVE")
        .unwrap();
    home.add("Unsaved\nyeast");
    assert_eq!(server.call("list-notes", json!({}))["total"], 1);
    home.store.database.execute_batch("COMMIT").unwrap();
    assert_eq!(server.first("yeast"), "Unsaved");
}

#[test]
fn notes_holding_its_store_stops_no_search() {
    let home = Home::with(&["Bread\nflour"]);
    // Without the log, a writer shuts readers out altogether.
    home.store
        .database
        .execute_batch("PRAGMA journal_mode = DELETE")
        .unwrap();
    let mut server = home.server();
    server.catch_up();
    home.store
        .database
        .execute_batch("BEGIN EXCLUSIVE")
        .unwrap();
    let found = server.call("search-notes", json!({ "query": "flour" }));
    assert!(
        found["results"][0]["title"] == "Bread"
            && found["warnings"][0]
                .as_str()
                .unwrap()
                .contains("store_busy")
    );
}

#[test]
fn a_server_without_a_readable_store_says_so_and_recovers() {
    let home = Home::with(&["Bread"]);
    let mut server = Server::start(home.command(&[
        "mcp",
        "--store",
        home.path("Later.sqlite").to_str().unwrap(),
    ]));
    server.initialize();
    assert!(
        server.try_call("list-notes", json!({}))["content"][0]["text"]
            .as_str()
            .unwrap()
            .starts_with("store_missing")
    );
    home.store
        .database
        .execute("VACUUM INTO ?1", [home.path("Later.sqlite").to_str()])
        .unwrap();
    assert_eq!(server.first("bread"), "Bread");
}
