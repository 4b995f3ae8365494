//! The command line. Most commands are a tool, shown for a person.

mod commands;
mod progress;
mod show;

use std::io::{IsTerminal, Write};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use clap::parser::ValueSource;
use clap::{ArgMatches, CommandFactory, FromArgMatches};
use serde_json::{Value, json};
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

use self::commands::{Command, CommandLine};
use self::progress::Bar;
use crate::base::error::{Code, Error, Result};
use crate::base::files;
use crate::config::Settings;
use crate::doctor;
use crate::fixture;
use crate::index::Index;
use crate::library::Library;
use crate::mcp;
use crate::search::Mode;
use crate::self_test;
use crate::setup;
use crate::store::Host;
use crate::tools::{Caller, Reply, Toolbox};
use crate::web;
use crate::write::backup::Backup;

pub fn run() -> ExitCode {
    let matches = CommandLine::command().get_matches();
    let line = CommandLine::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let as_json = line.json || matches!(line.command, Command::Call { .. });
    let speaks_mcp = matches!(line.command, Command::Mcp { .. });
    match execute(line, &matches, as_json) {
        Ok((output, true)) => {
            let status = print(&output);
            if matches.subcommand_name() == Some("setup")
                && !as_json
                && output.contains(setup::FULL_DISK_ACCESS_PANE)
            {
                offer_settings_pane();
            }
            status
        }
        Ok((output, false)) => {
            print(&output);
            ExitCode::FAILURE
        }
        Err(error) => {
            if as_json && !speaks_mcp {
                print(&format!("{:#}\n", json!({ "error": error })));
            }
            let _ = std::io::stderr().write_all(show::error(&error).as_bytes());
            ExitCode::FAILURE
        }
    }
}

