//! Replaces a note's content, its title or both, if the caller has read the note as it is now.

use std::collections::HashSet;

use itertools::Itertools;

use super::guard::DecodedNote;
use super::rewrite::IN_NOTES;
use super::{Changed, Draft, Editor, Format, content, diff};
use crate::base::error::{Code, Error, Result, some_of};
use crate::index::NoteNumber;
use crate::library::backups::Reason;
use crate::library::conceal;
use crate::note::{Block, Body, Span};

/// Starts the revision of a page that is not a note's last, since the reader has not seen all that an update replaces.
pub const PARTIAL: &str = "partial-";

/// How far the caller lets a rewrite go.
#[derive(Clone, Copy)]
pub struct Consent {
    pub allows_loss: bool,
    pub is_dry_run: bool,
}

impl Editor<'_> {
    pub fn update(
        &self,
        note: NoteNumber,
        revision: &str,
        source: Option<(&str, Format)>,
        new_title: Option<&str>,
        consent: Consent,
    ) -> Result<Changed> {
        if let Some(title) = new_title {
            content::check_name(title, "newTitle")?;
        }
        let note = self.rewritable(note)?;
        if source.is_some() {
            check_read_to_the_end(revision)?;
            self.check_has_seen_all(&note)?;
        }
        self.check_is_current(revision, &note)?;

        let draft = source
            .map(|(source, format)| Draft::revising(&note.body, source, format))
            .transpose()?;
        let blocks = self.updated_blocks(&note, draft, new_title);
        self.replace(note, blocks, consent)
    }

    pub(super) fn replace(
        &self,
        note: DecodedNote,
        blocks: Vec<Block>,
        consent: Consent,
    ) -> Result<Changed> {
        let header = note.stored.header.clone();
        let is_same = blocks == note.body.blocks;
        let new = Body::of(if is_same {
            blocks
        } else {
            content::as_kept(blocks)
        });
        self.check_keeps_secrets(&note, &new)?;
        let diff = if is_same {
            String::new()
        } else {
            diff::between(&note.body.to_markdown(), &new.to_markdown())
        };
        let dropped = dropped_links(&note.body, &new);

        let changed = if consent.is_dry_run {
            let mut losses = if is_same {
                Vec::new()
            } else {
                note.losses.all()
            };
            losses.extend(dropped.iter().map(|url| format!("the link to {url}")));
            if !is_same && let Err(refusal) = self.guard(note, consent.allows_loss, IN_NOTES) {
                self.warn(format!(
                    "Without dryRun this is refused. {}",
                    refusal.advice()
                ));
            }
            Changed {
                losses: Some(losses),
                ..Changed::new(header, None)
            }
        } else if is_same {
            // A rewrite could only lose something.
            let backup =
                self.back_up_decoded(&note, &self.unchanged(&note.stored)?, Reason::Asked)?;
            Changed::new(header, Some(backup))
        } else {
            let changed = self.rewrite(
                &self.guard(note, consent.allows_loss, IN_NOTES)?,
                new.blocks,
            )?;
            if !dropped.is_empty() {
                self.warn(format!(
                    "The note no longer links to: {}.",
                    some_of(dropped)
                ));
            }
            changed
        };
        Ok(Changed {
            diff: Some(diff),
            ..changed
        })
    }

    pub(super) fn check_is_current(&self, revision: &str, note: &DecodedNote) -> Result<()> {
        let given = revision.trim().trim_start_matches(PARTIAL);
        let (mut header, mut as_read) = (note.stored.header.clone(), note.body.clone());
        conceal(&self.view, &mut header, &mut as_read);
        if !given.eq_ignore_ascii_case(&as_read.revision(&header)) {
            return Err(Error::new(
                Code::Conflict,
                "The note has changed since that revision was read, so nothing was written.",
                "Read it again with get-note, and make the change to what it says now.",
            ));
        }
        Ok(())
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
                self.warn_of_all(&draft.remarks);
                let mut blocks = draft.blocks;
                // The title's own line may be a link or a list item.
                let first = content::first_line(&blocks).unwrap_or_default().end;
                if opens_with_title && first > 0 && blocks.get(first - 1) == old_opening.last() {
                    blocks.split_off(first)
                } else {
                    content::without_title(blocks, &[old_title_line, new_title.unwrap_or("")])
                }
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
}

fn check_read_to_the_end(revision: &str) -> Result<()> {
    if revision.trim().starts_with(PARTIAL) {
        return Err(Error::argument(
            "That revision is of a part of the note, and content would replace all of it.",
            "Use edit-note, or read from the start to the last page, and use the revision there.",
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
