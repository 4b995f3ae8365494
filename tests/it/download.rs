//! Fetching a model, from a hub of our own.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};

use serde_json::Value;

use crate::harness::{Home, output};

const EMBEDDER: &str = "models--sentence-transformers--all-MiniLM-L6-v2";

struct Hub {
    address: String,
    /// The head of each, in lower case.
    requests: Receiver<String>,
}

impl Hub {
    fn new(mut answer: impl FnMut(&str, TcpStream) + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = format!("http://{}/", listener.local_addr().unwrap());
        let (sender, requests) = mpsc::channel();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
                let head = head.join("\n").to_lowercase();
                let _ = sender.send(head.clone());
                answer(&head, stream);
            }
        });
        Self { address, requests }
    }

    fn index(&self, home: &Home, variables: &[(&str, &str)]) -> Value {
        let mut index = home.command(&["index", "--json"]);
        index
            .env("HF_HUB_CACHE", home.path("models"))
            .env("HF_ENDPOINT", &self.address)
            .env_remove("HF_TOKEN")
            .envs(variables.iter().copied());
        serde_json::from_str(&output(&mut index)).unwrap()
    }

    fn requests_for(&self, file: &str) -> Vec<String> {
        let all = self.requests.try_iter();
        all.filter(|head| head.contains("all-minilm") && head.contains(file))
            .collect()
    }
}

/// From the cache that the other tests use.
fn real_file(name: &str) -> Vec<u8> {
    let home = std::env::var_os("HF_HOME").map_or_else(
        || dirs::home_dir().unwrap().join(".cache/huggingface"),
        PathBuf::from,
    );
    let cache = std::env::var_os("HF_HUB_CACHE").map_or(home.join("hub"), PathBuf::from);
    let mut files = walkdir::WalkDir::new(cache.join(EMBEDDER))
        .into_iter()
        .flatten();
    std::fs::read(files.find(|file| file.file_name() == name).unwrap().path()).unwrap()
}

/// Serves the embedder alone, and hangs up after `most` bytes.
fn serve(head: &str, mut stream: TcpStream, obeys_ranges: bool, most: usize) {
    if !head.contains("all-minilm") {
        return refuse(stream, "404 Not Found");
    }
    let is_tokenizer = head.contains("tokenizer.json");
    let file = real_file(if is_tokenizer {
        "tokenizer.json"
    } else {
        "model.safetensors"
    });
    let range = head.split_once("range: bytes=").filter(|_| obeys_ranges);
    let start = range.map_or(0, |(_, rest)| {
        rest.split('-').next().unwrap().parse().unwrap()
    });
    let status = if start > 0 {
        "206 Partial Content"
    } else {
        "200 OK"
    };
    let rest = &file[start..];
    let _ = write!(
        stream,
        "HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n",
        rest.len()
    );
    let _ = stream.write_all(&rest[..rest.len().min(most)]);
}

fn refuse(mut stream: TcpStream, status: &str) {
    let _ = write!(
        stream,
        "HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n"
    );
}

fn home() -> Home {
    Home::with(&["Lemons\nsour fruit"])
}

#[test]
fn a_page_that_is_no_model_is_not_kept() {
    let hub = Hub::new(|_, mut stream| {
        let _ = stream.write_all(b"HTTP/1.1 200 OK\r\nConnection: close\r\n\r\nPlease log in");
    });
    let home = home();
    assert!(
        hub.index(&home, &[])["reason"]
            .as_str()
            .unwrap()
            .contains("checksum")
    );
    let kept = walkdir::WalkDir::new(home.path("models")).into_iter();
    assert!(kept.flatten().all(|entry| entry.file_type().is_dir()));
}

#[test]
fn a_download_that_keeps_breaking_finishes_and_a_failed_model_is_named() {
    let hub = Hub::new(|head, stream| serve(head, stream, true, 20_000_000));
    let indexed = hub.index(&home(), &[]);
    assert_eq!(indexed["state"], "ready");
    let warning = indexed["warnings"][0].as_str().unwrap();
    assert!(
        warning.contains("ms-marco-MiniLM-L6-v2 could not be downloaded"),
        "{warning}"
    );
    assert_eq!(hub.requests_for("safetensors").len(), 5);
}

#[test]
fn the_next_run_goes_on_from_what_arrived_or_starts_again_if_it_must() {
    for obeys_ranges in [true, false] {
        let home = home();
        let failing = Hub::new(|head, stream| match head.contains("range:") {
            true => refuse(stream, "503 Service Unavailable"),
            false => serve(head, stream, true, 30_000_000),
        });
        assert!(
            failing.index(&home, &[])["reason"]
                .as_str()
                .unwrap()
                .contains("503")
        );
        let working = Hub::new(move |head, stream| serve(head, stream, obeys_ranges, usize::MAX));
        assert_eq!(working.index(&home, &[])["state"], "ready");
        let requests = working.requests_for("safetensors");
        assert!(
            requests.len() == 1 && requests[0].contains("bytes=30000000-"),
            "{requests:?}"
        );
    }
}

#[test]
fn a_hub_that_says_nothing_is_waited_for_once() {
    let mut held = Vec::new();
    let hub = Hub::new(move |_, stream| held.push(stream));
    let indexed = hub.index(&home(), &[("HF_HUB_DOWNLOAD_TIMEOUT", "1")]);
    assert!(
        indexed["reason"]
            .as_str()
            .unwrap()
            .contains("stopped answering")
    );
    assert_eq!(hub.requests_for("").len(), 1);
}

#[test]
fn offline_nothing_is_asked() {
    let hub = Hub::new(|_, stream| refuse(stream, "404 Not Found"));
    let indexed = hub.index(&home(), &[("HF_HUB_OFFLINE", "True")]);
    assert!(
        indexed["reason"]
            .as_str()
            .unwrap()
            .contains("HF_HUB_OFFLINE")
    );
    assert_eq!(hub.requests.try_iter().count(), 0);
}

#[test]
fn a_token_is_sent_and_an_expired_one_stops_nothing() {
    let hub = Hub::new(|head, stream| match head.contains("bearer hf_expired") {
        true => refuse(stream, "401 Unauthorized"),
        false => serve(head, stream, true, usize::MAX),
    });
    let indexed = hub.index(&home(), &[("HF_TOKEN", "hf_expired")]);
    assert!(indexed["state"] == "ready" && !indexed.to_string().contains("hf_expired"));
    let has_token = |head: &String| head.contains("authorization");
    assert_eq!(
        Vec::from_iter(hub.requests_for("safetensors").iter().map(has_token)),
        [true, false]
    );
}
