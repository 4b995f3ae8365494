//! Writes through an MCP server.

use std::io::{BufRead, BufReader, Lines, Write};
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};

use super::world;
use crate::config::Flags;
use crate::library::Library;
use crate::testing::field;
use crate::tools::Toolbox;

/// How long a reply may take, on a busy machine.
const DEADLINE: Duration = Duration::from_secs(120);

struct Client {
    requests: UnixStream,
    replies: Lines<BufReader<UnixStream>>,
}

impl Client {
    /// Starts a server with every tool, on a thread of its own.
    fn of(library: Library) -> Self {
        let server = crate::mcp::Server {
            library: Arc::new(library),
            toolbox: Toolbox::everything(),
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
        }
    }

    fn request(&mut self, method: &str, mut parameters: Value) -> Value {
        parameters["_meta"] = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
        });
        let request = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": parameters });
        writeln!(self.requests, "{request}").unwrap();
        let reply = self.replies.next().unwrap().expect("a reply in time");
        serde_json::from_str::<Value>(&reply).unwrap()["result"].take()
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
