use serde_json::{Value, json};

use crate::base::limits::MESSAGE_BYTES;
use crate::harness::{Home, Server, newer_era};

#[test]
fn the_instructions_are_short_and_name_what_is_switched_off() {
    let home = Home::with(&[]);
    let hello = Server::start(home.command(&["mcp", "--allow", "read"])).initialize();
    let instructions = hello["instructions"].as_str().unwrap();
    assert!(instructions[..512].contains("search-notes"));
    assert!(instructions.contains("create-note"));
    assert!(instructions.contains("--allow write"));
    assert!(instructions.len() < 2048);
}

#[test]
fn every_read_tool_has_its_hints() {
    let home = Home::with(&[]);
    let mut server = Server::start(home.command(&["mcp", "--allow", "read"]));
    server.initialize();
    let listed = server.request("tools/list", json!({}));
    for tool in listed["result"]["tools"].as_array().unwrap() {
        assert_eq!(tool["annotations"]["readOnlyHint"], true);
        for hint in ["destructiveHint", "idempotentHint", "openWorldHint"] {
            assert!(tool["annotations"][hint].is_boolean());
        }
    }
}

#[test]
fn a_result_comes_as_text_too() {
    let home = Home::with(&["Bread"]);
    let result = home.server().try_call("list-notes", json!({}));
    let text = result["content"][0]["text"].as_str().unwrap();
    assert_eq!(
        serde_json::from_str::<Value>(text).unwrap(),
        result["structuredContent"]
    );
}

#[test]
fn indexing_reports_progress_and_ends_ready_to_search() {
    let home = Home::with(&["Bread\nFold the dough and bake it."]);
    let mut server = home.server();
    let call = json!({ "name": "index-notes", "_meta": { "progressToken": "p" } });
    server.request("tools/call", call);
    assert_eq!(server.notifications[0]["params"]["progressToken"], "p");
    assert_eq!(server.first("making a loaf"), "Bread");
}

#[test]
fn the_newer_era_needs_no_handshake() {
    let home = Home::with(&["Bread"]);
    let mut server = Server::start(home.command(&["mcp"]));
    let meta = newer_era();
    assert!(
        server.request("server/discover", json!({ "_meta": meta }))["result"]["instructions"]
            .is_string()
    );
    for method in [
        "tools/list",
        "resources/list",
        "resources/templates/list",
        "prompts/list",
    ] {
        let listed = server.request(method, json!({ "_meta": meta }))["result"].take();
        assert!(
            listed["ttlMs"].is_number()
                && listed["cacheScope"] == "private"
                && listed["resultType"] == "complete",
            "{listed}"
        );
    }
    assert_eq!(
        server.request("tools/call", json!({ "name": "list-notes", "_meta": meta }))["result"]["structuredContent"]
            ["total"],
        1
    );
}

#[test]
fn the_server_outlives_bad_input() {
    let home = Home::with(&["Bread"]);
    let mut server = home.server();
    server.send("not json");
    server.send(&format!("\"{}\"", "x".repeat(MESSAGE_BYTES)));
    assert_eq!(
        server.request("no/such", json!({}))["error"]["code"],
        -32601
    );
    let refused = server.try_call("search-notes", json!({ "limit": 0 }));
    assert!(
        refused["isError"] == true
            && refused["content"][0]["text"]
                .as_str()
                .unwrap()
                .starts_with("invalid_argument: ")
    );
    assert_eq!(server.first("bread"), "Bread");
}

#[test]
fn the_server_ends_with_stdin() {
    let home = Home::with(&["Bread"]);
    let mut server = home.server();
    assert_eq!(server.first("bread"), "Bread");
    assert!(server.hang_up().success());
}

#[test]
fn resources_are_served() {
    let home = Home::with(&["Bread\nflour"]);
    let mut server = home.server();
    for (uri, wanted) in [
        ("note/Bread", "# Bread\nflour"),
        ("accounts", "iCloud"),
        ("folders", "Recently Deleted"),
        ("stats", "\"notes\":1"),
    ] {
        let read = server.request("resources/read", json!({ "uri": format!("notes://{uri}") }));
        assert!(
            read["result"]["contents"][0]["text"]
                .as_str()
                .unwrap()
                .contains(wanted),
            "{read}"
        );
    }
    assert!(
        server.request("resources/read", json!({ "uri": "notes://note/none" }))["error"]
            .is_object()
    );
}

#[test]
fn prompts_are_served() {
    let home = Home::with(&[]);
    let mut server = home.server();
    let prompt = server.request(
        "prompts/get",
        json!({ "name": "find-note", "arguments": { "topic": "rye" } }),
    );
    assert!(
        prompt["result"]["messages"][0]["content"]["text"]
            .as_str()
            .unwrap()
            .ends_with("topic: rye")
    );
    assert_eq!(
        server.request("prompts/get", json!({ "name": "new-meeting-note" }))["error"]["code"],
        -32602
    );
}
