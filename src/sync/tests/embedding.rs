//! The order of embedding, and what goes on meanwhile.

use super::*;

fn nine_days() -> World {
    let world = World::new();
    for day in 1..=9 {
        world.add(
            "Notes",
            &format!("2024-01-0{day}"),
            &format!("Day {day}\nlemon"),
        );
    }
    world
}

#[test]
fn keywords_work_at_once_while_notes_wait_for_vectors() {
    let found = nine_days().search("lemon");
    assert_eq!(found["results"].as_array().unwrap().len(), 9);
    assert_eq!(found["index"]["state"], "embedding");
}

#[test]
fn the_newest_notes_are_embedded_first() {
    let world = nine_days();
    let syncer = world.library.syncer();
    let index_settings = &syncer.text().unwrap().index_settings;
    let one_batch = syncer.embed(index_settings, world.library.models(), 1, Instant::now());
    assert_eq!(one_batch.unwrap(), Backlog::Pending);
    let by_meaning = world.call(
        "search-notes",
        json!({ "query": "fruit", "mode": "semantic" }),
    );
    let mut titles = field(&by_meaning["results"], "title");
    titles.sort();
    assert_eq!(titles, ["Day 6", "Day 7", "Day 8", "Day 9"]);
}

#[test]
fn vectors_over_the_memory_budget_are_streamed_with_the_same_result() {
    let mut world = World::with(&["One\nlemon ledger", "Two\notter", "Three\ncomet"]).indexed();
    let in_memory = contents(&world.library);
    world.configure("vector_memory_mb = 0");
    world.restart();
    assert_eq!(contents(&world.library), in_memory);
}

#[test]
fn embedding_gives_way_to_a_writer_of_text() {
    let world = World::new();
    for number in 0..200 {
        world.add(
            "Notes",
            "2024-01-01",
            &format!("Note {number}\n{}", WORDS.join(" ").repeat(6)),
        );
    }
    let syncer = world.library.syncer();
    let index_settings = &syncer.text().unwrap().index_settings;
    let in_an_hour = Instant::now() + Duration::from_secs(3600);
    std::thread::scope(|scope| {
        let embedding = scope.spawn(|| {
            loop {
                match syncer
                    .embed(index_settings, world.library.models(), 1, in_an_hour)
                    .unwrap()
                {
                    Backlog::Blocked => continue,
                    backlog => break backlog,
                }
            }
        });
        while syncer.index.try_lock().unwrap().is_some() && !embedding.is_finished() {
            std::thread::sleep(Duration::from_millis(5));
        }
        let _writer = syncer.index.lock().unwrap();
        assert_eq!(embedding.join().unwrap(), Backlog::Pending);
    });
}
