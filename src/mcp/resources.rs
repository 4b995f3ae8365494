//! Resources. Each is a tool's result, so `--allow`, folder scopes and the mask bind them too.

use rmcp::ErrorData;
use rmcp::model::{ReadResourceResult, Resource, ResourceContents, ResourceTemplate};
use serde_json::{Value, json};

use super::progress_view;
use crate::base::error::{Code, Error, Result};
use crate::tools::admin::index_health;
use crate::tools::read::{get_note, list_folders};
use crate::tools::{Assistant, Caller, Toolbox};

const NOTE: &str = "notes://note/";
const JSON: &str = "application/json";
const MARKDOWN: &str = "text/markdown";

struct Fixed {
    uri: &'static str,
    name: &'static str,
    description: &'static str,
    /// The tool whose result it is.
    tool: &'static str,
    /// The one field of that result, if it is not all of it.
    field: Option<&'static str>,
}

const FIXED: [Fixed; 3] = [
    Fixed {
        uri: "notes://accounts",
        name: "accounts",
        description: "The accounts in Notes, with their numbers of notes",
        tool: list_folders::TOOL.name,
        field: Some("accounts"),
    },
    Fixed {
        uri: "notes://folders",
        name: "folders",
        description: "The folder tree, with counts",
        tool: list_folders::TOOL.name,
        field: None,
    },
    Fixed {
        uri: "notes://stats",
        name: "stats",
        description: "Statistics of the library and the state of the index",
        tool: index_health::TOOL.name,
        field: None,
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
pub fn read(assistant: &Assistant, uri: &str) -> Result<ReadResourceResult, ErrorData> {
    let note_id = uri
        .strip_prefix(NOTE)
        .and_then(|id| urlencoding::decode(id).ok());
    let (text, mime_type) = if let Some(id) = note_id {
        (note(assistant, &id), MARKDOWN)
    } else if let Some(fixed) = FIXED.iter().find(|fixed| fixed.uri == uri) {
        (fixed.read(assistant), JSON)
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

impl Fixed {
    fn read(&self, assistant: &Assistant) -> Result<String> {
        let result = assistant
            .call(Caller::PROGRAM, self.tool, Value::Null)?
            .to_json()?;
        Ok(match self.field {
            Some(name) => json!({ name: result[name] }).to_string(),
            None => result.to_string(),
        })
    }
}

fn note(assistant: &Assistant, id: &str) -> Result<String> {
    let note = assistant
        .call(Caller::PROGRAM, get_note::TOOL.name, json!({ "id": id }))?
        .output;
    let content = note["content"].as_str().unwrap_or_default();
    Ok(match note["nextCursor"].as_str() {
        _ if note["locked"] == true => "This note is locked.".into(),
        Some(cursor) => {
            format!("{content}\n\n(The note goes on. Call get-note with the cursor {cursor}.)")
        }
        None => content.to_owned(),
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
