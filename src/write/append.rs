//! Adds to a note: by a script if that loses nothing, or else through the Shortcut.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::guard::DecodedNote;
use super::readback::Structure;
use super::rewrite::Wish;
use super::shortcut_append::{as_items, is_a_checklist};
use super::tagged::end_of_text;
use super::{Changed, Draft, Editor, Format, content};
use crate::app::{Ability, Pick, Proof};
use crate::base::error::{Error, Result};
use crate::index::NoteNumber;
use crate::library::{Place, no_such_id};
use crate::note::{Block, Body};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Position {
    #[default]
    End,
    Start,
}

#[derive(Clone, Copy)]
pub struct Addition<'a> {
    pub content: &'a str,
    pub format: Format,
    pub position: Position,
    pub separator: &'a str,
    pub files: &'a [String],
    pub allow_loss: bool,
}

impl Editor<'_> {
    pub fn append(&self, note: NoteNumber, addition: Addition) -> Result<Changed> {
        self.append_to(self.rewritable(note)?, addition)
    }

    /// For a note that is missing.
    pub fn create_with(&self, title: &str, place: &Place, addition: Addition) -> Result<Changed> {
        let draft = Draft::parse(addition.content, addition.format)?;
        if self.attachable(addition.files)?.is_empty() {
            return self.create(title, draft, place);
        }
        self.shortcut_with(Ability::Files, "")?;
        let made = self.create(title, draft, place)?;
        let only_files = Addition {
            content: "",
            separator: "",
            position: Position::End,
            ..addition
        };
        let stored = self.reread(&made.note).ok_or_else(no_such_id);
        let attached =
            stored.and_then(|stored| self.append_to(DecodedNote::of(stored)?, only_files));
        attached.map_err(|mut error| {
            error.cause = format!(
                "The note was made, but its files were not attached. {}",
                error.cause
            );
            error
        })
    }

    fn append_to(&self, note: DecodedNote, addition: Addition) -> Result<Changed> {
        content::check_characters(addition.separator, "separator")?;
        let draft = Draft::parse(addition.content, addition.format)?;
        let files = self.attachable(addition.files)?;
        self.warn_of_all(&draft.remarks);
        self.warn_of_masks(&Body::of(draft.blocks.clone()));
        let (old, between) = (&note.body.blocks, separator_lines(addition.separator));

        let blocks = if let Some(longer) = with_rows(old, addition)? {
            longer
        } else if addition.position == Position::Start && !draft.blocks.is_empty() {
            let (title, rest) = old.split_at(content::first_line(old).unwrap_or_default().end);
            [title, &draft.blocks, &between, rest].concat()
        } else {
            let added = [between, draft.blocks].concat();
            if let Some((proof, pick)) =
                self.better_by_shortcut(&note, &added, !files.is_empty())?
            {
                let added = self.continuing(&note.body, added, addition, &proof);
                return self.append_by_shortcut(&note, (&proof, &pick), added, &files);
            }
            [old.as_slice(), &added].concat()
        };
        if !files.is_empty() {
            return Err(Error::argument(
                "Files go only to the end of a note, and this content goes elsewhere.",
                "Add the content and the files in two calls.",
            ));
        }
        let wish = Wish::to_change(&note, addition.allow_loss);
        let mut plan = self.plan(note, blocks, wish);
        plan.appends = true;
        self.rewrite(plan)
    }

    /// The Shortcut, if it can be used and a script would do worse. Files need it.
    fn better_by_shortcut(
        &self,
        note: &DecodedNote,
        added: &[Block],
        has_files: bool,
    ) -> Result<Option<(Proof, Pick)>> {
        let header = &note.stored.header;
        let with = |ability| -> Result<(Proof, Pick)> {
            let proof = self.shortcut_with(ability, &header.account)?;
            let census = self.library.census()?;
            Ok((
                proof,
                self.pick(&census, header, &header.title, &note.body.blocks)?,
            ))
        };
        if has_files {
            with(Ability::Files).map(Some)
        } else if !note.losses.is_empty() {
            Ok(with(Ability::Append).ok())
        } else if !Structure::of(&Body::of(added.to_vec())).is_plain() {
            Ok(with(Ability::Markdown).ok())
        } else {
            Ok(None)
        }
    }

    /// New lines go on with the list that the note is, unless they are to be text.
    fn continuing(
        &self,
        old: &Body,
        mut added: Vec<Block>,
        addition: Addition,
        proof: &Proof,
    ) -> Vec<Block> {
        let makes_items = [Ability::Checklists, Ability::Items]
            .iter()
            .any(|own| proof.abilities.contains(own));
        if matches!(addition.format, Format::Text) || added.is_empty() {
            return added;
        }
        if makes_items && separator_lines(addition.separator).is_empty() && is_a_checklist(old) {
            return as_items(added);
        }
        let has_items = |blocks: &[Block]| {
            let mut lines = blocks.iter().filter_map(Block::paragraph);
            lines.any(|line| line.is_checklist_item())
        };
        if makes_items && has_items(&old.blocks) && !has_items(&added) {
            self.warn(
                "This was added as text. For a checklist item, start the line with \"- [ ] \".",
            );
        }
        let mut above = old.blocks[..end_of_text(&old.blocks)].last().cloned();
        for block in &mut added {
            content::follow_list_kind(block, above.as_ref(), false);
            above = Some(block.clone());
        }
        added
    }
}

/// The line break that ends the old text is the separator's first.
fn separator_lines(separator: &str) -> Vec<Block> {
    let rest = separator.strip_prefix('\n').unwrap_or(separator);
    rest.lines().map(content::line).collect()
}

/// The note with a longer table, if it ends in one and the addition starts with rows of no table.
fn with_rows(old: &[Block], addition: Addition) -> Result<Option<Vec<Block>>> {
    let (text, rest) = old.split_at(end_of_text(old));
    let source = content::cleaned(addition.content)?;
    let source = source.trim();
    let may_be_rows = matches!(addition.format, Format::Markdown)
        && addition.position == Position::End
        && source.starts_with('|');
    let Some((Block::Table(table), above)) = text.split_last().filter(|_| may_be_rows) else {
        return Ok(None);
    };
    if let Some(Block::Table(_)) = Draft::parse(source, Format::Markdown)?.blocks.first() {
        return Ok(None);
    }
    let width = table.rows.first().map_or(1, Vec::len);
    let with_head = format!(
        "|{}\n|{}\n{source}",
        " x |".repeat(width),
        " --- |".repeat(width)
    );
    let parsed = Draft::parse(&with_head, Format::Markdown)?.blocks;
    let Some((Block::Table(new), below)) = parsed.split_first() else {
        return Ok(None);
    };
    let mut longer = table.clone();
    longer.rows.extend_from_slice(&new.rows[1..]);
    Ok(Some([above, &[Block::Table(longer)], below, rest].concat()))
}
