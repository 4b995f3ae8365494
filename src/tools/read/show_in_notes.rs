use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::app::ObjectKind;
use crate::base::error::{Code, Error, Result};
use crate::index::View;
use crate::library::note_by_id;
use crate::tools::shared::filters::TargetArgs;
use crate::tools::{Context, Group, Needs, Tool};

pub const TOOL: Tool<Args, Output> = Tool {
    name: "show-in-notes",
    title: "Show in Notes",
    description: "Open something in Notes.app, on the user's screen.",
    group: Group::App,
    needs: Needs::Text,
    run,
};

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Args {
    /// The id of a note, folder, account or attachment
    pub id: String,
    /// In a window of its own
    #[serde(default)]
    pub separately: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    shown: bool,
}

fn run(context: &Context, args: Args) -> Result<Output> {
    let app = context.library.app();
    let view = context.view()?;
    let (kind, id) = match object(&view, args.id.trim()) {
        Some(found) => found,
        None if context.caller.is_person => {
            let typed = TargetArgs {
                title: Some(args.id),
                ..TargetArgs::default()
            };
            (
                ObjectKind::Note,
                &view.record(typed.find(context, &view)?).header.id,
            )
        }
        None => {
            app.check()?;
            return Err(Error::new(
                Code::NotFound,
                "Nothing has that id.",
                "Get ids from search-notes, list-folders or get-note.",
            ));
        }
    };
    app.check()?;
    app.show(
        kind,
        &context.library.store().script_id(id)?,
        args.separately,
    )?;
    Ok(Output { shown: true })
}

/// What has this id, and the id as Notes spells it.
fn object<'a>(view: &'a View, id: &str) -> Option<(ObjectKind, &'a String)> {
    if let Some(note) = note_by_id(view, id) {
        return Some((ObjectKind::Note, &view.record(note).header.id));
    }
    let folders = view
        .outline
        .folders
        .iter()
        .map(|folder| (ObjectKind::Folder, &folder.id));
    let accounts = view
        .outline
        .accounts
        .iter()
        .map(|account| (ObjectKind::Account, &account.id));
    let attachments = view
        .notes()
        .flat_map(|(_, record)| &record.attachments)
        .map(|file| (ObjectKind::Attachment, &file.id));
    folders
        .chain(accounts)
        .chain(attachments)
        .find(|(_, own)| own.eq_ignore_ascii_case(id))
}
