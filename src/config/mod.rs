//! Flags, variables and the settings file, resolved into plain values.

mod file;
mod origins;

pub use file::{IndexSettings, SettingsFile, line_at};

use std::path::{Path, PathBuf};
use std::time::Duration;

use self::file::List;
use crate::app::App;
use crate::base::error::{Code, Error, Result};
use crate::discover::llm::Llm;
use crate::note::FolderPath;

/// Flags, each with a variable. They outrank the file.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Global options")]
pub struct Flags {
    /// A NoteStore.sqlite or its folder [default: the one of Notes.app]
    #[arg(long, global = true, env = "APPLENOTES_STORE", value_name = "PATH")]
    pub store: Option<PathBuf>,
    /// Where the index is kept
    #[arg(long, global = true, env = "APPLENOTES_DATA_DIR", value_name = "DIR")]
    pub data_dir: Option<PathBuf>,
    /// The settings file
    #[arg(long, global = true, env = "APPLENOTES_CONFIG", value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// A folder that holds the model's files, so that nothing is downloaded
    #[arg(long, global = true, env = "APPLENOTES_MODEL_DIR", value_name = "DIR")]
    pub model_dir: Option<PathBuf>,
    /// Use the sample library, with an index of its own
    #[arg(long, global = true, env = "APPLENOTES_DEMO", value_parser = clap::builder::BoolishValueParser::new())]
    pub demo: bool,
    /// Tools and groups of tools to offer, separated by commas [default: read,app]
    #[arg(long, global = true, env = "APPLENOTES_ALLOW", value_name = "LIST")]
    pub allow: Vec<String>,
    /// Show only this folder and its subfolders; repeat it, or separate folders by commas
    #[arg(
        long,
        global = true,
        env = "APPLENOTES_READ_FOLDER",
        value_name = "FOLDER"
    )]
    pub read_folder: Vec<String>,
    /// Change only this folder and its subfolders, and make it if need be; repeat it, or separate folders by commas
    #[arg(
        long,
        global = true,
        env = "APPLENOTES_WRITE_FOLDER",
        value_name = "FOLDER"
    )]
    pub write_folder: Vec<String>,
    /// What goes to stderr: off, error, warn, info or debug [default: warn]
    #[arg(long, global = true, env = "APPLENOTES_LOG", value_name = "LEVEL")]
    pub log: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Settings {
    pub file: SettingsFile,
    pub store: PathBuf,
    /// The store is the one of Notes.app.
    pub is_apples: bool,
    pub mail_store: Option<PathBuf>,
    pub data_dir: PathBuf,
    pub model_dir: Option<PathBuf>,
    pub demo: bool,
    pub allow: Vec<String>,
    /// Empty means the whole library.
    pub read_folders: Vec<FolderPath>,
    /// Empty means all that may be read.
    pub write_folders: Vec<FolderPath>,
    pub save_folders: Vec<PathBuf>,
    pub allow_loss: bool,
    pub backup_dir: PathBuf,
    pub app: App,
    /// Notes are read through Notes.app, and not from its database.
    pub through_app: bool,
    /// Text in one result, unless the caller asks for more.
    pub result_bytes: usize,
    pub list_limit: usize,
    pub base64_bytes: u64,
    pub port: u16,
    pub log_level: &'static str,
    pub llm: Option<Llm>,
    pub use_gpu: bool,
    pub model_idle: Duration,
    pub vector_memory: usize,
    pub pdf_timeout: Duration,
}

