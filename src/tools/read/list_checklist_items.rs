use itertools::Itertools;
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::index::{Feature, View};
use crate::library::{Filters, Target, conceal};
use crate::note::{ChecklistItem, Header, may_have_typed_items};
use crate::search::todos::TodoQuery;
use crate::search::{self, Request};
use crate::tools::shared::filters::FilterArgs;
use crate::tools::shared::is_false;
use crate::tools::shared::page::{PageArgs, clipped};
use crate::tools::shared::summary::{citation, link};
use crate::tools::{Context, Group, Needs, Tool};

pub const TOOL: Tool<Args, Output> = Tool {
    name: "list-checklist-items",
    title: "List checklist items",
    description: "List to-dos, typed ones too. For what is still open, pass done=false.",
    group: Group::Read,
    needs: Needs::Text,
    run,
};

/// A list of short items is seldom a strong hit. Below this, the best one is unrelated.
const LEAST_PROBABILITY: f64 = 0.02;

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Args {
    /// One note's id
    pub id: Option<String>,
    /// Only those about this, the best note first
    #[serde(default)]
    pub query: String,
    #[serde(flatten)]
    pub filters: FilterArgs,
    /// Only ticked items; if false, only open ones
    pub done: Option<bool>,
    #[serde(flatten)]
    pub page: PageArgs,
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
    /// It is typed text, not an item of a checklist
    #[serde(skip_serializing_if = "is_false")]
    pub typed: bool,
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
    #[serde(skip)]
    pub link: Option<String>,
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
    let library = context.view()?;
    let view = match args.id {
        Some(id) => {
            let note = Target::Id(id).find(&library)?;
            // It says why, if the note cannot be read.
            context.library.read(&library, note)?;
            library.with_only(|other| other == note)
        }
        None => with_items(&args.filters.view(context)?)?,
    };
    let mut lists = checklists(context, &view)?;
    let mut wanted = if args.query.trim().is_empty() {
        lists.iter().flat_map(nested).collect_vec()
    } else {
        let hits = hits(context, &view, &args.query)?;
        lists.sort_by_key(|list| {
            hits.iter()
                .position(|id| *id == list.note.id)
                .unwrap_or(usize::MAX)
        });
        meant(&lists, &hits, &TodoQuery::new(&args.query, &view))
    };
    let progress = Progress::of(wanted.iter().map(|nested| nested.item));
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
            link: link(&list.note),
            progress: Progress::of(&list.items),
        });
    Ok(Output {
        items: page.rows,
        total: wanted.len(),
        progress,
        notes: notes.collect(),
        next_cursor: page.next_cursor,
    })
}

/// The notes that are worth reading from the store.
fn with_items(view: &View) -> Result<View> {
    let mut notes = FxHashSet::default();
    for note in view.in_stored_order() {
        if view.record(note).features.contains(&Feature::Checklist)
            || may_have_typed_items(&view.text(note)?)
        {
            notes.insert(note);
        }
    }
    Ok(view.with_only(|note| notes.contains(&note)))
}

fn checklists(context: &Context, view: &View) -> Result<Vec<Checklist>> {
    let lists = context
        .library
        .read_all(view)?
        .into_iter()
        .filter_map(|stored| {
            let (mut body, mut note) = (stored.body().ok()?, stored.header);
            conceal(view, &mut note, &mut body);
            Some(Checklist {
                note,
                items: body.todos(),
            })
        });
    Ok(lists.collect())
}

/// The ids of the notes that are about the query, best first: the strong hits, or else the best one.
fn hits(context: &Context, view: &View, query: &str) -> Result<Vec<String>> {
    let library = context.library;
    library.prepare_search(true, library.settings().rerank)?;
    let embedder = library.embedder(view)?;
    let deep = library.deep_embedder(view);
    let reranker = library.reranker_if_ready();
    let now = context.now();
    let request = Request {
        filters: &Filters {
            trashed: view.has_trashed(),
            ..Filters::default()
        },
        embedder: embedder.as_deref(),
        deep: deep.as_deref(),
        reranker: reranker.as_deref(),
        ..Request::new(query, &now)
    };
    let mut hits = search::search(view, &request)?.hits;
    if hits.iter().any(|hit| hit.is_strong) {
        hits.retain(|hit| hit.is_strong);
    } else {
        hits.truncate(1);
        hits.retain(|hit| hit.probability() >= LEAST_PROBABILITY);
    }
    Ok(hits
        .iter()
        .map(|hit| view.record(hit.note).header.id.clone())
        .collect())
}

fn meant<'a>(lists: &'a [Checklist], hits: &[String], query: &TodoQuery) -> Vec<Nested<'a>> {
    let of_list = |list: &'a Checklist| {
        let chosen = query.choose(&list.note, &list.items, hits.contains(&list.note.id));
        nested(list)
            .into_iter()
            .zip(chosen)
            .filter_map(|(item, is_meant)| is_meant.then_some(item))
    };
    lists.iter().flat_map(of_list).collect()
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
        typed: item.is_typed,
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
