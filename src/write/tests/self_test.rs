//! `applenotes self-test`, against the stand-in.

use serde_json::{Value, json};

use super::{with_shortcut, world};
use crate::app::Ability;
use crate::testing::World;

fn self_test_report(world: &World) -> Value {
    json!(crate::self_test::run(&world.library, None).unwrap())
}

#[test]
fn the_self_test_passes_and_leaves_the_library_as_it_was() {
    let (world, notes) = with_shortcut(&["Mine"], "27.0");
    let report = self_test_report(&world);
    assert_eq!(report["healthy"], true, "{report}");
    for ability in Ability::ALL {
        assert!(
            report
                .to_string()
                .contains(&format!(r#"{ability}","status":"ok""#)),
            "{ability}"
        );
    }
    assert_eq!(world.titles(), ["Mine"]);
    assert_eq!(world.undo(1)["results"], json!([]));
    assert_eq!(notes.state()["folders"].as_array().unwrap().len(), 2);
    assert_eq!(notes.state()["notes"][0]["edits"], 0);
}

#[test]
fn the_self_test_skips_what_the_system_lacks() {
    let (world, notes) = with_shortcut(&[], "15.6");
    let report = self_test_report(&world);
    assert_eq!(report["healthy"], true, "{report}");
    assert!(report.to_string().contains(r#"pins","status":"skipped""#));
    assert!(notes.changes().contains(&"append".into()));
}

#[test]
fn the_self_test_notices_a_failure() {
    let (world, notes) = with_shortcut(&["Mine"], "15.6");
    notes.set("ignoresDeletes", true);
    assert_eq!(self_test_report(&world)["healthy"], false);
}

#[test]
fn the_self_test_sees_a_lock_reach_the_index() {
    let (world, notes) = world(&["Mine"]);
    notes.set("delay", 0);
    let lock_it = |_: &str| notes.lock(notes.newest()["id"].as_str().unwrap());
    let report = json!(crate::self_test::run(&world.library, Some(&lock_it)).unwrap());
    assert_eq!(report["healthy"], true, "{report}");
    assert!(report.to_string().contains("A lock reaches the index"));
}
