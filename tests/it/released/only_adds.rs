//! Today's interface has everything that each release had.

use std::fs::{self, File};
use std::io::Write;

use super::outline::{self, Outline, REQUIRES};
use super::snapshots::in_lines;
use super::{recorded, releases};

/// Fields that were removed because users gain by it.
const GIVEN_UP: &[&str] = &["rerankBoost"];

fn assert_only_adds(file: &str, today: &Outline) {
    for release in releases() {
        let released = serde_json::from_slice(&fs::read(release.join(file)).unwrap()).unwrap();
        let mut broken = broken_promises(&released, today);
        broken.retain(|loss| {
            !GIVEN_UP
                .iter()
                .any(|name| loss.contains(&format!(".{name}:")))
        });
        assert!(broken.is_empty(), "since {release:?}: {broken:#?}");
    }
}

fn broken_promises(released: &Outline, today: &Outline) -> Vec<String> {
    let is_demand = |fact: &&String| fact.starts_with(REQUIRES);
    let mut broken = Vec::new();
    for (subject, then) in released {
        let Some(now) = today.get(subject) else {
            broken.push(format!("{subject} is gone"));
            continue;
        };
        for fact in then.difference(now).filter(|fact| !is_demand(fact)) {
            broken.push(format!("{subject} has lost {fact}"));
        }
        for fact in now.difference(then).filter(is_demand) {
            broken.push(format!("{subject} now {fact}"));
        }
    }
    broken
}

#[test]
fn every_tool_keeps_its_arguments_fields_and_hints() {
    assert_only_adds("tools.json", &outline::of_tools());
}

#[test]
fn every_command_keeps_its_flags() {
    assert_only_adds("commands.json", &outline::of_commands());
}

#[test]
fn every_result_keeps_its_fields() {
    assert_only_adds("results.json", &outline::of_results());
}

#[test]
fn each_field_that_was_given_up_has_an_upgrade_step() {
    let changelog = include_str!("../../../CHANGELOG.md");
    for name in GIVEN_UP {
        let is_step = |line: &str| line.starts_with('|') && line.contains(&format!("`{name}`"));
        assert!(changelog.lines().any(is_step), "{name}");
    }
}

#[test]
fn a_loss_or_a_new_demand_breaks_a_promise_and_nothing_else_does() {
    let parse = |json| serde_json::from_str::<Outline>(json).unwrap();
    let released = parse(r#"{"a": ["x", "y", "requires x"], "b": []}"#);
    let today = parse(r#"{"a": ["x", "z", "requires z"], "c": ["requires x"]}"#);
    assert_eq!(
        broken_promises(&released, &today),
        ["a has lost y", "a now requires z", "b is gone"]
    );
}

#[test]
#[ignore = "writes the record of a new release"]
fn pin_this_release() {
    let folder = recorded().join(env!("CARGO_PKG_VERSION"));
    fs::create_dir_all(&folder).unwrap();
    for (name, outline) in [
        ("tools.json", outline::of_tools()),
        ("commands.json", outline::of_commands()),
        ("results.json", outline::of_results()),
    ] {
        let mut file = File::create_new(folder.join(name)).expect("a record is never rewritten");
        writeln!(
            file,
            "{}",
            in_lines(&serde_json::to_value(outline).unwrap(), 1)
        )
        .unwrap();
    }
}
