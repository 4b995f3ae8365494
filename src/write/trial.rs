//! Tries each ability of the Shortcut on a scratch note, and reads in the store what came of it.

use std::time::{Duration, Instant};

use super::attach::file_job;
use super::compare::{is_blank, looks, words};
use super::shortcut::{INSTALL, tag_job};
use super::tagged::native_tags;
use super::{Editor, content, create, html, markdown, notes_markdown, spare};
use crate::app::{Ability, Design, Dialect, Job, Operation, Pick, Proof};
use crate::base::error::{Code, Error, Result};
use crate::library::Place;
use crate::note::{Block, Body, Header, Style};

const TAG: &str = "applenotes-trial";
const FILE: &str = "A file for the trial.";
/// With each kind of line after another, and signs that are text.
const MARKDOWN: &str = "## Heading\nOne **bold** and *slanted* [link](https://example.com/a)\nTwo \\*stars\\*\n\n\
    After an empty line\n- point\n    - inner point\n1. first\n2. second\n### Subheading\n```\ncode\n```\nLast";
/// What Markdown can make beyond that.
const SAMPLES: [(Ability, &str); 4] = [
    (
        Ability::Checklists,
        "- [x] done\n- [ ] open\n    - [ ] inner",
    ),
    (Ability::Tables, "| a | b |\n| --- | --- |\n| 1 | 2 |"),
    (Ability::Quotes, "> quoted"),
    (Ability::Dividers, "---"),
];

struct Trial<'a> {
    editor: &'a Editor<'a>,
    design: &'a Design,
    proof: Proof,
    note: Header,
    pick: Pick,
}

/// The scratch note after a trial, with only the blocks that it has gained.
struct Seen {
    header: Header,
    body: Body,
}

impl Editor<'_> {
    /// `patience` is for the first run, which asks for the user's consent.
    pub(super) fn try_abilities(&self, design: &Design, patience: Duration) -> Result<Proof> {
        self.check_not_scripted("the Shortcut")?;
        let (app, title) = (self.app()?, spare::new_title());
        // Only there can Markdown be proven, whichever account is the default.
        let mut accounts = self.view.outline.accounts.iter();
        let in_cloud = accounts.find(|own| own.kind == "icloud");
        let place = Place {
            folder: None,
            account: in_cloud.map(|own| own.name.clone()),
        };
        let folder = self
            .destination(&place)
            .or_else(|_| self.destination(&Place::default()))?;
        self.check_sharing_of_folder(&folder)?;
        let html = html::of(&spare::opening(&title));
        let made = app.create_note(&self.store().script_id(&folder.id)?, &html)?;
        let mut trial = Trial {
            editor: self,
            design,
            proof: Proof::untried(app.system_build()?, design.name.clone()),
            note: create::header_of(&folder, &made),
            pick: spare::pick(&title),
        };
        let first = Job::new(Operation::AppendText, "Consent");
        let consent = app
            .within(patience)
            .run_shortcut(&design.name, &trial.pick, &first);
        let outcome = consent.and_then(|_| trial.all());
        self.discard(&trial.note);
        outcome.map(|()| trial.proof)
    }
}

