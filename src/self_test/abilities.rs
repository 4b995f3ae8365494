//! Each ability of the Shortcut that `setup shortcut` has proven, through the tools, and then its undo.

use super::{Run, addition, any, place};
use crate::app::{Abilities, Ability, ShortcutState};
use crate::doctor::Check;
use crate::tools::read::get_note;
use crate::tools::shared::filters::TargetArgs;
use crate::tools::write::{append_note, create_note, edit_note, tag_notes, undo_changes};
use crate::write::{Edit, Format};

const TAG: &str = "applenotes-trial";
/// What is appended for an ability, and what the note's Markdown then has.
const APPENDED: [(Ability, &str, &str); 7] = [
    (Ability::Items, "- [ ] milk", "- [ ] milk"),
    (Ability::Append, "just *text*", "just \\*text\\*"),
    (Ability::Checklists, "- [x] eggs\n- [ ] bread", "- [x] eggs"),
    (Ability::Markdown, "## Later", "## Later"),
    (Ability::Quotes, "> said", "> said"),
    (Ability::Dividers, "---", "\n---"),
    (
        Ability::Tables,
        "| a | b |\n| --- | --- |\n| 1 | 2 |",
        "| 1 | 2 |",
    ),
];
/// What is then edited, by clearing the note and building it again.
const EDITED: [(Ability, &str, &str, &str); 2] = [
    (
        Ability::Checklists,
        "Tick an item",
        "- [ ] bread",
        "- [x] bread",
    ),
    (Ability::Tables, "Change a cell", "| 1 | 2 |", "| 1 | 3 |"),
];

impl Run<'_> {
    pub(super) fn use_shortcut(&mut self) -> Option<()> {
        let state = self
            .library
            .app()
            .shortcut_state(&self.library.shortcut_folder());
        let Ok(ShortcutState::Proven(proof)) = state else {
            let check = Check::skipped("The Shortcut", "It has not been tried on this system.");
            self.checks
                .push(check.with_fix("Run `applenotes setup shortcut`."));
            return Some(());
        };
        for ability in Ability::ALL
            .iter()
            .filter(|own| !proof.abilities.contains(own))
        {
            self.checks.push(Check::skipped(
                &name(*ability),
                "`setup shortcut` found that it does not work.",
            ));
        }
        // A script would append to a plain note. Where the Shortcut adds no items, a table prevents that.
        let first_lines = match proof.abilities.contains(&Ability::Items) {
            true => "A line of plain words",
            false => "A line of plain words\n\n| x |\n| --- |\n| y |",
        };
        let start = jiff::Timestamp::now();
        let id = self.create_note("with the Shortcut", first_lines)?;
        self.change_content(&id, &proof.abilities)?;
        self.change_the_rest(&id, &proof.abilities)?;
        let args = undo_changes::Args {
            since: Some(start.to_string()),
            ..Default::default()
        };
        self.step("Undo all of that", &undo_changes::TOOL, args, |reply| {
            reply.output.failed == 0
        })
        .map(drop)
    }

    fn change_content(&mut self, id: &str, abilities: &Abilities) -> Option<()> {
        for (ability, content, wanted) in APPENDED.iter().filter(|own| abilities.contains(&own.0)) {
            let args = append_note::Args {
                format: (*ability == Ability::Append).then_some(Format::Text),
                ..addition(id, content)
            };
            self.step(&name(*ability), &append_note::TOOL, args, any)?;
            self.wait_for_save();
            self.read_as("Read it", id, Format::Markdown, wanted)?;
        }
        if abilities.contains(&Ability::Tags) {
            self.retag(Ability::Tags, id, |args| args.add = vec![TAG.into()])?;
        }
        for (_, name, find, replace) in EDITED.iter().filter(|own| abilities.contains(&own.0)) {
            let edit = Edit {
                find: find.to_string(),
                replace: replace.to_string(),
            };
            let args = edit_note::Args {
                target: TargetArgs::with_id(id),
                edits: vec![edit],
                ..Default::default()
            };
            self.step(name, &edit_note::TOOL, args, any)?;
            self.read_as("Read it", id, Format::Markdown, replace)?;
        }
        Some(())
    }

    fn change_the_rest(&mut self, id: &str, abilities: &Abilities) -> Option<()> {
        if abilities.contains(&Ability::Tags) {
            self.retag(Ability::Tags, id, |args| args.remove = vec![TAG.into()])?;
        }
        if abilities.contains(&Ability::Pins) {
            self.retag(Ability::Pins, id, |args| args.pinned = Some(true))?;
            self.retag(Ability::Pins, id, |args| args.pinned = Some(false))?;
        }
        if abilities.contains(&Ability::Files) {
            self.attach(id)?;
        }
        if abilities.contains(&Ability::Create) {
            let made = self.create_note("from Markdown", "## Today\nnothing")?;
            self.read_as(&name(Ability::Create), &made, Format::Markdown, "## Today")?;
        }
        Some(())
    }

    fn create_note(&mut self, what: &str, content: &str) -> Option<String> {
        let args = create_note::Args {
            title: format!("{} {what}", self.folder),
            content: content.into(),
            format: None,
            place: place(&self.folder),
        };
        let made = self.step(
            &format!("Create a note {what}"),
            &create_note::TOOL,
            args,
            any,
        );
        Some(made?.note.id)
    }

    fn retag(
        &mut self,
        ability: Ability,
        id: &str,
        set: impl FnOnce(&mut tag_notes::Args),
    ) -> Option<()> {
        let mut args = tag_notes::Args {
            ids: vec![id.into()],
            ..Default::default()
        };
        set(&mut args);
        self.step(&name(ability), &tag_notes::TOOL, args, |reply| {
            reply.output.results[0].backup.is_some()
        })
        .map(drop)
    }

    fn attach(&mut self, id: &str) -> Option<()> {
        let mut folders = self.library.settings().save_folders.iter().rev();
        let make = |folder| {
            tempfile::Builder::new()
                .suffix(".txt")
                .tempfile_in(folder)
                .ok()
        };
        let Some(file) = folders
            .find_map(make)
            .filter(|file| std::fs::write(file, "attached").is_ok())
        else {
            self.checks.push(Check::skipped(
                &name(Ability::Files),
                "No save folder can be written to.",
            ));
            return Some(());
        };
        let args = append_note::Args {
            files: vec![file.path().display().to_string()],
            ..addition(id, "")
        };
        self.step(&name(Ability::Files), &append_note::TOOL, args, any)?;
        let args = get_note::Args {
            target: TargetArgs::with_id(id),
            ..Default::default()
        };
        self.step("Read it", &get_note::TOOL, args, |reply| {
            reply
                .output
                .one()
                .is_some_and(|note| note.portion.content.contains("(attachment:"))
        })
        .map(drop)
    }
}

fn name(ability: Ability) -> String {
    format!("The Shortcut: {ability}")
}
