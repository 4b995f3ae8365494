use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result};
use crate::index::View;
use crate::search::literal::{self, Found};
use crate::search::snippet;
use crate::tools::shared::filters::FilterArgs;
use crate::tools::shared::index_state::UnreadFiles;
use crate::tools::shared::page::PageArgs;
use crate::tools::shared::summary::{InAttachment, Summary, citation};
use crate::tools::{Context, Group, Needs, Tool};

pub const TOOL: Tool<Args, Output> = Tool {
    name: "find-notes",
    title: "Find exact text",
    description: "Find every note that contains a text exactly, in any letter case, even inside a \
        word or an attachment. Newest first, with a total. For questions and half-remembered ideas \
        use search-notes.",
    group: Group::Read,
    needs: Needs::Text,
    run,
};

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema, clap::Args)]
pub struct Args {
    /// The text to find
    #[arg(value_name = "TEXT", allow_hyphen_values = true)]
    query: String,
    #[serde(flatten)]
    #[command(flatten)]
    filters: FilterArgs,
    #[serde(flatten)]
    #[command(flatten)]
    page: PageArgs,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    pub results: Vec<FoundNote>,
    pub total: usize,
    pub next_cursor: Option<String>,
    #[serde(flatten)]
    pub unread: UnreadFiles,
}

#[derive(Serialize, JsonSchema)]
pub struct FoundNote {
    #[serde(flatten)]
    pub note: Summary,
    /// How often the note has the text
    pub count: usize,
    /// The text as the note writes it
    pub matched: Vec<String>,
    pub citation: String,
    pub attachment: Option<InAttachment>,
}

fn run(context: &Context, args: Args) -> Result<Output> {
    if args.query.trim().is_empty() {
        return Err(Error::argument(
            "The query is empty.",
            "Give the text to find, or use list-notes.",
        ));
    }
    let view = args.filters.view(context)?;
    let found = literal::find(&view, &args.query)?;
    let page = args
        .page
        .of(context, &found, context.list_limit(), |found| {
            describe(&view, found)
        })?;
    Ok(Output {
        results: page.rows,
        total: found.len(),
        next_cursor: page.next_cursor,
        unread: UnreadFiles::of(&view),
    })
}

fn describe(view: &View, found: &Found) -> Result<FoundNote> {
    let record = view.record(found.note);
    let text = view.text(found.note)?;
    let passage = record
        .passages
        .iter()
        .find(|passage| passage.span().contains(&found.first.start));
    let attachment = passage.and_then(|passage| {
        let page = (passage.page > 0).then_some(passage.page);
        Some(InAttachment::new(record.attachment_of(passage)?, page))
    });
    Ok(FoundNote {
        note: Summary::new(&record.header, &snippet::around(&text, found.first.clone())),
        count: found.count,
        matched: vec![text[found.first.clone()].to_owned()],
        citation: citation(&record.header),
        attachment,
    })
}
