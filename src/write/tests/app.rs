//! Showing, the selection, and how failures of Notes.app are told.

use serde_json::json;

use super::world;
use crate::base::error::Code;
use crate::testing::{World, field};

fn failure_of_create(world: &World) -> Code {
    world.refusal("create-note", json!({ "title": "x" })).code
}

#[test]
fn no_store_but_apples_own_is_written_to() {
    assert_eq!(
        World::with(&["A"])
            .refusal("append-note", json!({ "id": "A", "content": "b" }))
            .code,
        Code::AppUnavailable
    );
}

#[test]
fn only_reads_are_retried() {
    let (world, notes) = world(&[]);
    notes.set("failures", json!([-609, 0, -609]));
    assert_eq!(failure_of_create(&world), Code::OutcomeUnknown);
    assert_eq!(
        notes.state()["scripts"],
        json!(["probe", "probe", "createNote"])
    );
}

#[test]
fn a_denial_is_told_by_its_number() {
    let (world, notes) = world(&[]);
    notes.set("denied", true);
    assert_eq!(failure_of_create(&world), Code::AutomationDenied);
}

#[test]
fn silence_before_a_change_changes_nothing() {
    let (mut world, notes) = world(&[]);
    world.library = notes.impatient(&world);
    notes.set("hangs", "always");
    assert_eq!(failure_of_create(&world), Code::AutomationUnanswered);
    assert_eq!(notes.changes().len(), 0);
}

#[test]
fn silence_after_a_change_leaves_its_outcome_unknown() {
    let (mut world, notes) = world(&[]);
    world.library = notes.impatient(&world);
    notes.set("hangs", "afterChange");
    assert_eq!(failure_of_create(&world), Code::OutcomeUnknown);
    assert_eq!(notes.changes().len(), 1);
}

#[test]
fn the_selection_is_read() {
    let (world, notes) = world(&["A", "B"]);
    notes.select(&["B"]);
    assert_eq!(
        field(&world.call("get-selected-notes", json!({}))["notes"], "id"),
        ["B"]
    );
}

#[test]
fn notes_folders_and_accounts_are_shown() {
    let (world, notes) = world(&["A"]);
    for (id, entity) in [
        ("A", "ICNote"),
        ("DefaultFolder-CloudKit", "ICFolder"),
        ("CloudAccount", "ICAccount"),
    ] {
        world.call("show-in-notes", json!({ "id": id, "separately": true }));
        assert!(
            notes.state()["shown"][0].as_str().unwrap().contains(entity)
                && notes.state()["shown"][1] == true
        );
    }
}

#[test]
fn nothing_in_a_mail_account_is_changed() {
    let mut world = World::with(&["Cloud"]);
    world.add_mail_account();
    let notes = super::StandIn::of(&mut world);
    for (tool, arguments) in [
        (
            "append-note",
            json!({ "title": "Mailed", "content": "more" }),
        ),
        (
            "create-note",
            json!({ "title": "New", "account": "Gmail", "folder": "Notes/Old" }),
        ),
        (
            "create-folder",
            json!({ "folder": "New", "account": "Gmail" }),
        ),
    ] {
        assert!(
            world.refusal(tool, arguments).cause.contains("IMAP"),
            "{tool}"
        );
    }
    assert_eq!(notes.changes().len(), 0);
}
