//! Changes a note's body. A script can only replace all of it, so the guard goes first.

use std::collections::HashSet;
use std::time::Duration;

use itertools::Itertools;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::backup::{Backup, Reason};
use super::create::Readback;
use super::guard::Losses;
use super::{Draft, Editor, Format, content, html};
use crate::app::{Failure, LiveNote, REWRITE_NOTE};
use crate::base::error::{Code, Error, Result, some_of};
use crate::index::NoteNumber;
use crate::note::{Block, Body, Header, Role};
use crate::store::{StoredNote, Write};

/// Starts the revision of a page that is not a note's last, since the reader has not seen all that an update replaces.
pub const PARTIAL: &str = "partial-";
const IN_NOTES: &str =
    "Make the change in Notes.app (show-in-notes opens it), or put the text in a new note.";

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Position {
    #[default]
    End,
    Start,
}

pub struct Changed {
    pub note: Header,
    pub backup: Option<Backup>,
}

impl Editor<'_> {
    pub fn append(
        &self,
        note: NoteNumber,
        draft: Draft,
        position: Position,
        separator: &str,
        allow_loss: bool,
    ) -> Result<Changed> {
        content::check_characters(separator, "separator")?;
        let (stored, body) = self.rewritable(note)?;
        draft.remarks.iter().for_each(|remark| self.warn(*remark));
        // The line break that ends the old text is the separator's first.
        let between = separator
            .strip_prefix('\n')
            .unwrap_or(separator)
            .lines()
            .map(content::line)
            .collect_vec();
        let has_items = Body {
            blocks: draft.blocks.clone(),
            ..Body::default()
        }
        .checklist()
        .next()
        .is_some();
        let mut way_round = IN_NOTES.to_owned();
        if has_items || !Losses::of(&body).content.is_empty() {
            match self.shortcut_obstacle(&stored.header, position)? {
                None => return self.append_by_shortcut(&stored, &body, between, draft.blocks),
                Some(obstacle) => way_round = format!("{obstacle} {IN_NOTES}"),
            }
        }
        let remarks = content::remarks(&draft.blocks);
        let mut blocks = body.blocks.clone();
        match position {
            Position::End => blocks.extend(between.into_iter().chain(draft.blocks)),
            Position::Start => {
                let below_title = content::first_line(&blocks).map_or(0, |(at, _)| at + 1);
                blocks.splice(
                    below_title..below_title,
                    draft.blocks.into_iter().chain(between),
                );
            }
        }
        remarks.into_iter().for_each(|remark| self.warn(remark));
        self.rewrite(&stored, &body, blocks, allow_loss, &way_round)
    }

    pub fn update(
        &self,
        note: NoteNumber,
        revision: &str,
        source: Option<(&str, Format)>,
        new_title: Option<&str>,
        allow_loss: bool,
    ) -> Result<Changed> {
        new_title.map_or(Ok(()), |title| content::check_name(title, "newTitle"))?;
        let (stored, body) = self.rewritable(note)?;
        if source.is_some() && revision.trim().starts_with(PARTIAL) {
            return Err(Error::argument(
                "That revision is of one page of a longer note, and content would replace all of it.",
                "Follow nextCursor to the last page, and use the revision there. To add text, use append-note.",
            ));
        }
        if !revision
            .trim()
            .trim_start_matches(PARTIAL)
            .eq_ignore_ascii_case(&body.revision(&stored.header))
        {
            return Err(Error::new(
                Code::Conflict,
                "The note has changed since that revision was read, so nothing was written.",
                "Read it again with get-note, and make the change to what it says now.",
            ));
        }
        let draft = source
            .map(|(source, format)| Draft::revising(&body, source, format))
            .transpose()?;
        let title = stored.header.title.trim();
        let (first_end, first) =
            content::first_line(&body.blocks).map_or((0, String::new()), |(at, it)| (at + 1, it));
        // A long first line is content, of which the title is only the start.
        let is_title = first == title;
        let (mut head, old_rest) = body.blocks.split_at(if is_title { first_end } else { 0 });
        let mut rest = old_rest.to_vec();
        if let Some(draft) = draft {
            rest = content::without_title(
                draft.blocks,
                &[if is_title { title } else { "" }, new_title.unwrap_or("")],
            );
            draft
                .remarks
                .into_iter()
                .chain(content::remarks(&rest))
                .for_each(|remark| self.warn(remark));
            let repeats_it =
                |(_, line): (usize, String)| line.starts_with(title.trim_end_matches('…'));
            if !is_title
                && new_title.is_none()
                && !content::first_line(&rest).is_some_and(repeats_it)
            {
                head = &body.blocks[..first_end];
                self.warn("The first paragraph gives the note its title, so it was kept. newTitle replaces it.");
            }
        }
        let head =
            new_title.map_or_else(|| head.to_vec(), |title| vec![content::title_line(title)]);
        let new = Body {
            blocks: [head, rest].concat(),
            ..Body::default()
        };
        let kept: HashSet<&String> = link_targets(&new).collect();
        let dropped = link_targets(&body)
            .filter(|target| !kept.contains(target))
            .unique()
            .collect_vec();
        let changed = self.rewrite(&stored, &body, new.blocks, allow_loss, IN_NOTES)?;
        if !dropped.is_empty() {
            self.warn(format!(
                "The note no longer links to: {}.",
                some_of(dropped)
            ));
        }
        Ok(changed)
    }

    pub(super) fn rewritable(&self, note: NoteNumber) -> Result<(StoredNote, Body)> {
        self.check_not_scripted("a rewrite")?;
        let stored = self.writable(note)?;
        stored.body().map(|body| (stored, body))
    }

    pub(super) fn rewrite(
        &self,
        stored: &StoredNote,
        body: &Body,
        blocks: Vec<Block>,
        allow_loss: bool,
        way_round: &str,
    ) -> Result<Changed> {
        let losses = Losses::of(body);
        losses.check(allow_loss, self.library.settings().allow_loss, way_round)?;
        let backup = self.back_up(stored, &self.unchanged(stored)?, Reason::Rewrite)?;
        let blocks = content::as_kept(blocks);
        let request = json!({ "id": stored.header.script_id, "modified": stored.header.modified.as_second(), "html": html::of(&blocks) });
        let written: Readback = self
            .app()?
            .change(REWRITE_NOTE, &request)
            .map_err(|error| backup.named_in(error))?;
        self.verify(&blocks, &written);
        if !losses.content.is_empty() {
            self.warn(format!(
                "The note has lost its {}. The backup keeps a copy.",
                losses.content.join("; ")
            ));
        }
        if !losses.styling.is_empty() {
            self.warn(format!(
                "The note has lost the styling of its {}.",
                losses.styling.join(", ")
            ));
        }
        let title = content::first_line(&blocks).unwrap_or_default().1;
        let note = Header {
            title,
            modified: written.modified(),
            ..stored.header.clone()
        };
        self.store().remember(Write::Edited {
            header: note.clone(),
            blocks,
            appended: false,
        });
        Ok(Changed {
            note,
            backup: Some(backup),
        })
    }

    /// The live note, if it is the one whose body was judged.
    pub(super) fn unchanged(&self, stored: &StoredNote) -> Result<LiveNote> {
        // Dates are whole seconds, so two versions within one second could not be told apart.
        if Timestamp::now().as_second() == stored.header.modified.as_second() {
            std::thread::sleep(Duration::from_millis(
                1001 - Timestamp::now().subsec_millisecond() as u64,
            ));
        }
        let live = self.live(stored)?;
        (live.modified == stored.header.modified.as_second())
            .then_some(live)
            .ok_or_else(|| Failure::Changed.of_read())
    }
}

fn link_targets(body: &Body) -> impl Iterator<Item = &String> {
    body.spans().filter_map(|span| {
        if let Role::Link(url) = &span.role {
            Some(url)
        } else {
            None
        }
    })
}

impl Backup {
    pub(super) fn named_in(&self, mut error: Error) -> Error {
        if error.code == Code::OutcomeUnknown {
            error.next_step += &format!(" The backup {} has the note as it was.", self.id);
        }
        error
    }
}
