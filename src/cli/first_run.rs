//! `applenotes` alone, for a person who has set nothing up: it asks, and runs the usual commands.

use std::io::IsTerminal;

use clap::{CommandFactory, FromArgMatches};
use itertools::Itertools;

use super::commands::{Command, CommandLine};
use super::printout::{Printout, Style};
use super::question::{ask, say};
use super::show;
use crate::base::error::{Code, Error, Result};
use crate::config::Settings;
use crate::library::Library;
use crate::note::FolderPath;
use crate::setup;
use crate::text::case::same_name;

const FIRST_SEARCH: &str = "Now ask for something that you half remember, in any words:\n  applenotes search what did I decide about the holiday";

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
    say(&format!(
        "An assistant sends what it reads of your notes to its provider. Passwords and codes are masked in\n\
         search results, and a note with the tag #noai is never shown. The index is a readable copy of your\n\
         notes, in {}.\n\n",
        library.settings().data_dir.display()
    ));
    exclude_folders(library)?;
    let clients = register_clients(library)?;
    let last_step = if ask("Index your notes now?", true) {
        command(&["index"])?;
        FIRST_SEARCH
    } else {
        "When you are ready, run `applenotes index`."
    };
    let mut lines = show::setup::next_steps(&setup::after_first_run(&clients)?);
    lines.push(format!("\n{last_step}\n"));
    Ok(lines.join("\n").into())
}

fn exclude_folders(library: &Library) -> Result<()> {
    let folders = library.outline()?.folders.into_iter();
    let ordinary = folders.filter(|folder| !folder.trash && !folder.smart);
    let paths = ordinary
        .map(|folder| folder.path)
        .sorted()
        .dedup()
        .collect_vec();
    for (path, number) in paths.iter().zip(1..) {
        say(&format!(
            "{number:>3}. {}\n",
            show::one_line(&path.to_string())
        ));
    }
    let chosen = loop {
        say("Which folders should be kept out? Give their numbers or names, or Return for none: ");
        let answer = std::io::stdin().lines().next().and_then(Result::ok);
        match folders_in(&answer.unwrap_or_default(), &paths) {
            Ok(chosen) => break chosen,
            Err(unknown) => say(&format!("There is no folder {unknown:?}.\n")),
        }
    };
    if !chosen.is_empty() {
        let file = &library.settings().file;
        file.exclude(&chosen)?;
        let names = show::one_line(&chosen.iter().join(", "));
        say(&format!(
            "Kept out: {names}. That is exclude_folders in {}.\n",
            file.path.display()
        ));
    }
    say("\n");
    Ok(())
}

/// An error is the part of the answer that is no folder.
fn folders_in(answer: &str, paths: &[FolderPath]) -> Result<Vec<FolderPath>, String> {
    let numbered = |number: &str| {
        paths
            .get(number.parse::<usize>().ok()?.checked_sub(1)?)
            .cloned()
    };
    let mut chosen = Vec::new();
    for part in answer
        .split(',')
        .map(str::trim)
        .filter(|part| !part.is_empty())
    {
        let name = FolderPath::parse(part);
        let named = paths
            .iter()
            .filter(|path| path.ends_with(&name, same_name))
            .cloned();
        let by_number: Option<Vec<_>> = part.split_whitespace().map(numbered).collect();
        match by_number.unwrap_or_else(|| named.collect()) {
            none if none.is_empty() => return Err(part.to_owned()),
            found => chosen.extend(found),
        }
    }
    Ok(chosen.into_iter().unique().collect())
}

/// Returns their names.
fn register_clients(library: &Library) -> Result<Vec<String>> {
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
        .try_for_each(|client| command(&["setup", &client.name, "--allow", allowed]))?;
    if may_write {
        offer_shortcut(library);
    }
    Ok(clients.into_iter().map(|client| client.name).collect())
}

/// The rest of the first run does not depend on it.
fn offer_shortcut(library: &Library) {
    let question = "Ticking, tagging, pinning and attaching take a Shortcut. Set it up now?";
    if library.app().check().is_ok()
        && ask(question, true)
        && let Err(error) = command(&["setup", "shortcut"])
    {
        say(&show::error(&error));
    }
}

fn command(arguments: &[&str]) -> Result<()> {
    let (mut line, matches) = parse(arguments).map_err(Error::internal)?;
    if let Command::Setup { options, .. } = &mut line.command {
        options.is_first_run = true;
    }
    super::execute(line, &matches, Style::ForPeople)?.print();
    Ok(())
}

fn parse(arguments: &[&str]) -> Result<(CommandLine, clap::ArgMatches), clap::Error> {
    let matches =
        CommandLine::command().try_get_matches_from(["applenotes"].iter().chain(arguments))?;
    Ok((CommandLine::from_arg_matches(&matches)?, matches))
}
