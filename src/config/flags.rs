//! The options that every command takes.

use std::path::PathBuf;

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
    /// Whether a second, larger model reads the notes too, for better ranking [default: true]
    #[arg(long, global = true, env = "APPLENOTES_DEEP", value_name = "BOOL", value_parser = clap::builder::BoolishValueParser::new())]
    pub deep: Option<bool>,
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
