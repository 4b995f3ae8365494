//! The commands and their flags.

use clap::{Parser, Subcommand};

use super::{capture, undo};
use crate::config::Flags;
use crate::setup;
use crate::tools::admin::{doctor, index_notes};
use crate::tools::discover::{PlaceAndLimit, feed, list_topics};
use crate::tools::read::{find_notes, get_note, list_folders, list_notes, search_notes};
use crate::tools::shared::also::AlsoArgs;
use crate::tools::shared::filters::{FilterArgs, PlaceArgs};
use crate::tools::shared::one_of;
use crate::tools::shared::page::PageArgs;
use crate::tools::write::export_notes;

/// Search your Apple Notes by meaning, from an assistant or a terminal
#[derive(Parser)]
#[command(
    name = "applenotes",
    version,
    after_help = "Try it on the sample library:\n  applenotes --demo index\n  applenotes --demo search why am I exhausted all the time"
)]
pub struct CommandLine {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub flags: Flags,
    /// Print one JSON value
    #[arg(long, global = true)]
    pub json: bool,
}

// The commands that mirror a tool.
#[derive(Subcommand)]
pub enum ToolCommand {
    /// Bring the index fully up to date; downloads the model the first time
    Index(index_notes::Args),
    /// Search by meaning and by keyword
    Search {
        /// What to look for. Put -- before a query that starts with a dash
        #[arg(value_name = "QUERY")]
        words: Vec<String>,
        #[command(flatten)]
        options: search_notes::Args,
        /// Skip the second look at the best hits
        #[arg(long)]
        fast: bool,
    },
    /// Find every note that contains a text exactly
    Find(find_notes::Args),
    /// Print a note, or that of a row of the last list
    Get {
        #[arg(value_name = "ID_OR_TITLE", required = true)]
        words: Vec<String>,
        #[command(flatten)]
        place: PlaceArgs,
        /// The default is markdown
        #[arg(long, ignore_case = true, value_parser = one_of::<get_note::Format>())]
        format: Option<get_note::Format>,
        /// Print only the passages that answer this
        #[arg(long, short)]
        query: Option<String>,
    },
    /// Show a note in Notes.app, or that of a row of the last list
    Open {
        #[arg(value_name = "ID_OR_TITLE", required = true)]
        words: Vec<String>,
    },
    /// List what is still to do, by note
    Todos {
        /// Only those about this
        #[arg(value_name = "QUERY")]
        words: Vec<String>,
        #[command(flatten)]
        filters: FilterArgs,
        /// Ticked items too
        #[arg(long)]
        all: bool,
        #[command(flatten)]
        page: PageArgs,
    },
    /// List notes, last changed first
    List(list_notes::Args),
    /// List accounts and folders
    Folders(list_folders::Args),
    /// List tags
    Tags(PlaceArgs),
    /// List the notes that are related to one
    Related {
        #[arg(value_name = "ID_OR_TITLE", required = true)]
        words: Vec<String>,
        #[command(flatten)]
        within: PlaceAndLimit,
    },
    /// Show unlike notes that a third one connects
    Bridges(PlaceAndLimit),
    /// Group the notes into topics
    Topics(list_topics::Args),
    /// List people, organisations, places and concepts, or the notes about one
    Entities {
        #[arg(value_name = "NAME")]
        words: Vec<String>,
        #[command(flatten)]
        within: PlaceAndLimit,
    },
    /// Show a ranked stream of connections
    Feed(feed::Args),
    /// Gather what your notes say about a subject
    Synthesize {
        #[arg(value_name = "QUERY", required = true)]
        words: Vec<String>,
        #[command(flatten)]
        also: AlsoArgs,
        #[command(flatten)]
        place: PlaceArgs,
    },
    /// Show the library's statistics and the state of the index
    Status,
    /// Write notes out as Markdown, web pages or JSON
    Export(export_notes::Args),
}

#[derive(Subcommand)]
pub enum Command {
    #[command(flatten)]
    Tool(Box<ToolCommand>),
    /// Add a line to a note
    Add(capture::Add),
    /// Make a note, with any text from standard input
    New(capture::New),
    /// Undo the latest changes, after showing them
    Undo(undo::Undo),
    /// Call any allowed tool, and print its result as JSON
    Call {
        tool: String,
        #[arg(value_name = "JSON", default_value = "{}")]
        arguments: String,
    },
    /// Serve MCP over standard input and output
    Mcp {
        /// Pass everything to a running `applenotes serve`, whose permissions these flags can only narrow
        #[arg(long)]
        connect: bool,
    },
    /// Serve the web app and MCP over HTTP, on this machine only
    Serve {
        /// 0 picks a free one [default: 3741]
        #[arg(long)]
        port: Option<u16>,
    },
    /// Register with an assistant, and install its guidance
    #[command(args_conflicts_with_subcommands = true, disable_help_subcommand = true)]
    Setup {
        #[command(flatten)]
        options: setup::Options,
        #[command(subcommand)]
        other: Option<OtherSetup>,
    },
    /// Check the set-up, and say how to fix what is wrong
    Doctor(doctor::Args),
    /// Show the settings in force, and where each came from
    Config,
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
    /// List the backups that were made before changes
    Backups,
    /// Show which client was given which notes, and each change
    Log {
        /// How many of the latest calls
        #[arg(long, short = 'n', default_value_t = 50)]
        limit: usize,
    },
    /// Try every way of changing notes, on notes of its own in a scratch folder
    SelfTest {
        /// Instead, ask you to lock a scratch note, and check that its text leaves the index
        #[arg(long)]
        lock: bool,
    },
    /// Remove the index and the log. Your notes are not touched
    Purge {
        /// Also remove the indexes of other stores in the data folder
        #[arg(long)]
        all: bool,
        /// Also remove the backups, for good
        #[arg(long)]
        backups: bool,
        /// Also remove the backups of notes that are now left out, for good
        #[arg(long)]
        hidden_backups: bool,
    },
}

#[derive(Subcommand)]
pub enum OtherSetup {
    /// Install the Shortcut that ticks, tags, pins and attaches, and try what it can do
    Shortcut,
}
