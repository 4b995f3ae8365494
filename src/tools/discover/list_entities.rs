use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::selection::Selection;
use super::{PlaceAndLimit, rounded};
use crate::base::error::Result;
use crate::discover::entities::{self, Kind, VisibleEntity};
use crate::tools::{Context, Group, Needs, Tool};

pub const TOOL: Tool<Args, Output> = Tool {
    name: "list-entities",
    title: "List entities",
    description: "List the people, organisations, places and concepts in the notes.",
    group: Group::Read,
    needs: Needs::Text,
    run,
};

const NONE_FOUND: &str = "No such name or recurring concept was found. Names are found by their \
    capital letters; a search finds any word.";

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Args {
    /// Only those whose name has this text
    pub query: Option<String>,
    #[serde(flatten)]
    pub within: PlaceAndLimit,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    pub entities: Vec<Entity>,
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
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub variants: Vec<String>,
}

impl Entity {
    pub(super) fn of(entity: &VisibleEntity) -> Self {
        Self {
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
            entities: Vec::new(),
            reason: Some(reason),
        });
    }
    let found = selection.entities()?;
    let entities = entities::matching(&found, &args.query.unwrap_or_default())
        .take(limit.unwrap_or(context.list_limit()))
        .map(|entity| Entity::of(&entity))
        .collect_vec();
    Ok(Output {
        reason: entities.is_empty().then(|| NONE_FOUND.into()),
        entities,
    })
}
