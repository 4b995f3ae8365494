//! Replaces a note's content, its title or both, if the caller has read the note as it is now.

use std::collections::HashSet;

use itertools::Itertools;

use super::guard::DecodedNote;
use super::rewrite::IN_NOTES;
use super::{Changed, Draft, Editor, Format, content};
use crate::base::error::{Code, Error, Result, some_of};
use crate::index::NoteNumber;
use crate::note::{Block, Body, Span};

/// Starts the revision of a page that is not a note's last, since the reader has not seen all that an update replaces.
pub const PARTIAL: &str = "partial-";

impl Editor<'_> {
    pub fn update(
        &self,
        note: NoteNumber,
        revision: &str,
        source: Option<(&str, Format)>,
        new_title: Option<&str>,
        allow_loss: bool,
    ) -> Result<Changed> {
        if let Some(title) = new_title {
            content::check_name(title, "newTitle")?;
        }
        let note = self.rewritable(note)?;
        if source.is_some() {
            check_read_to_the_end(revision)?;
        }
        check_is_current(revision, &note)?;

        let draft = source
            .map(|(source, format)| Draft::revising(&note.body, source, format))
            .transpose()?;
        let new = Body::of(self.updated_blocks(&note, draft, new_title));
        let dropped = dropped_links(&note.body, &new);

        let guarded = self.guard(note, allow_loss, IN_NOTES)?;
        let changed = self.rewrite(&guarded, new.blocks)?;
        if !dropped.is_empty() {
            self.warn(format!(
                "The note no longer links to: {}.",
                some_of(dropped)
            ));
        }
        Ok(changed)
    }

    /// One title, old or new, and below it the draft or else the old content.
    fn updated_blocks(
        &self,
        note: &DecodedNote,
        draft: Option<Draft>,
        new_title: Option<&str>,
    ) -> Vec<Block> {
        let old_title = note.stored.header.title.trim();
        let first_line = content::first_line(&note.body.blocks).unwrap_or_default();
        let (old_opening, old_rest) = note.body.blocks.split_at(first_line.end);
        // A long first line is content, of which the title is only the start.
        let opens_with_title = first_line.text == old_title;

        let rest = match draft {
            Some(draft) => {
                let old_title_line = if opens_with_title { old_title } else { "" };
                self.below_title(draft, &[old_title_line, new_title.unwrap_or("")])
            }
            None if opens_with_title => old_rest.to_vec(),
            None if new_title.is_none() => return note.body.blocks.clone(),
            None => note.body.blocks.clone(),
        };
        let opening = match new_title {
            Some(title) => vec![content::title_line(title)],
            None if opens_with_title => old_opening.to_vec(),
            None if starts_with_title(&rest, old_title) => Vec::new(),
            None => {
                self.warn("The first paragraph gives the note its title, so it was kept. newTitle replaces it.");
                old_opening.to_vec()
            }
        };
        [opening, rest].concat()
    }

    /// A draft's blocks, less a first line that repeats one of the titles. The caller is told
    /// what Notes cannot keep of them.
    pub(super) fn below_title(&self, draft: Draft, titles: &[&str]) -> Vec<Block> {
        let blocks = content::without_title(draft.blocks, titles);
        self.warn_of_all(&draft.remarks);
        self.warn_of_all(&content::remarks(&blocks));
        blocks
    }
}

fn check_read_to_the_end(revision: &str) -> Result<()> {
    if revision.trim().starts_with(PARTIAL) {
        return Err(Error::argument(
            "That revision is of one page of a longer note, and content would replace all of it.",
            "Follow nextCursor to the last page, and use the revision there. To add text, use append-note.",
        ));
    }
    Ok(())
}

fn check_is_current(revision: &str, note: &DecodedNote) -> Result<()> {
    let given = revision.trim().trim_start_matches(PARTIAL);
    let current = note.body.revision(&note.stored.header);
    if !given.eq_ignore_ascii_case(&current) {
        return Err(Error::new(
            Code::Conflict,
            "The note has changed since that revision was read, so nothing was written.",
            "Read it again with get-note, and make the change to what it says now.",
        ));
    }
    Ok(())
}

/// Notes ends a title that it has cut short with an ellipsis.
fn starts_with_title(blocks: &[Block], title: &str) -> bool {
    let start = title.trim_end_matches('…');
    content::first_line(blocks).is_some_and(|line| line.text.starts_with(start))
}

fn dropped_links(old: &Body, new: &Body) -> Vec<String> {
    let kept: HashSet<&String> = new.spans().filter_map(Span::link).collect();
    let old_links = old.spans().filter_map(Span::link).unique();
    old_links
        .filter(|url| !kept.contains(url))
        .cloned()
        .collect()
}
