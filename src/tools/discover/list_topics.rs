use itertools::Itertools;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::connections::{Ground, rounded};
use super::{Context, Group, Tool, arguments};
use crate::base::error::Result;
use crate::discover::{self, layout, topics};
use crate::index::NoteNumber;
use crate::library::Place;

pub const TOOL: Tool = Tool {
    name: "list-topics",
    title: "List topics",
    description: "Group the notes into topics by meaning, the largest first, each with a label and its most typical notes.",
    group: Group::Read,
    schema: arguments::schema::<Arguments>,
    output: "topics:array points:array reason:string index:object",
    run,
};

#[derive(Debug, Deserialize, Serialize, JsonSchema, clap::Args)]
pub struct Arguments {
    #[serde(flatten)]
    #[command(flatten)]
    place: Place,
    /// How many topics; by default up to 24, by the number of notes
    #[arg(long, short)]
    #[schemars(range(min = 1, max = 100))]
    k: Option<usize>,
    /// How many notes to name for each topic; the default is 10
    #[arg(long, short = 'n')]
    #[schemars(range(min = 1, max = 1_000_000))]
    limit: Option<usize>,
    /// Also give every note's place on a two-dimensional map. This is large
    #[arg(long)]
    #[serde(default)]
    map: bool,
}

fn run(context: &Context, arguments: Value) -> Result<Value> {
    let Arguments {
        place,
        k,
        limit,
        map,
    } = arguments::parse(arguments)?;
    let ground = Ground::of(context, &place)?;
    if let Some(reason) = discover::too_few(&ground.view) {
        return Ok(json!({ "topics": [], "reason": reason }));
    }
    let found = ground.finding(&format!("topics {k:?}"), move |view| topics::find(view, k))?;
    let visible = found.value().topics.iter().map(|topic| {
        (
            topic,
            topic
                .notes
                .iter()
                .filter_map(|slot| found.note(*slot))
                .collect_vec(),
        )
    });
    let visible = visible.filter(|(_, notes)| !notes.is_empty()).collect_vec();
    let header = |note: &NoteNumber| &ground.view.record(*note).header;
    let topics = visible.iter().map(|(topic, notes)| {
        let words = topic
            .words
            .iter()
            .filter(|(_, witness)| found.note(*witness).is_some())
            .map(|(word, _)| word)
            .collect_vec();
        json!({
            "label": if words.is_empty() { header(&notes[0]).title.clone() } else { words.iter().take(3).join(", ") },
            "count": notes.len(),
            "words": words,
            "noteIds": notes.iter().take(limit.unwrap_or(10)).map(|note| &header(note).id).collect_vec(),
            "examples": notes.iter().take(3).map(|note| &header(note).title).collect_vec(),
        })
    });
    let topic_of = || {
        visible
            .iter()
            .enumerate()
            .flat_map(|(topic, (_, notes))| notes.iter().map(move |note| (*note, topic)))
            .collect()
    };
    Ok(json!({
        "topics": topics.collect_vec(),
        "points": map.then(|| points(&ground, &topic_of())).transpose()?,
        "reason": found.value().reason,
        "index": ground.index_state(),
    }))
}

/// `topic` and `neighbours` are places in the lists of topics and of points.
fn points(ground: &Ground, topic_of: &FxHashMap<NoteNumber, usize>) -> Result<Value> {
    let found = ground.finding("map", layout::find)?;
    let shown = found
        .value()
        .iter()
        .filter_map(|point| {
            Some((
                point,
                found
                    .note(point.note)
                    .filter(|note| topic_of.contains_key(note))?,
            ))
        })
        .collect_vec();
    let place_of: FxHashMap<_, _> = shown
        .iter()
        .enumerate()
        .map(|(at, (point, _))| (point.note, at))
        .collect();
    let describe = |(point, note): &(&layout::Point, NoteNumber)| {
        let (header, [x, y]) = (
            &ground.view.record(*note).header,
            point.position.map(rounded),
        );
        let neighbours = point
            .neighbours
            .iter()
            .filter_map(|slot| place_of.get(slot))
            .collect_vec();
        json!({ "id": header.id, "title": header.title, "x": x, "y": y, "topic": topic_of[note], "neighbours": neighbours })
    };
    Ok(shown.iter().map(describe).collect())
}
