use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::mpsc::{Receiver, channel};

use itertools::Itertools;
use serde_json::{Value, json};

use super::space::Space;
use super::support;
use crate::fixture;
use crate::index::audit::audit;
use crate::math::simd;
use crate::testing::{World, call, field};
use crate::tools::feed::vote;

fn sample() -> World {
    let world = World::new();
    fixture::write_sample(&world.store).unwrap();
    // Only the real binary can read the PDF.
    std::fs::remove_dir_all(world.path("Accounts")).unwrap();
    world.indexed()
}

fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

/// A note on bread, one on spreadsheets, and one on both.
fn bakery() -> World {
    let world = World::new();
    world.add(
        "Kitchen",
        "2022-01-01",
        "Sourdough\nFeed the starter, mix flour and water, let the dough rise overnight and bake the loaf.",
    );
    world.add(
        "Office",
        "2023-01-01",
        "Spreadsheet tips\nA pivot table sums each column. Formulas in Excel cells update the chart.",
    );
    world.add("Ideas", "2024-01-01", "Baking log\nI bake a sourdough loaf with rye flour each week. I track the results in an Excel spreadsheet with formulas and a chart.");
    world.add(
        "Garden",
        "2024-01-01",
        "Tyres\nThe winter tyres are stored at the garage.",
    );
    world.indexed()
}

#[test]
fn neighbours_in_blocks_equal_those_of_a_full_scan() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut values = (0..2300 * 16).map(|_| random.f32() - 0.5).collect_vec();
    values.chunks_exact_mut(16).for_each(simd::normalise);
    let space = Space {
        notes: (0..2300).collect(),
        values,
        dimensions: 16,
    };
    let found = space.neighbours(3, |_, other| other.at % 2 == 0);
    for own in [0, 255, 256, 2048, 2299] {
        let others = (0..2300).step_by(2).filter(|at| *at != own);
        let wanted = others.k_largest_by(3, |a, b| {
            space
                .similarity(own, *a)
                .total_cmp(&space.similarity(own, *b))
        });
        assert_eq!(
            found[own].iter().map(|other| other.at).collect_vec(),
            wanted.collect_vec()
        );
    }
}

#[test]
fn related_notes_give_their_reasons_and_a_rare_tag_counts_for_more() {
    let mut world = World::with(&[
        "Dog\nThe puppy needs a walk and its vaccination. {#rare} {#common} {see>Tax}",
        "Dog again\nThe puppy needs a walk and its vaccination. {#rare} {#common} see",
        "Vet\nTake the dog to the animal doctor for shots.",
        "Tax\nFile the return by April.",
        "Loan\nThe mortgage rate is fixed. [[Dog]]",
        "Chess\nThe Sicilian opening. {#rare}",
        "Piano\nPractise scales. {#common}",
        "Kettle\nDescale it. {#common}",
        "Router\nReset it. {#common}",
        "Comet\nIt orbits the sun.",
    ])
    .indexed();
    let results = world.call("related-notes", json!({ "title": "Dog" }))["results"].take();
    let hit = |title: &str| items(&results).iter().find(|hit| hit["title"] == title);
    assert_eq!(
        (&results[0]["title"], &results[0]["duplicate"]),
        (&json!("Dog again"), &json!(true))
    );
    for (title, reason) in [
        ("Vet", "similar meaning"),
        ("Tax", "linked from this note"),
        ("Loan", "links to this note"),
        ("Chess", "shares #rare"),
    ] {
        assert!(
            items(&hit(title).unwrap()["reasons"]).contains(&json!(reason)),
            "{title}"
        );
    }
    let gain = |title| {
        hit(title)
            .map(|hit| hit["score"].as_f64().unwrap() - hit["similarity"].as_f64().unwrap())
            .unwrap()
    };
    assert!(gain("Chess") > 1.5 * gain("Piano") && hit("Comet").is_none());

    world.configure("vector_memory_mb = 0");
    world.restart();
    assert_eq!(
        world.call("related-notes", json!({ "title": "Dog" }))["results"],
        results
    );
}

