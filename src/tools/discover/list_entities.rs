use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::connections::{Ground, rounded};
use super::{Context, Group, Tool, Within, arguments};
use crate::base::error::Result;
use crate::discover::entities::Seen;
use crate::discover::{self, entities};
use crate::text::words;

pub const TOOL: Tool = Tool {
    name: "list-entities",
    title: "List entities",
    description: "List the people, organisations, places, other names and recurring concepts in the notes, the most prominent first.",
    group: Group::Read,
    schema: arguments::schema::<Arguments>,
    output: "entities:array reason:string",
    run,
};

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// Only those whose name has this text
    query: Option<String>,
    #[serde(flatten)]
    within: Within,
}

fn run(context: &Context, arguments: Value) -> Result<Value> {
    let Arguments { query, within } = arguments::parse(arguments)?;
    let ground = Ground::of(context, &within.place)?;
    if let Some(reason) = discover::too_few(&ground.view) {
        return Ok(json!({ "entities": [], "reason": reason }));
    }
    let (found, wanted) = (
        ground.finding("entities", entities::find)?,
        words::of(&query.unwrap_or_default()).join(" "),
    );
    let matching = found.seen().filter(|entity| {
        entity
            .spellings
            .iter()
            .any(|name| words::of(name).join(" ").contains(&wanted))
    });
    let entities: Vec<Value> = matching
        .take(within.limit.unwrap_or(context.list_limit()))
        .map(|entity| described(&entity))
        .collect();
    let reason = entities.is_empty().then_some("No such name or recurring concept was found. Names are found by their capital letters; a search finds any word.");
    Ok(json!({ "entities": entities, "reason": reason }))
}

pub fn described(entity: &Seen) -> Value {
    json!({
        "name": entity.spellings[0],
        "type": entity.kind,
        "count": entity.notes.len(),
        "weight": rounded(entity.weight()),
        "variants": (entity.spellings.len() > 1).then(|| &entity.spellings[1..]),
    })
}
