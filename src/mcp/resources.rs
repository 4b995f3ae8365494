//! Resources. Each is a tool's result, so `--allow` and folder scopes bind them too.

use rmcp::ErrorData;
use rmcp::model::{ReadResourceResult, Resource, ResourceContents, ResourceTemplate};
use serde_json::{Value, json};

use super::progress_view;
use crate::base::error::{Code, Result};
use crate::tools::{Reply, Toolbox};

const NOTE: &str = "notes://note/";
const ACCOUNTS: &str = "notes://accounts";

/// Address, name, description and tool.
const FIXED: [(&str, &str, &str, &str); 3] = [
    (
        ACCOUNTS,
        "accounts",
        "The accounts in Notes, with their numbers of notes",
        "list-folders",
    ),
    (
        "notes://folders",
        "folders",
        "The folder tree, with counts",
        "list-folders",
    ),
    (
        "notes://stats",
        "stats",
        "Statistics of the library and the state of the index",
        "index-health",
    ),
];

pub fn list(toolbox: &Toolbox) -> Vec<Resource> {
    let allowed = FIXED.iter().filter(|(.., tool)| toolbox.has(tool));
    allowed
        .map(|(uri, name, description, _)| {
            Resource::new(*uri, *name)
                .with_description(*description)
                .with_mime_type("application/json")
        })
        .chain(
            toolbox
                .has(progress_view::TOOL)
                .then(progress_view::resource),
        )
        .collect()
}

pub fn templates(toolbox: &Toolbox) -> Vec<ResourceTemplate> {
    let note = ResourceTemplate::new(format!("{NOTE}{{id}}"), "note")
        .with_description("One note, as Markdown")
        .with_mime_type("text/markdown");
    Vec::from_iter(toolbox.has("get-note").then_some(note))
}

pub fn call_for(uri: &str) -> Result<(&'static str, Value), ErrorData> {
    let note = uri
        .strip_prefix(NOTE)
        .and_then(|id| urlencoding::decode(id).ok())
        .map(|id| ("get-note", json!({ "id": id })));
    let fixed = || {
        FIXED
            .iter()
            .find(|(address, ..)| *address == uri)
            .map(|(.., tool)| (*tool, Value::Null))
    };
    note.or_else(fixed).ok_or_else(|| {
        ErrorData::resource_not_found(
            "There is no such resource. List them with resources/list.",
            None,
        )
    })
}

pub fn contents(uri: &str, reply: Result<Reply>) -> Result<ReadResourceResult, ErrorData> {
    let value = reply
        .map(|reply| reply.value)
        .map_err(|error| match error.code {
            Code::NotFound | Code::NotAllowed | Code::InvalidArgument => {
                ErrorData::resource_not_found(error.to_string(), None)
            }
            _ => ErrorData::internal_error(error.to_string(), None),
        })?;
    let (text, mime_type) = match (value["content"].as_str(), value["nextCursor"].as_str()) {
        (Some(_), _) if value["locked"] == true => {
            ("This note is locked.".to_owned(), "text/markdown")
        }
        (Some(start), Some(cursor)) => (
            format!("{start}\n\n(The note goes on. Call get-note with the cursor {cursor}.)"),
            "text/markdown",
        ),
        (Some(whole), None) => (whole.to_owned(), "text/markdown"),
        (None, _) if uri == ACCOUNTS => (
            json!({ "accounts": value["accounts"] }).to_string(),
            "application/json",
        ),
        (None, _) => (value.to_string(), "application/json"),
    };
    Ok(ReadResourceResult::new(vec![
        ResourceContents::text(text, uri).with_mime_type(mime_type),
    ]))
}
