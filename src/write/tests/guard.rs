//! Which notes may be rewritten.

use std::fs;

use serde_json::json;

use super::{NONE, warns, world};
use crate::app::stand_in::StandIn;
use crate::base::error::Code;
use crate::testing::{self, World};

#[test]
fn a_rewrite_that_would_lose_content_is_refused_by_name() {
    let rich = [
        ("File\n@file", "attachments (a.txt)"),
        (
            "Ticks\n[x] a\n[ ] b",
            "checklist items (2, of which 1 ticked)",
        ),
        ("Grid\n| a | b |", "tables (1)"),
        ("Tag\n{#trip}", "tags (#trip)"),
        ("Link\n{see>File}", "links to notes (see)"),
        ("Who\n{@Sam}", "mentions (@Sam)"),
        ("Unknown\n@no-such-row", "other embedded objects (1)"),
    ];
    let mut world = World::with(&rich.map(|(source, _)| source));
    world
        .store
        .attach("File", "file", "public.plain-text", "a.txt")
        .unwrap();
    let notes = StandIn::of(&mut world);
    for (source, named) in rich {
        let id = source.lines().next().unwrap();
        let update = json!({ "id": id, "revision": world.note(id)["revision"], "content": "x", "allowLoss": true });
        for error in [
            world.refusal("update-note", update),
            world.refusal("append-note", json!({ "id": id, "content": "x" })),
        ] {
            assert!(
                error.code == Code::WouldLoseContent
                    && error.cause.contains(named)
                    && error.next_step.contains("allow_loss"),
                "{error}"
            );
        }
    }
    assert_eq!(notes.changes(), NONE);
}

#[test]
fn loss_needs_the_setting_and_the_argument_and_a_backup_of_the_files() {
    let mut world = World::with(&["File\nold words\n@file"]);
    let file = world
        .store
        .attach("File", "file", "public.plain-text", "a.txt")
        .unwrap();
    world.configure("allow_loss = true");
    let notes = StandIn::of(&mut world);
    let update = |allow: bool| {
        world.try_call(
            "update-note",
            json!({ "id": "File", "revision": world.note("File")["revision"], "content": "new", "allowLoss": allow }),
        )
    };
    assert_eq!(update(false).unwrap_err().code, Code::WouldLoseContent);
    assert_eq!(update(true).unwrap_err().code, Code::BackupFailed);
    assert_eq!(notes.changes(), NONE);

    fs::write(file, "attached").unwrap();
    let backup = update(true).unwrap()["backup"].take();
    let read = |name: &str| {
        fs::read(
            world
                .path("data/backups")
                .join(backup.as_str().unwrap())
                .join(name),
        )
        .unwrap()
    };
    assert_eq!(read("attachment 1 a.txt"), b"attached");
    assert!(
        read("body.bin").starts_with(&[0x1f, 0x8b])
            && read("note.md").starts_with(b"# File\nold")
            && read("note.html").starts_with(b"<div>File")
    );
    assert!(warns(
        &world.call("restore-note", json!({ "backup": backup })),
        "attachments (a.txt)"
    ));
    assert_eq!(StandIn::text_of(&notes.newest()), "File\nold words\na.txt");
}

#[test]
fn an_ordinary_note_passes_without_a_warning() {
    let (world, _) = world(&["Plain\nwords #typed"]);
    assert!(world.append("Plain", "more")["warnings"].is_null());
}

#[test]
fn styling_is_lost_only_when_that_is_accepted_beforehand() {
    for (line, named) in [
        ("## Part", "heading styles"),
        ("> said", "block quotes"),
        ("- dashed", "dashed lists"),
        ("  indented", "indents"),
        ("^ centred", "alignment"),
    ] {
        let (world, notes) = world(&[&format!("Styled\n{line}\n[site](https://example.com/a)")]);
        let mut append =
            json!({ "id": "Styled", "content": "first", "position": "start", "separator": "\n\n" });
        let error = world.refusal("append-note", append.clone());
        assert!(
            error.code == Code::WouldLoseContent && error.cause.contains(named),
            "{error}"
        );
        assert_eq!(notes.changes(), NONE);

        append["allowLoss"] = true.into();
        assert!(warns(&world.call("append-note", append), named));
        notes.save();
        let content = world.content("Styled");
        assert!(
            content.starts_with("# Styled\nfirst\n\n")
                && content.ends_with("[site](https://example.com/a)")
        );
    }
}

#[test]
fn an_ambiguous_title_is_refused_with_the_ids() {
    let mut world = World::with(&["Twin"]);
    world
        .store
        .add("second", "Work", testing::now().timestamp(), "Twin")
        .unwrap();
    let notes = StandIn::of(&mut world);
    let error = world.refusal("append-note", json!({ "title": "Twin", "content": "x" }));
    assert!(error.next_step.contains("second"));
    assert_eq!(notes.changes(), NONE);
}

#[test]
fn a_locked_note_is_refused() {
    let mut world = World::with(&["Locked"]);
    world
        .store
        .set("Locked", &[("ZISPASSWORDPROTECTED", &1)])
        .unwrap();
    let notes = StandIn::of(&mut world);
    let error = world.refusal("append-note", json!({ "id": "Locked", "content": "x" }));
    assert_eq!(error.code, Code::NoteLocked);
    assert_eq!(notes.changes(), NONE);
}
