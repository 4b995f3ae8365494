use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::target::by_id;
use super::{Context, Group, Tool, arguments};
use crate::app::SHOW_OBJECT;
use crate::base::error::{Code, Error, Result};

pub const TOOL: Tool = Tool {
    name: "show-in-notes",
    title: "Show in Notes",
    description: "Open a note, folder, account or attachment in Notes.app, on the user's screen.",
    group: Group::App,
    schema: arguments::schema::<Arguments>,
    output: "shown:boolean",
    run,
};

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// The id of a note, folder, account or attachment
    id: String,
    /// In a window of its own
    #[serde(default)]
    separately: bool,
}

fn run(context: &Context, arguments: Value) -> Result<Value> {
    let Arguments { id, separately } = arguments::parse(arguments)?;
    let app = &context.library.app();
    app.check()?;
    let view = context.view()?;
    let is_it = |(_, own): &(&str, &String)| own.eq_ignore_ascii_case(id.trim());
    let folders = view
        .outline
        .folders
        .iter()
        .map(|folder| ("folders", &folder.id));
    let accounts = view
        .outline
        .accounts
        .iter()
        .map(|account| ("accounts", &account.id));
    let attachments = view
        .notes()
        .flat_map(|(_, record)| &record.attachments)
        .map(|attachment| ("attachments", &attachment.id));
    let note = by_id(&view, &id).map(|note| ("notes", &view.record(note).header.id));
    let (kind, id) = note
        .or_else(|| folders.chain(accounts).chain(attachments).find(is_it))
        .ok_or_else(|| {
            Error::new(
                Code::NotFound,
                "Nothing has that id.",
                "Get ids from search-notes, list-folders or get-note.",
            )
        })?;
    let id = context.library.store().script_id(id)?;
    app.read::<()>(
        SHOW_OBJECT,
        &json!({ "kind": kind, "id": id, "separately": separately }),
    )?;
    Ok(json!({ "shown": true }))
}
