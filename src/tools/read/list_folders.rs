use std::collections::HashMap;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::base::limits;
use crate::index::View;
use crate::library::{Place, SmartFolder};
use crate::note::{Account, Folder};
use crate::tools::shared::is_false;
use crate::tools::shared::page::PageArgs;
use crate::tools::{Context, Group, Needs, Tool};

pub const TOOL: Tool<Args, Output> = Tool {
    name: "list-folders",
    title: "List folders",
    description: "List accounts and folders. total includes subfolders; count does not.",
    group: Group::Read,
    needs: Needs::Text,
    run,
};

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema, clap::Args)]
pub struct Args {
    /// An account's name, or its start
    #[arg(long)]
    account: Option<String>,
    #[serde(flatten)]
    #[command(flatten)]
    page: PageArgs,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    pub accounts: Vec<AccountSummary>,
    pub folders: Vec<FolderSummary>,
    pub next_cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AccountSummary {
    pub id: String,
    pub name: String,
    #[serde(rename = "type")]
    pub kind: String,
    pub count: usize,
    pub default_folder: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct FolderSummary {
    pub id: String,
    pub path: String,
    pub account: String,
    pub count: usize,
    pub total: usize,
    #[serde(skip_serializing_if = "is_false")]
    pub default: bool,
    #[serde(skip_serializing_if = "is_false")]
    pub shared: bool,
    #[serde(skip_serializing_if = "is_false")]
    pub smart: bool,
    #[serde(skip_serializing_if = "is_false")]
    pub trash: bool,
}

fn run(context: &Context, args: Args) -> Result<Output> {
    let view = context.view()?;
    let place = Place {
        account: args.account,
        folder: None,
    };
    let mut folders = place.folders(&view)?;
    folders.sort_by_cached_key(|folder| {
        let names = folder
            .path
            .0
            .iter()
            .map(|name| name.to_lowercase())
            .collect_vec();
        (&folder.account, folder.trash, names)
    });

    let counts = view
        .notes()
        .map(|(_, record)| &record.header.folder_id)
        .counts();
    let count = |folder: &Folder| counts.get(&folder.id).copied().unwrap_or(0);
    let mut totals: HashMap<(&String, &[String]), usize> = HashMap::new();
    for folder in &folders {
        for depth in 1..=folder.path.0.len() {
            *totals
                .entry((&folder.account, &folder.path.0[..depth]))
                .or_default() += count(folder);
        }
    }

    let page = args.page.of(context, &folders, limits::PAGE, |folder| {
        let shown = folder.smart.then(|| smart_count(context, &view, folder));
        Ok(FolderSummary {
            id: folder.id.clone(),
            path: folder.path.to_string(),
            account: folder.account.clone(),
            count: shown.unwrap_or(count(folder)),
            total: shown.unwrap_or(totals[&(&folder.account, folder.path.0.as_slice())]),
            default: folder.default,
            shared: folder.shared,
            smart: folder.smart,
            trash: folder.trash,
        })
    })?;
    let mut accounts = AccountSummary::all(&view);
    if let Some(name) = place.account_name(&view)? {
        accounts.retain(|account| account.name == name);
    }
    Ok(Output {
        accounts,
        folders: page.rows,
        next_cursor: page.next_cursor,
    })
}

/// These notes lie elsewhere, so they add to the total of no folder above.
fn smart_count(context: &Context, view: &View, folder: &Folder) -> usize {
    match SmartFolder::new(folder, &context.now()) {
        Ok(smart) => {
            let live = view.notes().filter(|(_, record)| !record.header.trashed);
            live.filter(|(_, record)| smart.shows(record)).count()
        }
        Err(error) => {
            context.warn(format!("{} Its notes are not counted.", error.cause));
            0
        }
    }
}

impl AccountSummary {
    pub fn all(view: &View) -> Vec<Self> {
        let live = view
            .notes()
            .map(|(_, record)| &record.header)
            .filter(|note| !note.trashed);
        let counts = live.map(|note| &note.account).counts();
        let describe = |account: &Account| {
            let mut folders = view.outline.folders.iter();
            let default = folders.find(|folder| folder.default && folder.account == account.name);
            Self {
                id: account.id.clone(),
                name: account.name.clone(),
                kind: account.kind.clone(),
                count: counts.get(&account.name).copied().unwrap_or(0),
                default_folder: default.map(|folder| folder.path.to_string()),
            }
        };
        view.outline.accounts.iter().map(describe).collect()
    }
}
