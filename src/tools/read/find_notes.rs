use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::summary::{citation, joined, summary, unread_files};
use super::{Context, Group, Page, Tool, arguments};
use crate::base::error::{Error, Result};
use crate::search::{Filters, literal, snippet};

pub const TOOL: Tool = Tool {
    name: "find-notes",
    title: "Find exact text",
    description: "Find every note that contains a text exactly, in any letter case, even inside a word or an attachment. Newest first, \
        with a total. For questions and half-remembered ideas use search-notes.",
    group: Group::Read,
    schema: arguments::schema::<Arguments>,
    output: "results:array total:integer nextCursor:string",
    run,
};

#[derive(Debug, Deserialize, Serialize, JsonSchema, clap::Args)]
pub struct Arguments {
    /// The text to find
    #[arg(value_name = "TEXT", allow_hyphen_values = true)]
    query: String,
    #[serde(flatten)]
    #[command(flatten)]
    filters: Filters,
    #[serde(flatten)]
    #[command(flatten)]
    page: Page,
}

fn run(context: &Context, arguments: Value) -> Result<Value> {
    let Arguments {
        query,
        filters,
        page,
    } = arguments::parse(arguments)?;
    if query.trim().is_empty() {
        return Err(Error::argument(
            "The query is empty.",
            "Give the text to find, or use list-notes.",
        ));
    }
    let view = filters.apply(&context.view()?, &context.now())?;
    let found = literal::find(&view, &query)?;
    let (results, next_cursor) = page.of(context, &found, context.list_limit(), |found| {
        let (record, text) = (view.record(found.note), view.text(found.note)?);
        let passage = record.passages.iter().find(|passage| passage.span().contains(&found.first.start)).copied().unwrap_or_default();
        let page = (passage.page > 0).then_some(passage.page);
        let more = json!({
            "count": found.count,
            "matched": [text[found.first.clone()]],
            "citation": citation(&record.header),
            "attachment": record.attachment_of(&passage).map(|attachment| json!({ "id": attachment.id, "name": attachment.name, "page": page })),
        });
        Ok(summary(&record.header, &snippet::around(&text, found.first.clone()), more))
    })?;
    Ok(joined(
        json!({ "results": results, "total": found.len(), "nextCursor": next_cursor }),
        unread_files(&view),
    ))
}
