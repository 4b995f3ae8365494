//! Works out what a note would be without some of our changes, and makes it so.

use super::guard::DecodedNote;
use super::merge::{self, Conflict};
use super::rewrite::{Plan, Wish};
use super::tagged::{Tagged, native_tags, without};
use super::versions::Versions;
use super::{Editor, Retagging};
use crate::base::error::{Code, Error, Result};
use crate::library::backups::{Backup, Reason};
use crate::library::history::Stage;
use crate::library::no_such_id;
use crate::note::Header;

pub struct Reverted {
    pub content: Tagged,
    pub has_heading_styles: bool,
    /// Set if the pin is to change.
    pinned: Option<bool>,
    /// Those that the backups know of.
    pub secrets: Vec<String>,
}

impl Editor<'_> {
    /// `changes` are of its text, tags or pin, newest first.
    pub(super) fn reverted(&self, note: &DecodedNote, changes: &[&Backup]) -> Result<Reverted> {
        let mut reverted = Reverted {
            content: Tagged::of(&note.body.blocks),
            has_heading_styles: note.body.has_heading_styles,
            pinned: None,
            secrets: Vec::new(),
        };
        let mut is_pinned = note.stored.header.pinned;
        for change in changes {
            // A rebuild that got no further than its spare copy left the note alone.
            if change.spare().is_some() && change.stage() == Stage::Started {
                continue;
            }
            let versions = Versions::of(self.library, change)?;
            let before = Tagged::of(&versions.before);
            let after = Tagged::of(versions.after.as_deref().unwrap_or_default());
            reverted.has_heading_styles |= versions.had_heading_styles;
            reverted.secrets.extend(versions.secrets);
            if let Some(pinned) = change.change.as_ref().and_then(|own| own.pinned) {
                is_pinned = !pinned;
                reverted.pinned = Some(is_pinned);
            }

            let current = &reverted.content;
            let mut tags = without(&current.tags, &without(&after.tags, &before.tags));
            let (blocks, lost_tags) = match change.stage() {
                _ if change.reason == Reason::Tag => (current.blocks.clone(), before.tags),
                Stage::Cleared => {
                    let (whole, _) =
                        merge::with_new_lines(&before.blocks, &after.blocks, &current.blocks);
                    (whole, before.tags)
                }
                stage => {
                    let merged = merge::reversed(
                        &before.blocks,
                        &after.blocks,
                        &current.blocks,
                        stage == Stage::Done,
                    );
                    let refusal = |Conflict| self.changed_since(&after, current, &reverted.secrets);
                    (merged.map_err(refusal)?, without(&before.tags, &after.tags))
                }
            };
            tags.extend(without(&lost_tags, &tags));
            reverted.content = Tagged { blocks, tags };
        }
        // Only the store shows a pin, and it may be behind a change that was cut short.
        let is_sure = changes.iter().all(|own| own.stage() == Stage::Done);
        reverted
            .pinned
            .take_if(|_| is_sure && is_pinned == note.stored.header.pinned);
        Ok(reverted)
    }

    pub(super) fn changed_since(&self, then: &Tagged, now: &Tagged, secrets: &[String]) -> Error {
        let difference = self.difference(&then.joined(), &now.joined(), secrets);
        Error::new(
            Code::Conflict,
            format!(
                "The note was left as it is, since to undo this would lose what was typed afterwards:\n{difference}"
            ),
            "Make the change with edit-note or in Notes.app.",
        )
    }

    /// `None` if the text is already as it should be.
    pub(super) fn plan_reversion(
        &self,
        note: &DecodedNote,
        reverted: &Reverted,
        allow_loss: bool,
    ) -> Result<Option<Plan>> {
        self.check_not_scripted("a rewrite")?;
        // The store may be behind, and the note not what it seems.
        self.unchanged(&note.stored)?;
        if reverted.content.has_text_of(&Tagged::of(&note.body.blocks)) {
            return Ok(None);
        }
        self.check_sharing_of_note(&note.stored.header)?;
        let wish = Wish::to_undo(reverted.has_heading_styles, allow_loss);
        let mut plan = self.plan(note.clone(), reverted.content.joined(), wish);
        plan.refusal.take().map_or(Ok(Some(plan)), Err)
    }

    /// For a note whose text needs no change, or has just had it.
    pub(super) fn revert_tags(&self, note: &Header, reverted: &Reverted) -> Result<Option<Backup>> {
        let stored = self.reread(note).ok_or_else(no_such_id)?;
        let left = retagging(&native_tags(&stored.body()?.blocks), reverted);
        if left.abilities().is_empty() {
            return Ok(None);
        }
        self.retag_all(vec![Ok((stored, left))])?.remove(0)
    }
}

pub fn retagging(tags: &[String], reverted: &Reverted) -> Retagging {
    Retagging {
        add: without(&reverted.content.tags, tags),
        remove: without(tags, &reverted.content.tags),
        pinned: reverted.pinned,
    }
}
