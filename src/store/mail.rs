//! Reads the notes of IMAP and Exchange accounts, which Notes keeps as HTML in a second database.

use std::collections::HashMap;

use rusqlite::Connection;

use super::failure::Failure;
use super::folders::{FolderRow, Tree};
use super::schema::{columns_of, date, integer, store_uuid, text};
use super::{Content, StoredNote};
use crate::note::{Account, Folder, Header, Outline};

/// Gives `visit` every note, or the one with the id `only`. These notes have no identifier, so the
/// id that scripts know them by serves as one.
pub fn read(
    database: &Connection,
    only: Option<&str>,
    outline: &mut Outline,
    visit: &mut dyn FnMut(StoredNote),
) -> Result<(), Failure> {
    if columns_of(database, "ZNOTEBODY")?.is_empty() {
        return Err(Failure::NotNotes);
    }
    let uuid = store_uuid(database)?;
    let tree = tree(database, &uuid)?;
    tree.add_to(outline);

    let mut query = database.prepare(
        "SELECT n.Z_PK, e.Z_NAME, n.ZTITLE, n.ZDATECREATED, n.ZDATEEDITED, n.ZFOLDER, b.ZHTMLSTRING
         FROM ZNOTE n JOIN Z_PRIMARYKEY e USING (Z_ENT) JOIN ZNOTEBODY b ON b.Z_PK = n.ZBODY ORDER BY n.Z_PK",
    )?;
    let mut rows = query.query([])?;
    while let Some(row) = rows.next()? {
        let id = format!(
            "x-coredata://{uuid}/{}/p{}",
            text(row, 1),
            row.get::<_, i64>(0)?
        );
        let place = integer(row, 5).and_then(|folder| tree.places.get(&folder));
        let Some(place) = place.filter(|_| only.is_none_or(|only| only == id)) else {
            continue;
        };
        let header = Header {
            script_id: id.clone(),
            id,
            title: text(row, 2),
            created: date(row, 3).unwrap_or_default(),
            modified: date(row, 4).unwrap_or_default(),
            ..place.header()
        };
        visit(StoredNote {
            header,
            content: if place.too_deep {
                Content::TooDeep
            } else {
                Content::Html(text(row, 6))
            },
        });
    }
    Ok(())
}

/// The folders of remote accounts. A local account here is what was left behind when Notes moved
/// its notes into NoteStore.sqlite.
fn tree(database: &Connection, uuid: &str) -> Result<Tree, Failure> {
    let mut query = database.prepare(
        "SELECT a.Z_PK, e.Z_NAME, COALESCE(a.ZACCOUNTDESCRIPTION, a.ZEMAILADDRESS)
         FROM ZACCOUNT a JOIN Z_PRIMARYKEY e USING (Z_ENT)
         WHERE e.Z_NAME IN ('IMAPAccount', 'EWSAccount') AND a.ZENABLED IS NOT 0",
    )?;
    let accounts = query.query_map([], |row| {
        let (key, entity): (i64, _) = (row.get(0)?, text(row, 1));
        let kind = if entity == "IMAPAccount" {
            "imap"
        } else {
            "exchange"
        };
        Ok((
            key,
            Account {
                id: format!("x-coredata://{uuid}/{entity}/p{key}"),
                name: text(row, 2),
                kind: kind.into(),
            },
        ))
    })?;
    let accounts = accounts.collect::<Result<_, _>>()?;

    // Each account has a root folder that Notes does not show, and that alone names the account.
    let mut query = database.prepare(
        "SELECT f.Z_PK, e.Z_NAME, f.ZNAME, f.ZPARENT, COALESCE(f.ZTRASHACCOUNT, parent.ZACCOUNT), f.ZTRASHACCOUNT
         FROM ZFOLDER f JOIN Z_PRIMARYKEY e USING (Z_ENT) LEFT JOIN ZFOLDER parent ON parent.Z_PK = f.ZPARENT
         WHERE f.ZACCOUNT IS NULL",
    )?;
    let rows = query.query_map([], |row| {
        let key: i64 = row.get(0)?;
        let id = format!("x-coredata://{uuid}/{}/p{key}", text(row, 1));
        let folder = Folder {
            id,
            trash: integer(row, 5).is_some(),
            ..Folder::default()
        };
        Ok((
            key,
            FolderRow {
                folder,
                name: text(row, 2),
                parent: integer(row, 3),
                account: integer(row, 4),
                deleted: false,
            },
        ))
    })?;
    let mut tree = Tree::new(accounts, &rows.collect::<Result<HashMap<_, _>, _>>()?);
    tree.places.retain(|_, place| !place.account_id.is_empty());
    Ok(tree)
}
