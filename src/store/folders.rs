//! Reads accounts and the folder tree.

use std::collections::{BTreeMap, HashMap};

use rusqlite::Connection;

use super::failure::Failure;
use super::rule;
use super::schema::{OBJECTS, Schema, bytes, flag, integer, text};
use crate::base::limits::FOLDER_DEPTH;
use crate::note::{Account, Folder, FolderPath, Header, Outline};

/// A folder as stored: its own name and flags, and the rows above it.
pub struct FolderRow {
    pub folder: Folder,
    pub name: String,
    pub parent: Option<i64>,
    pub account: Option<i64>,
    pub deleted: bool,
}

/// A folder with its path worked out.
pub struct Place {
    pub folder: Folder,
    pub account_id: String,
    pub in_icloud: bool,
    /// Deeper than the limit, so its path is cut short.
    pub too_deep: bool,
    deleted: bool,
}

impl Place {
    /// The part of a note's header that its folder decides.
    pub fn header(&self) -> Header {
        Header {
            folder_id: self.folder.id.clone(),
            folder: self.folder.path.clone(),
            account: self.folder.account.clone(),
            shared: self.folder.shared,
            trashed: self.folder.trash,
            ..Header::default()
        }
    }
}

pub struct Tree {
    accounts: BTreeMap<i64, Account>,
    pub places: BTreeMap<i64, Place>,
}

impl Tree {
    pub fn read(database: &Connection, schema: &Schema) -> Result<Self, Failure> {
        let columns = schema.select(&["ZIDENTIFIER", "ZNAME", "ZACCOUNTTYPE?"])?;
        let mut query = database.prepare(&format!(
            "SELECT o.Z_PK, {columns} FROM {OBJECTS} o WHERE o.Z_ENT = ?1"
        ))?;
        let accounts = query.query_map([schema.entity("ICAccount")?], |row| {
            let kind = match integer(row, 3) {
                Some(1) => "icloud",
                Some(3) => "local",
                _ => "other",
            };
            Ok((
                row.get(0)?,
                Account {
                    id: text(row, 1),
                    name: text(row, 2),
                    kind: kind.into(),
                },
            ))
        })?;
        let accounts = accounts.collect::<Result<_, _>>()?;

        let columns = schema.select(&[
            "ZIDENTIFIER",
            "ZTITLE",
            "ZPARENT",
            "ZOWNER",
            "ZFOLDERTYPE",
            "ZMARKEDFORDELETION",
            "ZSMARTFOLDERQUERYJSON?",
            "ZSERVERSHAREDATA?",
        ])?;
        let mut query = database.prepare(&format!(
            "SELECT o.Z_PK, {columns} FROM {OBJECTS} o WHERE o.Z_ENT = ?1"
        ))?;
        let rows = query.query_map([schema.entity("ICFolder")?], |row| {
            let id = text(row, 1);
            let query = bytes(row, 7).filter(|query| !query.is_empty());
            let folder = Folder {
                trash: integer(row, 5) == Some(1) || id.starts_with("TrashFolder"),
                default: id.starts_with("DefaultFolder"),
                smart: query.is_some(),
                rule: query.map(rule::read),
                shared: bytes(row, 8).is_some(),
                id,
                ..Folder::default()
            };
            let (parent, account) = (integer(row, 3), integer(row, 4));
            Ok((
                row.get(0)?,
                FolderRow {
                    folder,
                    name: text(row, 2),
                    parent,
                    account,
                    deleted: flag(row, 6),
                },
            ))
        })?;
        Ok(Self::new(accounts, &rows.collect::<Result<_, _>>()?))
    }

    pub fn new(accounts: BTreeMap<i64, Account>, rows: &HashMap<i64, FolderRow>) -> Self {
        let place = |key: i64| {
            let mut keys = vec![key];
            let parent = |key: &i64| rows[key].parent.filter(|parent| rows.contains_key(parent));
            while let Some(above) = keys
                .last()
                .and_then(parent)
                .filter(|above| !keys.contains(above) && keys.len() < FOLDER_DEPTH)
            {
                keys.push(above);
            }
            let chain: Vec<&FolderRow> = keys.iter().map(|key| &rows[key]).collect();
            let account = chain.iter().find_map(|row| accounts.get(&row.account?));
            let folder = Folder {
                parent_id: chain.get(1).map(|row| row.folder.id.clone()),
                path: FolderPath(chain.iter().rev().map(|row| row.shown_name()).collect()),
                account: account
                    .map(|account| account.name.clone())
                    .unwrap_or_default(),
                shared: chain.iter().any(|row| row.folder.shared),
                trash: chain.iter().any(|row| row.folder.trash),
                ..chain[0].folder.clone()
            };
            let account_id = account
                .map(|account| account.id.clone())
                .unwrap_or_default();
            let too_deep = keys.len() == FOLDER_DEPTH && keys.last().and_then(parent).is_some();
            let in_icloud = account.is_some_and(|account| account.kind == "icloud");
            Place {
                folder,
                account_id,
                in_icloud,
                too_deep,
                deleted: chain[0].deleted,
            }
        };
        let places = rows.keys().map(|&key| (key, place(key))).collect();
        Self { accounts, places }
    }

    pub fn add_to(&self, outline: &mut Outline) {
        outline.accounts.extend(self.accounts.values().cloned());
        outline.folders.extend(
            self.places
                .values()
                .filter(|place| !place.deleted)
                .map(|place| place.folder.clone()),
        );
    }
}

impl FolderRow {
    fn shown_name(&self) -> String {
        match self.name.as_str() {
            "" if self.folder.trash => "Recently Deleted",
            "" => "Untitled",
            name => name,
        }
        .to_owned()
    }
}
