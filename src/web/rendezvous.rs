//! How a bridge finds a running server: the token, and a locked file for each port, in the data folder.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use crate::base::error::{Code, Error, Result};
use crate::base::files;

/// Made once, so that clients and bookmarks keep working. Deleting the file makes a new one.
pub fn token(data_dir: &Path) -> Result<String> {
    let path = data_dir.join("token");
    files::private_folder(data_dir)?;
    if !path.exists() {
        let mut bytes = [0; 32];
        getrandom::fill(&mut bytes).map_err(Error::internal)?;
        let mut file = tempfile::NamedTempFile::new_in(data_dir).map_err(Error::io(data_dir))?;
        file.write_all(hex::encode(bytes).as_bytes())
            .and_then(|()| file.as_file().sync_all())
            .map_err(Error::io(&path))?;
        // If another server was first, its token stands.
        let _ = file.persist_noclobber(&path);
    }
    let token = std::fs::read_to_string(&path)
        .map_err(Error::io(&path))?
        .trim()
        .to_owned();
    match token.len() >= 16 && token.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        true => Ok(token),
        false => Err(Error::new(
            Code::InvalidSettings,
            format!("{} does not hold a token.", path.display()),
            "Delete it, and a new one is made.",
        )),
    }
}

/// The lock lasts as long as the server, so the token never goes to whoever has the port afterwards.
pub fn announce(data_dir: &Path, port: u16) -> Result<File> {
    let folder = data_dir.join("ports");
    files::private_folder(&folder)?;
    files::sweep(&folder, |name| is_held(&folder.join(name)))?;
    let file = File::create(folder.join(port.to_string())).map_err(Error::io(&folder))?;
    file.lock().map(|()| file).map_err(Error::io(&folder))
}

fn is_held(path: &Path) -> bool {
    File::open(path).is_ok_and(|file| file.try_lock_shared().is_err())
}

/// The port of a running server, `preferred` if there are several.
pub fn find(data_dir: &Path, preferred: u16) -> Result<u16> {
    let held = files::children(&data_dir.join("ports"))
        .into_iter()
        .filter(|path| is_held(path));
    let ports = held.filter_map(|path| path.file_name()?.to_str()?.parse().ok());
    ports.min_by_key(|port| (*port != preferred, *port)).ok_or_else(|| {
        Error::new(
            Code::NotFound,
            "`applenotes serve` is not running.",
            "Start it in a terminal that has Full Disk Access, with the same --data-dir if you use one.",
        )
    })
}
