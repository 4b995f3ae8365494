use std::ops::Range;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result};
use crate::index::{NoteNumber, View};
use crate::search::literal::{self, Found, Pattern};
use crate::search::snippet;
use crate::tools::shared::detail::{Brief, DetailArgs, Listed, NoteRow};
use crate::tools::shared::filters::FilterArgs;
use crate::tools::shared::index_state::UnreadFiles;
use crate::tools::shared::page::PageArgs;
use crate::tools::shared::summary::{InAttachment, Summary, citation};
use crate::tools::{Context, Group, Needs, Tool};

pub const TOOL: Tool<Args, Output> = Tool {
    name: "find-notes",
    title: "Find exact text",
    description: "Find every note that has a text exactly, in any letter case, even inside a word. \
        Newest first, with a total.",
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
    /// A result for each mention, not for each note
    #[arg(long)]
    #[serde(default)]
    mentions: bool,
    #[serde(flatten)]
    #[arg(skip)]
    detail: DetailArgs,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    pub results: Vec<Listed<FoundNote>>,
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
    /// Where it stands, for get-note or get-attachment
    pub at: usize,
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
    let pattern = Pattern::new(&args.query)?;
    let found = literal::find(&view, &pattern)?;
    let shown = |note: &Found| if args.mentions { note.count } else { 1 };
    let rows = found
        .iter()
        .flat_map(|note| (0..shown(note)).map(move |nth| (note, nth)))
        .collect_vec();

    let mut mentions = Mentions {
        view: &view,
        pattern: &pattern,
        open: None,
    };
    let limit = args.detail.default_limit(context.list_limit());
    let mut page = args.page.of(context, &rows, limit, |&(note, nth)| {
        Ok(args.detail.row(mentions.describe(note, nth)?))
    })?;
    args.detail.fill(context, &view, &mut page)?;
    Ok(Output {
        results: page.rows,
        total: rows.len(),
        next_cursor: page.next_cursor,
        unread: UnreadFiles::of(&view),
    })
}

/// A note's mentions come in a row, so it is searched once for them all.
struct Mentions<'a> {
    view: &'a View,
    pattern: &'a Pattern,
    open: Option<OpenNote>,
}

struct OpenNote {
    note: NoteNumber,
    text: String,
    spans: Vec<Range<usize>>,
}

impl Mentions<'_> {
    fn describe(&mut self, found: &Found, nth: usize) -> Result<FoundNote> {
        let note = found.note;
        let open = match self.open.take().filter(|open| open.note == note) {
            Some(open) => open,
            None => {
                let text = self.view.text(note)?;
                let spans = self.pattern.spans(&text).collect();
                OpenNote { note, text, spans }
            }
        };
        let OpenNote { text, spans, .. } = self.open.insert(open);
        let (record, span) = (self.view.record(note), spans[nth].clone());
        let attachment = record.passage_holding(span.start).and_then(|passage| {
            let page = (passage.page > 0).then_some(passage.page);
            Some(InAttachment::new(record.attachment_of(passage)?, page))
        });
        Ok(FoundNote {
            note: Summary::new(&record.header, &snippet::around(record, text, span.clone())),
            count: found.count,
            at: span.start,
            matched: vec![text[span].to_owned()],
            citation: citation(&record.header),
            attachment,
        })
    }
}

impl NoteRow for FoundNote {
    fn summary(&self) -> &Summary {
        &self.note
    }

    fn brief(&self) -> Brief {
        let mut brief = Brief::new(&self.note, &self.matched);
        brief.at = Some(self.at);
        brief
    }
}
