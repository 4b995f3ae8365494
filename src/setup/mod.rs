//! Registers the server with an assistant, and installs its guidance.

mod arguments;
mod clients;
mod edit;
mod entry;
mod guidance;
mod program;
mod report;
mod steps;

pub use report::{InstalledClient, Method, Registration, Report};
pub use steps::after_first_run;

use std::path::Path;

use itertools::Itertools;

use self::clients::{Client, Places};
use self::edit::Edit;
use self::entry::{Entry, Registered};
use self::guidance::Form;
use self::program::Program;
use self::report::{ChangedFile, Snippet};
use crate::base::error::Result;
use crate::config::{Flags, Settings};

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
    /// The first run gives the next steps itself, once for all its clients.
    #[arg(skip)]
    pub is_first_run: bool,
}

pub fn run(options: &Options, flags: &Flags, settings: &Settings) -> Result<Report> {
    let Some(client) = options.client else {
        return Ok(Report::Survey { clients: survey() });
    };
    let program = Program::find()?;
    let mut job = Job {
        client,
        options,
        entry: Entry {
            command: program.command(),
            args: arguments::of(flags, options.connect),
        },
        warnings: Vec::new(),
    };
    let places = client.places(options.project)?;

    // First, so that no entry names a file that is not there.
    if !options.dry_run && !options.remove {
        program.make_lasting()?;
    }

    let earlier = registered(client, &places.config);
    let is_name_taken = earlier
        .as_ref()
        .is_some_and(|earlier| !job.is_ours(earlier));
    if let Some(earlier) = earlier.filter(|_| !is_name_taken) {
        job.keep_permissions(&earlier);
    }
    let method = if client.is_by_hand() {
        job.snippet(&places.config)
    } else {
        job.edit_files(places, is_name_taken)?
    };
    let next_steps = if options.remove || options.is_first_run {
        Vec::new()
    } else {
        let connects = job
            .entry
            .args
            .iter()
            .any(|argument| argument == "--connect");
        steps::after_setup(client, connects, &program, settings)
    };
    Ok(Report::Registration(Registration {
        client: client.name(),
        command: job.entry.command,
        args: job.entry.args,
        method,
        next_steps,
        warnings: job.warnings,
    }))
}

/// The clients on this machine, and whether each has the server.
pub fn survey() -> Vec<InstalledClient> {
    let describe = |client: Client| {
        let command_in = |project: bool| {
            let config = client.places(project).ok()?.config;
            registered(client, &config)?.command
        };
        let command = command_in(false).or_else(|| command_in(true));
        InstalledClient {
            name: client.name(),
            registered: command.is_some(),
            command,
        }
    };
    let installed = Client::all().filter(|client| client.is_installed());
    installed.map(describe).collect()
}

fn registered(client: Client, config: &Path) -> Option<Registered> {
    let text = std::fs::read_to_string(config).ok()?;
    entry::registered(&text, client.syntax())
}

/// Adding the server to one client, or taking it out.
struct Job<'a> {
    client: Client,
    options: &'a Options,
    entry: Entry,
    warnings: Vec<String>,
}

impl Job<'_> {
    fn is_ours(&self, earlier: &Registered) -> bool {
        let command = earlier.command.as_deref();
        command
            .is_some_and(|command| command == self.entry.command || command.ends_with("applenotes"))
    }

    fn keep_permissions(&mut self, earlier: &Registered) {
        if self.options.remove {
            return;
        }
        let kept = arguments::permissions_not_given(&earlier.args, &self.entry.args);
        if !kept.is_empty() {
            self.warnings.push(format!(
                "Kept from before: {}. To drop that, run with --remove first.",
                kept.join(" ")
            ));
        }
        self.entry.args.extend(kept);
    }

    fn snippet(&self, config: &Path) -> Method {
        let verb = if self.options.remove {
            "Take this out of"
        } else {
            "Add this to"
        };
        let snippet = Snippet {
            instruction: format!("{verb} {}:", config.display()),
            text: self.entry.snippet(self.client.syntax()),
        };
        Method::ByHand { snippet }
    }

    /// Every file is read and parsed before any is written.
    fn edit_files(&mut self, places: Places, is_name_taken: bool) -> Result<Method> {
        let config = self.config_edit(&places.config, is_name_taken)?;
        let mut backups = Vec::new();
        if is_name_taken {
            backups.extend(config.backup());
        }
        let mut edits = vec![config];
        for (path, form) in places.guidance {
            let edit = Edit::of(path, |text| Ok(form.edited(text, !self.options.remove)))?;
            // A section replaces only our own text.
            if !matches!(form, Form::Section) {
                backups.extend(edit.backup());
            }
            edits.push(edit);
        }
        for backup in &backups {
            self.warnings.push(format!(
                "Something else had the name {NAME}. {} keeps it.",
                backup.path.display()
            ));
        }

        let edits = backups.into_iter().chain(edits).collect_vec();
        if !self.options.dry_run {
            edits.iter().try_for_each(Edit::apply)?;
        }
        let files = edits.iter().map(|edit| ChangedFile {
            path: edit.path.to_string_lossy().into_owned(),
            change: edit.change(),
        });
        Ok(Method::Edited {
            files: files.collect(),
            dry_run: self.options.dry_run,
        })
    }

    fn config_edit(&self, config: &Path, is_name_taken: bool) -> Result<Edit> {
        Edit::of(config.to_owned(), |text| {
            // Another program's entry is not ours to remove.
            if self.options.remove && is_name_taken {
                return Ok(Some(text.to_owned()));
            }
            let wanted = (!self.options.remove).then_some(&self.entry);
            let edited = entry::edited(text, self.client.syntax(), wanted);
            edited.map(Some).map_err(|why| why.about(config))
        })
    }
}

#[cfg(test)]
mod tests;
