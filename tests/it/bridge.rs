//! `applenotes mcp --connect`.

use std::net::TcpListener;

use serde_json::{Value, json};

use crate::base::limits::MESSAGE_BYTES;
use crate::deadline;
use crate::harness::{Home, Server, Serving, newer_era};

fn bridge(home: &Home) -> Server {
    let mut bridge = Server::start(home.command(&["mcp", "--connect"]));
    bridge.initialize();
    bridge
}

#[test]
fn without_a_server_it_does_not_start() {
    let home = Home::with(&[]);
    let refused = deadline::run(&mut home.command(&["mcp", "--connect"]));
    assert!(String::from_utf8_lossy(&refused.stderr).contains("is not running"));
    assert!(refused.stdout.is_empty());
}

#[test]
fn the_servers_store_and_permissions_apply() {
    let home = Home::with(&["Bread\nflour"]);
    let _serving = Serving::start(&home, &["--allow", "read"]);
    let arguments = ["mcp", "--connect", "--allow", "all", "--store", "/nowhere"];
    let mut bridge = Server::start(home.command(&arguments));
    bridge.initialize();
    assert_eq!(bridge.first("flour"), "Bread");
    let refused = bridge.try_call("create-note", json!({ "title": "x" }));
    let message = refused["content"][0]["text"].as_str().unwrap();
    assert!(message.starts_with("not_allowed"));
}

/// The answers to a request of each kind. A name that is not ASCII must be encoded in a header.
fn answers(server: &mut Server, meta: &Value) -> Vec<Value> {
    let requests = [
        ("tools/list", json!({})),
        ("tools/call", json!({ "name": "list-notes" })),
        ("resources/list", json!({})),
        ("resources/read", json!({ "uri": "notes://note/Crème" })),
        ("resources/read", json!({ "uri": "notes://note/none" })),
        (
            "prompts/get",
            json!({ "name": "find-note", "arguments": { "topic": "rye" } }),
        ),
        ("no/such", json!({})),
    ];
    let answer = |(method, mut parameters): (&str, Value)| {
        parameters["_meta"] = meta.clone();
        server.request(method, parameters)
    };
    requests.into_iter().map(answer).collect()
}

#[test]
fn the_older_era_gets_the_same_answers_as_over_stdio() {
    let home = Home::with(&["Crème"]);
    let _serving = Serving::start(&home, &[]);
    let meta = json!({});
    assert_eq!(
        answers(&mut bridge(&home), &meta),
        answers(&mut home.server(), &meta)
    );
}

#[test]
fn the_newer_era_gets_the_same_answers_as_over_stdio() {
    let home = Home::with(&["Crème"]);
    let _serving = Serving::start(&home, &[]);
    let mut bridge = Server::start(home.command(&["mcp", "--connect"]));
    let mut direct = Server::start(home.command(&["mcp"]));
    assert_eq!(
        answers(&mut bridge, &newer_era()),
        answers(&mut direct, &newer_era())
    );
}

#[test]
fn progress_is_passed_on() {
    let home = Home::with(&["Bread"]);
    let _serving = Serving::start(&home, &[]);
    let mut bridge = bridge(&home);
    let call = json!({ "name": "index-notes", "_meta": { "progressToken": "p" } });
    bridge.request("tools/call", call);
    assert_eq!(bridge.notifications[0]["params"]["progressToken"], "p");
}

#[test]
fn it_outlives_a_restart_with_another_port_and_token() {
    let home = Home::with(&["Bread\nflour"]);
    let serving = Serving::start(&home, &[]);
    let mut bridge = bridge(&home);

    drop(serving);
    let failed = bridge.request("tools/list", json!({}));
    assert!(
        failed["error"]["message"]
            .as_str()
            .unwrap()
            .contains("is not running")
    );

    std::fs::remove_file(home.path("data/token")).unwrap();
    let _serving = Serving::start(&home, &[]);
    assert_eq!(bridge.first("flour"), "Bread");
}

#[test]
fn a_request_that_is_cut_off_gets_an_error_with_advice() {
    let home = Home::busy();
    let serving = Serving::start(&home, &[]);
    let mut bridge = bridge(&home);
    let call = json!({ "name": "index-notes", "_meta": { "progressToken": "p" } });
    let request = json!({ "jsonrpc": "2.0", "id": 99, "method": "tools/call", "params": call });
    bridge.send(&request.to_string());
    assert_eq!(bridge.next_message()["method"], "notifications/progress");

    drop(serving);
    let failed = bridge.answer_to(99);
    let message = failed["error"]["message"].as_str().unwrap();
    assert!(message.contains("look before you repeat it"), "{message}");
}

#[test]
fn it_outlives_bad_input() {
    let home = Home::with(&["Bread"]);
    let _serving = Serving::start(&home, &[]);
    let mut bridge = bridge(&home);
    bridge.send("not json");
    bridge.send(&format!("\"{}\"", "x".repeat(MESSAGE_BYTES)));
    assert_eq!(bridge.first("bread"), "Bread");
}

#[test]
fn it_ends_with_stdin() {
    let home = Home::with(&[]);
    let _serving = Serving::start(&home, &[]);
    assert!(bridge(&home).hang_up().success());
}

#[test]
fn it_uses_no_proxy() {
    let home = Home::with(&["Bread"]);
    let _serving = Serving::start(&home, &[]);
    let closed_port = TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap();
    let mut command = home.command(&["mcp", "--connect"]);
    command
        .env("HTTP_PROXY", format!("http://{closed_port}"))
        .env_remove("NO_PROXY")
        .env_remove("no_proxy");
    assert!(Server::start(command).initialize()["instructions"].is_string());
}

#[test]
fn its_own_limits_narrow_those_of_the_server() {
    let home = Home::with(&["Bread\nflour"]);
    for (title, folder) in [("Plan", "Work"), ("Pay", "Work/Salaries")] {
        home.store
            .add(title, folder, jiff::Timestamp::UNIX_EPOCH, title)
            .unwrap();
    }
    let _serving = Serving::start(
        &home,
        &["--allow", "write", "--read-folder", "Notes,Work/Salaries"],
    );
    let arguments = [
        "mcp",
        "--connect",
        "--allow",
        "read",
        "--read-folder",
        "work",
    ];
    let mut narrow = Server::start(home.command(&arguments));
    narrow.initialize();
    let listed = narrow.call("list-notes", json!({}));
    assert_eq!(
        (&listed["total"], &listed["notes"][0]["title"]),
        (&json!(1), &json!("Pay"))
    );
    let may_write = |bridge: &mut Server| {
        bridge
            .request("tools/list", json!({}))
            .to_string()
            .contains("\"create-note\"")
    };
    assert!(!may_write(&mut narrow) && may_write(&mut bridge(&home)));

    let entry = &home.json(&["log"])["entries"][0];
    assert_eq!(
        (&entry["client"], &entry["notes"]),
        (&json!("tests"), &json!(["Pay"]))
    );
    for folder in ["Elsewhere", "Notes/Wrok"] {
        let refused =
            deadline::run(&mut home.command(&["mcp", "--connect", "--read-folder", folder]));
        assert!(
            String::from_utf8_lossy(&refused.stderr).contains("invalid_settings"),
            "{folder}"
        );
    }
}
