//! Replaces a note's content, its title or both, if the caller has read the note as it is now.

use std::collections::HashSet;

use itertools::Itertools;

use super::guard::DecodedNote;
use super::rewrite::Wish;
use super::{Changed, Draft, Editor, Format, content, diff};
use crate::base::error::{Code, Error, Result, some_of};
use crate::index::NoteNumber;
use crate::library::backups::Reason;
use crate::library::conceal;
use crate::note::{Block, Body, Role, Span, Style, plain};
use crate::secrets::Values;
use crate::text::case;

/// Starts the revision of a page that is not a note's last, since the reader has not seen all that an update replaces.
pub const PARTIAL: &str = "partial-";

/// How far the caller lets a rewrite go.
#[derive(Clone, Copy)]
pub struct Consent {
    pub allows_loss: bool,
    pub is_dry_run: bool,
}

#[derive(Clone, Copy)]
pub struct Rename<'a> {
    pub title: &'a str,
    pub drops_old_title: bool,
}

impl Editor<'_> {
    pub fn update(
        &self,
        note: NoteNumber,
        revision: &str,
        source: Option<(&str, Format)>,
        rename: Option<Rename>,
        consent: Consent,
    ) -> Result<Changed> {
        if let Some(rename) = rename {
            content::check_name(rename.title, "newTitle")?;
        }
        self.is_dry_run.set(consent.is_dry_run);
        let note = self.rewritable(note)?;
        if source.is_some() {
            check_read_to_the_end(revision)?;
            self.check_has_seen_all(&note)?;
        }
        self.check_is_current(revision, &note)?;

        let draft = source
            .map(|(source, format)| Draft::revising(&note.body, source, format))
            .transpose()?;
        let blocks = self.updated_blocks(&note, draft, rename)?;
        self.replace(note, blocks, consent)
    }

    pub(super) fn replace(
        &self,
        note: DecodedNote,
        blocks: Vec<Block>,
        consent: Consent,
    ) -> Result<Changed> {
        let header = note.stored.header.clone();
        if blocks == note.body.blocks {
            return self.leave_as_it_is(&note, consent);
        }
        let wish = Wish::to_change(&note, consent.allows_loss);
        let plan = self.plan(note, blocks, wish);
        let (old, new) = (&plan.note.body, Body::of(plan.blocks.clone()));
        self.check_keeps_secrets(&plan.note, &new)?;
        let diff = diff::between(&old.to_markdown(), &new.to_markdown());
        let dropped = dropped_links(old, &new);

        let changed = if consent.is_dry_run {
            let mut losses = plan.lost.all();
            losses.extend(dropped.iter().map(|url| format!("the link to {url}")));
            self.warn_of_all(&plan.remarks);
            if let Some(refusal) = plan.refusal {
                self.warn(format!(
                    "Without dryRun this is refused. {}",
                    refusal.advice()
                ));
            }
            Changed {
                losses: Some(losses),
                ..Changed::new(header, None)
            }
        } else {
            let changed = self.rewrite(plan)?;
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

    /// A rewrite could only lose something.
    fn leave_as_it_is(&self, note: &DecodedNote, consent: Consent) -> Result<Changed> {
        let back_up = || {
            self.back_up(
                &note.stored,
                &self.unchanged(&note.stored)?,
                Reason::Asked,
                None,
            )
        };
        let backup = (!consent.is_dry_run).then(back_up).transpose()?;
        Ok(Changed {
            diff: Some(String::new()),
            losses: consent.is_dry_run.then(Vec::new),
            ..Changed::new(note.stored.header.clone(), backup)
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
        rename: Option<Rename>,
    ) -> Result<Vec<Block>> {
        let new_title = rename.map(|rename| rename.title);
        // A title and content together are all of the note.
        let rename = rename.map(|rename| Rename {
            drops_old_title: rename.drops_old_title || draft.is_some(),
            ..rename
        });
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
            None => old_rest.to_vec(),
        };
        let opening = match rename {
            Some(rename) => self.renamed(
                old_opening.last(),
                rename,
                &self.concealed_in(&note.stored.header)?,
            ),
            None if opens_with_title => old_opening.to_vec(),
            None if starts_with_title(&rest, old_title) => Vec::new(),
            None => {
                self.warn("The first paragraph gives the note its title, so it was kept. newTitle replaces it.");
                old_opening.to_vec()
            }
        };
        Ok([opening, rest].concat())
    }

    /// A first line is often all that a note says, such as a code. So it stays below the new title.
    fn renamed(&self, old_line: Option<&Block>, rename: Rename, concealed: &Values) -> Vec<Block> {
        let mut opening = vec![content::title_line(rename.title)];
        let Some(mut old_line) = old_line.filter(|_| !rename.drops_old_title).cloned() else {
            return opening;
        };
        if let Block::Paragraph(line) = &mut old_line {
            let is_only_text =
                !line.style.is_list() && line.spans.iter().all(|span| span.role == Role::Text);
            if is_only_text && holds(rename.title, &concealed.covered(&plain(&line.spans))) {
                return opening;
            }
            if line.is_heading() {
                line.style = Style::Body;
            }
        }
        self.warn("The old first line was kept, below the title. dropOldTitle removes it.");
        opening.push(old_line);
        opening
    }
}

/// As whole words, in any letter case: "44710" does not hold "4471".
fn holds(title: &str, line: &str) -> bool {
    let simple = |text: &str| case::key(&text.split_whitespace().join(" "));
    let (title, line) = (simple(title), simple(line));
    title.match_indices(&line).any(|(at, _)| {
        !title[..at].ends_with(char::is_alphanumeric)
            && !title[at + line.len()..].starts_with(char::is_alphanumeric)
    })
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
