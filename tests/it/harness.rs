//! A scratch home for the binary, and clients for its servers.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::Once;
use std::time::Instant;

use reqwest::blocking::{Client, RequestBuilder};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::deadline::{self, DEADLINE, eventually};
use crate::fixture::StoreWriter;

/// The binary under test. The variable names another, to record a release.
pub fn binary() -> PathBuf {
    let other = std::env::var_os("APPLENOTES_TEST_BINARY");
    other.map_or(env!("CARGO_BIN_EXE_applenotes").into(), PathBuf::from)
}

/// The `_meta` of each request in the revision that has no handshake.
pub fn newer_era() -> Value {
    json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    })
}

/// A store, a data folder and a settings file.
pub struct Home {
    pub store: StoreWriter,
    folder: TempDir,
}

impl Home {
    /// Each note's id is its title.
    pub fn with(notes: &[&str]) -> Self {
        fetch_model();
        Self::new(notes)
    }

    fn new(notes: &[&str]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = Self {
            store: StoreWriter::create(&folder.path().join("NoteStore.sqlite")).unwrap(),
            folder,
        };
        home.configure("");
        notes.iter().for_each(|source| home.add(source));
        home
    }

    /// A copy of a folder that holds a store, a data folder and a settings file.
    pub fn copy_of(source: &Path) -> Self {
        fetch_model();
        let folder = tempfile::tempdir().unwrap();
        for entry in walkdir::WalkDir::new(source) {
            let from = entry.unwrap().into_path();
            let to = folder.path().join(from.strip_prefix(source).unwrap());
            if from.is_dir() {
                std::fs::create_dir_all(to).unwrap();
            } else {
                std::fs::copy(from, to).unwrap();
            }
        }
        let path = folder.path().join("NoteStore.sqlite");
        let database = rusqlite::Connection::open(&path).unwrap();
        Self {
            store: StoreWriter { database, path },
            folder,
        }
    }

    /// Enough to keep a process embedding for a few steps.
    pub fn busy() -> Self {
        let home = Self::with(&[]);
        (0..150).for_each(|note| {
            home.add(&format!(
                "Note {note}\n{}",
                format!("Entry {note} is about the harbour and its boats. ").repeat(9)
            ))
        });
        home
    }

    pub fn add(&self, source: &str) {
        self.store
            .add(
                source.lines().next().unwrap(),
                "Notes",
                "2024-01-01T00:00Z".parse().unwrap(),
                source,
            )
            .unwrap();
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn configure(&self, settings: &str) {
        std::fs::write(self.path("config.toml"), settings).unwrap();
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        self.in_environment(Command::new(binary()), arguments)
    }

    pub fn in_environment(&self, mut command: Command, arguments: &[&str]) -> Command {
        command
            .args(arguments)
            .env("APPLENOTES_STORE", self.folder.path())
            .env("APPLENOTES_DEEP", "false");
        command
            .env("APPLENOTES_DATA_DIR", self.path("data"))
            .env("APPLENOTES_CONFIG", self.path("config.toml"));
        command
    }

    /// A command that sees none of the user's own MCP clients.
    pub fn isolated(&self, arguments: &[&str]) -> Command {
        self.without_clients(self.command(arguments))
    }

    pub fn without_clients(&self, mut command: Command) -> Command {
        let project = self.path("home/project");
        std::fs::create_dir_all(&project).unwrap();
        command
            .env("HOME", self.path("home"))
            .env_remove("XDG_CONFIG_HOME")
            .env_remove("CLAUDE_CONFIG_DIR")
            .env_remove("CODEX_HOME")
            .current_dir(project);
        command
    }

    pub fn text(&self, arguments: &[&str]) -> String {
        output(&mut self.command(arguments))
    }

    pub fn json(&self, arguments: &[&str]) -> Value {
        serde_json::from_str(&output(self.command(arguments).arg("--json"))).unwrap()
    }

    pub fn server(&self) -> Server {
        let mut server = Server::start(self.command(&["mcp"]));
        server.initialize();
        server
    }
}

fn fetch_model() {
    static FETCH: Once = Once::new();
    FETCH.call_once(|| {
        let indexed = Home::new(&["Fetches the model"]).json(&["index"]);
        assert_eq!(indexed["state"], "ready");
    });
}

/// What a command that must succeed prints.
pub fn output(command: &mut Command) -> String {
    let output = deadline::run(command);
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

pub struct Server {
    process: Child,
    output: BufReader<ChildStdout>,
    last_id: u64,
    pub notifications: Vec<Value>,
}

impl Server {
    pub fn start(mut command: Command) -> Self {
        let mut process = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        Self {
            output: BufReader::new(process.stdout.take().unwrap()),
            process,
            last_id: 0,
            notifications: Vec::new(),
        }
    }

    pub fn initialize(&mut self) -> Value {
        let hello = json!({
            "protocolVersion": "2025-11-25",
            "capabilities": {},
            "clientInfo": { "name": "tests", "version": "1" },
        });
        let reply = self.request("initialize", hello);
        self.send(&json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }).to_string());
        reply["result"].clone()
    }

