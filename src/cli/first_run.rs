//! `applenotes` alone, for a person who has set nothing up: it asks, and runs the usual commands.

use std::io::IsTerminal;

use clap::{CommandFactory, FromArgMatches};

use super::commands::CommandLine;
use super::printout::{Printout, Style};
use crate::base::error::{Code, Error, Result};
use crate::config::Settings;
use crate::library::Library;
use crate::setup;

const FIRST_SEARCH: &str = "\nNow ask for something that you half remember, in any words:\n  applenotes search what did I decide about the holiday\n";

/// The library, if this is a first run.
pub fn due() -> Option<Library> {
    let is_alone = std::env::args_os().len() == 1;
    if !(is_alone && std::io::stdin().is_terminal() && console::user_attended()) {
        return None;
    }
    // Any command gives the flags that variables set.
    let line = parse(&["status"]).ok()?.0;
    let library = Library::for_command(Settings::resolve(line.flags).ok()?);
    let is_registered = setup::survey().iter().any(|client| client.registered);
    (library.index_bytes() == 0 && !is_registered).then_some(library)
}

pub fn run(library: &Library) -> Result<Printout> {
    say("applenotes searches your Apple Notes by meaning, on this Mac.\n");
    if let Err(error) = library.store().version() {
        if error.code == Code::StoreDenied {
            super::offer_settings_pane();
        }
        return Err(error);
    }
    say("Your notes can be read.\n\n");
    register_clients()?;

    let settings = library.settings();
    say(&format!(
        "\nThe index is a readable copy of your notes, in {}.\nTo keep folders out of it, first set exclude_folders in {}.\n",
        settings.data_dir.display(),
        settings.file.path.display()
    ));
    if !ask("Index your notes now?", true) {
        return Ok("When you are ready, run `applenotes index`.\n"
            .to_owned()
            .into());
    }
    command(&["index"])?;
    Ok(FIRST_SEARCH.to_owned().into())
}

fn register_clients() -> Result<()> {
    let mut clients = setup::survey();
    if clients.is_empty() {
        say("No assistant was found. `applenotes setup` adds one later.\n");
    }
    clients.retain(|client| ask(&format!("Let {} search your notes?", client.name), true));
    let may_write = !clients.is_empty()
        && ask(
            "Let it also change notes, with a backup first and no deleting?",
            false,
        );
    let allowed = if may_write { "write" } else { "read,app" };
    clients
        .iter()
        .try_for_each(|client| command(&["setup", &client.name, "--allow", allowed]))
}

/// Return alone gives the usual answer, and the end of input is a no.
fn ask(question: &str, usual: bool) -> bool {
    say(&format!(
        "{question} {} ",
        if usual { "[Y/n]" } else { "[y/N]" }
    ));
    match std::io::stdin().lines().next() {
        Some(Ok(answer)) if answer.trim().is_empty() => usual,
        Some(Ok(answer)) => answer.trim().to_lowercase().starts_with('y'),
        _ => false,
    }
}

fn say(text: &str) {
    Printout::from(text.to_owned()).print();
}

fn command(arguments: &[&str]) -> Result<()> {
    let (line, matches) = parse(arguments).map_err(Error::internal)?;
    super::execute(line, &matches, Style::ForPeople)?.print();
    Ok(())
}

fn parse(arguments: &[&str]) -> Result<(CommandLine, clap::ArgMatches), clap::Error> {
    let matches =
        CommandLine::command().try_get_matches_from(["applenotes"].iter().chain(arguments))?;
    Ok((CommandLine::from_arg_matches(&matches)?, matches))
}
