//! `applenotes mcp --connect`: passes each line of stdio to a running server, and its answers back.

use std::io::{BufRead, BufReader, Read, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use parking_lot::Mutex;
use reqwest::blocking::Client;
use serde_json::{Value, json};

use super::rendezvous;
use crate::base::error::{Code, Error, Result};
use crate::base::limits::MESSAGE_BYTES;
use crate::config::Settings;

/// Requests under way at once. Further lines wait.
const MOST_OPEN: usize = 16;

struct Bridge<'a> {
    settings: &'a Settings,
    client: Client,
    /// The revision that `initialize` agreed on.
    agreed: Mutex<Option<String>>,
}

pub fn run(settings: &Settings) -> Result<()> {
    rendezvous::find(&settings.data_dir, settings.port)?;
    let client = Client::builder()
        .no_proxy()
        .redirect(reqwest::redirect::Policy::none())
        .timeout(None)
        .build()
        .map_err(Error::internal)?;
    let bridge = Bridge {
        settings,
        client,
        agreed: Mutex::default(),
    };
    let input = Mutex::new(BufReader::new(std::io::stdin()));
    let next = || next_line(&mut *input.lock());
    std::thread::scope(|scope| {
        for _ in 0..MOST_OPEN {
            scope.spawn(|| {
                std::iter::from_fn(next)
                    .filter_map(|line| serde_json::from_slice(&line).ok())
                    .for_each(|message| bridge.pass(&message))
            });
        }
    });
    Ok(())
}

/// A line over the limit comes out empty.
fn next_line(input: &mut impl BufRead) -> Option<Vec<u8>> {
    let mut line = Vec::new();
    input
        .take(MESSAGE_BYTES as u64)
        .read_until(b'\n', &mut line)
        .ok()
        .filter(|read| *read > 0)?;
    if line.len() == MESSAGE_BYTES && !line.ends_with(b"\n") {
        input.skip_until(b'\n').ok()?;
        line.clear();
    }
    Some(line)
}

impl Bridge<'_> {
    fn pass(&self, message: &Value) {
        if let Err(error) = self.post(message)
            && message["method"].is_string()
            && !message["id"].is_null()
        {
            emit(
                &json!({ "jsonrpc": "2.0", "id": message["id"], "error": { "code": -32603, "message": error.to_string() } }),
            );
        }
    }

    fn post(&self, message: &Value) -> Result<()> {
        let (data_dir, parameters) = (&self.settings.data_dir, &message["params"]);
        // Looked up each time, since the server may have been restarted.
        let port = rendezvous::find(data_dir, self.settings.port)?;
        let revision = parameters["_meta"]["io.modelcontextprotocol/protocolVersion"]
            .as_str()
            .map(str::to_owned)
            .or_else(|| self.agreed.lock().clone());
        let headers = [
            ("Accept", Some("application/json, text/event-stream")),
            ("MCP-Protocol-Version", revision.as_deref()),
            ("Mcp-Method", message["method"].as_str()),
            (
                "Mcp-Name",
                parameters["name"].as_str().or(parameters["uri"].as_str()),
            ),
        ];
        let mut request = self
            .client
            .post(format!("http://127.0.0.1:{port}/mcp"))
            .bearer_auth(rendezvous::token(data_dir)?)
            .json(message);
        for (name, value) in headers
            .into_iter()
            .filter_map(|(name, value)| Some((name, value?)))
        {
            let is_plain =
                value.bytes().all(|byte| (b' '..=b'~').contains(&byte)) && value.trim() == value;
            request = request.header(
                name,
                if is_plain {
                    value.to_owned()
                } else {
                    format!("=?base64?{}?=", BASE64_STANDARD.encode(value))
                },
            );
        }
        let lost = |cause: String| {
            Error::new(
                Code::Io,
                format!("`applenotes serve` gave no answer: {cause}."),
                "Check that it is still running. If this was a change, look before you repeat it.",
            )
        };
        let response = request.send().map_err(|error| lost(error.to_string()))?;
        let status = response.status();
        // One JSON value, or events that each hold one.
        for line in BufReader::new(response)
            .lines()
            .map_while(std::io::Result::ok)
        {
            let Ok(reply) =
                serde_json::from_str::<Value>(line.strip_prefix("data:").unwrap_or(&line))
            else {
                continue;
            };
            if let Some(agreed) = reply["result"]["protocolVersion"].as_str() {
                *self.agreed.lock() = Some(agreed.to_owned());
            }
            emit(&reply);
            if reply["id"] == message["id"] {
                return Ok(());
            }
        }
        Err(lost(format!("HTTP {status}")))
    }
}

fn emit(message: &Value) {
    let _ = std::io::stdout()
        .lock()
        .write_all(format!("{message}\n").as_bytes());
}
