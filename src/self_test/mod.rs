//! Runs each operation for real, on notes that it makes in a scratch folder.

mod abilities;
mod recognition;
mod saves;

use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::base::error::{Error, Result};
use crate::base::files;
use crate::doctor::{Check, Status};
use crate::library::Library;
use crate::search::Mode;
use crate::tools::read::{get_note, get_selected_notes, search_notes, show_in_notes};

use crate::tools::shared::changes::Batch;
use crate::tools::shared::filters::{FilterArgs, PlaceArgs, TargetArgs};
use crate::tools::write::{
    append_note, backup_note, create_folder, create_note, delete_folder, delete_notes, edit_note,
    move_notes, restore_note, update_note,
};
use crate::tools::{Caller, Reply, Tool};
use crate::write::{Edit, Format};

const AWKWARD: &str = "\"quotes\" \\ $(echo) `tick` <script> & -dash 🎉 שלום";
/// Notes stalls when it is sent scripts too fast.
const PAUSE: Duration = Duration::from_millis(if cfg!(test) { 0 } else { 700 });

#[derive(Serialize)]
pub struct Report {
    pub healthy: bool,
    pub checks: Vec<Check>,
    pub advice: String,
}

/// It stops at the first step that fails, since each builds on the one before.
/// With `ask_to_lock`, it tests only a lock, which takes the user's help.
pub fn run(library: &Library, ask_to_lock: Option<&dyn Fn(&str)>) -> Result<Report> {
    library.app().probe()?;
    // With a history of its own, its undo reaches no one else's changes, and no one's undo its.
    files::private_folder(&library.settings().data_dir)?;
    let backups = tempfile::tempdir_in(&library.settings().data_dir).map_err(Error::internal)?;
    let library = &library.with_backups_in(backups.path().to_owned());
    let folder = format!("applenotes self-test {:04x}", fastrand::u16(..));
    let mut run = Run {
        library,
        checks: Vec::new(),
        inner_folder: format!("{folder}/Inner"),
        folder,
    };
    let outcome = match ask_to_lock {
        Some(prompt) => run.create_folders().and_then(|()| run.check_lock(prompt)),
        None => run.all(),
    };
    let healthy = outcome.is_some();
    if ask_to_lock.is_none() {
        run.checks.push(recognition::check(library.extractor()));
    }
    let advice = match healthy && ask_to_lock.is_none() {
        true => "The test's notes are in Recently Deleted.".into(),
        false => format!(
            "Delete the folder \"{}\" in Notes.app when you have looked at it.",
            run.folder
        ),
    };
    Ok(Report {
        healthy,
        checks: run.checks,
        advice,
    })
}

struct Run<'a> {
    library: &'a Library,
    folder: String,
    inner_folder: String,
    checks: Vec<Check>,
}

