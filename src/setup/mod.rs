//! Registers the server with an assistant, and installs its guidance.

mod clients;
mod entry;
mod guidance;

pub use clients::Client;

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde_json::{Value, json};

use self::clients::Places;
use self::entry::Entry;
use self::guidance::Form;
use crate::base::error::{Error, Result};
use crate::base::files;
use crate::config::{Flags, Settings, whole};

/// The name under which clients know the server.
const NAME: &str = "apple-notes";
pub const FULL_DISK_ACCESS_PANE: &str =
    "x-apple.systempreferences:com.apple.preference.security?Privacy_AllFiles";

#[derive(Debug, clap::Args)]
pub struct Options {
    /// Leave it out to list the clients on this machine
    #[arg(ignore_case = true)]
    client: Option<Client>,
    /// For the project in this folder only
    #[arg(long)]
    project: bool,
    /// Bridge to a running `applenotes serve`, for a client that cannot hold Full Disk Access
    #[arg(long)]
    connect: bool,
    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Take the server and its guidance out again
    #[arg(long, requires = "client")]
    remove: bool,
}

struct Edit {
    path: PathBuf,
    before: Option<String>,
    /// `None` removes the file.
    after: Option<String>,
}

pub fn run(options: &Options, flags: &Flags, settings: &Settings) -> Result<Value> {
    let Some(client) = options.client else {
        return Ok(json!({ "clients": survey() }));
    };
    let program = std::env::current_exe().map_err(Error::internal)?;
    let mut entry = Entry {
        command: program.to_string_lossy().into_owned(),
        args: arguments(flags, options.connect),
    };
    let Places { config, guidance } = client.places(options.project)?;
    let earlier = std::fs::read_to_string(&config)
        .ok()
        .and_then(|text| entry::registered(&text, client.syntax()));
    let is_ours = |earlier: &Value| {
        earlier["command"]
            .as_str()
            .is_some_and(|command| command == entry.command || command.ends_with("applenotes"))
    };
    let is_anothers = earlier.as_ref().is_some_and(|earlier| !is_ours(earlier));
    let mut warnings = Vec::new();
    if let Some(earlier) = earlier.filter(|_| !is_anothers && !options.connect && !options.remove) {
        let kept = limits_not_given(&earlier, &entry.args);
        if !kept.is_empty() {
            warnings.push(format!(
                "Kept from before: {}. To drop that, run with --remove first.",
                kept.join(" ")
            ));
        }
        entry.args.extend(kept);
    }
    let mut result =
        json!({ "client": client.name(), "command": entry.command, "args": entry.args });
    if client.is_by_hand() {
        let verb = if options.remove {
            "Take this out of"
        } else {
            "Add this to"
        };
        result["snippet"] = json!({ "where": format!("{verb} {}:", config.display()), "text": entry.snippet(client.syntax()) });
    } else {
        // Every file is read and parsed before any is written.
        let wanted = (!options.remove).then_some(&entry);
        let mut edits = vec![Edit::of(config.clone(), |text| match wanted {
            None if is_anothers => Ok(Some(text.to_owned())),
            _ => entry::edited(text, client.syntax(), wanted)
                .map(Some)
                .map_err(|why| why.about(&config)),
        })?];
        let mut copies = Vec::from_iter(edits[0].copy().filter(|_| is_anothers));
        for (path, form) in guidance {
            let edit = Edit::of(path, |text| Ok(form.edited(text, !options.remove)))?;
            copies.extend(edit.copy().filter(|_| !matches!(form, Form::Section)));
            edits.push(edit);
        }
        let replaced = |copy: &Edit| {
            format!(
                "Something else had the name {NAME}. {} keeps it.",
                copy.path.display()
            )
        };
        warnings.extend(copies.iter().map(replaced));
        let edits = copies.into_iter().chain(edits).collect_vec();
        edits
            .iter()
            .filter(|_| !options.dry_run)
            .try_for_each(Edit::apply)?;
        result["files"] = edits
            .iter()
            .map(|edit| json!({ "path": edit.path.to_string_lossy(), "change": edit.change() }))
            .collect();
        result["dryRun"] = options.dry_run.into();
    }
    if !options.remove {
        result["nextSteps"] = json!(next_steps(client, options, &entry, settings));
    }
    if options.connect
        && !(flags.allow.is_empty()
            && flags.read_folder.is_empty()
            && flags.write_folder.is_empty())
    {
        warnings.push("With --connect the permissions of `applenotes serve` apply, so give those flags to it.".into());
    }
    if !warnings.is_empty() {
        result["warnings"] = json!(warnings);
    }
    Ok(result)
}

