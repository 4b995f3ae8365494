use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::search::{self, Correction, Explanation, Hit, Mode, Outcome, Request, Sort};
use crate::tools::shared::detail::{Brief, DetailArgs, Listed, NoteRow};
use crate::tools::shared::filters::FilterArgs;
use crate::tools::shared::index_state::{IndexState, UnreadFiles};
use crate::tools::shared::page::PageArgs;
use crate::tools::shared::summary::{InAttachment, Summary, citation};
use crate::tools::shared::{Strength, is_false, one_of};
use crate::tools::{Context, Group, Needs, Tool};

pub const TOOL: Tool<Args, Output> = Tool {
    name: "search-notes",
    title: "Search notes",
    description: "Search the user's Apple Notes and their attachments by meaning and keyword. \
        Start here; ask in plain words. Understands \"phrases\", -words, typos, time \
        (latest, since March) and folder:, tag:, title:. Each hit has its passage. If \
        confidence is low, rephrase rather than cite.",
    group: Group::Read,
    // It prepares the vectors itself, unless the mode is keyword.
    needs: Needs::Text,
    run,
};

const DEFAULT_LIMIT: usize = 10;
const ADVICE: &str =
    "No note is a convincing match. Try other words, and check any hit before you rely on it.";
/// Ends the cursor of a search that lacked the reranker, so that its arrival reorders no later page.
const FIRST_STAGE_PIN: &str = "f";

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema, clap::Args)]
pub struct Args {
    /// What to look for
    #[arg(skip)]
    #[serde(default)]
    pub query: String,
    #[serde(flatten)]
    #[command(flatten)]
    pub filters: FilterArgs,
    /// By meaning and words together (the default), or by one of them
    #[arg(long, ignore_case = true, value_parser = one_of::<Mode>())]
    pub mode: Option<Mode>,
    /// Reorders the strong hits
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
    /// How many hits there are, strong and weak
    pub total_hits: usize,
    pub next_cursor: Option<String>,
    /// Absent when the query only asks for a list
    pub confidence: Option<Confidence>,
    pub advice: Option<&'static str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub corrections: Vec<Correction>,
    pub reading: Option<Reading>,
    /// Why the first stage answers alone, though a second look was wanted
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
    let reranks = !is_pinned
        && args
            .rerank
            .unwrap_or(mode == Mode::Hybrid && library.settings().rerank);
    library.prepare_search(by_meaning, reranks)?;

    let view = context.view()?;
    // Before the search, so that vectors which arrive during it are not claimed.
    let coverage = view.coverage();
    let embedder = if by_meaning {
        library.embedder(&view)?
    } else {
        None
    };
    let (reranker, no_reranker) = match reranks.then(|| library.reranker()).transpose() {
        Ok(reranker) => (reranker, None),
        Err(error) => (None, Some(error)),
    };
    let request = Request {
        query: &args.query,
        filters: &args.filters.into(),
        exclude: &args.exclude.unwrap_or_default(),
        mode,
        sort: args.sort.unwrap_or_default(),
        now: &context.now(),
        embedder: embedder.as_deref(),
        reranker: reranker.as_deref(),
    };
    let outcome = search::search(&view, &request)?;
    context.warn_all(&outcome.query.warnings);

    let mut page = args.page.of(context, &outcome.hits, DEFAULT_LIMIT, |hit| {
        Ok(args.detail.row(describe(&outcome, hit, args.explain)?))
    })?;
    args.detail.fill(context, &view, &mut page)?;
    let pin = if is_pinned || no_reranker.is_some() {
        FIRST_STAGE_PIN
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
        corrections: outcome.corrections,
    })
}

/// Takes the pin off the cursor, and says whether it had one.
fn unpin(page: &mut PageArgs) -> bool {
    let bare = page
        .cursor
        .as_deref()
        .and_then(|cursor| cursor.trim().strip_suffix(FIRST_STAGE_PIN));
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

fn describe(outcome: &Outcome, hit: &Hit, explain: bool) -> Result<SearchHit> {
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
        let mut brief = Brief::new(&self.note, &self.matched);
        (brief.at, brief.strength) = (Some(self.at), Some(self.strength));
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
