use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::connections::{Ground, rounded};
use super::{Caller, Context, Group, Page, Tool, arguments, list_entities};
use crate::base::error::{Code, Error, Result};
use crate::discover::feed::{self, Item, Kind, Sources};
use crate::discover::votes::Votes;
use crate::discover::{self, bridges, entities};
use crate::library::Library;
use crate::library::Place;

pub const TOOL: Tool = Tool {
    name: "feed",
    title: "Feed of connections",
    description: "Show what the user may have forgotten: a ranked stream of bridges, threads of an entity, and pairs of passages that make \
        the same point in different folders or years, each with its evidence.",
    group: Group::Read,
    schema: arguments::schema::<Arguments>,
    output: "items:array nextCursor:string reason:string index:object",
    run,
};

#[derive(Debug, Deserialize, Serialize, JsonSchema, clap::Args)]
pub struct Arguments {
    #[serde(flatten)]
    #[command(flatten)]
    place: Place,
    #[serde(flatten)]
    #[command(flatten)]
    page: Page,
}

fn run(context: &Context, arguments: Value) -> Result<Value> {
    let Arguments { place, page } = arguments::parse(arguments)?;
    let ground = Ground::of(context, &place)?;
    if let Some(reason) = discover::too_few(&ground.view) {
        return Ok(json!({ "items": [], "reason": reason }));
    }
    let sources = sources(&ground)?;
    let stream = feed::arrange(
        sources.items(&ground.view),
        &Votes::read(&context.library.settings().data_dir)?,
    );
    let (items, next_cursor) = page.of(context, &stream, feed::PAGE, |item| {
        described(&ground, item)
    })?;
    let none =
        "No connection between folders or years was found yet. They appear as the notes grow.";
    let reason = stream
        .is_empty()
        .then(|| sources.bridges.value().reason.as_deref().unwrap_or(none));
    Ok(
        json!({ "items": items, "nextCursor": next_cursor, "reason": reason, "index": ground.index_state() }),
    )
}

fn sources(ground: &Ground) -> Result<Sources> {
    Ok(Sources {
        bridges: ground.finding("bridges", bridges::find)?,
        entities: ground.finding("entities", entities::find)?,
        echoes: ground.finding("echoes", feed::find_echoes)?,
    })
}

fn described(ground: &Ground, item: &Item) -> Result<Value> {
    let header = |at: usize| &ground.view.record(item.notes[at]).header;
    let quotation =
        |note, text: &str| json!({ "noteId": ground.view.record(note).header.id, "text": text });
    let mut evidence = item
        .evidence
        .iter()
        .map(|(note, text)| quotation(*note, text))
        .collect_vec();
    let title = match &item.entity {
        Some(entity) => {
            for note in &item.notes {
                evidence.extend(
                    entities::mention(&ground.view, *note, &entity.spellings)?
                        .map(|text| quotation(*note, &text)),
                );
            }
            format!(
                "{} runs through {} notes",
                entity.spellings[0],
                entity.notes.len()
            )
        }
        None if item.kind == Kind::Bridge => {
            format!(
                "“{}” connects “{}” and “{}”",
                header(1).title,
                header(0).title,
                header(2).title
            )
        }
        None => format!("“{}” echoes “{}”", header(1).title, header(0).title),
    };
    Ok(json!({
        "id": item.id,
        "kind": item.kind,
        "title": title,
        "score": rounded(item.score),
        "notes": item.notes.iter().map(|note| ground.reference(*note)).collect_vec(),
        "evidence": evidence,
        "entity": item.entity.as_ref().map(list_entities::described),
        "vote": (item.vote != 0).then_some(item.vote),
    }))
}

/// The web app's vote on an item. `arguments` are the item's `id`, the `vote`, and the feed's place.
pub fn vote(library: &Library, arguments: Value) -> Result<Value> {
    #[derive(Deserialize)]
    struct Ballot {
        id: String,
        vote: i8,
        #[serde(flatten)]
        place: Place,
    }
    let ballot = serde_json::from_value::<Ballot>(arguments)
        .ok()
        .filter(|ballot| (-1..=1).contains(&ballot.vote));
    let Ballot { id, vote, place } = ballot.ok_or_else(|| {
        Error::argument(
            "That is not a vote.",
            "Send an item's id, and a vote of 1, -1 or 0.",
        )
    })?;
    let context = Context::new(library, Caller::PROGRAM);
    let ground = Ground::of(&context, &place)?;
    let features = sources(&ground)?
        .items(&ground.view)
        .iter()
        .find(|item| item.id == id)
        .map(|item| item.features);
    let features = features.ok_or_else(|| {
        Error::new(
            Code::NotFound,
            "That item is no longer in the feed.",
            "Load the feed again.",
        )
    })?;
    Votes::cast(&library.settings().data_dir, &id, vote, features)?;
    Ok(json!({ "id": id, "vote": vote }))
}
