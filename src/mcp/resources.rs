//! Resources. Each is a tool's result, so `--allow` and folder scopes bind them too.

use rmcp::ErrorData;
use rmcp::model::{ReadResourceResult, Resource, ResourceContents, ResourceTemplate};
use serde_json::json;

use super::{Server, progress_view};
use crate::base::error::{Code, Error, Result};
use crate::library::Library;
use crate::tools::admin::index_health;
use crate::tools::read::{get_note, list_folders};
use crate::tools::shared::NoArgs;
use crate::tools::shared::filters::TargetArgs;
use crate::tools::{Caller, Toolbox, to_json};

const NOTE: &str = "notes://note/";
const JSON: &str = "application/json";
const MARKDOWN: &str = "text/markdown";

struct Fixed {
    uri: &'static str,
    name: &'static str,
    description: &'static str,
    /// The tool that must be allowed.
    tool: &'static str,
    read: fn(&Library) -> Result<serde_json::Value>,
}

const FIXED: [Fixed; 3] = [
    Fixed {
        uri: "notes://accounts",
        name: "accounts",
        description: "The accounts in Notes, with their numbers of notes",
        tool: list_folders::TOOL.name,
        read: |library| {
            let reply = list_folders::TOOL.call(library, Caller::PROGRAM, &Default::default())?;
            Ok(json!({ "accounts": to_json(&reply.output.accounts)? }))
        },
    },
    Fixed {
        uri: "notes://folders",
        name: "folders",
        description: "The folder tree, with counts",
        tool: list_folders::TOOL.name,
        read: |library| {
            list_folders::TOOL
                .call(library, Caller::PROGRAM, &Default::default())?
                .to_json()
        },
    },
    Fixed {
        uri: "notes://stats",
        name: "stats",
        description: "Statistics of the library and the state of the index",
        tool: index_health::TOOL.name,
        read: |library| {
            index_health::TOOL
                .call(library, Caller::PROGRAM, &NoArgs {})?
                .to_json()
        },
    },
];

pub fn list(toolbox: &Toolbox) -> Vec<Resource> {
    let allowed = FIXED.iter().filter(|fixed| toolbox.has(fixed.tool));
    allowed
        .map(|fixed| {
            Resource::new(fixed.uri, fixed.name)
                .with_description(fixed.description)
                .with_mime_type(JSON)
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
        .with_mime_type(MARKDOWN);
    Vec::from_iter(toolbox.has(get_note::TOOL.name).then_some(note))
}

/// Blocks, as a tool does.
pub fn read(server: &Server, uri: &str) -> Result<ReadResourceResult, ErrorData> {
    let note_id = uri
        .strip_prefix(NOTE)
        .and_then(|id| urlencoding::decode(id).ok());
    let (text, mime_type) = if let Some(id) = note_id {
        (note(server, &id), MARKDOWN)
    } else if let Some(fixed) = FIXED.iter().find(|fixed| fixed.uri == uri) {
        let json = server
            .toolbox
            .find(fixed.tool)
            .and_then(|_| (fixed.read)(&server.library));
        (json.map(|json| json.to_string()), JSON)
    } else {
        return Err(ErrorData::resource_not_found(
            "There is no such resource. List them with resources/list.",
            None,
        ));
    };
    let contents =
        ResourceContents::text(text.map_err(protocol_error)?, uri).with_mime_type(mime_type);
    Ok(ReadResourceResult::new(vec![contents]))
}

fn note(server: &Server, id: &str) -> Result<String> {
    server.toolbox.find(get_note::TOOL.name)?;
    let args = get_note::Args {
        target: TargetArgs::with_id(id),
        ..Default::default()
    };
    let output = get_note::TOOL
        .call(&server.library, Caller::PROGRAM, &args)?
        .output
        .into_one()?;
    Ok(match output.portion.next_cursor {
        _ if output.note.locked => "This note is locked.".into(),
        Some(cursor) => format!(
            "{}\n\n(The note goes on. Call get-note with the cursor {cursor}.)",
            output.portion.content
        ),
        None => output.portion.content,
    })
}

pub fn protocol_error(error: Error) -> ErrorData {
    match error.code {
        Code::NotFound | Code::NotAllowed | Code::InvalidArgument => {
            ErrorData::resource_not_found(error.to_string(), None)
        }
        _ => ErrorData::internal_error(error.to_string(), None),
    }
}
