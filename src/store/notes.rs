//! Reads the notes of a NoteStore.sqlite.

use std::path::Path;

use rusqlite::{Connection, OptionalExtension};

use super::failure::Failure;
use super::folders::Tree;
use super::schema::{OBJECTS, Schema, bytes, columns_of, date, flag, integer, text};
use super::{Content, Scan, StoredNote, embedded};
use crate::note::Header;

/// Gives `visit` every note, or the one with the id `only`.
pub fn read(
    database: &Connection,
    notes_folder: &Path,
    only: Option<&str>,
    scan: &mut Scan,
    visit: &mut dyn FnMut(StoredNote),
) -> Result<(), Failure> {
    let schema = Schema::probe(database)?;
    let entity = schema.entity("ICNote")?;
    let tree = Tree::read(database, &schema)?;
    tree.add_to(&mut scan.outline);

    let only_row: Option<i64> = match only {
        None => None,
        Some(id) => {
            let sql = format!("SELECT Z_PK FROM {OBJECTS} WHERE ZIDENTIFIER = ?1 AND +Z_ENT = ?2");
            let row = database
                .query_row(&sql, (id, entity), |row| row.get(0))
                .optional()?;
            let Some(row) = row else { return Ok(()) };
            Some(row)
        }
    };
    let mut objects = embedded::read(database, &schema, only_row)?;

    // ZWIDGETSNIPPET is never read: it can hold a locked note's body in the clear.
    let columns = schema.select(&[
        "ZIDENTIFIER",
        "ZTITLE",
        "ZFOLDER",
        "ZCREATIONDATE",
        "ZMODIFICATIONDATE",
        "ZMARKEDFORDELETION",
        "ZISPASSWORDPROTECTED",
        "ZISPINNED?",
        "ZSERVERSHAREDATA?",
        "ZNEEDSINITIALFETCHFROMCLOUD?",
    ])?;
    let mut query = database.prepare(&format!(
        "SELECT o.Z_PK, {columns}, d.ZDATA FROM {OBJECTS} o
         LEFT JOIN ZICNOTEDATA d ON d.Z_PK = (SELECT MAX(Z_PK) FROM ZICNOTEDATA WHERE ZNOTE = o.Z_PK)
         WHERE o.Z_ENT = ?1 AND o.Z_PK BETWEEN ?2 AND ?3 ORDER BY o.Z_PK"
    ))?;
    let mut rows = query.query((
        entity,
        only_row.unwrap_or(i64::MIN),
        only_row.unwrap_or(i64::MAX),
    ))?;
    while let Some(row) = rows.next()? {
        let (key, id): (i64, _) = (row.get(0)?, text(row, 1));
        let place = integer(row, 3).and_then(|folder| tree.places.get(&folder));
        let is_deleted = flag(row, 6);
        let awaits_download = flag(row, 10);
        if awaits_download && !is_deleted {
            scan.not_downloaded
                .extend(place.map(|place| place.folder.id.clone()));
        }
        // Real libraries hold many rows that Notes does not show: marked, without a folder or without data.
        if is_deleted || id.is_empty() {
            continue;
        }
        let (Some(place), Some(blob)) = (place, bytes(row, 11)) else {
            continue;
        };
        let (created, modified) = (date(row, 4), date(row, 5));
        let header = Header {
            id,
            script_id: format!("x-coredata://{}/ICNote/p{key}", schema.store_uuid),
            title: text(row, 2),
            created: created.or(modified).unwrap_or_default(),
            modified: modified.or(created).unwrap_or_default(),
            locked: flag(row, 7),
            pinned: flag(row, 8),
            shared: place.folder.shared || bytes(row, 9).is_some(),
            ..place.header()
        };
        let content = if header.locked {
            Content::Locked
        } else if place.too_deep {
            Content::TooDeep
        } else {
            let mut objects = objects.remove(&key).unwrap_or_default();
            embedded::locate(&mut objects, notes_folder, &place.account_id);
            Content::Blob(blob.to_vec(), objects)
        };
        visit(StoredNote { header, content });
    }
    Ok(())
}

/// The ids of iCloud notes with changes that have not been uploaded.
pub fn not_uploaded(database: &Connection) -> Result<Vec<String>, Failure> {
    if !columns_of(database, "ZICCLOUDSTATE")?
        .iter()
        .any(|name| name == "ZLATESTVERSIONSYNCEDTOCLOUD")
    {
        return Ok(Vec::new());
    }
    let schema = Schema::probe(database)?;
    let tree = Tree::read(database, &schema)?;
    let mut query = database.prepare(&format!(
        "SELECT {} FROM ZICCLOUDSTATE s JOIN {OBJECTS} o ON o.Z_PK = s.ZCLOUDSYNCINGOBJECT
         WHERE o.Z_ENT = ?1 AND s.ZCURRENTLOCALVERSION > s.ZLATESTVERSIONSYNCEDTOCLOUD",
        schema.select(&["ZIDENTIFIER", "ZFOLDER"])?
    ))?;
    // A note On My Mac is always ahead of a cloud that it never goes to.
    let in_icloud = |folder: Option<i64>| {
        folder
            .and_then(|folder| tree.places.get(&folder))
            .is_some_and(|place| place.in_icloud)
    };
    let ids = query.query_map([schema.entity("ICNote")?], |row| {
        Ok(in_icloud(integer(row, 1)).then(|| text(row, 0)))
    })?;
    Ok(ids
        .filter_map(Result::transpose)
        .collect::<Result<_, _>>()?)
}