/// A reader that has had enough, such as `head`, is no failure.
fn print(output: &str) -> ExitCode {
    let mut stdout = std::io::stdout().lock();
    match stdout
        .write_all(output.as_bytes())
        .and_then(|()| stdout.flush())
    {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            let _ = writeln!(std::io::stderr(), "Cannot write the output: {error}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

/// The output, and whether all is well.
fn execute(
    CommandLine { flags, command, .. }: CommandLine,
    matches: &ArgMatches,
    as_json: bool,
) -> Result<(String, bool)> {
    if let Command::Completions { shell } = command {
        let mut script = Vec::new();
        clap_complete::generate(
            shell,
            &mut CommandLine::command(),
            "applenotes",
            &mut script,
        );
        return Ok((String::from_utf8_lossy(&script).into_owned(), true));
    }
    let settings = Settings::resolve(flags.clone())?;
    start_log(settings.log_level);
    let allowed = Toolbox::allowing(&settings.allow)?;
    let origin = |flag: &str| match matches.value_source(flag)? {
        ValueSource::CommandLine => Some("flag"),
        ValueSource::EnvVariable => Some("variable"),
        _ => None,
    };
    let value = match &command {
        Command::Mcp { connect: true } => {
            doctor::servers::forget(&settings, &Host::find())?;
            web::bridge::run(&settings).map(|()| Value::Null)?
        }
        Command::Config => settings.described(&origin)?,
        Command::Setup(options) => setup::run(options, &flags, &settings)?,
        _ => with_library(&command, settings, allowed)?,
    };
    let output = match &value {
        Value::Null => String::new(),
        _ if as_json => format!("{value:#}\n"),
        _ => show::result(&command, &value),
    };
    Ok((
        output,
        value["healthy"] != false || matches!(command, Command::Call { .. }),
    ))
}

/// Only our own messages: a dependency's could quote a note.
fn start_log(level: &str) {
    let log = tracing_subscriber::fmt::layer()
        .with_writer(std::io::stderr)
        .with_ansi(false)
        .without_time()
        .with_target(false)
        .log_internal_errors(false);
    let level = level.parse().unwrap_or(LevelFilter::WARN);
    tracing_subscriber::registry()
        .with(log)
        .with(Targets::new().with_target("applenotes", level))
        .init();
}

/// Only to a person at a Mac's terminal.
fn offer_settings_pane() {
    if cfg!(target_os = "macos") && std::io::stdin().is_terminal() && console::user_attended() {
        print("Open the Full Disk Access pane now? [y/N] ");
        if console::Term::stdout()
            .read_line()
            .is_ok_and(|answer| answer.trim().to_lowercase().starts_with('y'))
        {
            let _ = std::process::Command::new("/usr/bin/open")
                .arg(setup::FULL_DISK_ACCESS_PANE)
                .status();
        }
    }
}

fn with_library(command: &Command, settings: Settings, allowed: Toolbox) -> Result<Value> {
    if settings.demo {
        settings
            .data_dir
            .ancestors()
            .take(2)
            .try_for_each(files::private_folder)?;
        fixture::install_sample(&settings.store).map_err(Error::io(&settings.store))?;
    }
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let is_server = matches!(command, Command::Mcp { .. } | Command::Serve { .. });
    let library = Library::new(settings, if is_server { (cores / 2).max(1) } else { cores });
    library.check_scope()?;

    let value = match command {
        Command::Mcp { .. } => return mcp::serve(library, allowed).map(|()| Value::Null),
        Command::Serve { port } => {
            let port = port.unwrap_or(library.settings().port);
            return web::serve(library, allowed, port).map(|()| Value::Null);
        }
        Command::Purge { all, backups } => purge(&library, *all, *backups)?,
        Command::Backups => backups(&library)?,
        Command::SelfTest => self_test::run(&library)?,
        Command::Call { tool, arguments } => {
            let invalid = |error| {
                Error::argument(
                    format!("The arguments are not JSON: {error}."),
                    r#"Write them as '{"query": "pricing"}'."#,
                )
            };
            call(
                &library,
                &allowed,
                Caller::PROGRAM,
                tool,
                serde_json::from_str(arguments).map_err(invalid)?,
            )?
        }
        other => {
            let (tool, arguments) = other.as_tool_call();
            let bar = Bar::default();
            call(
                &library,
                &Toolbox::everything(),
                Caller {
                    is_person: true,
                    progress: &|progress| bar.show(progress),
                },
                tool,
                arguments,
            )?
        }
    };
    // The system frees a large index faster than its destructors would.
    std::mem::forget(library);
    Ok(value)
}

/// No server need be running, so a command does the background work that it depends on, and pays any owed erase.
fn call(
    library: &Library,
    toolbox: &Toolbox,
    caller: Caller,
    tool: &str,
    arguments: Value,
) -> Result<Value> {
    match tool {
        "search-notes" if toolbox.has(tool) => {
            prepare_search(library, arguments["mode"] != json!(Mode::Keyword))?
        }
        "related-notes" | "bridge-notes" | "list-topics" | "feed" | "synthesize"
            if toolbox.has(tool) =>
        {
            prepare_search(library, true)?
        }
        "index-health" if caller.is_person => drop(library.view()?),
        _ => {}
    }
    let reply = toolbox.call(library, caller, tool, arguments);
    // The call is done and may have changed a note, so it must not be reported as failed. The erase stays owed.
    if let Some(synced) = library
        .syncer
        .last()
        .filter(|synced| synced.failure.is_none())
        && let Err(error) = library.syncer.erase(&synced.index_settings)
    {
        tracing::warn!("Text of locked or removed notes could not be erased yet. {error}");
    }
    reply.map(Reply::into_json)
}

/// Opens the model, the vectors and the text side by side, then embeds what is new for a second at most.
fn prepare_search(library: &Library, by_meaning: bool) -> Result<()> {
    let model = library.index_settings()?.model();
    let synced = std::thread::scope(|scope| {
        scope.spawn(|| library.syncer.index.vectors(model));
        scope.spawn(|| by_meaning.then(|| library.models().get(model)));
        library.syncer.text()
    })?;
    if by_meaning && synced.failure.is_none() {
        match library.syncer.embed(
            &synced.index_settings,
            &library.models,
            library.cores,
            Instant::now() + Duration::from_millis(900),
        ) {
            Err(error) if error.code != Code::ModelUnavailable => tracing::warn!("{error}"),
            _ => {}
        }
    }
    Ok(())
}

fn backups(library: &Library) -> Result<Value> {
    let describe = |backup: &Backup| {
        json!({
            "backup": backup.id,
            "made": backup.made,
            "reason": backup.reason,
            "id": backup.note_id,
            "title": backup.title,
            "folder": backup.folder.to_string(),
            "path": backup.path(library).to_string_lossy(),
        })
    };
    Ok(json!({ "backups": Backup::all(library)?.iter().map(describe).collect::<Value>() }))
}

fn purge(library: &Library, all: bool, with_backups: bool) -> Result<Value> {
    let backups = if with_backups {
        Backup::remove_all(library)?
    } else {
        0
    };
    let indexes = Index::all(&library.settings().data_dir);
    let (going, staying): (Vec<_>, Vec<_>) = indexes
        .iter()
        .partition(|index| all || library.syncer.is_own(index));
    let bytes: u64 = going.iter().map(|index| index.bytes_on_disk()).sum();
    for index in &going {
        index.remove(&index.lock()?)?;
    }
    Ok(
        json!({ "removed": going.len(), "bytes": bytes, "otherIndexes": staying.len(), "backupsRemoved": backups }),
    )
}
