use itertools::Itertools;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::selection::Selection;
use super::{PlaceAndLimit, rounded};
use crate::base::error::Result;
use crate::discover::entities::{self, Kind, VisibleEntity};
use crate::index::View;
use crate::tools::shared::page::PageArgs;
use crate::tools::{Context, Group, Needs, Tool};

pub const TOOL: Tool<Args, Output> = Tool {
    name: "list-entities",
    title: "List entities",
    description: "List the people, organisations, places and concepts in the notes.",
    group: Group::Read,
    needs: Needs::Text,
    run,
};

const NONE_FOUND: &str = "No such name or recurring concept was found. A name needs its capital \
    letter in some note; a search finds any word.";

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Args {
    /// Only those whose name has this text
    pub query: Option<String>,
    #[serde(flatten)]
    pub within: PlaceAndLimit,
    /// The nextCursor of the result before
    pub cursor: Option<String>,
}

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    pub entities: Vec<Entity>,
    pub total: usize,
    pub next_cursor: Option<String>,
    /// Why there are none
    pub reason: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Entity {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: Kind,
    /// How many notes mention it
    pub count: usize,
    pub weight: f64,
    /// When the first of those notes was created, and when the last one changed
    #[schemars(with = "Option<String>")]
    pub first: Option<Timestamp>,
    #[schemars(with = "Option<String>")]
    pub last: Option<Timestamp>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub variants: Vec<String>,
}

impl Entity {
    pub(super) fn of(entity: &VisibleEntity, view: &View) -> Self {
        let headers = || {
            entity
                .notes
                .iter()
                .map(|(note, _)| &view.record(*note).header)
        };
        Self {
            first: headers().map(|header| header.created).min(),
            last: headers().map(|header| header.modified).max(),
            name: entity.name().to_owned(),
            kind: entity.kind,
            count: entity.notes.len(),
            weight: rounded(entity.weight()),
            variants: entity.variants().iter().map(|&name| name.into()).collect(),
        }
    }
}

fn run(context: &Context, args: Args) -> Result<Output> {
    let PlaceAndLimit { place, limit } = args.within;
    let selection = Selection::of(context, place)?;
    if let Some(reason) = selection.too_few() {
        return Ok(Output {
            reason: Some(reason),
            ..Output::default()
        });
    }
    let found = selection.entities()?;
    let entities = entities::matching(&found, &args.query.unwrap_or_default()).collect_vec();
    let paging = PageArgs {
        limit,
        cursor: args.cursor,
    };
    let describe = |entity: &VisibleEntity| Ok(Entity::of(entity, &selection.view));
    let page = paging.of(context, &entities, context.list_limit(), describe)?;
    Ok(Output {
        entities: page.rows,
        total: entities.len(),
        next_cursor: page.next_cursor,
        reason: entities.is_empty().then(|| NONE_FOUND.into()),
    })
}
