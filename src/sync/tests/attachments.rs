//! When attached files are read.

use super::*;
use crate::index::AttachmentRecord;
use crate::note::{AttachmentKind, FileState};

#[test]
fn files_are_read_after_bodies_are_embedded() {
    let world = World::with(&["N\n@file", "A", "B", "C", "D", "E"]);
    attach_text(&world, "N", "glacier");
    world.library.view().unwrap();
    world.library.work(Duration::ZERO).unwrap();
    assert_eq!(world.search("glacier")["index"]["filesPending"], 1);
    assert!(world.index()["filesPending"].is_null());
}

/// What a lower `extract::VERSION` leaves: other fingerprints, and cached text under other names.
fn as_read_by_an_older_version(world: &mut World, change: impl Fn(&mut AttachmentRecord)) {
    let extracts = world.library.syncer().index.folder().join("extracts");
    for file in crate::base::files::children(&extracts) {
        fs::rename(&file, file.with_extension("older")).unwrap();
    }
    rewrite_records(world, |record| {
        record.fingerprint ^= 1;
        record.attachments.iter_mut().for_each(&change);
    });
}

fn with_a_read_file() -> World {
    let world = World::with(&["N\n@file"]);
    attach_text(&world, "N", "glacier");
    world.indexed()
}

fn assert_is_read_again(world: &World) {
    assert_eq!(world.search("glacier")["index"]["filesPending"], 1);
    assert!(world.index()["filesPending"].is_null());
    assert_eq!(world.by_keyword("glacier"), ["N"]);
    assert_equals_a_fresh_build(world);
}

#[test]
fn a_new_extract_version_reads_files_again() {
    let mut world = with_a_read_file();
    as_read_by_an_older_version(&mut world, |_| {});
    assert_is_read_again(&world);
}

#[test]
fn a_new_extract_version_reads_a_type_that_was_unsupported() {
    let mut world = with_a_read_file();
    as_read_by_an_older_version(&mut world, |attachment| {
        attachment.kind = AttachmentKind::Other;
        attachment.state = FileState::Unsupported;
        attachment.files.clear();
        attachment.file_key = None;
    });
    assert_is_read_again(&world);
}

#[test]
fn all_of_a_long_table_is_found_by_keyword_and_only_its_start_is_embedded() {
    let mut world = World::with(&["N\n@file"]);
    // A row without spaces has the shape of a password.
    world.configure("secrets = 'show'");
    world.restart();
    attach_text(
        &world,
        "N",
        &("1250,lemon,paid\n".repeat(20_000) + "7,glacier,open"),
    );
    let indexed = world.index();
    assert_eq!(indexed["state"], "ready");
    assert_eq!(
        indexed["chunks"],
        1 + crate::base::limits::EMBEDDED_DATA_PASSAGES
    );
    let hit = world.search("glacier")["results"][0].take();
    assert!(hit["snippet"].as_str().unwrap().contains("7,glacier"));
}
