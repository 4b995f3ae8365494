use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Context, Group, Tool, arguments, get_attachment};
use crate::base::error::Result;
use crate::export;

pub const TOOL: Tool = Tool {
    name: "save-attachment",
    title: "Save an attachment",
    description: "Save a copy of an attachment inside the user's save folders (by default Downloads, Desktop, Documents and the temporary folder). Never overwrites.",
    group: Group::Write { repeatable: true },
    schema: arguments::schema::<Arguments>,
    output: "path:string size:integer",
    run,
};

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// The attachment's id, from get-note or a search hit
    id: String,
    /// A new file or an existing folder, such as ~/Downloads
    path: String,
}

fn run(context: &Context, arguments: Value) -> Result<Value> {
    let Arguments { id, path } = arguments::parse(arguments)?;
    let (_, attachment) = get_attachment::find(context, &id)?;
    let sources = attachment
        .each_file()
        .map(|paths| get_attachment::file(&context.library.extractor(), paths));
    let sources: Vec<_> = sources.collect::<Result<_>>()?;
    let mut destination = export::destination(
        Path::new(&path),
        Some(&context.library.settings().save_folders),
        context.library.store().folder(),
    )?;
    if destination.is_dir() || path.ends_with('/') {
        destination.push(export::attachment_file_name(&attachment, &sources[0]));
    }
    let mut bytes = export::copy_to_new_file(&sources[0], &destination)?;
    let mut later_pages = Vec::new();
    for (source, page) in sources.iter().zip(1..).skip(1) {
        let path = export::page_file(&destination, page);
        bytes += export::copy_to_new_file(source, &path)?;
        later_pages.push(path.to_string_lossy().into_owned());
    }
    let later_pages = (!later_pages.is_empty()).then_some(later_pages);
    Ok(json!({ "path": destination.to_string_lossy(), "size": bytes, "laterPages": later_pages }))
}
