//! The commands and their flags.

use clap::{Parser, Subcommand};
use serde_json::{Value, json};

use crate::config::Flags;
use crate::library::Place;
use crate::setup;
use crate::tools::{
    Target, Within, doctor, export_notes, feed, find_notes, get_note, index_notes, list_folders,
    list_notes, list_topics, search_notes,
};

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

#[derive(Subcommand)]
pub enum Command {
    /// Bring the index fully up to date; downloads the model the first time
    Index(index_notes::Arguments),
    /// Search by meaning and by keyword
    Search {
        /// What to look for. Put -- before a query that starts with a dash
        #[arg(value_name = "QUERY")]
        words: Vec<String>,
        #[command(flatten)]
        options: search_notes::Arguments,
    },
    /// Find every note that contains a text exactly
    Find(find_notes::Arguments),
    /// Print a note
    Get {
        #[arg(value_name = "ID_OR_TITLE", required = true)]
        words: Vec<String>,
        #[command(flatten)]
        place: Place,
        /// The default is markdown
        #[arg(long, ignore_case = true)]
        format: Option<get_note::Format>,
    },
    /// List notes, last changed first
    List(list_notes::Arguments),
    /// List accounts and folders
    Folders(list_folders::Arguments),
    /// List tags
    Tags(Place),
    /// List the notes that are related to one
    Related {
        #[arg(value_name = "ID_OR_TITLE", required = true)]
        words: Vec<String>,
        #[command(flatten)]
        within: Within,
    },
    /// Show unlike notes that a third one connects
    Bridges(Within),
    /// Group the notes into topics
    Topics(list_topics::Arguments),
    /// List people, organisations, places and concepts, or the notes about one
    Entities {
        #[arg(value_name = "NAME")]
        words: Vec<String>,
        #[command(flatten)]
        within: Within,
    },
    /// Show a ranked stream of connections
    Feed(feed::Arguments),
    /// Gather what your notes say about a subject
    Synthesize {
        #[arg(value_name = "QUERY", required = true)]
        words: Vec<String>,
        #[command(flatten)]
        place: Place,
    },
    /// Show the library's statistics and the state of the index
    Status,
    /// Write notes out as Markdown or JSON
    Export(export_notes::Arguments),
    /// Call any allowed tool, and print its result as JSON
    Call {
        tool: String,
        #[arg(value_name = "JSON", default_value = "{}")]
        arguments: String,
    },
    /// Serve MCP over standard input and output
    Mcp {
        /// Pass everything to a running `applenotes serve`, whose permissions apply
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
    Setup(setup::Options),
    /// Check the set-up, and say how to fix what is wrong
    Doctor(doctor::Arguments),
    /// Show the settings in force, and where each came from
    Config,
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
    /// List the backups that were made before changes
    Backups,
    /// Try every way of changing notes, on notes of its own in a scratch folder
    SelfTest,
    /// Remove the index. Your notes are not touched
    Purge {
        /// Also remove the indexes of other stores in the data folder
        #[arg(long)]
        all: bool,
        /// Also remove the backups, for good
        #[arg(long)]
        backups: bool,
    },
}

impl Command {
    /// The tool that a command mirrors, and its arguments.
    pub fn as_tool_call(&self) -> (&'static str, Value) {
        match self {
            Self::Index(arguments) => ("index-notes", json!(arguments)),
            Self::Search { words, options } => ("search-notes", with(options, "query", words)),
            Self::Find(arguments) => ("find-notes", json!(arguments)),
            Self::Get {
                words,
                place,
                format,
            } => {
                let target = Target {
                    id: None,
                    title: Some(words.join(" ")),
                    place: place.clone(),
                };
                (
                    "get-note",
                    json!(get_note::Arguments {
                        target,
                        format: *format,
                        ..Default::default()
                    }),
                )
            }
            Self::List(arguments) => ("list-notes", json!(arguments)),
            Self::Folders(arguments) => ("list-folders", json!(arguments)),
            Self::Tags(place) => ("list-tags", json!(place)),
            Self::Related { words, within } => ("related-notes", with(within, "title", words)),
            Self::Bridges(within) => ("bridge-notes", json!(within)),
            Self::Topics(arguments) => ("list-topics", json!(arguments)),
            Self::Entities { words, within } if words.is_empty() => {
                ("list-entities", json!(within))
            }
            Self::Entities { words, within } => ("entity-notes", with(within, "entity", words)),
            Self::Feed(arguments) => ("feed", json!(arguments)),
            Self::Synthesize { words, place } => ("synthesize", with(place, "query", words)),
            Self::Doctor(arguments) => ("doctor", json!(arguments)),
            Self::Status => ("index-health", json!({})),
            Self::Export(arguments) => ("export-notes", json!(arguments)),
            _ => unreachable!("the others mirror no tool"),
        }
    }
}

fn with(options: &impl serde::Serialize, name: &str, words: &[String]) -> Value {
    let mut arguments = json!(options);
    arguments[name] = words.join(" ").into();
    arguments
}
