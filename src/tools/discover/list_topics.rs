use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::rounded;
use super::selection::Selection;
use crate::base::error::Result;
use crate::discover::layout::{self, VisiblePoint};
use crate::discover::topics::{self, VisibleTopic};
use crate::index::View;
use crate::tools::shared::filters::PlaceArgs;
use crate::tools::shared::index_state::IndexState;
use crate::tools::{Context, Group, Needs, Tool};

pub const TOOL: Tool<Args, Output> = Tool {
    name: "list-topics",
    title: "List topics",
    description: "Group the notes into labelled topics.",
    group: Group::Read,
    needs: Needs::Vectors,
    run,
};

const DEFAULT_LIMIT: usize = 10;
const EXAMPLES: usize = 3;

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema, clap::Args)]
pub struct Args {
    #[serde(flatten)]
    #[command(flatten)]
    pub place: PlaceArgs,
    /// How many topics; by default up to 24, by the number of notes
    #[arg(long, short)]
    #[schemars(range(min = 1, max = 100))]
    pub k: Option<usize>,
    /// How many notes to name for each topic; the default is 10
    #[arg(long, short = 'n')]
    #[schemars(range(min = 1, max = 1_000_000))]
    pub limit: Option<usize>,
    /// Also give every note's place on a two-dimensional map. This is large
    #[arg(long)]
    #[serde(default)]
    pub map: bool,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Output {
    pub topics: Vec<Topic>,
    pub points: Option<Vec<Point>>,
    /// Why there are none
    pub reason: Option<String>,
    pub index: Option<IndexState>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Topic {
    pub label: String,
    pub count: usize,
    pub words: Vec<String>,
    /// The most typical first
    pub note_ids: Vec<String>,
    /// The titles of its most typical notes
    pub examples: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Point {
    pub id: String,
    pub title: String,
    pub x: f64,
    pub y: f64,
    /// An index into the topics
    pub topic: usize,
    /// Indexes into the points
    pub neighbours: Vec<usize>,
}

fn run(context: &Context, args: Args) -> Result<Output> {
    let selection = Selection::of(context, args.place)?;
    if let Some(reason) = selection.too_few() {
        return Ok(Output {
            reason: Some(reason),
            ..Output::default()
        });
    }
    let view = &selection.view;
    let found = selection.topics(args.k)?;
    let topics = topics::visible(&found, args.k.is_none());
    let points = if args.map {
        let points = layout::visible(&selection.map()?, &topics).into_iter();
        Some(points.map(|point| describe_point(view, point)).collect())
    } else {
        None
    };
    let limit = args.limit.unwrap_or(DEFAULT_LIMIT);
    let describe = |topic| describe_topic(view, topic, limit);
    Ok(Output {
        topics: topics.iter().map(describe).collect(),
        points,
        reason: found.value().reason.clone(),
        index: Some(selection.index_state()),
    })
}

fn describe_topic(view: &View, topic: &VisibleTopic, limit: usize) -> Topic {
    let headers = || topic.notes.iter().map(|note| &view.record(*note).header);
    let ids = headers().map(|header| header.id.clone());
    let titles = headers().map(|header| header.title.clone());
    Topic {
        label: topic.label.clone(),
        count: topic.notes.len(),
        words: topic.words.iter().map(|&word| word.into()).collect(),
        note_ids: ids.take(limit).collect(),
        examples: titles.take(EXAMPLES).collect(),
    }
}

fn describe_point(view: &View, point: VisiblePoint) -> Point {
    let header = &view.record(point.note).header;
    let [x, y] = point.position.map(rounded);
    Point {
        id: header.id.clone(),
        title: header.title.clone(),
        x,
        y,
        topic: point.topic,
        neighbours: point.neighbours,
    }
}
