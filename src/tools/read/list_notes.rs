use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::search::Sort;
use crate::tools::shared::filters::FilterArgs;
use crate::tools::shared::page::PageArgs;
use crate::tools::shared::summary::Summary;
use crate::tools::{Context, Group, Needs, Tool};

pub const TOOL: Tool<Args, Output> = Tool {
    name: "list-notes",
    title: "List notes",
    description: "List notes by folder, tag, date or flag, with a total. Last changed first unless \
        sorted otherwise.",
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
    pub notes: Vec<Summary>,
    pub total: usize,
    pub next_cursor: Option<String>,
}

fn run(context: &Context, args: Args) -> Result<Output> {
    let view = args.filters.view(context)?;
    let sort = match args.sort {
        None | Some(Order::Modified) => Sort::Modified,
        Some(Order::Created) => Sort::Created,
        Some(Order::Title) => Sort::Title,
    };
    let mut records = view.notes().map(|(_, record)| record).collect_vec();
    records.sort_by_cached_key(|record| sort.key(&record.header));
    let is_ascending = sort == Sort::Title;
    if args.ascending.is_some_and(|wanted| wanted != is_ascending) {
        records.reverse();
    }
    let page = args
        .page
        .of(context, &records, context.list_limit(), |record| {
            Ok(Summary::of(record))
        })?;
    Ok(Output {
        notes: page.rows,
        total: records.len(),
        next_cursor: page.next_cursor,
    })
}
