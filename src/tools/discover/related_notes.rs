use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::connections::{Ground, rounded};
use super::summary::{citation, summary};
use super::{Context, Group, Target, Tool, arguments};
use crate::base::error::Result;
use crate::base::limits;
use crate::discover::related::{self, Related};
use crate::library::Place;

pub const TOOL: Tool = Tool {
    name: "related-notes",
    title: "Related notes",
    description: "List the notes that are related to one, by meaning, shared tags and links, each with its reasons. Near-duplicates are marked.",
    group: Group::Read,
    schema: arguments::schema::<Arguments>,
    output: "results:array reason:string index:object",
    run,
};

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    #[serde(flatten)]
    target: Target,
    /// How many to return
    #[schemars(range(min = 1, max = limits::PAGE))]
    limit: Option<usize>,
}

fn run(context: &Context, arguments: Value) -> Result<Value> {
    let Arguments { target, limit } = arguments::parse(arguments)?;
    let whole = context.view()?;
    let id = &whole
        .record(target.find_for(&whole, context.caller)?)
        .header
        .id;
    let ground = Ground::of(context, &Place::default())?;
    let Some(note) = ground.view.number_of(id) else {
        return Ok(
            json!({ "results": [], "reason": "This note is locked, deleted or empty, so there is nothing to compare." }),
        );
    };
    let describe = |other: &Related| {
        let record = ground.view.record(other.note);
        let more = json!({
            "score": rounded(other.score),
            "similarity": other.similarity.map(rounded),
            "reasons": other.reasons(),
            "duplicate": other.is_duplicate().then_some(true),
            "citation": citation(&record.header),
        });
        summary(&record.header, &record.snippet, more)
    };
    let results: Vec<Value> = related::to(&ground.view, note, limit.unwrap_or(10))?
        .iter()
        .map(describe)
        .collect();
    let reason = results
        .is_empty()
        .then_some("No other note is close to this one, shares a tag with it or is linked to it.");
    Ok(json!({ "results": results, "reason": reason, "index": ground.index_state() }))
}
