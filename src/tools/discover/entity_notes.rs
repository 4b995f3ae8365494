use std::cmp::Reverse;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::connections::Ground;
use super::summary::{citation, summary};
use super::{Context, Group, Page, Tool, arguments, list_entities};
use crate::base::error::Result;
use crate::discover::entities;
use crate::search::{self, Place};
use crate::text::words;

pub const TOOL: Tool = Tool {
    name: "entity-notes",
    title: "Notes about an entity",
    description: "List the notes that mention a person, organisation, place or concept under any variant of its name, each with a sentence.",
    group: Group::Read,
    schema: arguments::schema::<Arguments>,
    output: "entity:object results:array total:integer nextCursor:string reason:string",
    run,
};

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// Its name, in any letter case
    entity: String,
    #[serde(flatten)]
    place: Place,
    #[serde(flatten)]
    page: Page,
}

fn run(context: &Context, arguments: Value) -> Result<Value> {
    let Arguments {
        entity: name,
        place,
        page,
    } = arguments::parse(arguments)?;
    let (ground, wanted) = (Ground::of(context, &place)?, words::of(&name));
    let found = ground.finding("entities", entities::find)?;
    let entity = found
        .seen()
        .find(|entity| entity.spellings.iter().any(|own| words::of(own) == wanted));
    // The index adds the notes that have the very words: in code, in a longer name, or since the last refresh.
    let mut notes = entity
        .as_ref()
        .map_or(Vec::new(), |entity| entity.notes.clone());
    notes.extend(
        search::phrase_counts(&ground.view, &wanted)?
            .into_iter()
            .sorted_by_key(|&(note, mentions)| (Reverse(mentions), note)),
    );
    let notes = notes.into_iter().unique_by(|(note, _)| *note).collect_vec();

    let spellings = entity
        .as_ref()
        .map_or(vec![name.as_str()], |entity| entity.spellings.clone());
    let (results, next_cursor) = page.of(
        context,
        &notes,
        context.list_limit(),
        |&(note, mentions)| {
            let (record, sentence) = (
                ground.view.record(note),
                entities::mention(&ground.view, note, &spellings)?,
            );
            let more = json!({ "mentions": mentions, "citation": citation(&record.header) });
            Ok(summary(
                &record.header,
                sentence.as_ref().unwrap_or(&record.snippet),
                more,
            ))
        },
    )?;
    Ok(json!({
        "entity": entity.as_ref().map(list_entities::described),
        "results": results,
        "total": notes.len(),
        "nextCursor": next_cursor,
        "reason": notes.is_empty().then_some("No note has that name. Check its spelling in the list of entities, or search for it."),
    }))
}
