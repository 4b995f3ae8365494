use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::summary::summary;
use super::{Context, Group, Page, Tool, arguments};
use crate::base::error::Result;
use crate::search::{Filters, Sort};

pub const TOOL: Tool = Tool {
    name: "list-notes",
    title: "List notes",
    description: "List notes by folder, tag, date or flag, with a total. Last changed first unless sorted otherwise.",
    group: Group::Read,
    schema: arguments::schema::<Arguments>,
    output: "notes:array total:integer nextCursor:string",
    run,
};

#[derive(Debug, Deserialize, Serialize, JsonSchema, clap::Args)]
pub struct Arguments {
    #[serde(flatten)]
    #[command(flatten)]
    filters: Filters,
    /// What to sort by
    #[arg(long, ignore_case = true)]
    sort: Option<Order>,
    /// Oldest first, or A to Z. The default is true for titles only
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    ascending: Option<bool>,
    #[serde(flatten)]
    #[command(flatten)]
    page: Page,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
enum Order {
    Modified,
    Created,
    Title,
}

fn run(context: &Context, arguments: Value) -> Result<Value> {
    let Arguments {
        filters,
        sort,
        ascending,
        page,
    } = arguments::parse(arguments)?;
    let view = filters.apply(&context.view()?, &context.now())?;
    let sort = match sort {
        None | Some(Order::Modified) => Sort::Modified,
        Some(Order::Created) => Sort::Created,
        Some(Order::Title) => Sort::Title,
    };
    let mut records = view
        .notes()
        .map(|(_, record)| record)
        .sorted_by_cached_key(|record| sort.key(&record.header))
        .collect_vec();
    if ascending.is_some_and(|ascending| ascending != (sort == Sort::Title)) {
        records.reverse();
    }
    let (notes, next_cursor) = page.of(context, &records, context.list_limit(), |record| {
        Ok(summary(&record.header, &record.snippet, Value::Null))
    })?;
    Ok(json!({ "notes": notes, "total": records.len(), "nextCursor": next_cursor }))
}
