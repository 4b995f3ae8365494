use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::index::Feature;
use crate::library::Target;
use crate::note::{ChecklistItem, Header};
use crate::tools::shared::filters::{FilterArgs, PlaceArgs};
use crate::tools::shared::page::{PageArgs, clipped};
use crate::tools::shared::summary::citation;
use crate::tools::{Context, Group, Needs, Tool};

pub const TOOL: Tool<Args, Output> = Tool {
    name: "list-checklist-items",
    title: "List checklist items",
    description: "List the checklist items of one note or of all, newest note first, with progress \
        and nesting. For \"what is still open?\" pass done=false.",
    group: Group::Read,
    needs: Needs::Text,
    run,
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Args {
    /// One note's id; leave it out for all notes
    id: Option<String>,
    #[serde(flatten)]
    place: PlaceArgs,
    /// Only notes changed on or after this date
    modified_after: Option<String>,
    /// Only ticked items; if false, only open ones
    done: Option<bool>,
    #[serde(flatten)]
    page: PageArgs,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    pub items: Vec<Item>,
    pub total: usize,
    pub progress: Progress,
    /// The notes of the items on this page
    pub notes: Vec<ChecklistNote>,
    pub next_cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "ChecklistItem")]
pub struct Item {
    pub text: String,
    pub done: bool,
    pub indent: u32,
    pub parent: Option<String>,
    pub note_id: String,
    pub note_title: String,
}

#[derive(Serialize, JsonSchema)]
pub struct ChecklistNote {
    pub id: String,
    pub citation: String,
    pub folder: String,
    pub progress: Progress,
}

#[derive(Serialize, JsonSchema)]
pub struct Progress {
    pub done: usize,
    pub open: usize,
    pub total: usize,
}

struct Checklist {
    note: Header,
    items: Vec<ChecklistItem>,
}

struct Nested<'a> {
    list: &'a Checklist,
    item: &'a ChecklistItem,
    parent: Option<&'a ChecklistItem>,
}

fn run(context: &Context, args: Args) -> Result<Output> {
    let filters = FilterArgs {
        place: args.place,
        modified_after: args.modified_after,
        ..FilterArgs::default()
    };
    let lists = match args.id {
        Some(id) => vec![of_one_note(context, id)?],
        None => of_all_notes(context, filters)?,
    };
    let mut wanted = lists.iter().flat_map(nested).collect_vec();
    wanted.retain(|nested| args.done.is_none_or(|done| nested.item.done == done));

    let page = args
        .page
        .of(context, &wanted, context.list_limit(), |nested| {
            Ok(describe(context, nested))
        })?;
    let shown = wanted.iter().skip(args.page.start()?).take(page.rows.len());
    let notes = shown
        .map(|nested| nested.list)
        .dedup_by(|a, b| a.note.id == b.note.id)
        .map(|list| ChecklistNote {
            id: list.note.id.clone(),
            citation: citation(&list.note),
            folder: list.note.folder.to_string(),
            progress: Progress::of(&list.items),
        });
    Ok(Output {
        items: page.rows,
        total: wanted.len(),
        progress: Progress::of(lists.iter().flat_map(|list| &list.items)),
        notes: notes.collect(),
        next_cursor: page.next_cursor,
    })
}

fn of_one_note(context: &Context, id: String) -> Result<Checklist> {
    let view = context.view()?;
    let (note, body) = context.library.read(&view, Target::Id(id).find(&view)?)?;
    Ok(Checklist {
        note,
        items: body.checklist().collect(),
    })
}

fn of_all_notes(context: &Context, filters: FilterArgs) -> Result<Vec<Checklist>> {
    let view = filters
        .view(context)?
        .narrowed(|record| record.features.contains(&Feature::Checklist));
    let lists = context
        .library
        .read_all(&view)?
        .into_iter()
        .filter_map(|stored| {
            let items = stored.body().ok()?.checklist().collect();
            Some(Checklist {
                note: stored.header,
                items,
            })
        });
    Ok(lists.collect())
}

fn nested(list: &Checklist) -> Vec<Nested<'_>> {
    let mut nested = Vec::new();
    let mut ancestors: Vec<&ChecklistItem> = Vec::new();
    for item in &list.items {
        ancestors.retain(|ancestor| ancestor.indent < item.indent);
        nested.push(Nested {
            list,
            item,
            parent: ancestors.last().copied(),
        });
        ancestors.push(item);
    }
    nested
}

fn describe(context: &Context, Nested { list, item, parent }: &Nested) -> Item {
    let text = |item: &ChecklistItem| clipped(context, &item.text, context.result_bytes() / 2);
    Item {
        text: text(item),
        done: item.done,
        indent: item.indent,
        parent: parent.map(text),
        note_id: list.note.id.clone(),
        note_title: list.note.title.clone(),
    }
}

impl Progress {
    fn of<'a>(items: impl IntoIterator<Item = &'a ChecklistItem>) -> Self {
        let (done, open): (Vec<&ChecklistItem>, Vec<_>) =
            items.into_iter().partition(|item| item.done);
        Self {
            done: done.len(),
            open: open.len(),
            total: done.len() + open.len(),
        }
    }
}