    pub fn send(&mut self, line: &str) {
        let id = self.process.id();
        let input = self.process.stdin.as_mut().unwrap();
        deadline::or_kill(id, || input.write_all(format!("{line}\n").as_bytes())).unwrap();
    }

    pub fn request(&mut self, method: &str, parameters: Value) -> Value {
        self.last_id += 1;
        let id = self.last_id;
        let request = json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": parameters });
        self.send(&request.to_string());
        self.answer_to(id)
    }

    pub fn answer_to(&mut self, id: u64) -> Value {
        let started = Instant::now();
        while started.elapsed() < DEADLINE {
            let message = self.next_message();
            if message["id"] == id {
                return message;
            }
            self.notifications.push(message);
        }
        panic!("no answer came")
    }

    /// Every line of stdout must be JSON.
    pub fn next_message(&mut self) -> Value {
        let line = deadline::or_kill(self.process.id(), || (&mut self.output).lines().next());
        serde_json::from_str(&line.expect("the server ended").unwrap()).unwrap()
    }

    /// Closes the server's input, and waits for it to end.
    pub fn hang_up(&mut self) -> ExitStatus {
        drop(self.process.stdin.take());
        deadline::or_kill(self.process.id(), || self.process.wait()).unwrap()
    }

    pub fn try_call(&mut self, tool: &str, arguments: Value) -> Value {
        self.request(
            "tools/call",
            json!({ "name": tool, "arguments": arguments }),
        )["result"]
            .take()
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let mut result = self.try_call(tool, arguments);
        assert_ne!(result["isError"], true, "{result}");
        result["structuredContent"].take()
    }

    pub fn first(&mut self, query: &str) -> Value {
        self.call("search-notes", json!({ "query": query }))["results"][0]["title"].clone()
    }

    /// Asks only for health, which starts no work.
    pub fn catch_up(&mut self) {
        eventually(|| {
            let health = self.call("index-health", json!({}));
            health["state"] == "ready" && health["pending"]["total"] == 0
        });
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

/// A running `applenotes serve`.
pub struct Serving {
    process: Child,
    pub address: String,
    pub token: String,
}

impl Serving {
    pub fn start(home: &Home, flags: &[&str]) -> Self {
        let mut process = home
            .command(&["serve", "--port", "0"])
            .args(flags)
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(process.stdout.take().unwrap()).lines();
        let line = deadline::or_kill(process.id(), || lines.next().unwrap().unwrap());
        let (address, token) = line.split_once("/#token=").unwrap();
        assert!(address.starts_with("http://127.0.0.1:"));
        Self {
            process,
            address: address.into(),
            token: token.into(),
        }
    }

    pub fn url(&self) -> String {
        format!("{}/#token={}", self.address, self.token)
    }

    pub fn post(&self, path: &str) -> RequestBuilder {
        Client::builder()
            .no_proxy()
            .timeout(DEADLINE)
            .build()
            .unwrap()
            .post(format!("{}{path}", self.address))
    }
}

impl Drop for Serving {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
