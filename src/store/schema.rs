//! Finds entities and columns by name. Their numbers and suffixes differ between macOS versions.

use std::collections::HashMap;

use jiff::Timestamp;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OptionalExtension, Row};

use super::failure::Failure;

pub const OBJECTS: &str = "ZICCLOUDSYNCINGOBJECT";
/// Seconds from 1970 to 2001, where Core Data's clock starts.
pub const EPOCH: i64 = 978_307_200;

pub struct Schema {
    entities: HashMap<String, i64>,
    columns: Vec<String>,
    pub store_uuid: String,
}

impl Schema {
    pub fn probe(database: &Connection) -> Result<Self, Failure> {
        let columns = columns_of(database, OBJECTS)?;
        if columns.is_empty() {
            return Err(Failure::NotNotes);
        }
        for (table, needed) in [
            ("ZICNOTEDATA", ["ZNOTE", "ZDATA"]),
            ("Z_PRIMARYKEY", ["Z_NAME", "Z_ENT"]),
            ("Z_METADATA", ["Z_UUID", "Z_VERSION"]),
        ] {
            let present = columns_of(database, table)?;
            if let Some(column) = needed
                .iter()
                .find(|column| !present.iter().any(|name| name == *column))
            {
                return Err(Failure::Lacks(format!("the column {table}.{column}")));
            }
        }
        let mut entities = database.prepare("SELECT Z_NAME, Z_ENT FROM Z_PRIMARYKEY")?;
        let entities =
            entities.query_map([], |row| Ok((text(row, 0), integer(row, 1).unwrap_or(-1))))?;
        let entities = entities.collect::<Result<_, _>>()?;
        Ok(Self {
            entities,
            columns,
            store_uuid: store_uuid(database)?,
        })
    }

    pub fn entity(&self, name: &str) -> Result<i64, Failure> {
        self.entities
            .get(name)
            .copied()
            .ok_or_else(|| Failure::Lacks(format!("the entity {name}")))
    }

    /// An entity that older stores lack. No row has the number given for a missing one.
    pub fn optional_entity(&self, name: &str) -> i64 {
        self.entity(name).unwrap_or(-1)
    }

    /// SQL for the columns of properties, in order, on the table aliased `o`. A name that ends in
    /// `?` may be missing. Entities that share a property's name get `ZNAME`, `ZNAME1` and so on,
    /// and a row leaves the others NULL, so the first value among them is the row's own.
    pub fn select(&self, properties: &[&str]) -> Result<String, Failure> {
        let expression = |property: &&str| {
            let name = property.trim_end_matches('?');
            let is_numbered = |column: &&String| {
                column
                    .strip_prefix(name)
                    .is_some_and(|suffix| suffix.bytes().all(|byte| byte.is_ascii_digit()))
            };
            let found: Vec<String> = self
                .columns
                .iter()
                .filter(is_numbered)
                .map(|column| format!("o.{column}"))
                .collect();
            match found.as_slice() {
                [] if property.ends_with('?') => Ok("NULL".to_owned()),
                [] => Err(Failure::Lacks(format!("the column {name}"))),
                [only] => Ok(only.clone()),
                _ => Ok(format!("COALESCE({})", found.join(", "))),
            }
        };
        Ok(properties
            .iter()
            .map(expression)
            .collect::<Result<Vec<_>, _>>()?
            .join(", "))
    }
}

pub fn store_uuid(database: &Connection) -> rusqlite::Result<String> {
    database.query_row("SELECT MAX(Z_UUID) FROM Z_METADATA", [], |row| {
        Ok(text(row, 0))
    })
}

pub fn columns_of(database: &Connection, table: &str) -> rusqlite::Result<Vec<String>> {
    database
        .prepare("SELECT name FROM pragma_table_info(?1)")?
        .query_map([table], |row| row.get(0))?
        .collect()
}

// SQLite lets any column hold any type. These read a wrong one as absent, so one odd row stops nothing.

pub fn bytes<'a>(row: &'a Row, column: usize) -> Option<&'a [u8]> {
    match row.get_ref(column) {
        Ok(ValueRef::Text(bytes) | ValueRef::Blob(bytes)) => Some(bytes),
        _ => None,
    }
}

pub fn text(row: &Row, column: usize) -> String {
    String::from_utf8_lossy(bytes(row, column).unwrap_or_default()).into_owned()
}

pub fn integer(row: &Row, column: usize) -> Option<i64> {
    row.get_ref(column).ok()?.as_i64().ok()
}

pub fn flag(row: &Row, column: usize) -> bool {
    integer(row, column).is_some_and(|value| value != 0)
}

/// `None` also for the placeholder dates, long before 1970, that Notes sometimes stores.
pub fn date(row: &Row, column: usize) -> Option<Timestamp> {
    let seconds = match row.get_ref(column).ok()? {
        ValueRef::Integer(seconds) => seconds,
        ValueRef::Real(seconds) => seconds.floor() as i64,
        _ => return None,
    };
    Timestamp::from_second(seconds.checked_add(EPOCH).filter(|unix| *unix >= 0)?).ok()
}

/// The id by which scripts know the row with this identifier.
pub fn script_id(database: &Connection, id: &str) -> Result<Option<String>, Failure> {
    let sql = format!(
        "SELECT e.Z_NAME, o.Z_PK FROM {OBJECTS} o JOIN Z_PRIMARYKEY e USING (Z_ENT) WHERE o.ZIDENTIFIER = ?1"
    );
    let row = database
        .query_row(&sql, [id], |row| Ok((text(row, 0), row.get::<_, i64>(1)?)))
        .optional()?;
    let uuid = store_uuid(database)?;
    Ok(row.map(|(entity, key)| format!("x-coredata://{uuid}/{entity}/p{key}")))
}
