//! The notes that a person may want to clean up: empty ones, and duplicates.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Library;
use crate::base::digest;
use crate::base::error::Result;
use crate::index::{NoteNumber, Record, View};

/// A note that we cannot read may hold anything.
pub fn has_only_a_title(record: &Record) -> bool {
    is_readable(record) && record.snippet.is_empty() && record.attachments.is_empty()
}

fn is_readable(record: &Record) -> bool {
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

    /// Groups of notes with the same words, ticks and files. Letter case, spacing and styling may differ.
    pub fn duplicates(&self, view: &View) -> Result<Vec<Vec<NoteNumber>>> {
        let mut by_text = FxHashMap::<u64, Vec<NoteNumber>>::default();
        for note in view.in_stored_order() {
            let (record, text) = (view.record(note), view.text(note)?);
            if is_readable(record) && !text.trim().is_empty() {
                let words = record.with_ticks(&text, 0..text.len()).to_lowercase();
                let key = digest::of(&words.split_whitespace().collect_vec());
                by_text.entry(key).or_default().push(note);
            }
        }
        let candidates = by_text.into_values().filter(|group| group.len() > 1);
        let mut groups = candidates
            .flat_map(|group| self.split_by_files(view, group))
            .collect_vec();
        groups.retain(|group| group.len() > 1);
        groups.iter_mut().for_each(|group| group.sort_unstable());
        groups.sort_unstable();
        Ok(groups)
    }

    /// Two pictures of the same name need not be the same picture.
    fn split_by_files(&self, view: &View, group: Vec<NoteNumber>) -> Vec<Vec<NoteNumber>> {
        let keyed = group
            .into_iter()
            .filter_map(|note| Some((self.file_digests(view, note)?, note)));
        keyed.into_group_map().into_values().collect()
    }

    /// `None` if a file is not on this Mac, and so cannot be compared.
    fn file_digests(&self, view: &View, note: NoteNumber) -> Option<Vec<blake3::Hash>> {
        if view.record(note).attachments.is_empty() {
            return Some(Vec::new());
        }
        let (_, body) = self.read(view, note).ok()?;
        let mut digests = Vec::new();
        for attachment in &body.attachments {
            if let Some(url) = &attachment.url {
                digests.push(blake3::hash(url.as_bytes()));
                continue;
            }
            for paths in attachment.each_file() {
                let (path, _) = self.extractor().locate(paths)?;
                let file = std::fs::File::open(path).ok()?;
                digests.push(blake3::Hasher::new().update_reader(file).ok()?.finalize());
            }
        }
        Some(digests)
    }
}
