use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::summary::{citation, index_state, joined, summary, unread_files};
use super::{Context, Group, Page, Tool, arguments};
use crate::base::error::Result;
use crate::search::{self, Filters, Hit, Mode, Outcome, Request, Sort};

pub const TOOL: Tool = Tool {
    name: "search-notes",
    title: "Search notes",
    description: "Search the user's Apple Notes, and the text of their PDFs, scans and recordings, by meaning and by keyword. \
        Start here for any question that their notes may answer; no title is needed. Ask in plain words. Understands \"quoted phrases\", \
        identifiers, typos, time (latest, last week, in March) and folder:, tag:, has:, after:, before:. An empty query lists the newest notes. \
        Each hit has the passage that matched; get-note gives the rest. If confidence is low, rephrase rather than cite.",
    group: Group::Read,
    schema: arguments::schema::<Arguments>,
    output: "results:array nextCursor:string confidence:string advice:string corrections:array reading:object index:object",
    run,
};

#[derive(Debug, Default, Deserialize, Serialize, JsonSchema, clap::Args)]
pub struct Arguments {
    /// What to look for
    #[arg(skip)]
    #[serde(default)]
    pub query: String,
    #[serde(flatten)]
    #[command(flatten)]
    filters: Filters,
    /// By meaning and words together (the default), or by one of them
    #[arg(long, ignore_case = true)]
    pub mode: Option<Mode>,
    /// Reorders the convincing hits
    #[arg(long, ignore_case = true)]
    sort: Option<Sort>,
    #[serde(flatten)]
    #[command(flatten)]
    page: Page,
    /// Give each hit's ranks and boosts
    #[arg(long)]
    #[serde(default)]
    explain: bool,
}

fn run(context: &Context, arguments: Value) -> Result<Value> {
    let Arguments {
        query,
        filters,
        mode,
        sort,
        page,
        explain,
    } = arguments::parse(arguments)?;
    let (library, mode) = (context.view()?, mode.unwrap_or_default());
    let coverage = library.coverage();
    let embedder = if mode == Mode::Keyword {
        None
    } else {
        context.embedder(&library)?
    };
    let request = Request {
        query: &query,
        filters: &filters,
        mode,
        sort: sort.unwrap_or_default(),
        now: &context.now(),
        embedder: embedder.as_deref(),
    };
    let outcome = search::search(&library, &request)?;
    outcome
        .warnings
        .iter()
        .for_each(|warning| context.warn(warning));

    let (results, next_cursor) = page.of(context, &outcome.hits, 10, |hit| {
        result(&outcome, hit, explain)
    })?;
    let is_convincing = outcome.hits.iter().take(10).any(search::is_convincing);
    let period = outcome
        .period
        .as_ref()
        .map(|period| json!({ "words": period.words, "from": period.range.start, "before": period.range.end }));
    let has_reading = period.is_some() || outcome.latest.is_some() || !outcome.filters.is_empty();
    Ok(json!({
        "results": results,
        "nextCursor": next_cursor,
        "confidence": (!outcome.is_listing).then_some(if is_convincing { "high" } else { "low" }),
        "advice": (!outcome.is_listing && !is_convincing).then_some("No note is a convincing match. Try other words, and check any hit before you rely on it."),
        "corrections": outcome.corrections,
        "reading": has_reading.then(|| json!({ "newestFirst": outcome.latest, "period": period, "filters": outcome.filters })),
        "index": joined(index_state(context.library, library.model, coverage), unread_files(&outcome.view)),
    }))
}

fn result(outcome: &Outcome, hit: &Hit, explain: bool) -> Result<Value> {
    let (record, snippet) = (outcome.view.record(hit.note), outcome.snippet(hit)?);
    let more = json!({
        "score": (f64::from(hit.score) * 1e7).round() / 1e7,
        "citation": citation(&record.header),
        "matched": snippet.matched,
        "attachment": snippet.attachment.map(|attachment| json!({ "id": attachment.id, "name": attachment.name, "page": snippet.page })),
        "explain": explain.then_some(hit),
    });
    Ok(summary(
        &record.header,
        if outcome.is_listing {
            &record.snippet
        } else {
            &snippet.text
        },
        more,
    ))
}
