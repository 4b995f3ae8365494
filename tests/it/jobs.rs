//! Everyday jobs as an assistant does them: at most two calls, and 6 KB of results.

use serde_json::{Value, json};

use crate::harness::{Home, Server};

struct Assistant {
    server: Server,
    calls: usize,
    bytes: usize,
}

impl Assistant {
    fn with(home: &Home, flags: &[&str]) -> Self {
        home.text(&[flags, &["index"]].concat());
        let mut server = Server::start(home.command(&[flags, &["mcp"]].concat()));
        server.initialize();
        Self {
            server,
            calls: 0,
            bytes: 0,
        }
    }

    fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let result = self.server.call(tool, arguments);
        self.calls += 1;
        self.bytes += result.to_string().len();
        assert!(
            self.calls <= 2 && self.bytes <= 6000,
            "{} bytes: {result}",
            self.bytes
        );
        result
    }
}

fn strings<'a>(list: &'a Value, name: &str) -> Vec<&'a str> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|item| item[name].as_str().unwrap())
        .collect()
}

#[test]
fn quote_a_decision_from_a_long_transcript() {
    let subjects = [
        "the roadmap",
        "onboarding",
        "the launch party",
        "server costs",
        "the pricing page",
    ];
    let turn = |number: usize| {
        let subject = subjects[number % subjects.len()];
        format!(
            "Speaker {}: About {subject}, I looked at item {number} again and we have not decided anything on it so far.",
            number % 3
        )
    };
    let mut turns: Vec<String> = (0..720).map(turn).collect();
    turns.insert(
        431,
        "Speaker 0: Do we keep the Berlin warehouse or not?".into(),
    );
    turns.insert(
        432,
        "Speaker 2: We give notice in May and move it all to Leipzig.".into(),
    );
    let transcript = format!("Quarterly meeting\n{}", turns.join("\n"));
    assert!(transcript.split_whitespace().count() >= 14_000);
    let home = Home::with(&[
        &transcript,
        "Shopping\nmilk and eggs",
        "Berlin\nMuseums to see.",
    ]);

    let mut assistant = Assistant::with(&home, &[]);
    let query = "what did we decide about the Berlin warehouse?";
    let found = assistant.call("search-notes", json!({ "query": query, "detail": "brief" }));
    let read = assistant.call(
        "get-note",
        json!({ "id": found["results"][0]["id"], "query": query }),
    );
    assert!(
        read["content"]
            .as_str()
            .unwrap()
            .contains("We give notice in May and move it all to Leipzig."),
        "{read}"
    );
}

#[test]
fn gather_five_health_notes_in_full() {
    let home = Home::with(&[]);
    let mut assistant = Assistant::with(&home, &["--demo"]);
    let listed = assistant.call(
        "list-notes",
        json!({ "folder": "Health", "limit": 5, "detail": "brief" }),
    );
    let read = assistant.call(
        "get-note",
        json!({ "ids": strings(&listed["notes"], "id") }),
    );
    assert_eq!(
        strings(&read["notes"], "title"),
        strings(&listed["notes"], "title")
    );
    assert_eq!(strings(&read["notes"], "content").len(), 5);
    assert!(!read.to_string().contains("nextCursor"));
}

#[test]
fn list_what_is_still_to_book_for_the_trip() {
    let home = Home::with(&[
        "Lisbon trip\n[x] book flights\n[ ] book the hotel\n- [ ] reserve the fado dinner\nTODO: hire a car for Sintra",
        "Groceries\n[ ] rice\n[ ] lemons",
        "Reading\n[ ] return the library book",
        "Work\nTODO: send the invoice",
    ]);
    let mut assistant = Assistant::with(&home, &[]);
    let open = assistant.call(
        "list-checklist-items",
        json!({ "query": "what is still to book for the trip", "done": false }),
    );
    assert_eq!(
        strings(&open["items"], "text"),
        [
            "book the hotel",
            "reserve the fado dinner",
            "hire a car for Sintra"
        ]
    );
}

#[test]
fn the_list_of_tools_is_under_18_kb() {
    let listed = Home::with(&[]).server().request("tools/list", json!({}));
    let bytes = listed.to_string().len();
    assert!(bytes < 18_000, "{bytes}");
}
