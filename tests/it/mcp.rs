use serde_json::{Value, json};

use crate::harness::{Home, Server, eventually};

#[test]
fn the_older_era_lists_calls_and_reports_progress() {
    let home = Home::with(&["Bread\nFold the dough and bake it."]);
    let mut server = Server::start(home.command(&["mcp", "--allow", "read"]));
    let instructions = server.initialize()["instructions"]
        .as_str()
        .unwrap()
        .to_owned();
    assert!(
        instructions[..512].contains("search-notes")
            && instructions.contains("create-note")
            && instructions.contains("--allow write")
            && instructions.len() < 2048
    );
    for tool in server.request("tools/list", json!({}))["result"]["tools"]
        .as_array()
        .unwrap()
    {
        assert!(
            [
                "readOnlyHint",
                "destructiveHint",
                "idempotentHint",
                "openWorldHint"
            ]
            .iter()
            .all(|hint| tool["annotations"][hint].is_boolean())
        );
        assert_eq!(tool["annotations"]["readOnlyHint"], true);
    }
    let indexed = server.request(
        "tools/call",
        json!({ "name": "index-notes", "_meta": { "progressToken": "p" } }),
    )["result"]
        .take();
    assert_eq!(
        serde_json::from_str::<Value>(indexed["content"][0]["text"].as_str().unwrap()).unwrap(),
        indexed["structuredContent"]
    );
    assert_eq!(server.notifications[0]["params"]["progressToken"], "p");
    assert_eq!(server.first("making a loaf"), "Bread");
}

#[test]
fn the_newer_era_needs_no_handshake() {
    let home = Home::with(&["Bread"]);
    let mut server = Server::start(home.command(&["mcp"]));
    let meta = json!({ "io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {} });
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
fn the_server_outlives_bad_input_and_ends_with_stdin() {
    let home = Home::with(&["Bread"]);
    let mut server = home.server();
    server.send("not json");
    server.send(&format!("\"{}\"", "x".repeat(crate::limits::MESSAGE_BYTES)));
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
    server.process.stdin.take();
    eventually(|| {
        server
            .process
            .try_wait()
            .unwrap()
            .is_some_and(|status| status.success())
    });
}

#[test]
fn resources_and_prompts_are_served() {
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