#[test]
fn a_bridge_has_its_formula_and_evidence_and_needs_unlinked_ends_in_different_folders() {
    let world = bakery();
    let bridges = || world.call("bridge-notes", json!({}))["bridges"].take();
    let bridge = bridges()[0].take();
    let (bread, tables) = if bridge["a"]["title"] == "Sourdough" {
        ("a", "c")
    } else {
        ("c", "a")
    };
    assert_eq!(
        [bread, "b", tables].map(|end| &bridge[end]["title"]),
        ["Sourdough", "Baking log", "Spreadsheet tips"]
    );
    assert_eq!(
        bridge["evidence"][bread],
        "I bake a sourdough loaf with rye flour each week."
    );
    assert!(
        bridge["evidence"][tables]
            .as_str()
            .unwrap()
            .starts_with("I track the results")
    );
    let [ab, bc, ac] = ["ab", "bc", "ac"].map(|pair| bridge["similarity"][pair].as_f64().unwrap());
    assert!((bridge["score"].as_f64().unwrap() - ab * bc * (1.0 - ac)).abs() < 1e-3);

    let tips = "Spreadsheet tips\nA pivot table sums each column. Formulas in Excel cells update the chart.";
    world
        .store
        .rewrite("Spreadsheet tips", &format!("{tips} {{see>Sourdough}}"))
        .unwrap();
    world.index();
    assert_eq!(bridges(), json!([]));
    world.store.rewrite("Spreadsheet tips", tips).unwrap();
    world.index();
    assert_eq!(items(&bridges()).len(), 1);
    world
        .store
        .set(
            "Spreadsheet tips",
            &[("ZFOLDER", &world.store.folder("Kitchen").unwrap())],
        )
        .unwrap();
    assert_eq!(bridges(), json!([]));
}

#[test]
fn topics_part_subjects_and_the_map_keeps_them_apart() {
    let subjects = [
        (
            "Soup",
            [
                "with lentils and cumin",
                "with tomatoes and basil",
                "with leeks and potatoes",
                "with miso and tofu",
            ],
        ),
        (
            "Git",
            [
                "rebase a branch",
                "amend a commit",
                "stash the changes",
                "merge the branch",
            ],
        ),
        (
            "Running",
            [
                "intervals on the track",
                "a marathon pace",
                "shoes for the trail",
                "a long jog",
            ],
        ),
    ];
    let notes = subjects
        .iter()
        .flat_map(|(subject, rest)| rest.map(|rest| format!("{subject} {rest}")))
        .collect_vec();
    let world = World::with(&notes.iter().map(String::as_str).collect_vec()).indexed();
    let found = world.call("list-topics", json!({ "k": 3, "map": true }));
    assert_eq!(items(&found["topics"]).len(), 3);
    for topic in items(&found["topics"]) {
        let word = topic["words"][0].as_str().unwrap();
        assert!(
            topic["count"] == 4
                && items(&topic["noteIds"]).iter().all(|id| id
                    .as_str()
                    .unwrap()
                    .to_lowercase()
                    .starts_with(word)),
            "{topic}"
        );
    }
    let points = items(&found["points"]);
    for point in points {
        let distance = |other: &Value| {
            ["x", "y"]
                .map(|axis| (point[axis].as_f64().unwrap() - other[axis].as_f64().unwrap()).powi(2))
                .iter()
                .sum::<f64>()
        };
        let nearest = points
            .iter()
            .filter(|other| *other != point)
            .min_by(|a, b| distance(a).total_cmp(&distance(b)));
        assert_eq!(nearest.unwrap()["topic"], point["topic"]);
    }
    std::fs::remove_dir_all(world.library.syncer.index.folder().join("cache")).unwrap();
    assert_eq!(
        call(
            &world.open("data", &[]),
            "list-topics",
            json!({ "k": 3, "map": true })
        )
        .unwrap(),
        found
    );
}

