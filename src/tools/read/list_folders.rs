use std::collections::HashMap;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Context, Group, Page, Tool, arguments};
use crate::base::error::Result;
use crate::base::limits;
use crate::index::View;
use crate::library::Place;
use crate::note::Folder;

pub const TOOL: Tool = Tool {
    name: "list-folders",
    title: "List folders",
    description: "List the accounts and their folder trees. count is a folder's own notes; total includes its subfolders.",
    group: Group::Read,
    schema: arguments::schema::<Arguments>,
    output: "accounts:array folders:array nextCursor:string",
    run,
};

#[derive(Debug, Deserialize, Serialize, JsonSchema, clap::Args)]
pub struct Arguments {
    /// An account's name, or its start
    #[arg(long)]
    account: Option<String>,
    #[serde(flatten)]
    #[command(flatten)]
    page: Page,
}

fn run(context: &Context, arguments: Value) -> Result<Value> {
    let Arguments { account, page } = arguments::parse(arguments)?;
    let (view, place) = (
        context.view()?,
        Place {
            account,
            folder: None,
        },
    );
    let mut folders = place.folders(&view)?;
    folders.sort_by_cached_key(|folder| {
        (
            &folder.account,
            folder.trash,
            folder
                .path
                .0
                .iter()
                .map(|name| name.to_lowercase())
                .collect_vec(),
        )
    });

    let own = view
        .notes()
        .map(|(_, record)| &record.header.folder_id)
        .counts();
    let count = |folder: &Folder| own.get(&folder.id).copied().unwrap_or(0);
    let mut totals: HashMap<(&String, &[String]), usize> = HashMap::new();
    for folder in &folders {
        (1..=folder.path.0.len()).for_each(|depth| {
            *totals
                .entry((&folder.account, &folder.path.0[..depth]))
                .or_default() += count(folder)
        });
    }
    let flag = |is_set: bool| is_set.then_some(true);
    let (folders, next_cursor) = page.of(context, &folders, limits::PAGE, |folder| {
        Ok(json!({
            "id": folder.id,
            "path": folder.path.to_string(),
            "account": folder.account,
            "count": count(folder),
            "total": totals[&(&folder.account, folder.path.0.as_slice())],
            "default": flag(folder.default),
            "shared": flag(folder.shared),
            "smart": flag(folder.smart),
            "trash": flag(folder.trash),
        }))
    })?;
    Ok(
        json!({ "accounts": accounts(&view, place.account_name(&view)?), "folders": folders, "nextCursor": next_cursor }),
    )
}

pub(super) fn accounts(view: &View, only: Option<&str>) -> Vec<Value> {
    let counts = view
        .notes()
        .filter(|(_, record)| !record.header.trashed)
        .map(|(_, record)| &record.header.account)
        .counts();
    let wanted = view
        .outline
        .accounts
        .iter()
        .filter(|account| only.is_none_or(|name| account.name == name));
    let describe = |account: &crate::note::Account| {
        let default = view
            .outline
            .folders
            .iter()
            .find(|folder| folder.default && folder.account == account.name);
        json!({
            "id": account.id,
            "name": account.name,
            "type": account.kind,
            "count": counts.get(&account.name).unwrap_or(&0),
            "defaultFolder": default.map(|folder| folder.path.to_string()),
        })
    };
    wanted.map(describe).collect()
}
