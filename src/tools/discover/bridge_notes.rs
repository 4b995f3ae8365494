use serde_json::{Value, json};

use super::connections::{Ground, rounded};
use super::{Context, Group, Tool, Within, arguments};
use crate::base::error::Result;
use crate::discover::{self, bridges};

pub const TOOL: Tool = Tool {
    name: "bridge-notes",
    title: "Find bridges",
    description: "Find unexpected connections: notes a and c, unlike each other and in different folders, that are both close to a note b. \
        The evidence is the sentences of b that tie it to each.",
    group: Group::Read,
    schema: arguments::schema::<Within>,
    output: "bridges:array total:integer reason:string index:object",
    run,
};

fn run(context: &Context, arguments: Value) -> Result<Value> {
    let Within { place, limit } = arguments::parse(arguments)?;
    let ground = Ground::of(context, &place)?;
    if let Some(reason) = discover::too_few(&ground.view) {
        return Ok(json!({ "bridges": [], "reason": reason }));
    }
    let found = ground.finding("bridges", bridges::find)?;
    let visible: Vec<_> = found
        .value()
        .bridges
        .iter()
        .filter_map(|bridge| Some((bridge, found.all(bridge.notes)?)))
        .collect();
    let shown = visible
        .iter()
        .take(limit.unwrap_or(20))
        .map(|(bridge, notes)| {
            let ([a, b, c], [ab, bc, ac]) = (
                notes.map(|note| ground.reference(note)),
                bridge.similarities.map(rounded),
            );
            json!({
                "a": a, "b": b, "c": c,
                "score": rounded(bridge.score()),
                "similarity": { "ab": ab, "bc": bc, "ac": ac },
                "evidence": { "a": bridge.evidence[0], "c": bridge.evidence[1] },
            })
        });
    let none = "No note ties two unlike ones together yet. Bridges appear as the notes grow.";
    let reason = visible
        .is_empty()
        .then(|| found.value().reason.as_deref().unwrap_or(none));
    Ok(
        json!({ "bridges": shown.collect::<Value>(), "total": visible.len(), "reason": reason, "index": ground.index_state() }),
    )
}
