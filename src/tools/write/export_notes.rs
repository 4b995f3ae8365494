use std::collections::HashSet;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::error::{Code, Error, Result};
use crate::export::{Mirror, PageFormat};
use crate::index::View;
use crate::library::{Progress, Stage};
use crate::tools::shared::filters::FilterArgs;
use crate::tools::{Context, Group, Needs, Tool};
use crate::{config, export};

pub const TOOL: Tool<Args, Output> = Tool {
    name: "export-notes",
    title: "Export notes",
    description: "Export notes into the user's save folders: Markdown for Obsidian or web pages, with \
        attachments, or one JSON file. Run again, it updates its own files and touches no others.",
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
    /// Remove the files of notes since deleted, locked or excluded
    #[arg(long)]
    #[serde(default)]
    prune: bool,
    #[serde(flatten)]
    #[command(flatten)]
    filters: FilterArgs,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
enum Format {
    Markdown,
    Json,
    Html,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    pub path: String,
    pub notes: usize,
    pub attachments: usize,
    pub skipped: Vec<export::Skipped>,
    pub skipped_total: usize,
    /// Files that followed their renamed or moved note
    pub moved: usize,
    /// Files of notes that are gone, which stay
    pub stale: usize,
    pub pruned: usize,
}

fn run(context: &Context, args: Args) -> Result<Output> {
    let whole = context.view()?;
    let view = args.filters.view(context)?;
    let live = live_ids(context, &whole, &view);
    if args.prune && live.is_none() {
        return Err(Error::new(
            Code::NotAllowed,
            "Not every note can be seen, so it is not known which files are stale.",
            "Export without prune, or without read folders and once status shows no warning.",
        ));
    }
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
    let mirror = |format| Mirror {
        extractor: context.library.extractor(),
        format,
        live,
        prunes: args.prune,
    };
    let report = match args.format.unwrap_or(by_name) {
        Format::Json => export::json(&notes, &path, &progress)?,
        Format::Markdown => mirror(PageFormat::Markdown).run(&notes, &path, &progress)?,
        Format::Html => mirror(PageFormat::Html).run(&notes, &path, &progress)?,
    };
    context.warn_all(&report.warnings[..report.warnings.len().min(MOST_SKIPPED_LISTED)]);
    if report.stale > 0 {
        context.warn(format!("Files of notes since deleted, locked or excluded are still in the export: {}. prune removes them.", report.stale));
    }
    Ok(Output {
        moved: report.moved,
        stale: report.stale,
        pruned: report.pruned,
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

/// The notes and attachments that may keep their files, unless some notes are out of sight.
fn live_ids<'a>(context: &Context, whole: &'a View, exported: &View) -> Option<HashSet<&'a str>> {
    let mut ids = HashSet::new();
    for (_, record) in whole.notes() {
        let header = &record.header;
        if !header.locked && (!header.trashed || exported.number_of(&header.id).is_some()) {
            ids.insert(header.id.as_str());
            ids.extend(
                record
                    .attachments
                    .iter()
                    .map(|attachment| attachment.id.as_str()),
            );
        }
    }
    (context.library.scope().is_whole() && whole.warnings.is_empty()).then_some(ids)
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
