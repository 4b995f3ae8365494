use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Context, Group, Page, Target, Tool, arguments};
use crate::base::error::Result;
use crate::index::Feature;
use crate::note::ChecklistItem;
use crate::search::{Filters, Place};

pub const TOOL: Tool = Tool {
    name: "list-checklist-items",
    title: "List checklist items",
    description: "List the checklist items of one note or of all, newest note first, with progress and nesting. For \"what is still open?\" pass done=false.",
    group: Group::Read,
    schema: arguments::schema::<Arguments>,
    output: "items:array total:integer progress:object notes:array nextCursor:string",
    run,
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Arguments {
    /// One note's id; leave it out for all notes
    id: Option<String>,
    #[serde(flatten)]
    place: Place,
    /// Only notes changed on or after this date
    modified_after: Option<String>,
    /// Only ticked items; if false, only open ones
    done: Option<bool>,
    #[serde(flatten)]
    page: Page,
}

fn run(context: &Context, arguments: Value) -> Result<Value> {
    let Arguments {
        id,
        place,
        modified_after,
        done,
        page,
    } = arguments::parse(arguments)?;
    let view = context.view()?;
    let lists = if id.is_some() {
        let (header, body) = context.library.read(
            &view,
            Target {
                id,
                ..Target::default()
            }
            .find(&view)?,
        )?;
        vec![(header, body.checklist().collect_vec())]
    } else {
        let view = Filters {
            place,
            modified_after,
            has: Some(Feature::Checklist),
            ..Filters::default()
        }
        .apply(&view, &context.now())?;
        let notes = context.library.read_all(&view)?.into_iter();
        notes
            .filter_map(|note| {
                note.body()
                    .ok()
                    .map(|body| (note.header, body.checklist().collect_vec()))
            })
            .collect()
    };
    let progress = |items: &mut dyn Iterator<Item = &ChecklistItem>| {
        let (ticked, open): (Vec<_>, Vec<_>) = items.partition(|item| item.done);
        json!({ "done": ticked.len(), "open": open.len(), "total": ticked.len() + open.len() })
    };

    let mut wanted = Vec::new();
    for (number, (_, items)) in lists.iter().enumerate() {
        let mut above: Vec<&ChecklistItem> = Vec::new();
        for item in items {
            above.retain(|parent| parent.indent < item.indent);
            wanted.extend(
                done.is_none_or(|done| item.done == done)
                    .then(|| (number, item, above.last().copied())),
            );
            above.push(item);
        }
    }
    let mut shown = Vec::new();
    let text = |item: &ChecklistItem| {
        super::page::clipped(context, &item.text, context.result_bytes() / 2)
    };
    let (items, next_cursor) = page.of(context, &wanted, context.list_limit(), |&(number, item, parent)| {
        shown.push(number);
        let note = &lists[number].0;
        Ok(json!({ "text": text(item), "done": item.done, "indent": item.indent, "parent": parent.map(text), "noteId": note.id, "noteTitle": note.title }))
    })?;
    let notes = shown[..items.len()].iter().dedup().map(|&number| {
        let (note, items) = &lists[number];
        json!({ "id": note.id, "citation": super::summary::citation(note), "folder": note.folder.to_string(), "progress": progress(&mut items.iter()) })
    });
    Ok(json!({
        "items": items,
        "total": wanted.len(),
        "progress": progress(&mut lists.iter().flat_map(|(_, items)| items)),
        "notes": notes.collect_vec(),
        "nextCursor": next_cursor,
    }))
}