impl Run<'_> {
    fn all(&mut self) -> Option<()> {
        let id = self.create()?;
        self.show(&id)?;
        self.change(&id)?;
        self.edit(&id)?;
        self.check_save("numbat")?;
        self.use_shortcut()?;
        self.move_and_delete(&id)?;
        self.step(
            "Delete the inner folder",
            &delete_folder::TOOL,
            place(&self.inner_folder),
            any,
        )?;
        self.step(
            "Delete the scratch folder",
            &delete_folder::TOOL,
            place(&self.folder),
            any,
        )?;
        Some(())
    }

    fn create_folders(&mut self) -> Option<()> {
        self.step(
            "Create folders",
            &create_folder::TOOL,
            place(&self.inner_folder),
            |reply| reply.output.created,
        )
        .map(drop)
    }

    /// Returns the new note's id.
    fn create(&mut self) -> Option<String> {
        self.create_folders()?;
        let args = create_note::Args {
            title: self.folder.clone(),
            content: AWKWARD.into(),
            format: Some(Format::Text),
            place: place(&self.folder),
        };
        let id = self
            .step("Create a note", &create_note::TOOL, args, |reply| {
                !warns_of(reply, "differs")
            })?
            .note
            .id;
        self.read("Read it back", &id, AWKWARD)?;
        Some(id)
    }

    fn show(&mut self, id: &str) -> Option<()> {
        self.step(
            "Show it",
            &show_in_notes::TOOL,
            show_in_notes::Args {
                id: id.into(),
                separately: false,
            },
            any,
        )?;
        self.step(
            "Get the selection",
            &get_selected_notes::TOOL,
            Default::default(),
            |reply| reply.output.total == 1,
        )?;
        Some(())
    }

    fn change(&mut self, id: &str) -> Option<()> {
        let appended = self.step("Append", &append_note::TOOL, addition(id, "quokka"), any)?;
        let args = search_notes::Args {
            query: "quokka".into(),
            mode: Some(Mode::Keyword),
            filters: FilterArgs {
                place: place(&self.folder),
                ..Default::default()
            },
            ..Default::default()
        };
        self.step("Search", &search_notes::TOOL, args, |reply| {
            !reply.output.results.is_empty()
        })?;
        let args = update_note::Args {
            target: TargetArgs::with_id(id),
            revision: appended.revision.unwrap_or_default(),
            content: Some("wombat".into()),
            ..Default::default()
        };
        let updated = self.step("Update", &update_note::TOOL, args, any)?;
        self.step(
            "Restore",
            &restore_note::TOOL,
            restoration(updated.backup),
            any,
        )?;
        self.read("Read the restored text", id, "quokka")?;
        self.step("Back up", &backup_note::TOOL, TargetArgs::with_id(id), any)?;
        Some(())
    }

    /// Headings are read back by their size, which only a Mac can confirm.
    fn edit(&mut self, id: &str) -> Option<()> {
        for (name, find, replace) in [
            ("Edit", "quokka", "## Animals\nquokka"),
            ("Edit again", "quokka", "numbat"),
        ] {
            let edits = vec![Edit {
                find: find.into(),
                replace: replace.into(),
            }];
            let args = edit_note::Args {
                target: TargetArgs::with_id(id),
                edits,
                ..Default::default()
            };
            self.step(name, &edit_note::TOOL, args, any)?;
            self.wait_for_save();
        }
        self.read_as(
            "Read the edited text",
            id,
            Format::Markdown,
            "## Animals\nnumbat",
        )
    }

    fn move_and_delete(&mut self, id: &str) -> Option<()> {
        let args = move_notes::Args {
            ids: vec![id.into()],
            place: place(&self.inner_folder),
        };
        self.step("Move", &move_notes::TOOL, args, |reply| {
            reply.output.failed == 0
        })?;
        let mut deleted = self.delete("Delete", id, 0)?;
        self.delete("Refuse a second delete", id, 1)?;
        let backup = deleted.results.pop().and_then(|item| item.backup);
        self.step(
            "Undo the delete",
            &restore_note::TOOL,
            restoration(backup),
            |reply| !reply.output.note.trashed,
        )?;
        self.delete("Delete again", id, 0)?;
        self.check_delete("numbat")
    }

    fn delete(&mut self, name: &str, id: &str, failures: usize) -> Option<Batch> {
        let args = delete_notes::Args {
            ids: vec![id.into()],
        };
        self.step(name, &delete_notes::TOOL, args, |reply| {
            reply.output.failed == failures
        })
    }

    fn read(&mut self, name: &str, id: &str, wanted: &str) -> Option<()> {
        self.read_as(name, id, Format::Text, wanted)
    }

    fn read_as(&mut self, name: &str, id: &str, format: Format, wanted: &str) -> Option<()> {
        let args = get_note::Args {
            target: TargetArgs::with_id(id),
            format: Some(format),
            ..Default::default()
        };
        self.step(name, &get_note::TOOL, args, |reply| {
            reply
                .output
                .one()
                .is_some_and(|note| note.portion.content.contains(wanted))
        })?;
        Some(())
    }

    fn step<Args, Output>(
        &mut self,
        name: &str,
        tool: &Tool<Args, Output>,
        args: Args,
        is_right: impl Fn(&Reply<Output>) -> bool,
    ) -> Option<Output>
    where
        Args: Serialize + DeserializeOwned + JsonSchema,
        Output: Serialize,
    {
        std::thread::sleep(PAUSE);
        let outcome = tool
            .call(
                self.library,
                Caller {
                    is_person: true,
                    ..Caller::PROGRAM
                },
                &args,
            )
            .and_then(|reply| {
                if is_right(&reply) {
                    return Ok(reply.output);
                }
                Err(Error::internal(format!(
                    "Unexpected result {}",
                    reply.to_json()?
                )))
            });
        let error = outcome.as_ref().err();
        self.checks.push(Check {
            name: name.into(),
            status: if error.is_some() {
                Status::Failed
            } else {
                Status::Ok
            },
            detail: error.map(|error| error.cause.clone()),
            fix: error.map(|error| error.next_step.clone()),
        });
        outcome.ok()
    }
}

fn any<Output>(_: &Reply<Output>) -> bool {
    true
}

fn warns_of<Output>(reply: &Reply<Output>, word: &str) -> bool {
    reply.warnings.iter().any(|warning| warning.contains(word))
}

fn place(folder: &str) -> PlaceArgs {
    PlaceArgs {
        folder: Some(folder.into()),
        account: None,
    }
}

fn addition(id: &str, content: &str) -> append_note::Args {
    append_note::Args {
        target: TargetArgs::with_id(id),
        content: content.into(),
        ..Default::default()
    }
}

fn restoration(backup: Option<String>) -> restore_note::Args {
    restore_note::Args {
        backup: backup.unwrap_or_default(),
        allow_loss: false,
    }
}