impl Settings {
    pub fn resolve(flags: Flags) -> Result<Self> {
        let home = dirs::home_dir().unwrap_or_default();
        let own_folder =
            |base: Option<PathBuf>| base.unwrap_or_else(|| home.clone()).join("applenotes");
        let settings_file = SettingsFile {
            required: flags.config.is_some(),
            path: flags.config.map_or_else(
                || own_folder(dirs::config_dir()).join("config.toml"),
                |path| whole(&path),
            ),
        };
        let mut file = settings_file.read()?;
        settings_file.index_settings()?;

        let chosen =
            |flag: Option<PathBuf>, key: Option<PathBuf>| flag.or(key).map(|path| whole(&path));
        let mut data_dir = chosen(flags.data_dir, file.data_dir)
            .unwrap_or_else(|| own_folder(dirs::data_local_dir()));
        let (mut store, mut mail_store) = (
            chosen(flags.store, file.store),
            chosen(None, file.mail_store),
        );
        if flags.demo {
            data_dir.push("demo");
            (store, mail_store) = (Some(data_dir.join("sample/NoteStore.sqlite")), None);
            (file.read_folders, file.write_folders, file.backup_dir) = (None, None, None);
        }
        let apples_store =
            home.join("Library/Group Containers/group.com.apple.notes/NoteStore.sqlite");
        let store = store.map_or(apples_store.clone(), |path| {
            if path.is_dir() {
                path.join("NoteStore.sqlite")
            } else {
                path
            }
        });
        let is_apples = store == apples_store;
        let apples_mail =
            home.join("Library/Containers/com.apple.Notes/Data/Library/Notes/NotesV7.storedata");
        let mail_store = mail_store.or(is_apples.then_some(apples_mail));

        let folders = |flag: &[String], key, name| {
            folder_paths(
                &if flag.is_empty() {
                    List::items(key)
                } else {
                    comma_separated(flag)
                },
                name,
            )
        };
        let allow = if flags.allow.is_empty() {
            List::items(file.allow.or(Some(List::One("read,app".into()))))
        } else {
            flags.allow
        };
        let save_folders = match file.save_folders {
            None => ["Downloads", "Desktop", "Documents"]
                .iter()
                .map(|name| home.join(name))
                .chain([std::env::temp_dir()])
                .collect(),
            list => List::items(list)
                .iter()
                .map(|path| whole(Path::new(path)))
                .collect(),
        };
        let timeout = |seconds: Option<u64>, usual| {
            Duration::from_secs(seconds.unwrap_or(usual).clamp(1, 3600))
        };
        let llm = file.llm_url.map(|url| {
            Llm::new(
                &url,
                file.llm_model,
                file.llm_key_variable,
                timeout(file.llm_timeout_seconds, 45),
            )
        });
        let log_levels = ["warn", "off", "error", "info", "debug", "trace"];
        Ok(Self {
            store,
            mail_store,
            is_apples,
            through_app: settings_file.chooses_automation()? && is_apples,
            app: App::new(is_apples, timeout(file.app_timeout_seconds, 30)),
            backup_dir: chosen(None, file.backup_dir).unwrap_or_else(|| data_dir.join("backups")),
            data_dir,
            model_dir: chosen(flags.model_dir, file.model_dir),
            demo: flags.demo,
            allow: comma_separated(&allow),
            allow_loss: file.allow_loss.unwrap_or(false),
            read_folders: folders(&flags.read_folder, file.read_folders, "the read folders")?,
            write_folders: folders(&flags.write_folder, file.write_folders, "the write folders")?,
            save_folders,
            // Under 10,000 tokens in most scripts.
            result_bytes: file.result_bytes.unwrap_or(28_000).max(1_000),
            list_limit: file
                .list_limit
                .unwrap_or(50)
                .clamp(1, crate::base::limits::PAGE),
            base64_bytes: file.base64_mb.unwrap_or(3).saturating_mul(1 << 20),
            port: file.port.unwrap_or(3741),
            log_level: settings_file.choice(
                "log level",
                &flags.log.or(file.log_level),
                &log_levels,
            )?,
            llm: llm
                .transpose()
                .map_err(|(cause, next_step)| settings_file.invalid(cause, next_step))?,
            use_gpu: settings_file.choice("device", &file.device, &["auto", "cpu"])? == "auto",
            model_idle: Duration::from_secs(file.model_idle_seconds.unwrap_or(300)),
            vector_memory: file.vector_memory_mb.unwrap_or(256).saturating_mul(1 << 20),
            pdf_timeout: timeout(file.pdf_timeout_seconds, 30),
            file: settings_file,
        })
    }
}

/// An absolute path, with `~` expanded. MCP clients start us without a shell.
pub fn whole(path: &Path) -> PathBuf {
    let path = PathBuf::from(&*shellexpand::tilde(&path.to_string_lossy()));
    std::path::absolute(&path).unwrap_or(path)
}

/// Splits at commas. `\,` is a comma inside a name.
fn comma_separated(lists: &[String]) -> Vec<String> {
    let split = |list: &String| {
        list.replace("\\,", "\0")
            .split(',')
            .map(|item| item.trim().replace('\0', ","))
            .collect::<Vec<_>>()
    };
    lists.iter().flat_map(split).collect()
}

/// An empty path would cover every folder, which is never what was meant.
fn folder_paths(names: &[String], setting: &str) -> Result<Vec<FolderPath>> {
    let paths: Vec<FolderPath> = names.iter().map(|name| FolderPath::parse(name)).collect();
    match paths.iter().any(|path| path.0.is_empty()) {
        true => Err(Error::new(
            Code::InvalidSettings,
            format!("There is an empty name in {setting}."),
            "Name a folder, or leave it out.",
        )),
        false => Ok(paths),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resolve(source: &str, flags: Flags) -> Result<(Settings, IndexSettings)> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, source).unwrap();
        let settings = Settings::resolve(Flags {
            config: Some(file.path().into()),
            ..flags
        })?;
        settings
            .file
            .index_settings()
            .map(|index_settings| (settings, index_settings))
    }

    #[test]
    fn a_file_as_editors_save_it_reads_like_a_clean_one() {
        let (settings, index_settings) = resolve(
            "\u{feff}\r\nlanguages = [\"DE\", \"English\"]\r\n\r\ndata_dir = \"~/n\"\r\n",
            Flags::default(),
        )
        .unwrap();
        assert_eq!(
            index_settings,
            resolve("languages = ['de', 'en']", Flags::default())
                .unwrap()
                .1
        );
        assert_eq!(settings.data_dir, dirs::home_dir().unwrap().join("n"));
    }

    #[test]
    fn flags_outrank_the_file() {
        let flags = Flags {
            read_folder: vec![r"A,B\, C".into()],
            ..Flags::default()
        };
        assert_eq!(
            resolve("read_folders = ['Z']", flags)
                .unwrap()
                .0
                .read_folders,
            ["A", "B, C"].map(FolderPath::parse)
        );
    }

    #[test]
    fn a_mistake_is_named() {
        for (source, word) in [
            ("\nexclude_folder = []", "line 2"),
            ("Alow-Loss = true", "Did you mean allow_loss?"),
            ("model = 'big'", "multilingual"),
            ("model = “english”", "curly"),
            ("exclude_folders = ['']", "empty"),
            ("version = 2", "Update"),
        ] {
            assert!(
                resolve(source, Flags::default())
                    .unwrap_err()
                    .to_string()
                    .contains(word),
                "{source}"
            );
        }
    }
}