#[test]
fn entities_are_typed_and_merged_and_greetings_are_none() {
    let world = World::with(&[
        "Chat\nMelanie: Hey Carol! Thanks for coming.\nCarol: Wow, Mel. Thanks!\nMelanie: Sure.\nCarol: Hey, it was fun.\nMelanie: Bye.\nCarol: Bye.",
        "Lunch\nI had lunch with Mercedes Okafor in Lisbon on Monday. We spoke about the interest rate.",
        "Call\nMercedes said that the interest rate is high. She left Initech Ltd in March.",
        "Reminder\nsend the book to mercedes, with code QX7L2M, and move it to Postgres",
        "Database\nWe run PostgreSQL.",
        "Job\nAn offer from Initech. The World Health Organization pays less, and the NHS too.\n```\nlet x = Foo Bar\n```",
    ]);
    let found = world.call("list-entities", json!({}))["entities"].take();
    let listed = items(&found).iter().map(|entity| {
        format!("{} {} {}", entity["name"], entity["type"], entity["count"]).replace('"', "")
    });
    assert_eq!(
        listed.sorted().collect_vec(),
        [
            "Carol person 1",
            "Initech Ltd organisation 2",
            "Lisbon place 1",
            "Melanie person 1",
            "Mercedes Okafor person 3",
            "NHS organisation 1",
            "PostgreSQL name 2",
            "World Health Organization organisation 1",
            "interest rate concept 2"
        ]
    );
    let about = |name: &str| world.call("entity-notes", json!({ "entity": name }));
    assert_eq!(field(&about("okafor")["results"], "title"), ["Lunch"]);
    assert_eq!(
        field(&about("MERCEDES OKAFOR")["results"], "title")
            .into_iter()
            .sorted()
            .collect_vec(),
        ["Call", "Lunch", "Reminder"]
    );
    assert_eq!(about("mel")["entity"]["name"], "Melanie");
    assert!(about("Zanzibar")["reason"].is_string());
}

#[test]
fn the_feed_is_varied_and_learns_from_votes_that_outlive_the_index() {
    let world = sample();
    let feed = || world.call("feed", json!({ "limit": 500 }))["items"].take();
    let before = feed();
    let kinds = field(&before, "kind");
    assert!(
        kinds.iter().unique().count() == 3
            && kinds.iter().dedup_with_count().all(|(run, _)| run <= 2),
        "{kinds:?}"
    );
    for page in items(&before).chunks(20) {
        assert!(
            page.iter()
                .flat_map(|item| field(&item["notes"], "id"))
                .counts()
                .values()
                .all(|uses| *uses <= 2)
        );
    }
    assert!(
        items(&before)
            .iter()
            .all(|item| item["evidence"][0]["text"].is_string())
    );

    let threads = items(&before)
        .iter()
        .filter(|item| item["kind"] == "entity")
        .collect_vec();
    vote(&world.library, json!({ "id": threads[0]["id"], "vote": 1 })).unwrap();
    let log = world.path("data/votes.jsonl");
    std::fs::File::options()
        .append(true)
        .open(&log)
        .unwrap()
        .write_all(b"\n{\"format\":1,\"it")
        .unwrap();
    let disliked = items(&before)
        .iter()
        .find(|item| item["kind"] == "bridge")
        .unwrap();
    vote(&world.library, json!({ "id": disliked["id"], "vote": -1 })).unwrap();
    world.call("index-notes", json!({ "rebuild": true }));
    let after = feed();
    let now = |item: &Value| items(&after).iter().find(|other| other["id"] == item["id"]);
    assert!(now(disliked).is_none() && now(threads[0]).unwrap()["vote"] == 1);
    assert!(now(threads[1]).unwrap()["score"].as_f64() > threads[1]["score"].as_f64());
}

