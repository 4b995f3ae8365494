//! Appends through the Shortcut, the only way that leaves the rest of a note untouched.

use std::path::PathBuf;
use std::time::Instant;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::compare::words;
use super::guard::{DecodedNote, Losses};
use super::readback::Structure;
use super::rewrite::Wish;
use super::shortcut::not_shown;
use super::tagged::is_line_of_tags;
use super::{Changed, Editor, compare, content, script_date};
use crate::app::{Ability, Job, LiveNote, Operation, Pick, Proof};
use crate::base::error::Result;
use crate::library::backups::Reason;
use crate::library::history::Stage;
use crate::note::{Block, Body, Header, Marks, Role, Style, plain};
use crate::store::{StoredNote, Write};

/// How often the note is read afterwards, each time after a longer pause.
const LOOKS: u32 = 4;
/// Each item is a run of its own, and many runs in a row stall Notes.
const MOST_SINGLE_ITEMS: usize = 15;

/// How new blocks reach the note.
#[derive(Clone, Copy, PartialEq)]
enum Way {
    Markdown,
    Items,
    Text,
}

impl Editor<'_> {
    pub(super) fn append_by_shortcut(
        &self,
        note: &DecodedNote,
        (proof, pick): (&Proof, &Pick),
        wanted: Vec<Block>,
        files: &[PathBuf],
    ) -> Result<Changed> {
        let old = &note.stored.header;
        self.check_sharing_of_note(old)?;
        let (way, sent) = as_sent(&wanted, proof);
        // A file stands in the text under its name.
        let name =
            |file: &PathBuf| content::line(&file.file_name().unwrap_or_default().to_string_lossy());
        let names = files.iter().map(name).collect_vec();
        let expected = [note.body.blocks.as_slice(), &sent, &names].concat();
        let before = self.unchanged(&note.stored)?;
        let mut versions = self.versions(note, Some(expected.clone()))?;
        let backup = self.new_backup(old, Reason::Append, Vec::new());
        let mut backup = self.keep(backup, note, &before, &versions)?;

        let sending = || {
            self.send(proof, pick, way, &sent)?;
            self.attach(note, proof, pick, files)
                .map_err(|error| if sent.is_empty() { error } else { not_shown() })?;
            self.once_it_shows(&note.stored, &before, &sent)
                .ok_or_else(not_shown)
        };
        let after = sending().map_err(|error| self.failed(&mut backup, error))?;
        let header = Header {
            modified: script_date(after.modified),
            ..old.clone()
        };
        self.store().remember(Write::Edited {
            header: header.clone(),
            blocks: sent.clone(),
            appended: true,
        });

        let deadline = Instant::now() + self.library.settings().save_time;
        let has_grown = |_: &Header, body: &Body| body.blocks.len() >= expected.len();
        let saved = self.saved_as(&header, deadline, has_grown);
        let saved = saved.map_or_else(|last| last?.body().ok(), |saved| saved.body().ok());
        if let Some(saved) = &saved {
            versions.after = Some(without_typing(saved, &expected, note));
            if versions.save(self.library, &backup).is_ok() {
                self.conclude(&mut backup, Stage::Done);
            }
        }
        let added = saved.map(|body| Structure::of(&body).less(&Structure::of(&note.body)));
        let became = (!wanted.is_empty())
            .then(|| self.compare_structure(&Structure::of(&Body::of(wanted)), added));
        Ok(Changed {
            became: became.flatten(),
            cannot_undo: !self.could_take_back(note, expected, files),
            ..Changed::new(header, Some(backup))
        })
    }

    fn send(&self, proof: &Proof, pick: &Pick, way: Way, blocks: &[Block]) -> Result<()> {
        let lines = blocks.iter().filter_map(Block::paragraph);
        let lines = lines.map(|line| plain(&line.spans)).collect_vec();
        match way {
            _ if blocks.is_empty() => Ok(()),
            Way::Markdown => self.append_markdown(proof, pick, blocks),
            Way::Text => self.run(
                proof,
                pick,
                &Job::new(Operation::AppendText, &lines.join("\n")),
            ),
            Way::Items => {
                let jobs = lines.iter().map(|line| Job::new(Operation::Item, line));
                self.run_all(proof, pick, &jobs.collect_vec())
            }
        }
    }

    /// Only a rewrite can take something out of a note. Warns if that would be refused.
    fn could_take_back(&self, note: &DecodedNote, blocks: Vec<Block>, files: &[PathBuf]) -> bool {
        let body = Body {
            blocks,
            ..note.body.clone()
        };
        let grown = DecodedNote {
            stored: note.stored.clone(),
            losses: Losses::of(&body),
            body,
        };
        let wish = Wish::to_undo(note.body.has_heading_styles, false);
        let plan = self.plan(grown, note.body.blocks.clone(), wish);
        let could = files.is_empty() && plan.refusal.is_none();
        if !could {
            self.warn("This cannot be undone from here: only a rewrite could take it out, and that would lose more. It can be deleted in Notes.app.");
        }
        could
    }

    /// The live note, if it gains all of the lines in time.
    fn once_it_shows(
        &self,
        stored: &StoredNote,
        before: &LiveNote,
        sent: &[Block],
    ) -> Option<LiveNote> {
        let letters = |text: &str| -> String {
            text.chars()
                .filter(|letter| letter.is_alphanumeric())
                .collect()
        };
        let lines = sent.iter().filter_map(Block::paragraph);
        let lines = lines.map(|paragraph| letters(&plain(&paragraph.spans)));
        let times_added = lines.filter(|line| !line.is_empty()).counts();
        let old = letters(&before.text);
        let has_them_all = |after: &LiveNote| {
            let new = letters(&after.text);
            let has_grown = |(line, added): (&String, &usize)| {
                new.matches(line).count() >= old.matches(line).count() + added
            };
            after.modified > before.modified && times_added.iter().all(has_grown)
        };
        (0..LOOKS).find_map(|look| {
            std::thread::sleep(self.pause() * look);
            self.live(stored).ok().filter(has_them_all)
        })
    }
}

