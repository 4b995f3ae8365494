//! Where Apple's files and ours are.

use std::path::{Path, PathBuf};

use super::Flags;
use super::keys::Keys;
use super::lists::List;

/// Both are below the home folder.
const APPLES_STORE: &str = "Library/Group Containers/group.com.apple.notes/NoteStore.sqlite";
const APPLES_MAIL_STORE: &str =
    "Library/Containers/com.apple.Notes/Data/Library/Notes/NotesV7.storedata";

pub struct Locations {
    pub store: PathBuf,
    pub is_apples: bool,
    pub mail_store: Option<PathBuf>,
    pub data_dir: PathBuf,
    pub backup_dir: PathBuf,
    pub model_dir: Option<PathBuf>,
    pub save_folders: Vec<PathBuf>,
}

impl Locations {
    /// Links included.
    pub fn is_apples_by_any_path(&self) -> bool {
        let real = |path: &Path| path.canonicalize().ok();
        self.is_apples
            || real(&self.store).is_some_and(|own| Some(own) == real(&home().join(APPLES_STORE)))
    }

    pub fn resolve(flags: &Flags, keys: &Keys) -> Self {
        let mut data_dir = flag_or_key(&flags.data_dir, &keys.data_dir)
            .unwrap_or_else(|| own_folder(dirs::data_local_dir()));
        let mut store = flag_or_key(&flags.store, &keys.store);
        let mut mail_store = keys.mail_store.as_deref().map(whole);
        if flags.demo {
            data_dir.push("demo");
            store = Some(data_dir.join("sample/NoteStore.sqlite"));
            mail_store = None;
        }

        let apples_store = home().join(APPLES_STORE);
        let store = match store {
            Some(folder) if folder.is_dir() => folder.join("NoteStore.sqlite"),
            Some(file) => file,
            None => apples_store.clone(),
        };
        let is_apples = store == apples_store;
        if is_apples && mail_store.is_none() {
            mail_store = Some(home().join(APPLES_MAIL_STORE));
        }
        let backup_dir = keys.backup_dir.as_deref().map(whole);
        Self {
            store,
            is_apples,
            mail_store,
            backup_dir: backup_dir.unwrap_or_else(|| data_dir.join("backups")),
            data_dir,
            model_dir: flag_or_key(&flags.model_dir, &keys.model_dir),
            save_folders: save_folders(&keys.save_folders),
        }
    }
}

pub fn default_settings_file() -> PathBuf {
    own_folder(dirs::config_dir()).join("config.toml")
}

/// An absolute path, with `~` expanded. MCP clients start us without a shell.
pub fn whole(path: &Path) -> PathBuf {
    let path = PathBuf::from(&*shellexpand::tilde(&path.to_string_lossy()));
    std::path::absolute(&path).unwrap_or(path)
}

fn flag_or_key(flag: &Option<PathBuf>, key: &Option<PathBuf>) -> Option<PathBuf> {
    flag.as_deref().or(key.as_deref()).map(whole)
}

fn save_folders(key: &Option<List>) -> Vec<PathBuf> {
    if key.is_some() {
        let paths = List::items(key);
        return paths.iter().map(|path| whole(Path::new(path))).collect();
    }
    let usual = ["Downloads", "Desktop", "Documents"].map(|name| home().join(name));
    usual.into_iter().chain([std::env::temp_dir()]).collect()
}

fn own_folder(parent: Option<PathBuf>) -> PathBuf {
    parent.unwrap_or_else(home).join("applenotes")
}

fn home() -> PathBuf {
    dirs::home_dir().unwrap_or_default()
}
