use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::export;
use crate::library::attachment;
use crate::tools::{Context, Group, Needs, Tool};

pub const TOOL: Tool<Args, Output> = Tool {
    name: "save-attachment",
    title: "Save an attachment",
    description: "Save a copy of an attachment inside the user's save folders (by default \
        Downloads, Desktop, Documents and the temporary folder). Never overwrites.",
    group: Group::Write { repeatable: true },
    needs: Needs::Text,
    run,
};

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    /// The attachment's id, from get-note or a search hit
    id: String,
    /// A new file or an existing folder, such as ~/Downloads
    path: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    path: String,
    /// In bytes, of all pages together
    size: u64,
    /// The files of a scan's other pages
    #[serde(skip_serializing_if = "Vec::is_empty")]
    later_pages: Vec<String>,
}

fn run(context: &Context, args: Args) -> Result<Output> {
    let library = context.library;
    let (_, attachment) = library.attachment(&context.view()?, &args.id)?;
    let sources: Vec<PathBuf> = attachment
        .each_file()
        .map(|paths| attachment::file(library.extractor(), paths))
        .collect::<Result<_>>()?;
    let allowed = library.settings().save_folders.as_slice();
    let mut destination = export::destination(
        Path::new(&args.path),
        Some(allowed),
        library.store().folder(),
    )?;
    if destination.is_dir() || args.path.ends_with('/') {
        destination.push(export::attachment_file_name(&attachment, &sources[0]));
    }
    let mut size = export::copy_to_new_file(&sources[0], &destination)?;
    let mut later_pages = Vec::new();
    for (source, page) in sources.iter().zip(1..).skip(1) {
        let path = export::page_file(&destination, page);
        size += export::copy_to_new_file(source, &path)?;
        later_pages.push(path.display().to_string());
    }
    Ok(Output {
        path: destination.display().to_string(),
        size,
        later_pages,
    })
}
