//! Adds to a note: by a rewrite if that loses nothing, or else through the Shortcut.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::readback::Structure;
use super::rewrite::IN_NOTES;
use super::{Changed, Draft, Editor, content};
use crate::base::error::Result;
use crate::index::NoteNumber;
use crate::note::{Block, Body};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Position {
    #[default]
    End,
    Start,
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
        let note = self.rewritable(note)?;
        self.warn_of_all(&draft.remarks);
        let between = separator_lines(separator);
        let added = Body::of(draft.blocks);
        self.warn_of_masks(&added);

        let adds_structure = !Structure::of(&added).is_plain();
        let rewrite_loses_content = !note.losses.content.is_empty();
        let mut way_round = IN_NOTES.to_owned();
        let rewrite_loses_styling = !note.losses.styling.is_empty();
        let is_better = || {
            (adds_structure || rewrite_loses_styling)
                && self.takes_markdown(&note.stored.header.account)
        };
        if rewrite_loses_content || is_better() {
            match self.shortcut_obstacle(&note.stored.header, position)? {
                None => return self.append_by_shortcut(&note, between, added.blocks),
                Some(obstacle) => way_round = format!("{obstacle} {IN_NOTES}"),
            }
        }

        self.warn_of_all(&content::remarks(&added.blocks));
        let old = &note.body.blocks;
        let blocks = match position {
            Position::End => [old.as_slice(), &between, &added.blocks].concat(),
            Position::Start => {
                let title_end = content::first_line(old).unwrap_or_default().end;
                let (title, rest) = old.split_at(title_end);
                [title, &added.blocks, &between, rest].concat()
            }
        };
        let guarded = self.guard(note, allow_loss, &way_round)?;
        self.rewrite(&guarded, blocks)
    }
}

/// The line break that ends the old text is the separator's first.
fn separator_lines(separator: &str) -> Vec<Block> {
    let rest = separator.strip_prefix('\n').unwrap_or(separator);
    rest.lines().map(content::line).collect()
}
