use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::tools::shared::filters::TargetArgs;
use crate::tools::shared::is_false;
use crate::tools::shared::page::{PageArgs, clipped};
use crate::tools::{Context, Group, Needs, Tool};

pub const TOOL: Tool<Args, Output> = Tool {
    name: "get-tables",
    title: "Get a note's tables",
    description: "Get a note's tables as rows of strings.",
    group: Group::Read,
    needs: Needs::Text,
    run,
};

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    #[serde(flatten)]
    target: TargetArgs,
    /// The nextCursor of the result before
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    id: String,
    title: String,
    #[serde(skip_serializing_if = "is_false")]
    locked: bool,
    tables: Vec<Table>,
    next_cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Table {
    /// From 1
    number: usize,
    /// From 1, if the table began on an earlier page
    first_row: Option<usize>,
    #[serde(skip_serializing_if = "is_false")]
    right_to_left: bool,
    rows: Vec<Vec<String>>,
}

/// Pages are cut from the rows of all tables together.
struct Row {
    table: usize,
    place: usize,
    cells: Vec<String>,
}

fn run(context: &Context, args: Args) -> Result<Output> {
    let view = context.view()?;
    let (note, body) = context
        .library
        .read(&view, args.target.find(context, &view)?)?;
    context.warn_all(body.table_warning(&note.title).as_slice());
    let stored = body.tables();
    let mut rows = Vec::new();
    for (table, own) in stored.iter().enumerate() {
        rows.extend(
            own.strings()
                .into_iter()
                .enumerate()
                .map(|(place, cells)| Row {
                    table,
                    place,
                    cells,
                }),
        );
    }

    let paging = PageArgs {
        limit: None,
        cursor: args.cursor,
    };
    let page = paging.of(context, &rows, usize::MAX, |row| {
        Ok(fitted(context, &row.cells))
    })?;
    let mut tables: Vec<Table> = Vec::new();
    for (row, cells) in rows.iter().skip(paging.start()?).zip(page.rows) {
        match tables
            .last_mut()
            .filter(|table| table.number == row.table + 1)
        {
            Some(table) => table.rows.push(cells),
            None => tables.push(Table {
                number: row.table + 1,
                first_row: (row.place > 0).then_some(row.place + 1),
                right_to_left: stored[row.table].right_to_left,
                rows: vec![cells],
            }),
        }
    }
    Ok(Output {
        id: note.id,
        title: note.title,
        locked: note.locked,
        tables,
        next_cursor: page.next_cursor,
    })
}

/// The cells of a row that is too large for a result share it evenly.
fn fitted(context: &Context, cells: &[String]) -> Vec<String> {
    if cells.iter().map(String::len).sum::<usize>() <= context.result_bytes() {
        return cells.to_vec();
    }
    let room = context.result_bytes() / cells.len();
    cells
        .iter()
        .map(|cell| clipped(context, cell, room))
        .collect()
}