impl Trial<'_> {
    fn all(&mut self) -> Result<()> {
        let text = "Some *text*\n- as typed";
        let lines: Vec<Block> = text.lines().map(content::line).collect();
        let seen = self.after(&[Job::new(Operation::AppendText, text)]);
        if seen.is_none_or(|seen| looks(&seen.body.blocks) != looks(&lines)) {
            return Err(Error::new(
                Code::AutomationDenied,
                "The Shortcut is installed, but did not change its scratch note.",
                INSTALL,
            ));
        }
        self.record(Ability::Append, true);
        self.record(Ability::Items, self.adds_items());
        self.record(Ability::Tags, self.tags());
        self.record(Ability::Pins, self.pins());
        self.record(Ability::Files, self.attaches());
        if let Some(dialect) = self.dialect() {
            self.proof.dialect = dialect;
            self.record(Ability::Markdown, true);
            for (ability, source) in SAMPLES {
                let wanted = markdown::parse(source);
                let made = self.made_of(&wanted, dialect);
                self.record(
                    ability,
                    made.is_some_and(|made| looks(&made) == looks(&wanted)),
                );
            }
            self.record(Ability::Create, self.creates().unwrap_or(false));
        }
        Ok(())
    }

    fn record(&mut self, ability: Ability, works: bool) {
        self.proof.abilities.extend(works.then_some(ability));
    }

    fn adds_items(&self) -> bool {
        let seen = self.after(&[Job::new(Operation::Item, "item")]);
        seen.is_some_and(|seen| looks(&seen.body.blocks) == looks(&markdown::parse("- [ ] item")))
    }

    fn tags(&self) -> bool {
        let tag = [TAG.to_owned()];
        let tags_after = |operations: &[Operation]| {
            let jobs: Vec<Job> = operations
                .iter()
                .filter_map(|own| tag_job(*own, &tag))
                .collect();
            self.after(&jobs).map(|seen| native_tags(&seen.body.blocks))
        };
        tags_after(&[Operation::Tag]).is_some_and(|tags| tags == tag)
            && tags_after(&[Operation::Tag, Operation::Untag]).is_some_and(|tags| tags.is_empty())
    }

    fn pins(&self) -> bool {
        let after = |operation| {
            self.after(&[Job::new(operation, "-")])
                .map(|seen| seen.header.pinned)
        };
        after(Operation::Pin) == Some(true) && after(Operation::Unpin) == Some(false)
    }

    fn attaches(&self) -> bool {
        let path = self.editor.library.shortcut_folder().join("trial.txt");
        let seen = std::fs::write(&path, FILE)
            .ok()
            .and_then(|()| self.after(&[file_job(&path)]));
        seen.is_some_and(|seen| match &seen.body.attachments[..] {
            [only] => {
                let copy = self.editor.library.extractor().locate(&only.files);
                copy.is_some_and(|(copy, _)| {
                    std::fs::read(copy).is_ok_and(|bytes| bytes == FILE.as_bytes())
                })
            }
            _ => false,
        })
    }

    /// The first that gives back the sample, or else the first that does so but for empty lines.
    fn dialect(&self) -> Option<Dialect> {
        let mut wanted = markdown::parse(MARKDOWN);
        wanted.insert(1, dashed("dash"));
        let without_blanks = |blocks: &[Block]| {
            let filled: Vec<Block> = blocks
                .iter()
                .filter(|own| !is_blank(own))
                .cloned()
                .collect();
            looks(&filled)
        };
        let mut nearly = None;
        for (has_own_actions, parts_paragraphs) in
            itertools::iproduct!([true, false], [false, true])
        {
            let dialect = Dialect {
                has_own_actions,
                parts_paragraphs,
            };
            match self.made_of(&wanted, dialect) {
                Some(made) if looks(&made) == looks(&wanted) => return Some(dialect),
                Some(made) if without_blanks(&made) == without_blanks(&wanted) => {
                    nearly = nearly.or(Some(dialect))
                }
                _ => {}
            }
        }
        nearly
    }

    fn made_of(&self, blocks: &[Block], dialect: Dialect) -> Option<Vec<Block>> {
        let text = notes_markdown::whole(blocks, dialect);
        let seen = self.after(&[Job::new(dialect.appending(), &text)]);
        seen.map(|seen| seen.body.blocks)
    }

    fn creates(&self) -> Option<bool> {
        let editor = self.editor;
        let account = editor.default_account().ok()?;
        let mut folders = editor.view.outline.folders.iter();
        let default = folders.find(|own| own.default && own.account == account)?;
        let is_possible = self
            .design
            .operations
            .contains(&self.proof.dialect.creating());
        if !is_possible || !editor.scope().may_write(&default.path) {
            return None;
        }
        let wanted = [content::title_line(&spare::new_title()), dashed("dash")];
        let made = editor
            .create_from_markdown(&self.proof, default, &wanted)
            .ok()?;
        let note = create::header_of(default, &made);
        let is_right = |_: &Header, body: &Body| {
            looks(body.blocks.get(1..).unwrap_or_default()) == looks(&wanted[1..])
        };
        let saved = editor.saved_as(&note, editor.patient_deadline(), is_right);
        editor.discard(&note);
        Some(saved.is_ok())
    }

    /// Empties the note and runs the jobs. A last line is then appended, and once the store has
    /// that, it has all that the jobs did.
    fn after(&self, jobs: &[Job]) -> Option<Seen> {
        let editor = self.editor;
        if !jobs
            .iter()
            .all(|job| self.design.operations.contains(&job.operation))
        {
            return None;
        }
        std::thread::sleep(editor.pause());
        let (app, opening) = (editor.app().ok()?, spare::opening(&self.note.title));
        let live = app.read_notes(&[&self.note.script_id]).ok()?.pop()?.ok()?;
        app.rewrite_note(&self.note.script_id, live.modified, &html::of(&opening))
            .ok()?;
        let end = format!("End {}", fastrand::u32(..));
        editor.run_all(&self.proof, &self.pick, jobs).ok()?;
        editor
            .run(
                &self.proof,
                &self.pick,
                &Job::new(Operation::AppendText, &end),
            )
            .ok()?;

        let is_end = |block: &Block| words(block) == end;
        let deadline = editor
            .patient_deadline()
            .max(Instant::now() + app.timeout());
        let saved = editor.saved_as(&self.note, deadline, |_, body| {
            body.blocks.iter().any(is_end)
        });
        let saved = saved.ok()?;
        let mut body = saved.body().ok()?;
        body.blocks = body
            .blocks
            .into_iter()
            .skip(opening.len())
            .filter(|own| !is_end(own))
            .collect();
        Some(Seen {
            header: saved.header,
            body,
        })
    }
}

fn dashed(text: &str) -> Block {
    let mut block = content::line(text);
    if let Block::Paragraph(line) = &mut block {
        line.style = Style::Dash;
    }
    block
}
