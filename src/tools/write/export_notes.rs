use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::library::{Progress, Stage};
use crate::tools::shared::filters::FilterArgs;
use crate::tools::{Context, Group, Needs, Tool};
use crate::{config, export};

pub const TOOL: Tool<Args, Output> = Tool {
    name: "export-notes",
    title: "Export notes",
    description: "Export notes into the user's save folders: a folder of Markdown with attachments \
        that opens in Obsidian, or one JSON file. Overwrites nothing but its own earlier export.",
    group: Group::Write { repeatable: true },
    needs: Needs::Text,
    run,
};

const MOST_SKIPPED_LISTED: usize = 100;

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema, clap::Args)]
pub struct Args {
    /// The folder to write, or for JSON also a .json file
    path: String,
    /// The default is markdown
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
    #[serde(flatten)]
    #[command(flatten)]
    filters: FilterArgs,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
enum Format {
    Markdown,
    Json,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    pub path: String,
    pub notes: usize,
    pub attachments: usize,
    pub skipped: Vec<export::Skipped>,
    pub skipped_total: usize,
}

fn run(context: &Context, args: Args) -> Result<Output> {
    let view = args.filters.view(context)?;
    let path = destination(context, Path::new(&args.path))?;
    let notes = context.library.read_all(&view)?;
    let progress = |done: usize| {
        (context.caller.progress)(Progress {
            stage: Stage::Exporting,
            done: done as u64,
            total: notes.len() as u64,
        });
    };
    let by_name = if export::is_json_file(&path) {
        Format::Json
    } else {
        Format::Markdown
    };
    let report = match args.format.unwrap_or(by_name) {
        Format::Json => export::json(&notes, &path, &progress)?,
        Format::Markdown => {
            export::markdown(&notes, context.library.extractor(), &path, &progress)?
        }
    };
    Ok(Output {
        path: Path::new(&report.path).display().to_string(),
        notes: report.notes,
        attachments: report.attachments,
        skipped_total: report.skipped.len(),
        skipped: report
            .skipped
            .into_iter()
            .take(MOST_SKIPPED_LISTED)
            .collect(),
    })
}

/// A person may write anywhere, and a program only inside the save folders.
fn destination(context: &Context, path: &Path) -> Result<PathBuf> {
    let notes_folder = context.library.store().folder();
    if context.caller.is_person {
        return export::destination(&config::whole(path), None, notes_folder);
    }
    export::destination(
        path,
        Some(&context.library.settings().save_folders),
        notes_folder,
    )
}
