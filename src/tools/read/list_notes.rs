use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::library::Copies;
use crate::search::Sort;
use crate::tools::shared::detail::{Brief, DetailArgs, Listed, NoteRow};
use crate::tools::shared::filters::FilterArgs;
use crate::tools::shared::is_false;
use crate::tools::shared::page::PageArgs;
use crate::tools::shared::summary::Summary;
use crate::tools::{Context, Group, Needs, Tool};

pub const TOOL: Tool<Args, Output> = Tool {
    name: "list-notes",
    title: "List notes",
    description: "List notes by filter, last changed first, with a total.",
    group: Group::Read,
    needs: Needs::Text,
    run,
};

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema, clap::Args)]
pub struct Args {
    #[serde(flatten)]
    #[command(flatten)]
    filters: FilterArgs,
    /// What to sort by
    #[arg(long, ignore_case = true)]
    sort: Option<Order>,
    /// Oldest first, or A to Z. The default is true for titles only
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    ascending: Option<bool>,
    #[serde(flatten)]
    #[command(flatten)]
    page: PageArgs,
    /// Only notes with nothing in them
    #[arg(long)]
    #[serde(default)]
    empty: bool,
    /// Only notes with a copy or near copy, grouped
    #[arg(long)]
    #[serde(default)]
    duplicates: bool,
    #[serde(flatten)]
    #[arg(skip)]
    detail: DetailArgs,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
enum Order {
    Modified,
    Created,
    Title,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    pub notes: Vec<Listed<ListedNote>>,
    pub total: usize,
    pub next_cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct ListedNote {
    #[serde(flatten)]
    pub note: Summary,
    /// The same for duplicates of each other, from 1
    pub group: Option<usize>,
    /// The notes of its group differ a little, so deleting one would lose something
    #[serde(skip_serializing_if = "is_false")]
    pub differs: bool,
}

fn run(context: &Context, args: Args) -> Result<Output> {
    let view = args.filters.view(context)?;
    let view = view.narrowed(|record| !args.empty || context.library.is_empty(&view, record));
    let groups = if args.duplicates {
        context.library.duplicates(&view)?
    } else {
        let notes = view.notes().map(|(note, _)| note).collect();
        vec![Copies {
            notes,
            differ: false,
        }]
    };
    let sort = match args.sort {
        None | Some(Order::Modified) => Sort::Modified,
        Some(Order::Created) => Sort::Created,
        Some(Order::Title) => Sort::Title,
    };
    let is_ascending = sort == Sort::Title;
    let mut rows = Vec::new();
    for (Copies { mut notes, differ }, number) in groups.into_iter().zip(1..) {
        notes.sort_by_cached_key(|note| sort.key(view.record(*note), 0));
        if args.ascending.is_some_and(|wanted| wanted != is_ascending) {
            notes.reverse();
        }
        rows.extend(
            notes
                .into_iter()
                .map(|note| (note, args.duplicates.then_some(number), differ)),
        );
    }

    let limit = args.detail.default_limit(context.list_limit());
    let mut page = args
        .page
        .of(context, &rows, limit, |&(note, group, differs)| {
            let note = Summary::of(view.record(note));
            Ok(args.detail.row(ListedNote {
                note,
                group,
                differs,
            }))
        })?;
    args.detail.fill(context, &view, &mut page)?;
    Ok(Output {
        notes: page.rows,
        total: rows.len(),
        next_cursor: page.next_cursor,
    })
}

impl NoteRow for ListedNote {
    fn summary(&self) -> &Summary {
        &self.note
    }

    fn brief(&self) -> Brief {
        let mut brief = self.note.brief();
        (brief.group, brief.differs) = (self.group, self.differs);
        brief
    }
}
