//! Names that differ only in the form of a quote or a dash.

use super::*;
use crate::library::Library;
use crate::testing::call;

const STRAIGHT: &str = "Kids' meals";
const CURLY: &str = "Kids’ meals";
const BOTH_WAYS: [(&str, &str); 2] = [(CURLY, STRAIGHT), (STRAIGHT, CURLY)];

fn listed(library: &Library, filters: Value) -> Vec<String> {
    field(
        &call(library, "list-notes", filters).unwrap()["notes"],
        "title",
    )
}

fn with_folder(name: &str) -> World {
    let world = World::with(&["Other\npasta"]);
    world.add(&format!("{name}/Lunch"), "2024-01-01", "Menu\npasta");
    world
}

#[test]
fn a_folder_is_found_with_either_quote() {
    for (stored, typed) in BOTH_WAYS {
        let world = with_folder(stored);
        for folder in [typed.to_owned(), format!("{typed}/Lunch")] {
            assert_eq!(
                listed(&world.library, json!({ "folder": folder })),
                ["Menu"]
            );
        }
        assert_eq!(
            world.by_keyword(&format!("pasta folder:\"{typed}\"")),
            ["Menu"]
        );
    }
}

#[test]
fn a_scope_and_an_exclusion_take_either_quote() {
    for (stored, typed) in BOTH_WAYS {
        let world = with_folder(stored);
        let scoped = world.open("data", &[typed]);
        scoped.check_scope().unwrap();
        assert_eq!(listed(&scoped, json!({})), ["Menu"]);

        world.configure(&format!("exclude_folders = [\"{typed}\"]"));
        assert_eq!(listed(&world.library, json!({})), ["Other"]);
    }
}

#[test]
fn of_two_look_alike_folders_a_filter_and_a_scope_take_the_one_as_spelled() {
    let world = World::new();
    world.add(STRAIGHT, "2024-01-01", "Straight");
    world.add(CURLY, "2024-01-01", "Curly");
    for (folder, title) in [(STRAIGHT, "Straight"), (CURLY, "Curly")] {
        assert_eq!(listed(&world.library, json!({ "folder": folder })), [title]);
        assert_eq!(listed(&world.open("data", &[folder]), json!({})), [title]);
    }
}

#[test]
fn accounts_tags_and_wikilinks_take_look_alikes() {
    let world = World::with(&["Plan\n#to\u{2011}do, see [[Kids' meals]]", CURLY]);
    world
        .store
        .set("CloudAccount", &[("ZNAME", &"Jo’s Mac")])
        .unwrap();
    for account in ["Jo's Mac", "jo's"] {
        assert_eq!(
            listed(&world.library, json!({ "account": account })).len(),
            2
        );
    }
    assert_eq!(listed(&world.library, json!({ "tag": "to-do" })), ["Plan"]);
    let note = |title: &str| world.call("get-note", json!({ "title": title }));
    assert_eq!(field(&note("Plan")["links"], "id"), [CURLY]);
    assert_eq!(field(&note(STRAIGHT)["backlinks"], "id"), ["Plan"]);
}
