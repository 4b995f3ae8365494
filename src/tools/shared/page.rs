//! Paging, of lists and of long text.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Context;
use crate::base::error::{Error, Result};
use crate::base::limits;

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema, clap::Args)]
pub struct Page {
    /// How many to return
    #[arg(long, short = 'n')]
    #[schemars(range(min = 1, max = limits::PAGE))]
    pub limit: Option<usize>,
    /// The nextCursor of the result before
    #[arg(long)]
    pub cursor: Option<String>,
}

impl Page {
    /// One page, rendered, and the cursor of the next. Unless the caller set a limit, a page also ends when it is large.
    pub(super) fn of<T>(
        &self,
        context: &Context,
        items: &[T],
        usual: usize,
        mut render: impl FnMut(&T) -> Result<Value>,
    ) -> Result<(Vec<Value>, Option<String>)> {
        let start = offset(self.cursor.as_deref())?.min(items.len());
        let (mut page, mut size) = (Vec::new(), 0);
        for item in items[start..].iter().take(self.limit.unwrap_or(usual)) {
            let value = super::summary::without_blanks(render(item)?);
            size += self.limit.map_or_else(|| value.to_string().len(), |_| 0);
            if size > context.result_bytes() && !page.is_empty() {
                break;
            }
            page.push(value);
        }
        let end = start + page.len();
        Ok((page, (end < items.len()).then(|| end.to_string())))
    }
}

/// One cell or item, cut so that it cannot outgrow a result.
pub(super) fn clipped(context: &Context, text: &str, room: usize) -> String {
    if text.len() <= room {
        return text.to_owned();
    }
    context.warn("Text that ends in […] was cut short. get-note gives all of it.");
    format!("{}[…]", &text[..text.floor_char_boundary(room)])
}

pub fn offset(cursor: Option<&str>) -> Result<usize> {
    let parsed = cursor.map_or(Ok(0), |cursor| cursor.trim().parse());
    parsed.map_err(|_| {
        Error::argument(
            "That is not a cursor.",
            "Pass the nextCursor of the result before, or leave it out.",
        )
    })
}

/// The stretch of a long text that starts at the cursor, and the cursor of the next.
pub fn stretch<'a>(
    text: &'a str,
    cursor: Option<&str>,
    room: usize,
) -> Result<(&'a str, Option<String>)> {
    let start = offset(cursor)?;
    let rest = text.get(start..).ok_or_else(|| {
        Error::argument(
            "The cursor does not fit this text, which may have changed.",
            "Start again without it.",
        )
    })?;
    if rest.len() <= room {
        return Ok((rest, None));
    }
    let most = &rest[..rest.floor_char_boundary(room)];
    let end = most
        .rfind('\n')
        .or(most.rfind(' '))
        .filter(|end| *end > room / 2)
        .map_or(most.len(), |end| end + 1);
    Ok((&rest[..end], Some((start + end).to_string())))
}
