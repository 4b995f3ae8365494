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
