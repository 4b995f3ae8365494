use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Context, Group, Page, Target, Tool, arguments};
use crate::base::error::Result;

pub const TOOL: Tool = Tool {
    name: "get-tables",
    title: "Get a note's tables",
    description: "Get a note's tables as rows of strings, those typed with pipes or tabs included. A long table goes on at nextCursor.",
    group: Group::Read,
    schema: arguments::schema::<Arguments>,
    output: "id:string title:string tables:array nextCursor:string",
    run,
};

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    #[serde(flatten)]
    target: Target,
    /// The nextCursor of the result before
    cursor: Option<String>,
}

fn run(context: &Context, arguments: Value) -> Result<Value> {
    let Arguments { target, cursor } = arguments::parse(arguments)?;
    let view = context.view()?;
    let (note, body) = context.library.read(&view, target.find(&view)?)?;
    let tables = body.tables();
    let rows = tables.iter().enumerate().flat_map(|(table, rows)| {
        rows.strings()
            .into_iter()
            .enumerate()
            .map(move |(row, cells)| (table, row, cells))
    });
    let rows = rows.collect_vec();

    let start = super::page::offset(cursor.as_deref())?.min(rows.len());
    let (shown, next_cursor) = Page {
        limit: None,
        cursor,
    }
    .of(context, &rows, usize::MAX, |(_, _, cells)| {
        let fits = cells.iter().map(String::len).sum::<usize>() <= context.result_bytes();
        let room = if fits {
            usize::MAX
        } else {
            context.result_bytes() / cells.len()
        };
        Ok(cells
            .iter()
            .map(|cell| super::page::clipped(context, cell, room))
            .collect())
    })?;
    let mut cells = shown.iter();
    let tables = rows[start..start + shown.len()]
        .chunk_by(|a, b| a.0 == b.0)
        .map(|rows| {
            let (table, first_row, _) = rows[0];
            json!({
                "number": table + 1,
                "firstRow": (first_row > 0).then_some(first_row + 1),
                "rightToLeft": tables[table].right_to_left.then_some(true),
                "rows": cells.by_ref().take(rows.len()).collect_vec(),
            })
        });
    Ok(
        json!({ "id": note.id, "title": note.title, "locked": note.locked.then_some(true), "tables": tables.collect_vec(), "nextCursor": next_cursor }),
    )
}
