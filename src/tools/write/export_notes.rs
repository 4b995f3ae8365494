use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Context, Group, Progress, Stage, Tool, arguments};
use crate::base::error::Result;
use crate::export;
use crate::search::Filters;

pub const TOOL: Tool = Tool {
    name: "export-notes",
    title: "Export notes",
    description: "Export notes into the user's save folders: a folder of Markdown with attachments that opens in Obsidian, or one JSON file. \
        Overwrites nothing but its own earlier export.",
    group: Group::Write { repeatable: true },
    schema: arguments::schema::<Arguments>,
    output: "path:string notes:integer attachments:integer skipped:array",
    run,
};

#[derive(Debug, Deserialize, Serialize, JsonSchema, clap::Args)]
pub struct Arguments {
    /// The folder to write, or for JSON also a .json file
    path: String,
    /// The default is markdown
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
    #[serde(flatten)]
    #[command(flatten)]
    filters: Filters,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
enum Format {
    Markdown,
    Json,
}

fn run(context: &Context, arguments: Value) -> Result<Value> {
    let Arguments {
        path,
        format,
        filters,
    } = arguments::parse(arguments)?;
    let library = context.library;
    let view = filters.apply(&context.view()?, &context.now())?;
    let allowed = (!context.caller.is_person).then_some(library.settings().save_folders.as_slice());
    let path = if context.caller.is_person {
        crate::config::whole(Path::new(&path))
    } else {
        path.into()
    };
    let path = export::destination(&path, allowed, library.store().folder())?;
    let notes = library.read_all(&view)?;
    let progress = |done: usize| {
        (context.caller.progress)(Progress {
            stage: Stage::Exporting,
            done: done as u64,
            total: notes.len() as u64,
        });
    };
    let is_json =
        matches!(format, Some(Format::Json)) || (format.is_none() && export::is_json_file(&path));
    let mut report = if is_json {
        export::json(&notes, &path, &progress)
    } else {
        export::markdown(&notes, &library.extractor(), &path, &progress)
    }?;
    let skipped_total = report.skipped.len();
    report.skipped.truncate(100);
    Ok(super::summary::joined(
        json!(report),
        json!({ "skippedTotal": skipped_total }),
    ))
}
