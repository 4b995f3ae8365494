use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::index::View;
use crate::search::{self, Correction, Explanation, Hit, Mode, Outcome, Request, Sort};
use crate::tools::shared::also::{self, AlsoArgs};
use crate::tools::shared::detail::{Brief, DetailArgs, Listed, NoteRow};
use crate::tools::shared::filters::FilterArgs;
use crate::tools::shared::index_state::{IndexState, UnreadFiles};
use crate::tools::shared::newer::{self, NewerNote};
use crate::tools::shared::page::PageArgs;
use crate::tools::shared::summary::{InAttachment, Summary, citation};
use crate::tools::shared::{Strength, is_false, one_of};
use crate::tools::{Context, Group, Needs, Tool};

pub const TOOL: Tool<Args, Output> = Tool {
    name: "search-notes",
    title: "Search notes",
    description: "Search the user's Apple Notes and attachments by meaning and keyword. \
        Start here. Ask in plain words, and always pass also. Understands \"phrases\", -words, \
        typos, time (latest, since March) and folder:, tag:, title:. Read weak hits too. \
        A hit's newer may replace it.",
    group: Group::Read,
    // It prepares the vectors itself, unless the mode is keyword.
    needs: Needs::Text,
    run,
};

const DEFAULT_LIMIT: usize = 10;
const ADVICE: &str =
    "No hit is convincing, but a weak one may be right. Read them, or try other wordings.";
/// Ends the cursor of a search that lacked the reranker, so that its arrival reorders no later page.
const UNREAD_PIN: &str = "f";

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema, clap::Args)]
pub struct Args {
    /// What to look for
    #[arg(skip)]
    #[serde(default)]
    pub query: String,
    #[serde(flatten)]
    #[command(flatten)]
    pub also: AlsoArgs,
    #[serde(flatten)]
    #[command(flatten)]
    pub filters: FilterArgs,
    /// By meaning and words together (the default), or by one of them
    #[arg(long, ignore_case = true, value_parser = one_of::<Mode>())]
    pub mode: Option<Mode>,
    /// Reorders the strong hits. oldest gives a timeline
    #[arg(long, ignore_case = true, value_parser = one_of::<Sort>())]
    pub sort: Option<Sort>,
    #[serde(flatten)]
    #[command(flatten)]
    pub page: PageArgs,
    #[serde(flatten)]
    #[arg(skip)]
    pub detail: DetailArgs,

