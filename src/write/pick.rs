//! Tells the Shortcut which note is meant. It can only search, by name and by words, and loosely.

use itertools::Itertools;

use super::{Editor, content};
use crate::app::Pick;
use crate::base::error::{Code, Error, Result};
use crate::note::{Block, Header, Role};
use crate::secrets::Values;
use crate::sync::Census;

/// Shorter phrases are not known to work, so one is used only where a name is not enough.
const SURE_PHRASE: usize = 12;
const MOST_WORDS: usize = 8;
const MOST_CANDIDATES: usize = 200;

impl Editor<'_> {
    /// For `note`, once it has this name and at least these blocks.
    pub(super) fn pick(
        &self,
        census: &Census,
        note: &Header,
        name: &str,
        blocks: &[Block],
    ) -> Result<Pick> {
        self.check_may_search(census)?;
        if name.trim().is_empty() {
            return Err(cannot_pick("The Shortcut needs a note with a title."));
        }
        let rivals = census.titled(|title| could_match(name, title));
        let others = rivals
            .into_iter()
            .filter(|rival| rival.is_none_or(|rival| rival.script_id != note.script_id));
        let texts = others.map(|rival| self.text_of_rival(rival?)).collect_vec();
        let is_in_no_other = |phrase: &String| {
            let lacks_it = |text: &Option<String>| {
                text.as_ref().is_some_and(|text| !could_match(phrase, text))
            };
            texts.iter().all(lacks_it)
        };
        let phrase = match phrases(blocks, &self.concealed_in(note)?)
            .into_iter()
            .find(is_in_no_other)
        {
            phrase if texts.is_empty() => phrase.filter(|own| own.len() >= SURE_PHRASE),
            Some(phrase) => Some(phrase),
            None => {
                return Err(cannot_pick(
                    "The Shortcut cannot tell this note from another whose title has the same words.",
                ));
            }
        };
        Ok(Pick {
            name: name.to_owned(),
            phrase,
        })
    }

    /// The Shortcut searches all notes, so a refusal would tell an assistant of a hidden one.
    fn check_may_search(&self, census: &Census) -> Result<()> {
        if self.is_person || (self.scope().is_whole() && !census.hides_notes()) {
            return Ok(());
        }
        Err(Error::new(
            Code::NotAllowed,
            "The Shortcut is not used while the settings keep any notes from this server.",
            "The user can make the change in Notes.app, or with `applenotes add` or `applenotes undo`.",
        ))
    }

    /// `None` if it is not known, or if to use it would confirm a guess at a secret.
    fn text_of_rival(&self, rival: &Header) -> Option<String> {
        if !self.concealed_in(rival).ok()?.is_empty() {
            return None;
        }
        Some(self.library.counted(rival).ok()??.body().ok()?.to_text())
    }
}

/// The loosest reading of "contains" that has been reported: each word is somewhere in the text.
pub fn could_match(wanted: &str, text: &str) -> bool {
    let (wanted, text) = (wanted.to_lowercase(), text.to_lowercase());
    let mut words = wanted.split(|letter: char| !letter.is_alphanumeric());
    match wanted.contains(char::is_alphanumeric) {
        true => words.all(|word| text.contains(word)),
        false => text.contains(&wanted),
    }
}

/// Runs of plain words below the title, the longest first.
fn phrases(blocks: &[Block], left_out: &Values) -> Vec<String> {
    let below_title = &blocks[content::first_line(blocks).unwrap_or_default().end..];
    let lines = below_title.iter().filter_map(Block::paragraph);
    let spans = lines.flat_map(|line| &line.spans);
    let mut phrases = Vec::new();
    for span in spans.filter(|span| span.role == Role::Text) {
        let mut words = Vec::new();
        let text = left_out.covered_in_excerpt(&span.text);
        for token in text.split(' ') {
            let word = token.trim_end_matches(['.', ',', ';', ':', '!', '?']);
            let is_plain = !word.is_empty() && word.chars().all(char::is_alphanumeric);
            words.extend(is_plain.then_some(word));
            if !is_plain || word != token || words.len() == MOST_WORDS {
                phrases.push(std::mem::take(&mut words).join(" "));
            }
        }
        phrases.push(words.join(" "));
    }
    let usable = phrases
        .into_iter()
        .filter(|phrase| (1..=500).contains(&phrase.len()));
    usable
        .k_largest_by_key(MOST_CANDIDATES, String::len)
        .collect()
}

pub fn cannot_pick(cause: &str) -> Error {
    Error::new(
        Code::Ambiguous,
        cause,
        "Give it a title of its own, or a line of its own words right below the title.",
    )
}
