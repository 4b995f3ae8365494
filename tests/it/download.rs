//! Fetching a model, from a hub of our own.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::mpsc::{self, Receiver};

use serde_json::Value;

use crate::harness::{Home, output};

/// Answers everything with a page that is no model, as a hotel's network does. Gives its address,
/// and the head of each request.
fn wrong_hub() -> (String, Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}/", listener.local_addr().unwrap());
    let (sender, requests) = mpsc::channel();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            let _ = sender.send(head.join("\n"));
            let _ = stream.write_all(b"HTTP/1.1 200 OK\r\nConnection: close\r\n\r\nPlease log in");
        }
    });
    (address, requests)
}

#[test]
fn a_wrong_download_is_not_kept_and_no_token_is_sent() {
    let home = Home::with(&["Lemons\nsour fruit"]);
    let (address, requests) = wrong_hub();
    let mut index = home.command(&["index", "--json"]);
    index
        .env("HF_HUB_CACHE", home.path("models"))
        .env("HF_ENDPOINT", address)
        .env("HF_TOKEN", "hf_private");
    let indexed: Value = serde_json::from_str(&output(&mut index)).unwrap();
    assert!(indexed["reason"].as_str().unwrap().contains("checksum"));

    let request = requests.try_recv().unwrap();
    assert!(request.starts_with("GET /sentence-transformers/all-MiniLM-L6-v2/resolve/"));
    assert!(!request.contains("hf_private"));
    let kept = walkdir::WalkDir::new(home.path("models")).into_iter();
    assert!(kept.flatten().all(|entry| entry.file_type().is_dir()));
}
