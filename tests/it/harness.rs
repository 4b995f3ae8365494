use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::Once;
use std::time::{Duration, Instant};

use reqwest::blocking::{Client, RequestBuilder};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::fixture::StoreWriter;

/// A store, a data folder and a settings file.
pub struct Home {
    pub store: StoreWriter,
    folder: TempDir,
}

impl Home {
    /// Each note's id is its title.
    pub fn with(notes: &[&str]) -> Self {
        static MODEL: Once = Once::new();
        MODEL.call_once(|| {
            assert_eq!(
                Self::new(&["Fetches the model"]).json(&["index"])["state"],
                "ready"
            )
        });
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
        self.in_environment(Command::new(env!("CARGO_BIN_EXE_applenotes")), arguments)
    }

    pub fn in_environment(&self, mut command: Command, arguments: &[&str]) -> Command {
        command
            .args(arguments)
            .env("APPLENOTES_STORE", self.folder.path());
        command
            .env("APPLENOTES_DATA_DIR", self.path("data"))
            .env("APPLENOTES_CONFIG", self.path("config.toml"));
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

pub fn output(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

/// The deadline only ends a test that would hang. It measures nothing.
pub fn eventually(mut is_done: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(180);
    while !is_done() {
        assert!(Instant::now() < deadline, "it never happened");
        std::thread::sleep(Duration::from_millis(50));
    }
}

pub struct Server {
    pub process: Child,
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
        let hello = json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": { "name": "tests", "version": "1" } });
        let reply = self.request("initialize", hello);
        self.send(&json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }).to_string());
        reply["result"].clone()
    }

    pub fn send(&mut self, line: &str) {
        self.process
            .stdin
            .as_mut()
            .unwrap()
            .write_all(format!("{line}\n").as_bytes())
            .unwrap();
    }

    /// Every line of stdout must be JSON.
    pub fn request(&mut self, method: &str, parameters: Value) -> Value {
        self.last_id += 1;
        self.send(&json!({ "jsonrpc": "2.0", "id": self.last_id, "method": method, "params": parameters }).to_string());
        for line in (&mut self.output).lines() {
            let message: Value = serde_json::from_str(&line.unwrap()).unwrap();
            if message["id"] == self.last_id {
                return message;
            }
            self.notifications.push(message);
        }
        panic!("the server ended")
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
        let line = BufReader::new(process.stdout.take().unwrap())
            .lines()
            .next()
            .unwrap()
            .unwrap();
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
