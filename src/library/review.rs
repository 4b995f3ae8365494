//! Notes with nothing in them.

use super::Library;
use crate::index::{Record, View};

/// A note that we cannot read may hold anything.
pub fn has_only_a_title(record: &Record) -> bool {
    is_readable(record) && record.snippet.is_empty() && record.attachments.is_empty()
}

pub(super) fn is_readable(record: &Record) -> bool {
    !record.header.locked && record.problem.is_none()
}

impl Library {
    /// It holds no sign at all. A title alone may be a meter reading or a code, so the body decides.
    pub fn is_empty(&self, view: &View, record: &Record) -> bool {
        // Notes calls a blank note "New Note", in the user's language.
        const MOST_TITLE_WORDS: u32 = 4;
        let body = || self.read(view, view.number_of(&record.header.id)?).ok();
        has_only_a_title(record)
            && record.title_words <= MOST_TITLE_WORDS
            && body().is_some_and(|(_, body)| {
                body.unknown_objects == 0 && body.to_text().trim().is_empty()
            })
    }
}
