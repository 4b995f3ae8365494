//! Our entry in a client's file. Everything else in the file, comments included, stays as it is.

use std::path::Path;

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::{Value, json};
use toml_edit::{DocumentMut, Item, Table};

use super::NAME;
use crate::base::error::{Code, Error};

const TOML_KEY: &str = "mcp_servers";

#[derive(Clone, Copy)]
pub enum Syntax {
    /// With the key that holds the servers.
    Json(&'static str),
    Toml,
    Yaml,
}

pub struct Entry {
    pub command: String,
    pub args: Vec<String>,
}

/// What a file has under our name. It may be another program's, and of any shape.
pub struct Registered {
    pub command: Option<String>,
    pub args: Vec<String>,
}

/// Why a file cannot be edited.
#[derive(Debug)]
pub struct Malformed(String);

impl Malformed {
    pub fn about(self, path: &Path) -> Error {
        Error::new(
            Code::InvalidSettings,
            format!("{} was left alone: {}.", path.display(), self.0),
            "Correct that, and run this again.",
        )
    }

    fn not_a_table(key: &str) -> Self {
        Self(format!("{key} is not a table of names and values"))
    }
}

impl Entry {
    pub fn snippet(&self, syntax: Syntax) -> String {
        match syntax {
            // JSON strings and lists are YAML too.
            Syntax::Yaml => format!(
                "{TOML_KEY}:\n  {NAME}:\n    command: {}\n    args: {}\n",
                json!(self.command),
                json!(self.args)
            ),
            _ => edited("", syntax, Some(self)).expect("an empty file parses"),
        }
    }
}

/// The file with the entry, or without it. Keys that the user has added to the entry stay.
pub fn edited(text: &str, syntax: Syntax, entry: Option<&Entry>) -> Result<String, Malformed> {
    match syntax {
        Syntax::Json(key) => edited_json(text, key, entry),
        Syntax::Toml => edited_toml(text, entry),
        Syntax::Yaml => unreachable!("YAML is only shown"),
    }
}

pub fn registered(text: &str, syntax: Syntax) -> Option<Registered> {
    let text = text.trim_start_matches('\u{feff}');
    let (file, key): (Value, _) = match syntax {
        Syntax::Json(key) => {
            let file = jsonc_parser::parse_to_serde_value(text, &json_options());
            (file.ok()?, key)
        }
        Syntax::Toml => (toml::from_str(text).ok()?, TOML_KEY),
        // YAML is not parsed, so an entry of our name is taken to be ours.
        Syntax::Yaml => {
            return text.contains(&format!("{NAME}:")).then(|| Registered {
                command: Some("applenotes".into()),
                args: Vec::new(),
            });
        }
    };
    let own = file.get(key)?.get(NAME)?;
    let string = |value: &Value| value.as_str().map(str::to_owned);
    let args = own["args"].as_array().into_iter().flatten();
    Some(Registered {
        command: string(&own["command"]),
        args: args.filter_map(string).collect(),
    })
}

/// Comments and trailing commas, which editors allow, and nothing looser.
fn json_options() -> ParseOptions {
    ParseOptions {
        allow_comments: true,
        allow_trailing_commas: true,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    }
}

fn edited_json(text: &str, key: &str, entry: Option<&Entry>) -> Result<String, Malformed> {
    let root = CstRootNode::parse(text, &json_options())
        .map_err(|error| Malformed(format!("line {}: {}", error.line_display(), error.kind())))?;
    let Some(entry) = entry else {
        let own = root
            .object_value()
            .and_then(|top| top.object_value(key)?.get(NAME));
        own.into_iter().for_each(|own| own.remove());
        return Ok(root.to_string());
    };
    let top = root
        .object_value_or_create()
        .ok_or_else(|| Malformed::not_a_table("line 1: the file"))?;
    let servers = top
        .object_value_or_create(key)
        .ok_or_else(|| Malformed::not_a_table(key))?;
    let own = servers.object_value_or_set(NAME);
    let current: Value =
        jsonc_parser::parse_to_serde_value(&own.to_string(), &json_options()).unwrap_or_default();
    // A field that is right already keeps its layout and its comments.
    if current["command"] != entry.command {
        set_field(&own, "command", entry.command.as_str().into());
    }
    if current["args"] != json!(entry.args) {
        set_field(&own, "args", entry.args.clone().into());
    }
    // What is left of an entry for HTTP would outrank the command.
    let of_http = ["url", "serverUrl", "headers"]
        .into_iter()
        .chain((current["type"] != "stdio").then_some("type"));
    of_http
        .filter_map(|name| own.get(name))
        .for_each(|field| field.remove());
    Ok(root.to_string())
}

fn set_field(object: &CstObject, name: &str, value: CstInputValue) {
    match object.get(name) {
        Some(field) => field.set_value(value),
        None => drop(object.append(name, value)),
    }
}

fn edited_toml(text: &str, entry: Option<&Entry>) -> Result<String, Malformed> {
    let mut document: DocumentMut = text.parse().map_err(|error: toml_edit::TomlError| {
        let line = crate::config::line_at(text, error.span());
        Malformed(format!("line {line}: {}", error.message()))
    })?;
    let Some(entry) = entry else {
        return Ok(toml_without_entry(document).unwrap_or_else(|| text.to_owned()));
    };
    let mut implicit = Table::new();
    implicit.set_implicit(true);
    let servers = document.entry(TOML_KEY).or_insert(Item::Table(implicit));
    let empty = if servers.is_inline_table() {
        toml_edit::value(toml_edit::InlineTable::new())
    } else {
        toml_edit::table()
    };
    let servers = servers
        .as_table_like_mut()
        .ok_or_else(|| Malformed::not_a_table(TOML_KEY))?;
    let own = servers
        .entry(NAME)
        .or_insert(empty)
        .as_table_like_mut()
        .ok_or_else(|| Malformed::not_a_table(NAME))?;
    let current = toml::from_str::<Value>(text).unwrap_or_default();
    if current[TOML_KEY][NAME]["command"] == entry.command
        && current[TOML_KEY][NAME]["args"] == json!(entry.args)
    {
        return Ok(text.to_owned());
    }
    own.remove("url");
    own.insert("command", toml_edit::value(&entry.command));
    own.insert(
        "args",
        toml_edit::value(entry.args.iter().collect::<toml_edit::Array>()),
    );
    Ok(document.to_string())
}

/// `None` if the document has no entry.
fn toml_without_entry(mut document: DocumentMut) -> Option<String> {
    let servers = document.get_mut(TOML_KEY)?.as_table_like_mut()?;
    let removed = servers.remove(NAME)?;
    // A comment above our table may be about what comes before it.
    let above = removed
        .as_table()
        .and_then(|table| table.decor().prefix()?.as_str());
    let comment = above
        .filter(|above| above.contains('#'))
        .unwrap_or_default();
    Some(format!("{document}{comment}"))
}
