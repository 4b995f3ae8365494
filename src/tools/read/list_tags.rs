use std::cmp::Reverse;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::base::limits;
use crate::library::Place;
use crate::text::case;
use crate::tools::shared::filters::PlaceArgs;
use crate::tools::shared::page::PageArgs;
use crate::tools::{Context, Group, Needs, Tool};

pub const TOOL: Tool<Args, Output> = Tool {
    name: "list-tags",
    title: "List tags",
    description: "List tags, with counts.",
    group: Group::Read,
    needs: Needs::Text,
    run,
};

#[derive(Default, Deserialize, Serialize, JsonSchema)]
pub struct Args {
    #[serde(flatten)]
    pub place: PlaceArgs,
    #[serde(flatten)]
    pub page: PageArgs,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    pub tags: Vec<Tag>,
    pub next_cursor: Option<String>,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Tag {
    /// As the newest note spells it
    pub name: String,
    pub count: usize,
}

fn run(context: &Context, args: Args) -> Result<Output> {
    let view = Place::from(args.place).apply(&context.view()?, &context.now())?;
    let uses = view
        .notes()
        .flat_map(|(_, record)| &record.tags)
        .into_group_map_by(|tag| case::key(tag));
    let mut tags = uses
        .values()
        .map(|uses| Tag {
            name: uses[0].clone(),
            count: uses.len(),
        })
        .collect_vec();
    tags.sort_by_cached_key(|tag| (Reverse(tag.count), tag.name.to_lowercase()));
    let page = args
        .page
        .of(context, &tags, limits::PAGE, |tag| Ok(tag.clone()))?;
    Ok(Output {
        tags: page.rows,
        next_cursor: page.next_cursor,
    })
}
