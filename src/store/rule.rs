//! Reads a smart folder's query, such as
//! `{"entity": "note", "type": {"and": [{"deleted": false}, {"tag": "WORK"}]}}`.

use jiff::Timestamp;
use serde_json::Value;

use super::schema::EPOCH;
use crate::note::{Period, Rule, Trait};

/// Deeper rules would make the index's own JSON too deep to read back.
const DEEPEST: usize = 16;

pub fn read(query: &[u8]) -> Rule {
    let query: Value = serde_json::from_slice(query).unwrap_or_default();
    clauses(&query["type"], 0)
}

/// Each key of an object is a clause, and all must hold.
fn clauses(object: &Value, depth: usize) -> Rule {
    let readable = object
        .as_object()
        .filter(|all| !all.is_empty() && depth < DEEPEST);
    let Some(all) = readable else {
        return Rule::Unknown("unreadable query".into());
    };
    let known = |(key, value): (&String, &Value)| {
        clause(key, value, depth + 1).unwrap_or_else(|| Rule::Unknown(name_of(key)))
    };
    let rules: Vec<Rule> = all.iter().map(known).collect();
    <[Rule; 1]>::try_from(rules).map_or_else(Rule::All, |[only]| only)
}

fn clause(key: &str, value: &Value, depth: usize) -> Option<Rule> {
    let each = || {
        Some(
            value
                .as_array()?
                .iter()
                .map(|one| clauses(one, depth))
                .collect(),
        )
    };
    let flag = |name: Trait| match value.as_bool()? {
        true => Some(Rule::Is(name)),
        false => Some(Rule::Not(Box::new(Rule::Is(name)))),
    };
    match key {
        "and" => each().map(Rule::All),
        "or" => each().map(Rule::Any),
        "not" => Some(Rule::Not(Box::new(clauses(value, depth)))),
        // True lets deleted notes in beside the others.
        "deleted" if *value == true => Some(Rule::All(Vec::new())),
        "deleted" => flag(Trait::Trashed),
        "pinned" => flag(Trait::Pinned),
        "shared" => flag(Trait::Shared),
        "passwordProtected" => flag(Trait::Locked),
        "tagged" => flag(Trait::Tagged),
        "attachment" => flag(Trait::WithAttachment),
        "checklist" => flag(Trait::WithChecklist),
        "checklistInProgress" => flag(Trait::WithOpenChecklist),
        "checklistCompleted" => flag(Trait::WithFinishedChecklist),
        "tag" => Some(Rule::Tag(value.as_str()?.to_owned())),
        "folder" => Some(Rule::Folder(value.as_str()?.to_owned())),
        "creationDateRange" => between(value).map(Rule::Created),
        "modificationDateRange" => between(value).map(Rule::Modified),
        "creationDateRelativeRange" => until_now(value).map(Rule::Created),
        "modificationDateRelativeRange" => until_now(value).map(Rule::Modified),
        _ => None,
    }
}

/// With the filter's name in Notes.app, where we know it.
fn name_of(key: &str) -> String {
    let in_notes = match key {
        "systemPaper" => "Quick Notes",
        "mention" | "mentionParticipant" => "Mentions",
        "sharedParticipant" => "Shared with a person",
        "attachmentSection" => "Attachments of one kind",
        _ => return key.to_owned(),
    };
    format!("{in_notes} ({key})")
}

fn between(range: &Value) -> Option<Period> {
    let time = |key: &str| {
        let seconds = range[key].as_f64()?.floor() as i64;
        Timestamp::from_second(seconds.checked_add(EPOCH)?).ok()
    };
    Some(Period::Between(time("fromDate")?, time("toDate")?))
}

fn until_now(range: &Value) -> Option<Period> {
    match range["type"].as_u64()? {
        0 => Some(Period::Today),
        1 => Some(Period::Yesterday),
        2 => Some(Period::LastDays(7)),
        3 => Some(Period::LastDays(30)),
        4 => Some(Period::LastMonths(3)),
        5 => Some(Period::LastMonths(12)),
        6 => custom(range),
        _ => None,
    }
}

fn custom(range: &Value) -> Option<Period> {
    let amount = u32::try_from(range["customAmount"].as_u64()?).ok()?;
    match range["customUnit"].as_u64()? {
        0 => Some(Period::LastHours(amount)),
        1 => Some(Period::LastDays(amount)),
        2 => Some(Period::LastDays(amount.saturating_mul(7))),
        3 => Some(Period::LastMonths(amount)),
        4 => Some(Period::LastMonths(amount.saturating_mul(12))),
        _ => None,
    }
}
