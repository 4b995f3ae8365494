//! `setup shortcut`, on each system and on each side of what published reports dispute.

use serde_json::{Value, json};

use super::{NONE, edit, with_shortcut, world};
use crate::app::Ability::{self, *};
use crate::base::error::Code;
use crate::testing::World;
use crate::write::install_shortcut;

const LIST: &str = "List\n[x] eggs\n[ ] bread\n\nask Sam\n{#home}";

/// Runs the trial, and then checks that what it offers works, and that nothing else is done.
fn check(system: &str, switches: Value, lacking: &[Ability]) {
    let (world, notes) = world(&[LIST]);
    notes.upgrade_to(system);
    for (key, value) in switches.as_object().unwrap() {
        notes.set(key, value.clone());
    }
    let proven = notes.set_up_shortcut(&world).abilities;
    let missing: Vec<Ability> = Ability::ALL
        .into_iter()
        .filter(|own| !proven.contains(own))
        .collect();
    assert_eq!(missing, lacking, "{system} {switches}");
    assert_eq!(world.titles(), ["List"]);

    let before = world.content("List");
    let ticked = world.try_call("edit-note", edit("List", "- [ ] bread", "- [x] bread"));
    if lacking.contains(&Checklists) || lacking.contains(&Tags) {
        assert_eq!(ticked.unwrap_err().code, Code::WouldLoseContent);
        assert_eq!(notes.changes(), NONE);
    } else {
        ticked.unwrap();
        assert_eq!(
            world.content("List").replace('\u{a0}', ""),
            before.replace("[ ]", "[x]")
        );
    }
    world.append("List", "milk");
    assert_eq!(
        world.content("List").contains("- [ ] milk"),
        !lacking.contains(&Items)
    );
    assert!(!notes.changes().contains(&"picker".into()));
}

#[test]
fn macos_15_only_appends() {
    check("15.6", json!({}), &Ability::ALL[1..]);
}

#[test]
fn macos_26_has_no_dividers() {
    check("26.0", json!({}), &[Dividers]);
}

#[test]
fn macos_27_has_everything() {
    check("27.0", json!({}), &[]);
}

#[test]
fn the_other_side_of_these_disputes_costs_nothing() {
    let switches = json!({
        "needsWorkflowTypes": true, "needsTextBeforeAppend": true, "dictionaryFails": true, "dropsJson": false,
        "givesNoOutput": true, "highlightsCode": true, "keepsBlankLines": false, "finds": "words", "findsTrash": false,
        "signingFailures": 2, "dropsScriptTables": true,
    });
    check("27.0", switches, &[]);
}

#[test]
fn the_other_side_of_these_costs_one_ability_each() {
    let switches = json!({ "ticksStayText": true, "quotesArePlain": true, "itemsJoinEarlierList": true, "ignores": ["untag", "pin", "file"] });
    check("27.0", switches, &[Tags, Pins, Files, Checklists, Quotes]);
}

#[test]
fn a_mac_that_signs_no_markdown_action_keeps_the_rest() {
    let lacking = [Markdown, Checklists, Tables, Quotes, Dividers, Create];
    check("26.0", json!({ "signsNoMarkdownAction": true }), &lacking);
}

fn doctor(world: &World) -> Value {
    let mut checks = world.call("doctor", json!({}))["checks"].take();
    let mut checks = checks.as_array_mut().unwrap().iter_mut();
    checks
        .find(|check| check["name"] == "shortcut")
        .unwrap()
        .take()
}

#[test]
fn after_an_upgrade_nothing_is_offered_until_a_new_trial() {
    let (world, notes) = with_shortcut(&[LIST], "26.0");
    let pin = json!({ "ids": ["List"], "pinned": true });
    assert!(
        doctor(&world)["detail"]
            .as_str()
            .unwrap()
            .ends_with("It does not for: dividers.")
    );
    notes.upgrade_to("27.0");
    assert_eq!(doctor(&world)["status"], "warning");
    assert!(
        world
            .refusal("tag-notes", pin.clone())
            .cause
            .contains("since an upgrade")
    );
    assert_eq!(notes.changes(), NONE);

    notes.set_up_shortcut(&world);
    notes.set_up_shortcut(&world);
    assert_eq!(notes.state()["shortcuts"].as_array().unwrap().len(), 2);
    assert_eq!(world.call("tag-notes", pin)["failed"], 0);
}

#[test]
fn a_shortcut_that_does_nothing_is_not_recorded() {
    let (mut world, notes) = with_shortcut(&[], "26.0");
    world.library = notes.impatient(&world);
    notes.set("refusesShortcut", true);
    let error = install_shortcut(&world.library, |_| {}).err().unwrap();
    assert_eq!(error.code, Code::AutomationDenied);
    assert_eq!(doctor(&world)["status"], "skipped");
    assert_eq!(world.titles(), NONE);
}
