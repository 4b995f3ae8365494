//! The command line. Most commands are a tool, shown for a person.

mod capture;
mod commands;
mod first_run;
mod numbered;
mod printout;
mod progress;
mod question;
mod show;
mod terminal;
mod undo;
mod upkeep;

use std::io::{IsTerminal, Write};
use std::mem::ManuallyDrop;
use std::process::ExitCode;

use clap::parser::ValueSource;
use clap::{ArgMatches, CommandFactory, FromArgMatches};
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

use self::commands::{Command, CommandLine, OtherSetup};
use self::printout::{Printout, Style};
use self::terminal::Terminal;
use crate::base::error::{Error, Result};
use crate::base::files;
use crate::config::{Origin, Settings};
use crate::library::Library;
use crate::store::Host;
use crate::tools::{Assistant, Caller, ErrorReply, Toolbox};
use crate::{doctor, fixture, mcp, self_test, setup, web, write};

pub fn run() -> ExitCode {
    if let Some(library) = first_run::due() {
        return first_run::run(&library).map_or_else(
            |error| fail(error, Style::ForPeople),
            |printout| printout.print(),
        );
    }
    let matches = CommandLine::command().get_matches();
    let line = CommandLine::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let style = match line.command {
        Command::Call { .. } => Style::Json,
        // Standard output is the protocol's.
        Command::Mcp { .. } => Style::ForPeople,
        _ if line.json => Style::Json,
        _ => Style::ForPeople,
    };
    match execute(line, &matches, style) {
        Ok(printout) => printout.print(),
        Err(error) => fail(error, style),
    }
}

fn fail(error: Error, style: Style) -> ExitCode {
    let reply = ErrorReply { error };
    if let Ok(printout) = style.render(&reply, |_| Vec::new()) {
        printout.print();
    }
    let _ = std::io::stderr().write_all(show::error(&reply.error).as_bytes());
    reply.error.log_sources();
    ExitCode::FAILURE
}

fn execute(line: CommandLine, matches: &ArgMatches, style: Style) -> Result<Printout> {
    if let Command::Completions { shell } = line.command {
        return Ok(completions(shell).into());
    }
    let settings = Settings::resolve(line.flags.clone())?;
    start_log(settings.log_level);
    let toolbox = Toolbox::allowing(&settings.allow)?;
    // The system frees a large index faster than its destructors would.
    let for_upkeep = |settings| open(settings, Library::for_command).map(ManuallyDrop::new);
    let for_command = |settings| serving(settings, Library::for_command).map(ManuallyDrop::new);
    match line.command {
        Command::Tool(command) => Terminal {
            library: &*for_command(settings)?,
            style,
        }
        .run(*command),
        Command::Doctor(args) => Terminal {
            library: &*for_upkeep(settings)?,
            style,
        }
        .doctor(&args),
        Command::Add(add) => Terminal {
            library: &*for_command(settings)?,
            style,
        }
        .add(add),
        Command::New(new) => Terminal {
            library: &*for_command(settings)?,
            style,
        }
        .new_note(new),
        Command::Undo(undo) => Terminal {
            library: &*for_command(settings)?,
            style,
        }
        .undo(undo),
        Command::Call { tool, arguments } => {
            call(&*for_command(settings)?, &toolbox, &tool, &arguments)
        }
        Command::Mcp { connect: true } => {
            doctor::servers::forget(&settings, &Host::find())?;
            web::bridge::run(&settings).map(|()| Printout::default())
        }
        Command::Mcp { connect: false } => {
            mcp::serve(serving(settings, Library::for_server)?, toolbox)
                .map(|()| Printout::default())
        }
        Command::Serve { port } => {
            let port = port.unwrap_or(settings.port);
            web::serve(serving(settings, Library::for_server)?, toolbox, port)
                .map(|()| Printout::default())
        }
        Command::Setup {
            other: Some(OtherSetup::Shortcut),
            ..
        } => {
            let prompt = |step: &str| drop(writeln!(std::io::stderr(), "{step}"));
            let installed = write::install_shortcut(&*for_command(settings)?, prompt)?;
            style.render(&installed, show::shortcut)
        }
        Command::Setup { options, .. } => {
            let report = setup::run(&options, &line.flags, &settings)?;
            let status = style.render(&report, show::setup::setup)?.print();
            if style == Style::ForPeople && report.mentions_full_disk_access() {
                offer_settings_pane();
            }
            Ok(Printout::default().failed_unless(status == ExitCode::SUCCESS))
        }
        Command::Config => {
            let report = settings.described(&|flag| origin(matches, flag))?;
            style.render(&report, show::setup::config)
        }
        Command::Backups => style.render(
            &upkeep::backups(&*for_command(settings)?)?,
            show::upkeep::backups,
        ),
        Command::Log { limit } => {
            let library = for_upkeep(settings)?;
            let show = |log: &upkeep::Log| show::upkeep::log(log, || library.view().ok());
            style.render(&upkeep::log(&library, limit), show)
        }
        Command::Purge {
            all,
            backups,
            hidden_backups,
        } => {
            let library = for_upkeep(settings)?;
            let purged = upkeep::purge(&library, all, backups, hidden_backups)?;
            style.render(&purged, show::upkeep::purged)
        }
        Command::SelfTest { lock } => {
            let prompt: &dyn Fn(&str) = &|step| eprintln!("{step}");
            let report = self_test::run(&*for_command(settings)?, lock.then_some(prompt))?;
            Ok(style
                .render(&report, show::self_test)?
                .failed_unless(report.healthy))
        }
        Command::Completions { .. } => unreachable!("answered before the settings are read"),
    }
}