    /// Leave out notes with these words, phrases or filters (folder:Archive)
    #[arg(long, value_name = "TEXT")]
    pub exclude: Option<Vec<String>>,
    /// false skips the second look at the best hits: faster, less exact
    #[arg(skip)]
    pub rerank: Option<bool>,
    /// Give each hit's ranks and boosts
    #[arg(long)]
    #[serde(default)]
    pub explain: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    pub results: Vec<Listed<SearchHit>>,
    /// How many notes have much of the query or may answer it, strong and weak
    pub total_hits: usize,
    pub next_cursor: Option<String>,
    /// Absent when the query only asks for a list
    pub confidence: Option<Confidence>,
    pub advice: Option<&'static str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub corrections: Vec<Correction>,
    pub reading: Option<Reading>,
    /// The library's languages, unless it is all English
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub languages: Vec<&'static str>,
    /// Why no hit was read again, though a second look was wanted
    pub rerank_unavailable: Option<String>,
    pub index: SearchedIndex,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SearchHit {
    #[serde(flatten)]
    pub note: Summary,
    pub score: f64,
    #[serde(rename = "match")]
    pub strength: Strength,
    /// The query names a period, and the note is from another time
    #[serde(skip_serializing_if = "is_false")]
    pub outside_period: bool,
    /// Where the passage lies, for get-note or get-attachment
    pub at: usize,
    /// The number of the note's line with which the snippet leads
    pub line: Option<usize>,
    /// How many lines of the snippet must be shown to show that one.
    #[serde(skip)]
    pub leading_lines: usize,
    /// Later notes that may replace this one
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub newer: Vec<NewerNote>,
    pub citation: String,
    /// The query's words, as the snippet writes them
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub matched: Vec<String>,
    pub attachment: Option<InAttachment>,
    pub explain: Option<Explanation>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Confidence {
    High,
    Low,
}

/// The words of the query that were not searched for, and what they were taken to mean.
#[derive(Default, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Reading {
    pub newest_first: Option<String>,
    pub period: Option<Period>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub filters: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub excluded: Vec<String>,
}

#[derive(PartialEq, Serialize, JsonSchema)]
pub struct Period {
    pub words: String,
    #[schemars(with = "String")]
    pub from: Timestamp,
    #[schemars(with = "String")]
    pub before: Timestamp,
}

#[derive(Serialize, JsonSchema)]
pub struct SearchedIndex {
    #[serde(flatten)]
    pub state: IndexState,
    #[serde(flatten)]
    pub unread: UnreadFiles,
}

fn run(context: &Context, mut args: Args) -> Result<Output> {
    let library = context.library;
    let mode = args.mode.unwrap_or_default();
    let by_meaning = mode != Mode::Keyword;
    let is_pinned = unpin(&mut args.page);
    let wordings = args.also.wordings()?;
    let wants_second_look = args
        .rerank
        .unwrap_or(mode == Mode::Hybrid && library.settings().rerank);
    let reranks = wants_second_look && !is_pinned;
    library.prepare_search(by_meaning, reranks)?;

    let view = context.view()?;
    // Before the search, so that vectors which arrive during it are not claimed.
    let coverage = view.coverage();
    let embedder = if by_meaning {
        library.embedder(&view)?
    } else {
        None
    };
    let deep = (by_meaning && wants_second_look)
        .then(|| library.deep_embedder(&view))
        .flatten();
    let (reranker, no_reranker) = match reranks.then(|| library.reranker()).transpose() {
        Ok(reranker) => (reranker, None),
        Err(error) => (None, Some(error)),
    };
    let now = context.now();
    let request = Request {
        also: &wordings,
        filters: &args.filters.into(),
        exclude: &args.exclude.unwrap_or_default(),
        mode,
        sort: args.sort.unwrap_or_default(),
        embedder: embedder.as_deref(),
        deep: deep.as_deref(),
        reranker: reranker.as_deref(),
        orders_by_probability: wants_second_look,
        ..Request::new(&args.query, &now)
    };
    let outcome = search::search(&view, &request)?;
    context.warn_all(&outcome.query.warnings);

    let mut page = args.page.of(context, &outcome.hits, DEFAULT_LIMIT, |hit| {
        Ok(args
            .detail
            .row(describe(&view, &outcome, hit, args.explain)?))
    })?;
    args.detail.fill(context, &view, &mut page)?;
    let pin = if is_pinned || no_reranker.is_some() {
        UNREAD_PIN
    } else {
        ""
    };
    let confidence = confidence(&outcome);
    Ok(Output {
        results: page.rows,
        total_hits: outcome.hits.len(),
        next_cursor: page.next_cursor.map(|cursor| cursor + pin),
        confidence,
        advice: (confidence == Some(Confidence::Low)).then_some(ADVICE),
        reading: reading(&outcome.query),
        rerank_unavailable: no_reranker
            .map(|error| format!("The hits are not reranked. {}", error.advice())),
        index: SearchedIndex {
            state: IndexState::new(library, view.model, coverage),
            unread: UnreadFiles::of(&outcome.view),
        },
        corrections: outcome.corrections().to_vec(),
        languages: also::languages(&view),
    })
}

/// Takes the pin off the cursor, and says whether it had one.
fn unpin(page: &mut PageArgs) -> bool {
    let bare = page
        .cursor
        .as_deref()
        .and_then(|cursor| cursor.trim().strip_suffix(UNREAD_PIN));
    let Some(bare) = bare.map(str::to_owned) else {
        return false;
    };
    page.cursor = Some(bare);
    true
}

fn confidence(outcome: &Outcome) -> Option<Confidence> {
    let confidence = if outcome.has_strong_hit() {
        Confidence::High
    } else {
        Confidence::Low
    };
    (!outcome.query.is_listing).then_some(confidence)
}

fn describe(library: &View, outcome: &Outcome, hit: &Hit, explain: bool) -> Result<SearchHit> {
    let record = outcome.view.record(hit.note);
    let snippet = outcome.snippet(hit)?;
    let text = if outcome.query.is_listing {
        &record.snippet
    } else {
        &snippet.text
    };
    Ok(SearchHit {
        note: Summary::new(&record.header, text),
        score: (hit.score() * 1e7).round() / 1e7,
        strength: if hit.is_strong {
            Strength::Strong
        } else {
            Strength::Weak
        },
        outside_period: outcome.query.period.is_some() && !hit.is_in_period,
        at: snippet.at,
        line: snippet.lead.map(|lead| lead.number),
        leading_lines: snippet.lead.map_or(0, |lead| lead.lines),
        newer: newer::named(library, &hit.newer, &outcome.clues())?,
        citation: citation(&record.header),
        attachment: snippet
            .attachment
            .map(|file| InAttachment::new(file, snippet.page)),
        matched: snippet.matched,
        explain: explain.then(|| hit.explanation.clone()),
    })
}

impl NoteRow for SearchHit {
    fn summary(&self) -> &Summary {
        &self.note
    }

    fn brief(&self) -> Brief {
        // A snippet that leads with its line needs no search for the place to start.
        let start_near = if self.line.is_some() {
            &[]
        } else {
            &self.matched[..]
        };
        let mut brief = Brief::new(&self.note, start_near);
        (brief.at, brief.strength) = (Some(self.at), Some(self.strength));
        brief.newer = self.newer.clone();
        brief
    }
}

fn reading(query: &search::Query) -> Option<Reading> {
    let reading = Reading {
        newest_first: query.latest.clone(),
        period: query.period.as_ref().map(|period| Period {
            words: period.words.clone(),
            from: period.range.start,
            before: period.range.end,
        }),
        filters: query
            .filters
            .iter()
            .map(|filter| filter.words.clone())
            .collect(),
        excluded: query
            .exclusions
            .iter()
            .map(|exclusion| exclusion.words.clone())
            .collect(),
    };
    (reading != Reading::default()).then_some(reading)
}
