//! Writes through an MCP server.

use std::io::{BufRead, BufReader, Lines, Write};
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};

use super::sharing::with_shares;
use super::world;
use crate::config::Flags;
use crate::library::Library;
use crate::testing::field;
use crate::tools::Toolbox;

/// How long a reply may take, on a busy machine.
const DEADLINE: Duration = Duration::from_secs(120);

pub struct Client {
    capabilities: Value,
    requests: UnixStream,
    replies: Lines<BufReader<UnixStream>>,
}

impl Client {
    /// Starts a server with every tool, on a thread of its own.
    pub fn of(library: Library) -> Self {
        let server = crate::mcp::Server {
            library: Arc::new(library),
            toolbox: Toolbox::everything(),
            client: None,
        };
        let (ours, theirs) = UnixStream::pair().unwrap();
        ours.set_read_timeout(Some(DEADLINE)).unwrap();
        ours.set_write_timeout(Some(DEADLINE)).unwrap();
        theirs.set_nonblocking(true).unwrap();
        std::thread::spawn(move || {
            crate::mcp::runtime().unwrap().block_on(async {
                let theirs = tokio::net::UnixStream::from_std(theirs).unwrap();
                let (input, output) = theirs.into_split();
                server.talk(input, output).await
            })
        });
        Self {
            replies: BufReader::new(ours.try_clone().unwrap()).lines(),
            requests: ours,
            capabilities: json!({}),
        }
    }

    fn send(&mut self, message: Value) {
        writeln!(self.requests, "{message}").unwrap();
    }

    fn receive(&mut self) -> Value {
        serde_json::from_str(&self.replies.next().unwrap().expect("a reply in time")).unwrap()
    }

    pub fn request(&mut self, method: &str, mut parameters: Value) -> Value {
        parameters["_meta"] = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": self.capabilities,
        });
        self.send(json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": parameters }));
        let mut reply = self.receive();
        reply.get_mut("result").map(Value::take).unwrap_or(reply)
    }

    fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let parameters = json!({ "name": tool, "arguments": arguments });
        self.request("tools/call", parameters)["structuredContent"].take()
    }

    fn ids_found(&mut self, query: &str) -> Vec<String> {
        let found = self.call("search-notes", json!({ "query": query }));
        field(&found["results"], "id")
    }
}

#[test]
fn only_deletes_ask_the_user_each_time() {
    let (world, notes) = world(&[]);
    let mut client = Client::of(notes.library(&world, Flags::default()));
    let tools = client.request("tools/list", json!({}))["tools"].take();
    let asks = |tool: &&Value| tool["_meta"]["anthropic/requiresUserInteraction"] == true;
    let asking = tools
        .as_array()
        .unwrap()
        .iter()
        .filter(asks)
        .cloned()
        .collect();
    assert_eq!(field(&asking, "name"), ["delete-notes", "delete-folder"]);
}

#[test]
fn a_note_made_over_mcp_is_found_before_and_after_notes_saves_it() {
    let (world, notes) = world(&[]);
    let mut client = Client::of(notes.library(&world, Flags::default()));
    let made = client.call(
        "create-note",
        json!({ "title": "Zoo", "content": "The **quokka** smiles." }),
    );
    assert_eq!(made["pending"], true, "{made}");
    assert_eq!(made["folder"], "Notes");
    assert!(made["link"].is_null(), "{made}");
    assert_eq!(client.ids_found("quokka"), [made["id"].as_str().unwrap()]);

    notes.save();
    assert_eq!(
        client.ids_found("quokka"),
        [notes.newest()["identifier"].as_str().unwrap()]
    );
    let read = client.call("get-note", json!({ "id": made["id"] }));
    assert_eq!(read["content"], "# Zoo\nThe **quokka** smiles.");
    assert_eq!(read["revision"], made["revision"]);
    assert!(world.pending_writes().is_empty());
}

fn append_to_shared() -> Value {
    json!({ "name": "append-note", "arguments": { "id": "List", "content": "bin day" } })
}

#[test]
fn a_shared_change_waits_for_a_yes_to_that_very_call() {
    let (world, notes) = with_shares();
    let mut client = Client::of(world.library.clone());
    assert_eq!(
        client.request("tools/call", append_to_shared())["isError"],
        true
    );

    client.capabilities = json!({ "elicitation": {} });
    let asked = client.request("tools/call", append_to_shared());
    let message = asked["inputRequests"]["share"]["params"]["message"].to_string();
    assert!(
        message.contains("is shared") && message.contains("bin day"),
        "{asked}"
    );
    let mut answer = |action: &str, content: &str| {
        let mut call = append_to_shared();
        call["arguments"]["content"] = content.into();
        call["inputResponses"] = json!({ "share": { "action": action } });
        call["requestState"] = asked["requestState"].clone();
        client.request("tools/call", call)
    };
    assert_eq!(answer("decline", "bin day")["isError"], true);
    assert!(answer("accept", "something else")["inputRequests"].is_object());
    assert_eq!(notes.changes(), super::NONE);
    assert!(answer("accept", "bin day")["structuredContent"]["backup"].is_string());
    assert_eq!(notes.changes(), ["rewrite"]);
}

#[test]
fn a_client_of_the_older_era_is_asked_during_the_call() {
    let (world, notes) = with_shares();
    let mut client = Client::of(world.library.clone());
    let hello = json!({
        "protocolVersion": "2025-11-25",
        "capabilities": { "elicitation": {} },
        "clientInfo": { "name": "older", "version": "1" },
    });
    client.send(json!({ "jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello }));
    client.receive();
    client.send(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
    for (id, action, changes) in [(1, "cancel", 0), (2, "accept", 1)] {
        client.send(json!({ "jsonrpc": "2.0", "id": id, "method": "tools/call", "params": append_to_shared() }));
        let question = client.receive();
        assert_eq!(question["method"], "elicitation/create");
        client.send(
            json!({ "jsonrpc": "2.0", "id": question["id"], "result": { "action": action } }),
        );
        assert_eq!(client.receive()["result"]["isError"] == true, changes == 0);
        assert_eq!(notes.changes().len(), changes);
    }
    assert_eq!(world.library.log().pop().unwrap().client, "older");
}
