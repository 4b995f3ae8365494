//! A change finds a name with any form of its quotes, and never takes one look-alike for another.

use serde_json::json;

use super::{NONE, world};
use crate::app::stand_in::StandIn;
use crate::base::error::Code;
use crate::config::Flags;
use crate::testing::World;

const STRAIGHT: &str = "Kids' meals";
const CURLY: &str = "Kids’ meals";
const NEITHER: &str = "Kids‘ meals";

/// `write_folders` may be empty.
fn with_folders(folders: &[&str], write_folders: &[&str]) -> (World, StandIn) {
    let mut world = World::new();
    for folder in folders {
        world.store.folder(folder).unwrap();
    }
    let notes = StandIn::of(&mut world);
    let flags = Flags {
        write_folder: write_folders.iter().map(|name| name.to_string()).collect(),
        ..Flags::default()
    };
    world.library = notes.library(&world, flags);
    (world, notes)
}

#[test]
fn the_only_look_alike_folder_is_used_and_not_made_again() {
    for write_folders in [&[][..], &[STRAIGHT]] {
        let (world, _notes) = with_folders(&[CURLY], write_folders);
        let made = world.call("create-note", json!({ "title": "x", "folder": STRAIGHT }));
        assert_eq!(made["folder"], CURLY);
        let below = world.call("create-folder", json!({ "folder": "Kids' meals/Lunch" }));
        assert_eq!(below["path"], "Kids’ meals/Lunch");
    }
}

#[test]
fn of_two_look_alike_folders_only_the_one_as_spelled_is_used() {
    let (world, notes) = with_folders(&[STRAIGHT, CURLY], &[]);
    for tool in ["create-note", "delete-folder"] {
        let mut arguments = json!({ "folder": NEITHER });
        if tool == "create-note" {
            arguments["title"] = "x".into();
        }
        assert_eq!(world.refusal(tool, arguments).code, Code::Ambiguous);
    }
    assert_eq!(notes.changes(), NONE);
    for folder in [STRAIGHT, CURLY] {
        let made = world.call("create-note", json!({ "title": "x", "folder": folder }));
        assert_eq!(made["folder"], folder);
    }
}

#[test]
fn a_write_folder_does_not_let_in_its_look_alike() {
    let (world, notes) = with_folders(&[STRAIGHT, CURLY], &[STRAIGHT]);
    let refusal = world.refusal("create-note", json!({ "title": "x", "folder": CURLY }));
    assert_eq!(refusal.code, Code::NotAllowed);
    assert_eq!(notes.changes(), NONE);
}

#[test]
fn a_title_takes_a_look_alike_only_if_there_is_no_other() {
    let (world, _notes) = world(&[STRAIGHT, CURLY, "Jo’s list"]);
    let append = |title: &str| {
        let changed = world.try_call("append-note", json!({ "title": title, "content": "x" }));
        changed
            .map(|note| note["id"].clone())
            .map_err(|error| error.code)
    };
    assert_eq!(append("Jo's list"), Ok(json!("Jo’s list")));
    assert_eq!(append(STRAIGHT), Ok(json!(STRAIGHT)));
    assert_eq!(append(CURLY), Ok(json!(CURLY)));
    assert_eq!(append(NEITHER), Err(Code::Ambiguous));
}