/// The saved note, without any line that the user has typed meanwhile, which an undo must leave.
fn without_typing(saved: &Body, expected: &[Block], before: &DecodedNote) -> Vec<Block> {
    let known: FxHashSet<String> = expected.iter().map(words).collect();
    let is_new_file = |block: &Block| {
        let is_new = |id: &String| before.body.attachments.iter().all(|own| own.id != *id);
        let mut spans = block.spans();
        spans.any(|span| matches!(&span.role, Role::Attachment(id) if is_new(id)))
    };
    let is_ours = |block: &&Block| known.contains(&words(block)) || is_new_file(block);
    saved.blocks.iter().filter(is_ours).cloned().collect()
}

/// The blocks that Notes will have.
fn as_sent(blocks: &[Block], proof: &Proof) -> (Way, Vec<Block>) {
    let can = |ability| proof.abilities.contains(&ability);
    let are_all = |style| {
        blocks.iter().all(|block| {
            let is_bare = |line: &crate::note::Paragraph| {
                line.style == style && line.indent == 0 && line.quote == 0
            };
            let mut spans = block.spans();
            block.paragraph().is_some_and(is_bare)
                && spans.all(|span| span.marks == Marks::default() && span.role == Role::Text)
        })
    };
    let are_few_items =
        are_all(Style::Checklist { done: false }) && blocks.len() <= MOST_SINGLE_ITEMS;
    let has_table = blocks.iter().any(|block| block.paragraph().is_none());
    if are_few_items && can(Ability::Items) && !can(Ability::Checklists) {
        (Way::Items, blocks.to_vec())
    } else if !are_all(Style::Body)
        && can(Ability::Markdown)
        && (!has_table || can(Ability::Tables))
    {
        (
            Way::Markdown,
            content::as_kept(blocks.to_vec(), &proof.abilities),
        )
    } else {
        let text = as_plain_text(blocks);
        (
            Way::Text,
            text.trim_end().lines().map(content::line).collect(),
        )
    }
}

/// With list markers, and with the addresses behind links.
fn as_plain_text(blocks: &[Block]) -> String {
    let mut body = Body::of(blocks.to_vec());
    for span in body.spans_mut() {
        if let Some(url) = span.link().filter(|url| **url != span.text) {
            span.text = format!("{} ({url})", span.text);
        }
    }
    body.to_text()
}

/// Text after a checklist is meant as more items, even if a tag or a remark stands below the list.
pub fn is_a_checklist(body: &Body) -> bool {
    let is_item = |block: &&Block| {
        block
            .paragraph()
            .is_some_and(|line| line.is_checklist_item())
    };
    let counts =
        |block: &&Block| is_item(block) || !(compare::is_blank(block) || is_line_of_tags(block));
    let lines = body.blocks.iter().filter(counts).collect_vec();
    let items = lines.iter().copied().filter(is_item).count();
    lines.last().is_some_and(is_item) || (items > 0 && 2 * items >= lines.len())
}

/// Ordinary lines become unticked items, and empty ones go.
pub fn as_items(mut blocks: Vec<Block>) -> Vec<Block> {
    blocks.retain(|block| !compare::is_blank(block));
    for block in &mut blocks {
        if let Block::Paragraph(line) = block
            && matches!(line.style, Style::Body | Style::Bullet)
            && line.quote == 0
        {
            line.style = Style::Checklist { done: false };
        }
    }
    blocks
}
