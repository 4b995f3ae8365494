//! The index follows the store.

use super::*;

/// `ids` are the notes that can still be edited.
fn change_at_random(world: &World, ids: &mut Vec<String>, step: usize, random: &mut fastrand::Rng) {
    let store = &world.store;
    let folder = ["Notes", "A", "A/B", "C", "Recently Deleted"][random.usize(..5)];
    let source = format!(
        "n{step}\n{}\n| {} | x |",
        sentence(random),
        sentence(random)
    );
    let at = random.usize(..ids.len().max(1));
    let change = if ids.len() < 3 { 0 } else { random.u8(..9) };
    match change {
        0..=2 => {
            world.add(folder, "2024-01-01", &source);
            ids.push(format!("n{step}"));
        }
        3 => store.rewrite(&ids[at], &source).unwrap(),
        4 => move_to(world, &ids[at], folder),
        5 => {
            let name = format!("A{step}");
            store.set("folder:A", &[("ZTITLE2", &name)]).unwrap();
        }
        6 => {
            let title = format!("locked{step}");
            store
                .lock(&ids.swap_remove(at), &title, "leftover")
                .unwrap();
        }
        7 => delete_for_good(world, &ids.swap_remove(at)),
        _ => {
            let id = format!("{}-0", ids[at]);
            let table = crate::fixture::table(&[vec![sentence(random)]]);
            store.set(&id, &[("ZMERGEABLEDATA1", &table)]).unwrap();
        }
    }
}

#[test]
fn after_random_changes_the_index_equals_a_fresh_build() {
    for seed in 0..3 {
        let world = World::new();
        let mut random = fastrand::Rng::with_seed(seed);
        let mut ids = Vec::new();
        let other = world.open("data", &[]);
        for step in 0..40 {
            change_at_random(&world, &mut ids, step, &mut random);
            match random.u8(..4) {
                0 => drop(index(&other)),
                1 => drop(world.library.view().unwrap()),
                _ => {}
            }
        }
        world.index();
        assert_equals_a_fresh_build(&world);
        assert!(
            !audit(world.library.syncer().index.folder())
                .text
                .contains("leftover")
        );
    }
}

#[test]
fn the_folder_stays_small_under_many_edits() {
    let (world, mut random) = (World::new(), fastrand::Rng::with_seed(5));
    (0..60).for_each(|note| {
        world.add(
            "Notes",
            "2024-01-01",
            &format!("n{note}\n{}", sentence(&mut random)),
        )
    });
    world.index();
    let fresh = world.library.syncer().index.bytes_on_disk();
    for _ in 0..60 {
        let id = format!("n{}", random.u8(..60));
        world
            .store
            .rewrite(&id, &format!("{id}\n{}", sentence(&mut random)))
            .unwrap();
        world.index();
        assert!(world.library.syncer().index.bytes_on_disk() <= 2 * fresh);
    }
}

#[test]
fn a_replaced_store_file_is_noticed() {
    let World {
        store,
        library,
        folder,
    } = World::with(&["Same\nbefore"]).indexed();
    let path = store.path.clone();
    drop(store);
    crate::base::files::sweep(folder.path(), |name| !name.starts_with("NoteStore")).unwrap();
    let world = World {
        store: crate::fixture::StoreWriter::create(&path).unwrap(),
        library,
        folder,
    };
    world.add("Notes", "2024-01-01", "Same\nlemons");
    assert_eq!(world.by_keyword("lemons"), ["Same"]);
}

#[test]
fn health_lists_pending_changes_without_doing_them() {
    let world = World::with(&["Old", "Gone"]).indexed();
    world.store.rewrite("Old", "Old\nmore").unwrap();
    delete_for_good(&world, "Gone");
    world.add("Notes", "2024-01-01", "New");
    for _ in 0..2 {
        let pending = &world.call("index-health", json!({}))["pending"];
        assert_eq!(
            json!([pending["added"], pending["changed"], pending["removed"]]),
            json!([1, 1, 1])
        );
    }
}

#[test]
fn while_the_index_cannot_be_written_a_locked_note_is_still_hidden() {
    let world = World::with(&["Diary\nlemon", "Other\nlemon"]).indexed();
    let _held = world.library.syncer().index.lock().unwrap();
    world.store.lock("Diary", "Locked", "").unwrap();
    let found = world.search("lemon");
    assert_eq!(field(&found["results"], "title"), ["Other"]);
    assert!(
        found["warnings"][0]
            .as_str()
            .unwrap()
            .contains("index_busy")
    );
}

#[test]
fn a_background_thread_that_panics_is_restarted_and_reported() {
    let world = World::with(&["One"]);
    let library = Arc::new(world.open("data", &[]));
    library.follow(|_, _| panic!("at the first report of access"));
    let deadline = Instant::now() + Duration::from_secs(120);
    let health = || call(&library, "index-health", json!({})).unwrap();
    while health()["state"] != "ready" {
        assert!(Instant::now() < deadline, "the index does not follow");
        std::thread::sleep(Duration::from_millis(50));
    }
    assert!(health()["warnings"].to_string().contains("restarted"));
}