#[test]
fn votes_of_format_one_still_count() {
    let folder = tempfile::tempdir().unwrap();
    let line = r#"{"format":1,"item":"a","vote":1,"features":{"bridge":1.0,"entity":0.0,"pair":0.0,"strength":1.0,"folders":1.0,"years":0.0}}"#;
    std::fs::write(
        folder.path().join("votes.jsonl"),
        format!("\n{}\n{line}", line.replace(":1,\"f", ":-1,\"f")),
    )
    .unwrap();
    assert_eq!(super::votes::Votes::read(folder.path()).unwrap().on("a"), 1);
}

#[test]
fn a_server_serves_the_last_result_less_hidden_notes_and_an_erase_clears_the_cache() {
    let world = bakery();
    world.library.findings().refresh_in_background();
    let topics = || world.call("list-topics", json!({ "k": 4 }));
    assert!(topics().to_string().contains("winter"));
    world.call("feed", json!({}));
    world
        .store
        .set("Tyres", &[("ZISPASSWORDPROTECTED", &1)])
        .unwrap();
    let stale = topics();
    assert!(
        stale["warnings"].is_array()
            && items(&stale["topics"]).len() == 3
            && !stale.to_string().contains("winter"),
        "{stale}"
    );
    while topics()["warnings"].is_array() {
        std::thread::yield_now();
    }
    world
        .store
        .set("Baking log", &[("ZISPASSWORDPROTECTED", &1)])
        .unwrap();
    assert_eq!(world.call("bridge-notes", json!({}))["bridges"], json!([]));
    world.index();
    assert!(!["winter", "rye"].iter().any(|word| {
        audit(world.library.syncer.index.folder())
            .text
            .contains(word)
    }));
}

#[test]
fn results_are_kept_apart_by_scope() {
    let world = bakery();
    assert_eq!(
        items(&world.call("bridge-notes", json!({}))["bridges"]).len(),
        1
    );
    let scoped = world.open("data", &["Kitchen", "Office"]);
    scoped.findings.refresh_in_background();
    let result = call(&scoped, "bridge-notes", json!({})).unwrap();
    assert!(result["bridges"] == json!([]) && result["warnings"].is_null());
}

#[test]
fn too_few_or_identical_notes_give_the_reason() {
    for (count, reason) in [
        (0, "no readable notes"),
        (1, "only one"),
        (3, "all say the same"),
    ] {
        let world = World::new();
        for number in 0..count {
            world
                .store
                .add(
                    &number.to_string(),
                    &format!("F{number}"),
                    crate::testing::now().timestamp(),
                    "Same\nI met Anna in Paris.",
                )
                .unwrap();
        }
        world.index();
        for (tool, list) in [
            ("bridge-notes", "bridges"),
            ("list-topics", "topics"),
            ("list-entities", "entities"),
            ("feed", "items"),
        ] {
            let result = world.call(tool, json!({}));
            assert!(
                result[list] == json!([]) && result["reason"].as_str().unwrap().contains(reason),
                "{tool}: {result}"
            );
        }
    }
}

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
            crate::testing::now().timestamp(),
            "Office days\nWorking remotely is lonely, and I miss my colleagues.",
        )
        .unwrap();
    world.add("Notes", "2026-03-14", "Pancakes\nTwo eggs, milk and flour.");
    world.indexed()
}

/// Answers each request with `reply`, or never if there is none. It passes on what it was sent.
fn endpoint(reply: Option<(u16, &'static str)>) -> (String, Receiver<String>) {
    let (listener, (sent, requests)) = (TcpListener::bind("127.0.0.1:0").unwrap(), channel());
    let settings = format!("llm_url = 'http://{}'", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let mut open = Vec::new();
        for mut stream in listener.incoming().flatten().map(BufReader::new) {
            let head = stream
                .by_ref()
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .join("\n");
            let mut body = vec![
                0;
                head.lines()
                    .find_map(|line| line.strip_prefix("content-length: "))
                    .unwrap()
                    .parse()
                    .unwrap()
            ];
            stream.read_exact(&mut body).unwrap();
            let _ = sent.send(format!("{head}\n{}", String::from_utf8_lossy(&body)));
            if let Some((status, content)) = reply {
                let body =
                    json!({ "choices": [{ "message": { "content": content } }] }).to_string();
                write!(
                    stream.get_mut(),
                    "HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}",
                    body.len()
                )
                .unwrap();
            }
            open.push(stream);
        }
    });
    (settings, requests)
}

