use reqwest::blocking::{RequestBuilder, Response};
use serde_json::Value;

use crate::harness::{Home, Serving};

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
}

/// As the web app calls a tool.
fn call(serving: &Serving, tool: &str) -> Response {
    serving
        .post(&format!("/api/{tool}"))
        .bearer_auth(&serving.token)
        .header("Origin", &serving.address)
        .send()
        .unwrap()
}

#[test]
fn an_answer_has_a_content_policy() {
    let home = Home::with(&[]);
    let answer = call(&Serving::start(&home, &[]), "list-notes");
    let policy = answer.headers()["content-security-policy"]
        .to_str()
        .unwrap();
    assert!(policy.starts_with("default-src 'none'"));
}

#[test]
fn the_api_calls_only_the_allowed_tools() {
    let home = Home::with(&["Bread"]);
    let serving = Serving::start(&home, &[]);
    let result = |tool| call(&serving, tool).json::<Value>().unwrap();
    assert_eq!(result("list-notes")["total"], 1);
    assert_eq!(result("create-note")["error"]["code"], "not_allowed");
}
