//! A read-only connection to one of Apple's databases.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use parking_lot::Mutex;
use rusqlite::{Connection, OpenFlags};

use super::failure::Failure;
use crate::base::error::Result;
use crate::base::files::Identity;

const BUSY_TIMEOUT: Duration = Duration::from_secs(2);

/// Differs after any save. Values compare only within one `Database`.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub struct Version {
    opening: u64,
    data_version: i64,
}

pub struct Database {
    path: PathBuf,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Kept open, since SQLite's `data_version` means nothing between connections.
    open: Option<(Connection, Identity)>,
    openings: u64,
}

impl Database {
    pub fn new(path: PathBuf) -> Self {
        Self {
            path,
            state: Mutex::default(),
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn version(&self) -> Result<Version> {
        self.connected(|database, opening| {
            Ok(Version {
                opening,
                data_version: database
                    .pragma_query_value(None, "data_version", |row| row.get(0))?,
            })
        })
    }

    /// Runs `read` in one transaction. Keep it short: Notes cannot recycle its log meanwhile.
    pub fn read<T>(&self, read: impl FnOnce(&Connection) -> Result<T, Failure>) -> Result<T> {
        self.connected(|database, _| read(&*database.unchecked_transaction()?))
    }

    fn connected<T>(&self, work: impl FnOnce(&Connection, u64) -> Result<T, Failure>) -> Result<T> {
        let mut state = self.state.lock();
        let attempt = || {
            let identity = Identity::of(&self.path)?;
            let connection = match state.open.take().filter(|(_, opened)| *opened == identity) {
                Some((connection, _)) => connection,
                None => {
                    state.openings += 1;
                    self.open()?
                }
            };
            let result = work(&connection, state.openings)?;
            state.open = Some((connection, identity));
            Ok(result)
        };
        attempt().map_err(|failure: Failure| failure.explain(&self.path))
    }

    fn open(&self) -> Result<Connection, Failure> {
        // SQLite would not say why. Closing a file drops the process's locks on it, so this is
        // only done while there is no connection.
        File::open(&self.path)?;
        let connection = Connection::open_with_flags(
            &self.path,
            OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX,
        )?;
        connection.busy_timeout(BUSY_TIMEOUT)?;
        Ok(connection)
    }
}
