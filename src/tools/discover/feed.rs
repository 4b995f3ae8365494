use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::list_entities::Entity;
use super::selection::Selection;
use super::{NoteReference, rounded};
use crate::base::error::{Code, Error, Result};
use crate::discover::feed::{self, Item, Kind, Sources};
use crate::discover::votes::Votes;
use crate::library::Library;
use crate::tools::shared::filters::PlaceArgs;
use crate::tools::shared::index_state::IndexState;
use crate::tools::shared::page::PageArgs;
use crate::tools::{Caller, Context, Group, Needs, Tool};

pub const TOOL: Tool<Args, Output> = Tool {
    name: "feed",
    title: "Feed of connections",
    description: "Rank connections that the user may have forgotten.",
    group: Group::Read,
    needs: Needs::Vectors,
    run,
};

const NONE_FOUND: &str =
    "No connection between folders or years was found yet. They appear as the notes grow.";

const ALL_DISMISSED: &str = "Every connection that was found has been voted down.";
const END: &str = "No other connection has enough evidence.";

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema, clap::Args)]
pub struct Args {
    #[serde(flatten)]
    #[command(flatten)]
    pub place: PlaceArgs,
    #[serde(flatten)]
    #[command(flatten)]
    pub page: PageArgs,
    /// Only the items voted down
    #[arg(long)]
    #[serde(default)]
    pub dismissed: bool,
}

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    pub items: Vec<FeedItem>,
    pub next_cursor: Option<String>,
    /// Why there are none
    pub reason: Option<String>,
    /// Why there are no more
    pub end: Option<&'static str>,
    /// How many items were voted down
    pub dismissed: Option<usize>,
    pub index: Option<IndexState>,
}

#[derive(Serialize, JsonSchema)]
pub struct FeedItem {
    pub id: String,
    pub kind: Kind,
    pub title: String,
    pub score: f64,
    pub notes: Vec<NoteReference>,
    pub evidence: Vec<Quotation>,
    pub entity: Option<Entity>,
    /// 1 if the user voted it up, and -1 if down
    pub vote: Option<i8>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Quotation {
    pub note_id: String,
    pub text: String,
    /// Where it lies in the note
    pub at: usize,
}

fn run(context: &Context, args: Args) -> Result<Output> {
    let selection = Selection::of(context, args.place)?;
    if let Some(reason) = selection.too_few() {
        return Ok(Output {
            reason: Some(reason),
            ..Output::default()
        });
    }
    let sources = sources(&selection)?;
    let votes = Votes::read(&context.library.settings().data_dir)?;
    let mut items = sources.items(&selection.view);
    feed::rank(&mut items, &votes, &selection.view)?;
    let (voted_down, others): (Vec<_>, Vec<_>) = items.into_iter().partition(|item| item.vote < 0);
    let dismissed = (!voted_down.is_empty()).then_some(voted_down.len());
    let stream = if args.dismissed {
        voted_down
    } else {
        feed::arrange(others)
    };
    let page = args.page.of(context, &stream, feed::PAGE, |item| {
        describe(&selection, item)
    })?;
    let why_none = match (args.dismissed, dismissed) {
        (true, _) => "Nothing has been voted down.",
        (false, Some(_)) => ALL_DISMISSED,
        (false, None) => sources
            .bridges
            .value()
            .reason
            .as_deref()
            .unwrap_or(NONE_FOUND),
    };
    let has_ended = page.next_cursor.is_none() && !stream.is_empty() && !args.dismissed;
    Ok(Output {
        items: page.rows,
        end: has_ended.then_some(END),
        dismissed,
        next_cursor: page.next_cursor,
        reason: stream.is_empty().then(|| why_none.to_owned()),
        index: Some(selection.index_state()),
    })
}

fn sources(selection: &Selection) -> Result<Sources> {
    Ok(Sources {
        bridges: selection.bridges()?,
        entities: selection.entities()?,
        echoes: selection.echoes()?,
        suggestions: selection.suggestions()?,
    })
}

fn describe(selection: &Selection, item: &Item) -> Result<FeedItem> {
    let view = &selection.view;
    let connection = &item.connection;
    let notes = connection.notes().iter();
    let evidence = connection.evidence(view)?.into_iter().map(|quotation| {
        Ok(Quotation {
            note_id: view.record(quotation.note).header.id.clone(),
            at: selection.place_of(&quotation.text, quotation.note)?,
            text: quotation.text,
        })
    });
    Ok(FeedItem {
        id: item.id.clone(),
        kind: connection.kind(),
        title: connection.title(view),
        score: rounded(item.score),
        notes: notes.map(|note| selection.reference(*note)).collect(),
        evidence: evidence.collect::<Result<_>>()?,
        entity: connection.entity().map(|entity| Entity::of(entity, view)),
        vote: (item.vote != 0).then_some(item.vote),
    })
}

/// The web app's vote on an item.
#[derive(Deserialize, JsonSchema)]
pub struct Ballot {
    id: String,
    /// 1 is up and -1 is down. 0 takes a vote back.
    vote: i8,
    /// Of the feed in which the item was shown.
    #[serde(flatten)]
    place: PlaceArgs,
}

impl Ballot {
    pub fn parse(json: serde_json::Value) -> Result<Self> {
        let invalid = || {
            Error::argument(
                "That is not a vote.",
                "Send an item's id, and a vote of 1, -1 or 0.",
            )
        };
        let ballot = Self::deserialize(json).map_err(|error| invalid().with_source(error))?;
        if !(-1..=1).contains(&ballot.vote) {
            return Err(invalid());
        }
        Ok(ballot)
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Receipt {
    pub id: String,
    pub vote: i8,
}

pub fn vote(library: &Library, Ballot { id, vote, place }: Ballot) -> Result<Receipt> {
    let context = Context::new(library, Caller::PROGRAM);
    let selection = Selection::of(&context, place)?;
    let sources = sources(&selection)?;
    let items = sources.items(&selection.view);
    let Some(item) = items.iter().find(|item| item.id == id) else {
        return Err(Error::new(
            Code::NotFound,
            "That item is no longer in the feed.",
            "Load the feed again.",
        ));
    };
    Votes::cast(&library.settings().data_dir, &id, vote, item.features)?;
    Ok(Receipt { id, vote })
}
