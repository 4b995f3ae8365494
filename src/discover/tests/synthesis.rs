use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use itertools::Itertools;
use serde_json::{Value, json};

use crate::testing::{World, field, now};

fn opinions() -> World {
    let world = World::new();
    world.add(
        "Notes",
        "2012-01-01",
        "Remote work\nWorking from home gives me 3 quiet hours each morning.",
    );
    world.add(
        "Notes",
        "2026-03-14",
        "Office days\nWorking remotely is lonely, and I miss my colleagues.",
    );
    world
        .store
        .add(
            "copy",
            "Notes",
            now().timestamp(),
            "Office days\nWorking remotely is lonely, and I miss my colleagues.",
        )
        .unwrap();
    world.add("Notes", "2026-03-14", "Pancakes\nTwo eggs, milk and flour.");
    world.indexed()
}

fn ask(world: &World) -> Value {
    let query = "what do I think about remote work?";
    world.call("synthesize", json!({ "query": query }))
}

/// The status and the model's words.
type Reply = (u16, &'static str);

/// Points the world at a model that answers each request with `reply`, or never if there is none.
/// It returns what the model is sent.
fn use_model(world: &mut World, reply: Option<Reply>) -> Receiver<String> {
    let seconds = if reply.is_some() { 60 } else { 1 };
    use_endpoint(world, seconds, move |_| reply)
}

fn use_endpoint(
    world: &mut World,
    seconds: u32,
    reply_to: impl Fn(&str) -> Option<Reply> + Send + 'static,
) -> Receiver<String> {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let (sent, requests) = channel();
    std::thread::spawn(move || {
        // To close a connection would be an answer.
        let mut open = Vec::new();
        for mut stream in listener.incoming().flatten() {
            let request = read_request(&stream);
            let reply = reply_to(&request);
            let _ = sent.send(request);
            if let Some(reply) = reply {
                write_reply(&mut stream, reply);
            }
            open.push(stream);
        }
    });
    world.configure(&format!(
        "llm_url = 'http://{address}'\nllm_timeout_seconds = {seconds}"
    ));
    world.restart();
    requests
}

fn read_request(stream: &TcpStream) -> String {
    stream
        .set_read_timeout(Some(Duration::from_secs(60)))
        .unwrap();
    let mut reader = BufReader::new(stream);
    let lines = reader.by_ref().lines().map_while(Result::ok);
    let head = lines.take_while(|line| !line.is_empty()).join("\n");
    let length = head
        .lines()
        .find_map(|line| line.strip_prefix("content-length: "));
    let mut body = vec![0; length.unwrap().parse().unwrap()];
    reader.read_exact(&mut body).unwrap();
    format!("{head}\n{}", String::from_utf8_lossy(&body))
}

fn write_reply(stream: &mut TcpStream, (status, content): Reply) {
    let body = match status {
        200 => json!({ "choices": [{ "message": { "content": content } }] }),
        _ => json!({ "error": { "message": content } }),
    };
    let body = body.to_string();
    let length = body.len();
    let head = format!("HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {length}");
    write!(stream, "{head}\r\n\r\n{body}").unwrap();
}

const HALF_TRUE: Reply = (
    200,
    "Working from home gives you quiet mornings. [1] You own a yacht [2].",
);

#[test]
fn sources_are_relevant_and_distinct_whatever_their_age() {
    let result = ask(&opinions());
    assert_eq!(
        field(&result["sources"], "title"),
        ["Remote work", "Office days"]
    );
    assert_eq!(result["sources"][1]["n"], 2);
    assert!(result["answer"].is_null() && result["llmError"].is_null());
}

#[test]
fn a_small_library_does_not_fill_the_sources_with_other_subjects() {
    let world = World::with(&[
        "Compost\nThe allotment needs compost before the spring.",
        "Seeds\nOrder bean seeds for the allotment.",
        "Spare\nNothing much.",
        "New plan\nShip it.",
        "Old plan\nIt was shelved.",
    ])
    .indexed();
    let result = world.call("synthesize", json!({ "query": "the allotment" }));
    let mut titles = field(&result["sources"], "title");
    titles.sort();
    assert_eq!(titles, ["Compost", "Seeds"]);
}

#[test]
fn sources_survive_a_failing_model() {
    let mut world = opinions();
    let without_model = ask(&world);
    for (reply, cause) in [
        (Some((500, "")), "answered 500"),
        (Some((429, "Your quota is spent")), "Your quota is spent"),
        (Some((200, " ")), "empty"),
        (None, "in time"),
    ] {
        use_model(&mut world, reply);
        let result = ask(&world);
        assert_eq!(result["sources"], without_model["sources"]);
        assert!(
            result["llmError"].as_str().unwrap().contains(cause),
            "{result}"
        );
    }
}

#[test]
fn an_unsupported_sentence_of_the_answer_is_flagged() {
    let mut world = opinions();
    use_model(&mut world, Some(HALF_TRUE));
    let result = ask(&world);
    assert_eq!(result["sentences"][0]["supported"], true);
    assert_eq!(result["sentences"][1]["supported"], false);
    assert_eq!(result["unsupported"], 1);
}

#[test]
fn the_model_is_sent_the_sources_and_nothing_else() {
    let mut world = opinions();
    let requests = use_model(&mut world, Some(HALF_TRUE));
    ask(&world);
    let [rewording, answer] = requests.try_iter().collect_array().unwrap();
    assert!(rewording.starts_with("POST /v1/chat/completions"));
    assert!(!rewording.contains("lonely"));
    assert!(answer.contains("lonely"));
    assert!(answer.contains("(2012-01-01) Remote work"));
    assert!(!answer.contains("eggs") && !answer.contains("authorization"));
}

#[test]
fn a_model_that_refuses_the_usual_limits_is_asked_without_them() {
    let mut world = opinions();
    use_endpoint(&mut world, 60, |request| {
        let is_refused = request.contains("\"max_tokens\"") || request.contains("temperature");
        Some(if is_refused {
            (400, "Unsupported parameter: 'max_tokens'")
        } else {
            HALF_TRUE
        })
    });
    assert_eq!(ask(&world)["answer"], HALF_TRUE.1);
}

#[test]
fn the_model_gets_no_secret() {
    let mut world = opinions();
    world.add(
        "Notes",
        "2026-01-01",
        "Remote work login\nWorking from home, the VPN password is pebbleTram62",
    );
    world.index();
    let requests = use_model(&mut world, Some((200, "remote work")));
    ask(&world);
    let sent = requests.try_iter().join("\n");
    assert!(
        sent.contains("password is [secret]") && !sent.contains("pebble"),
        "{sent}"
    );
}

#[test]
fn a_source_that_is_locked_while_the_model_writes_leaves_with_the_answer() {
    let mut world = opinions();
    let store = world.store.path.clone();
    let _requests = use_endpoint(&mut world, 60, move |request| {
        if request.contains("Passages:") {
            let lock = "UPDATE ZICCLOUDSYNCINGOBJECT SET ZISPASSWORDPROTECTED = 1 WHERE ZIDENTIFIER = 'Remote work'";
            rusqlite::Connection::open(&store)
                .unwrap()
                .execute(lock, [])
                .unwrap();
        }
        Some((200, "It gives me 3 quiet hours [1]."))
    });
    let gathered = ask(&world);
    assert!(!gathered.to_string().contains("quiet"), "{gathered}");
    assert!(gathered["llmError"].is_string() && gathered["sources"][0]["title"] == "Office days");
}