fn open(settings: Settings, new: fn(Settings) -> Library) -> Result<Library> {
    if settings.demo {
        settings
            .data_dir
            .ancestors()
            .take(2)
            .try_for_each(files::private_folder)?;
        fixture::install_sample(&settings.store)
            .map_err(|error| Error::io(&settings.store)(error.to_string()))?;
    }
    let library = new(settings);
    library.check_scope()?;
    Ok(library)
}

/// As `open`, for a command that shows notes.
fn serving(settings: Settings, new: fn(Settings) -> Library) -> Result<Library> {
    let library = open(settings, new)?;
    library.check_exclusions()?;
    Ok(library)
}

fn call(library: &Library, toolbox: &Toolbox, tool: &str, arguments: &str) -> Result<Printout> {
    let arguments = serde_json::from_str(arguments).map_err(|error| {
        Error::argument(
            format!("The arguments are not JSON: {error}."),
            r#"Write them as '{"query": "pricing"}'."#,
        )
    })?;
    let assistant = Assistant {
        name: "call",
        library,
        toolbox,
    };
    let reply = assistant.call(Caller::PROGRAM, tool, arguments)?;
    Ok(format!("{:#}\n", reply.to_json()?).into())
}

fn completions(shell: clap_complete::Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(
        shell,
        &mut CommandLine::command(),
        "applenotes",
        &mut script,
    );
    String::from_utf8_lossy(&script).into_owned()
}

fn origin(matches: &ArgMatches, flag: &str) -> Option<Origin> {
    match matches.value_source(flag)? {
        ValueSource::CommandLine => Some(Origin::Flag),
        ValueSource::EnvVariable => Some(Origin::Variable),
        _ => None,
    }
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
    // A first run starts several commands, and the first one's log serves them all.
    let _ = tracing_subscriber::registry()
        .with(log)
        .with(Targets::new().with_target("applenotes", level))
        .try_init();
}

/// Only to a person at a Mac's terminal.
fn offer_settings_pane() {
    if !(cfg!(target_os = "macos") && std::io::stdin().is_terminal() && console::user_attended()) {
        return;
    }
    Printout::from("Open the Full Disk Access pane now? [y/N] ".to_owned()).print();
    let answer = console::Term::stdout().read_line().unwrap_or_default();
    if answer.trim().to_lowercase().starts_with('y') {
        let _ = std::process::Command::new("/usr/bin/open")
            .arg(setup::FULL_DISK_ACCESS_PANE)
            .status();
    }
}
