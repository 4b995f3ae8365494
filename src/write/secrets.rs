//! A caller that was shown a mask must not write it over the secret.

use rustc_hash::FxHashSet;

use super::Editor;
use super::guard::DecodedNote;
use crate::base::error::{Code, Error, Result};
use crate::library::Mask;
use crate::note::{Body, Header};
use crate::secrets::{MASK, Values};

impl Editor<'_> {
    pub(super) fn secrets_of(&self, note: &DecodedNote) -> Result<Values> {
        Ok(Mask::of(&self.view)?.of_note(&note.stored.header.id))
    }

    /// Those on which no answer may depend, since that would confirm a guess.
    pub(super) fn concealed_in(&self, note: &Header) -> Result<Values> {
        match self.view.conceals() {
            true => Ok(Mask::of(&self.view)?.of_note(&note.id)),
            false => Ok(Values::default()),
        }
    }

    pub(super) fn check_keeps_secrets(&self, note: &DecodedNote, new: &Body) -> Result<()> {
        let (old, new) = (note.body.searchable().text, new.searchable().text);
        let masks = |text: &str| text.to_lowercase().matches(MASK).count();
        if masks(&new) <= masks(&old) {
            return Ok(());
        }
        // If the detector has changed its mind since the mask was shown, no secret is known any more.
        let secrets = self.secrets_of(note)?;
        let (had, has) = (secrets.spans(&old).len(), secrets.spans(&new).len());
        let lines: FxHashSet<&str> = new.lines().collect();
        let only_adds = old.lines().all(|line| lines.contains(line));
        if only_adds || (had > 0 && has >= had) {
            return Ok(());
        }
        Err(Error::new(
            Code::WouldLoseContent,
            format!(
                "Nothing was changed: {MASK} is a mask, and would be stored in place of the real value."
            ),
            "Use edit-note on the text around it, and leave the mask out.",
        ))
    }

    /// A caller that cannot see all of a note cannot write all of it anew.
    pub(super) fn check_has_seen_all(&self, note: &DecodedNote) -> Result<()> {
        if self.concealed_in(&note.stored.header)?.is_empty() {
            return Ok(());
        }
        Err(Error::new(
            Code::WouldLoseContent,
            "Nothing was changed: the note has secrets, which new content would replace.",
            "Use edit-note on the text around them.",
        ))
    }

    /// A new note or line loses nothing, so the mask is only pointed out.
    pub(super) fn warn_of_masks(&self, added: &Body) {
        if added.to_text().contains(MASK) {
            self.warn(format!(
                "{MASK} was written as it stands. It is a mask, and not the value behind it."
            ));
        }
    }
}
