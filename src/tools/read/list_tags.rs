use std::cmp::Reverse;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Context, Group, Page, Tool, arguments};
use crate::base::error::Result;
use crate::base::limits;
use crate::library::Place;

pub const TOOL: Tool = Tool {
    name: "list-tags",
    title: "List tags",
    description: "List the tags in use, the commonest first, each with its number of notes.",
    group: Group::Read,
    schema: arguments::schema::<Arguments>,
    output: "tags:array nextCursor:string",
    run,
};

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    #[serde(flatten)]
    place: Place,
    #[serde(flatten)]
    page: Page,
}

fn run(context: &Context, arguments: Value) -> Result<Value> {
    let Arguments { place, page } = arguments::parse(arguments)?;
    let view = place.apply(&context.view()?)?;
    let uses = view
        .notes()
        .flat_map(|(_, record)| &record.tags)
        .into_group_map_by(|tag| tag.to_lowercase());
    let uses = uses
        .into_iter()
        .sorted_by_key(|(lower, spellings)| (Reverse(spellings.len()), lower.clone()))
        .collect_vec();
    let (tags, next_cursor) = page.of(context, &uses, limits::PAGE, |(_, spellings)| {
        Ok(json!({ "name": spellings[0], "count": spellings.len() }))
    })?;
    Ok(json!({ "tags": tags, "nextCursor": next_cursor }))
}