/// The limits of an earlier entry that `given` says nothing about. Running `setup` again must not lift them.
fn limits_not_given(earlier: &Value, given: &[String]) -> Vec<String> {
    let earlier = earlier["args"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
        .collect_vec();
    let flag = |word: &str| word.split('=').next().unwrap_or_default().to_owned();
    let is_dropped = |word: &str| {
        ["--read-folder", "--write-folder", "--config"].contains(&flag(word).as_str())
            && !given.iter().any(|other| flag(other) == flag(word))
    };
    let is_value =
        |at: usize| at > 0 && is_dropped(earlier[at - 1]) && !earlier[at - 1].contains('=');
    let kept = earlier
        .iter()
        .enumerate()
        .filter(|(at, word)| is_dropped(word) || is_value(*at));
    kept.map(|(_, word)| (*word).to_owned()).collect()
}

/// The clients on this machine, and whether each has the server.
pub fn survey() -> Vec<Value> {
    let describe = |client: Client| {
        let command = |project: bool| {
            let text = std::fs::read_to_string(client.places(project).ok()?.config).ok()?;
            entry::command(&text, client.syntax())
        };
        let command = command(false).or_else(|| command(true));
        json!({ "name": client.name(), "registered": command.is_some(), "command": command })
    };
    Client::all()
        .filter(|client| client.is_installed())
        .map(describe)
        .collect()
}

/// Clients start us in any folder and with few variables, so what was given here is passed on as flags.
fn arguments(flags: &Flags, connect: bool) -> Vec<String> {
    let paths = [
        ("--store", &flags.store),
        ("--data-dir", &flags.data_dir),
        ("--config", &flags.config),
        ("--model-dir", &flags.model_dir),
    ];
    let paths = paths.into_iter().filter_map(|(flag, path)| {
        Some((flag, whole(path.as_ref()?).to_string_lossy().into_owned()))
    });
    let lists = [
        ("--allow", &flags.allow),
        ("--read-folder", &flags.read_folder),
        ("--write-folder", &flags.write_folder),
    ];
    let lists = lists
        .into_iter()
        .filter(|_| !connect)
        .flat_map(|(flag, values)| values.iter().map(move |value| (flag, value.clone())));
    let valued = paths.chain(lists).flat_map(|(flag, value)| {
        if value.starts_with('-') {
            vec![format!("{flag}={value}")]
        } else {
            vec![flag.into(), value]
        }
    });
    let switches = [
        ("mcp", true),
        ("--connect", connect),
        ("--demo", flags.demo),
    ];
    switches
        .into_iter()
        .filter(|(_, is_set)| *is_set)
        .map(|(word, _)| word.to_owned())
        .chain(valued)
        .collect_vec()
}

fn next_steps(
    client: Client,
    options: &Options,
    entry: &Entry,
    settings: &Settings,
) -> Vec<String> {
    let holder = match client {
        _ if options.connect => {
            "the terminal in which you keep `applenotes serve` running".to_owned()
        }
        Client::ClaudeDesktop => format!(
            "{} itself (a grant to Claude does not count)",
            entry.command
        ),
        Client::ClaudeCode | Client::Codex | Client::Hermes => {
            format!("the terminal or editor in which you run {}", client.title())
        }
        _ => client.title().to_owned(),
    };
    let grant = format!(
        "Give Full Disk Access to {holder}. This opens the pane: open \"{FULL_DISK_ACCESS_PANE}\""
    );
    let steps = [
        (!settings.demo).then_some(grant),
        (!settings.demo).then(|| {
            "When a note is first shown or changed, macOS asks whether that program may control Notes.".into()
        }),
        Some(format!(
            "Restart {}, and say \"index my notes\". If that fails, run `applenotes doctor`.",
            client.title()
        )),
        Some(format!(
            "The index in {} is a readable copy of your notes. To keep folders out of it, set exclude_folders in {}.",
            settings.data_dir.display(),
            settings.file.path.display()
        )),
    ];
    steps.into_iter().flatten().collect()
}

impl Edit {
    /// `change` sees the text without a byte-order mark and with plain line ends. The file keeps its own.
    fn of(path: PathBuf, change: impl FnOnce(&str) -> Result<Option<String>>) -> Result<Self> {
        let before = match std::fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            read => Some(read.map_err(Error::io(&path))?),
        };
        let text = before.as_deref().unwrap_or_default();
        let plain = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let after = match change(&plain)? {
            Some(after) if after == plain => before.clone(),
            after => after.map(|after| {
                let mark = if text.starts_with('\u{feff}') {
                    "\u{feff}"
                } else {
                    ""
                };
                format!(
                    "{mark}{}",
                    if text.contains("\r\n") {
                        after.replace('\n', "\r\n")
                    } else {
                        after
                    }
                )
            }),
        };
        Ok(Self {
            path,
            before,
            after,
        })
    }

    /// Keeps what this edit replaces, in a new file beside it.
    fn copy(&self) -> Option<Self> {
        let mut paths = (1..).map(|number| self.path.with_added_extension(format!("{number}.bak")));
        let path = paths.find(|path| path.symlink_metadata().is_err())?;
        (self.change() == "updated").then(|| Self {
            path,
            before: None,
            after: self.before.clone(),
        })
    }

    fn change(&self) -> &'static str {
        match (&self.before, &self.after) {
            (before, after) if before == after => "unchanged",
            (None, _) => "created",
            (_, None) => "removed",
            _ => "updated",
        }
    }

    fn apply(&self) -> Result<()> {
        match &self.after {
            _ if self.before == self.after => Ok(()),
            Some(text) => replace(&self.path, text).map_err(Error::io(&self.path)),
            None => files::remove(&self.path),
        }
    }
}

/// In one step, with the same permissions, and through any link: people keep these files in other places.
fn replace(path: &Path, text: &str) -> std::io::Result<()> {
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let folder = path.parent().unwrap_or(&path);
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(text.as_bytes())?;
    if let Ok(old) = path.metadata() {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.as_file().sync_all()?;
    Ok(file.persist(&path).map(drop)?)
}

#[cfg(test)]
mod tests;
