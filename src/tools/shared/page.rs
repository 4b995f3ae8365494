//! Paging, of lists and of long text.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::tools::Context;
use crate::tools::tool::to_json;

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema, clap::Args)]
pub struct PageArgs {
    /// How many to return
    #[arg(long, short = 'n')]
    #[schemars(range(min = 1, max = limits::PAGE))]
    pub limit: Option<usize>,
    /// The nextCursor of the result before
    #[arg(long)]
    pub cursor: Option<String>,
}

pub struct Page<Row> {
    pub rows: Vec<Row>,
    pub next_cursor: Option<String>,
    /// The number of the first row's item.
    start: usize,
}

impl<Row> Page<Row> {
    /// Leaves any further rows to the next page.
    pub fn end_after(&mut self, rows: usize) {
        if rows < self.rows.len() {
            self.rows.truncate(rows);
            self.next_cursor = Some((self.start + rows).to_string());
        }
    }
}

impl PageArgs {
    /// The number of the first item on the page.
    pub fn start(&self) -> Result<usize> {
        offset(self.cursor.as_deref())
    }

    /// Describes the items of one page. Unless the caller set a limit, a page also ends when it is large.
    pub(in crate::tools) fn of<Item, Row: Serialize>(
        &self,
        context: &Context,
        items: &[Item],
        default_limit: usize,
        mut describe: impl FnMut(&Item) -> Result<Row>,
    ) -> Result<Page<Row>> {
        let start = self.start()?.min(items.len());
        let mut rows = Vec::new();
        let mut bytes = 0;
        for item in items[start..]
            .iter()
            .take(self.limit.unwrap_or(default_limit))
        {
            let row = describe(item)?;
            if self.limit.is_none() {
                bytes += to_json(&row)?.to_string().len();
            }
            if bytes > context.result_bytes() && !rows.is_empty() {
                break;
            }
            rows.push(row);
        }
        let end = start + rows.len();
        Ok(Page {
            rows,
            start,
            next_cursor: (end < items.len()).then(|| end.to_string()),
        })
    }
}

/// One cell or item, cut so that it cannot outgrow a result.
pub(in crate::tools) fn clipped(context: &Context, text: &str, room: usize) -> String {
    if text.len() <= room {
        return text.to_owned();
    }
    context.warn("Text that ends in […] was cut short. get-note gives all of it.");
    format!("{}[…]", &text[..text.floor_char_boundary(room)])
}

fn offset(cursor: Option<&str>) -> Result<usize> {
    let parsed = cursor.map_or(Ok(0), |cursor| cursor.trim().parse());
    parsed.map_err(|_| not_a_cursor())
}

pub fn not_a_cursor() -> Error {
    Error::argument(
        "That is not a cursor.",
        "Pass the nextCursor of the result before, or leave it out.",
    )
}

pub struct TextPage<'a> {
    pub text: &'a str,
    pub next_cursor: Option<String>,
}

pub fn text_page<'a>(text: &'a str, cursor: Option<&str>, room: usize) -> Result<TextPage<'a>> {
    let (text, next) = text_page_at(text, offset(cursor)?, room)?;
    Ok(TextPage {
        text,
        next_cursor: next.map(|next| next.to_string()),
    })
}

/// At most `room` bytes of a long text, ending at a line or a word if it can, and where the rest starts.
pub fn text_page_at(text: &str, start: usize, room: usize) -> Result<(&str, Option<usize>)> {
    let rest = text.get(start..).ok_or_else(|| {
        Error::argument(
            "The cursor does not fit this text, which may have changed.",
            "Start again without it.",
        )
    })?;
    if rest.len() <= room {
        return Ok((rest, None));
    }
    let fitting = &rest[..rest.floor_char_boundary(room)];
    let last_break = fitting
        .rfind('\n')
        .or(fitting.rfind(' '))
        .filter(|at| *at > room / 2);
    let end = last_break.map_or(fitting.len(), |at| at + 1);
    Ok((&rest[..end], Some(start + end)))
}
