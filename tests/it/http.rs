use reqwest::blocking::RequestBuilder;
use serde_json::{Value, json};

use crate::harness::{Home, Server, Serving};

#[test]
fn only_the_token_and_our_own_site_get_in() {
    let home = Home::with(&["Bread"]);
    let serving = Serving::start(&home, &[]);
    for path in ["/mcp", "/api/list-notes", "/other"] {
        let status = |request: RequestBuilder| request.send().unwrap().status().as_u16();
        let with_token = || serving.post(path).bearer_auth(&serving.token);
        assert_eq!(
            [
                status(serving.post(path)),
                status(serving.post(path).bearer_auth("wrong"))
            ],
            [401, 401]
        );
        for (name, value) in [
            ("Origin", "http://example.com"),
            ("Origin", "null"),
            ("Origin", "http://127.0.0.1:1"),
            ("Host", "example.com"),
        ] {
            assert_eq!(
                status(with_token().header(name, value)),
                403,
                "{path} {value}"
            );
        }
    }
    let call = |tool: &str| {
        serving
            .post(&format!("/api/{tool}"))
            .bearer_auth(&serving.token)
            .header("Origin", &serving.address)
            .send()
            .unwrap()
    };
    assert!(
        call("list-notes").headers()["content-security-policy"]
            .to_str()
            .unwrap()
            .starts_with("default-src 'none'")
    );
    assert_eq!(call("list-notes").json::<Value>().unwrap()["total"], 1);
    assert_eq!(
        call("create-note").json::<Value>().unwrap()["error"]["code"],
        "not_allowed"
    );
}

#[test]
fn the_bridge_has_the_servers_permissions_and_outlives_its_restart() {
    let home = Home::with(&["Bread\nflour", "Crème"]);
    let refused = home.command(&["mcp", "--connect"]).output().unwrap();
    assert!(
        String::from_utf8_lossy(&refused.stderr).contains("is not running")
            && refused.stdout.is_empty()
    );

    let serving = Serving::start(&home, &["--allow", "read"]);
    let mut bridge =
        Server::start(home.command(&["mcp", "--connect", "--allow", "all", "--store", "/nowhere"]));
    assert!(bridge.initialize()["instructions"].is_string());
    assert_eq!(bridge.first("flour"), "Bread");
    assert!(
        bridge.try_call("create-note", json!({ "title": "x" }))["content"][0]["text"]
            .as_str()
            .unwrap()
            .starts_with("not_allowed")
    );
    bridge.request(
        "tools/call",
        json!({ "name": "index-notes", "_meta": { "progressToken": "p" } }),
    );
    assert_eq!(bridge.notifications[0]["params"]["progressToken"], "p");

    drop(serving);
    assert!(
        bridge.request("tools/list", json!({}))["error"]["message"]
            .as_str()
            .unwrap()
            .contains("is not running")
    );
    let _serving = Serving::start(&home, &[]);
    let meta = json!({ "io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {} });
    let read = bridge.request(
        "resources/read",
        json!({ "uri": "notes://note/Crème", "_meta": meta }),
    );
    assert_eq!(read["result"]["contents"][0]["text"], "# Crème", "{read}");
}
