//! The binary that a client is told to start. The client's entry and a grant of Full Disk Access
//! both hang on its path, so it must not lie in a cache, as it does under `uvx` and `npx`.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::edit;
use crate::base::error::{Error, Result};
use crate::base::{files, process};

/// Below the home folder. Not in "Application Support": some clients split a command at spaces.
const LASTING_PATH: &str = ".local/share/applenotes/bin/applenotes";

pub struct Program {
    running: PathBuf,
    /// Where its copy goes, if it needs one.
    pub copy: Option<PathBuf>,
}

impl Program {
    pub fn find() -> Result<Self> {
        let running = process::own_program()?.to_owned();
        let copy = dirs::home_dir()
            .filter(|_| is_in_a_cache(&files::real_path(&running)))
            .map(|home| home.join(LASTING_PATH));
        Ok(Self { running, copy })
    }

    pub fn command(&self) -> String {
        let lasting = self.copy.as_ref().unwrap_or(&self.running);
        lasting.to_string_lossy().into_owned()
    }

    /// An older copy is replaced by a rename, so the servers that run it keep their file.
    pub fn make_lasting(&self) -> Result<()> {
        let Some(copy) = &self.copy else {
            return Ok(());
        };
        let binary = fs::read(&self.running).map_err(Error::io(&self.running))?;
        if fs::read(copy).is_ok_and(|earlier| earlier == binary) {
            return Ok(());
        }
        let executable = Permissions::from_mode(0o755);
        edit::replace(copy, &binary, Some(executable)).map_err(Error::io(copy))
    }
}

/// A package that is installed for good is left where its manager upgrades it.
fn is_in_a_cache(program: &Path) -> bool {
    let is_installation =
        |folder: &&Path| folder.ends_with("node_modules") || folder.join("pyvenv.cfg").exists();
    let Some(installation) = program.ancestors().find(is_installation) else {
        return false;
    };
    let usual = [dirs::cache_dir(), Some(std::env::temp_dir())]
        .map(|folder| folder.map(|folder| files::real_path(&folder)));
    // uv tags each environment as a cache, the lasting ones too, so only the folders above count.
    installation.ancestors().skip(1).any(|folder| {
        folder.ends_with("_npx")
            || folder.join("CACHEDIR.TAG").exists()
            || usual.iter().flatten().any(|cache| cache == folder)
    })
}