#[test]
fn sources_are_relevant_and_distinct_whatever_their_age_and_survive_a_failing_model() {
    let mut world = opinions();
    let ask = |world: &World| {
        world.call(
            "synthesize",
            json!({ "query": "what do I think about remote work?" }),
        )
    };
    let plain = ask(&world);
    assert_eq!(
        field(&plain["sources"], "title"),
        ["Remote work", "Office days"]
    );
    assert!(
        plain["sources"][1]["n"] == 2 && plain["answer"].is_null() && plain["llmError"].is_null()
    );

    for (reply, cause) in [
        (Some((500, "")), "answered 500"),
        (Some((200, " ")), "empty"),
        (None, "in time"),
    ] {
        world.configure(&format!(
            "{}\nllm_timeout_seconds = {}",
            endpoint(reply).0,
            if reply.is_some() { 60 } else { 1 }
        ));
        world.restart();
        let result = ask(&world);
        assert!(
            result["sources"] == plain["sources"]
                && result["llmError"].as_str().unwrap().contains(cause),
            "{result}"
        );
    }

    let (settings, requests) = endpoint(Some((
        200,
        "Working from home gives you quiet mornings. [1] You own a yacht [2].",
    )));
    world.configure(&settings);
    world.restart();
    let written = ask(&world);
    assert_eq!(
        json!([
            written["sentences"][0]["supported"],
            written["sentences"][1]["supported"],
            written["unsupported"]
        ]),
        json!([true, false, 1])
    );
    let [rewording, answer] = requests.try_iter().collect_array().unwrap();
    assert!(rewording.starts_with("POST /v1/chat/completions") && !rewording.contains("lonely"));
    assert!(
        answer.contains("lonely") && !answer.contains("eggs") && !answer.contains("authorization")
    );
}

#[test]
fn each_kind_of_unsupported_sentence_is_named() {
    let sources = [
        "The Solo plan costs 12 euros.".to_owned(),
        "Dr. Weber moved to Graz.".to_owned(),
    ];
    let answer = "Solo costs 12 euros, and Dr. Weber is in Graz [1, 2]. Solo costs 15 euros [1]. Solo costs euros [2].\nSolo costs euros. Weber moved [0][3].";
    let problems = support::check(answer, &sources, &[])
        .into_iter()
        .map(|sentence| sentence.problem.unwrap_or("fine"))
        .collect_vec();
    assert_eq!(problems.len(), 5);
    for (problem, word) in
        problems
            .iter()
            .zip(["fine", "number", "words", "no source", "does not exist"])
    {
        assert!(problem.contains(word), "{problem}");
    }
}

#[test]
fn a_topic_is_named_after_its_folder() {
    let topics = sample().call("list-topics", json!({}))["topics"].take();
    let labels = field(&topics, "label");
    assert!(
        ["Recipes, ", "Health, "]
            .iter()
            .all(|name| labels.iter().any(|label| label.starts_with(name))),
        "{labels:?}"
    );
}

#[test]
fn evidence_is_whole_sentences_in_plain_text() {
    let text = "Title\n> It stops every long query that a deploy of your\nRails app makes, as [this post](a.md) and [[That one]] say. Next.";
    assert_eq!(
        super::prose::sentences(text)
            .map(super::prose::quote)
            .collect_vec(),
        [
            "Title",
            "It stops every long query that a deploy of your Rails app makes, as this post and That one say.",
            "Next."
        ]
    );
}
