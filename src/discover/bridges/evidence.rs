//! The sentences of a bridge's middle note that tie it to each end.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::error::Result;
use crate::discover::prose::{self, Term};
use crate::index::{NoteNumber, View};
use crate::text::words;

/// How much is read of each end, and of the middle note.
const END_BYTES: usize = 20_000;
const MOST_SENTENCES: usize = 120;
const FEWEST_WORDS: u32 = 5;
/// A word that is in more of the notes than this ties nothing together.
const COMMON_SHARE: f32 = 0.15;
/// A word that both ends have says little about either.
const IN_BOTH_ENDS: f32 = 0.2;
/// The title is shown anyway.
const TITLE: f32 = 0.3;

pub struct Reader<'a> {
    view: &'a View,
    /// By word. Counting a word's notes is slow.
    rarities: FxHashMap<String, f32>,
    note_count: f32,
}

/// The best sentence for one end, so far.
#[derive(Default)]
struct Best {
    score: f32,
    sentence: String,
}

impl<'a> Reader<'a> {
    pub fn new(view: &'a View, note_count: usize) -> Self {
        Self {
            view,
            rarities: FxHashMap::default(),
            note_count: note_count as f32,
        }
    }

    /// For each end, the sentence of B that shares the rarest words with it and not with the other end.
    pub fn evidence(&mut self, [a, b, c]: [NoteNumber; 3]) -> Result<Option<[String; 2]>> {
        let text = self.view.text(b)?;
        if !self.names_both(&text, a, c) {
            return Ok(None);
        }
        let ends = [self.stems(a)?, self.stems(c)?];
        let mut best: [Best; 2] = Default::default();
        let sentences = prose::sentences(&text).take(MOST_SENTENCES);
        for (number, sentence) in sentences.map(prose::quote).enumerate() {
            // A heading or a line of tags explains nothing.
            if words::count(&sentence) < FEWEST_WORDS || sentence.starts_with('#') {
                continue;
            }
            let terms = prose::content(&sentence, &self.view.languages);
            let length_norm = (terms.len() as f32 + 6.0).sqrt();
            let position_weight = if number == 0 { TITLE } else { 1.0 };
            for (side, best) in best.iter_mut().enumerate() {
                let overlap = self.overlap(&terms, &ends[side], &ends[1 - side])?;
                let score = overlap / length_norm * position_weight;
                if score > best.score {
                    let sentence = sentence.clone();
                    *best = Best { score, sentence };
                }
            }
        }
        let ties_both_ends = best.iter().all(|best| best.score > 0.0);
        Ok(ties_both_ends.then(|| best.map(|best| best.sentence)))
    }

    /// Whether the text has, for each end, a word that only that end's title has.
    fn names_both(&self, text: &str, a: NoteNumber, c: NoteNumber) -> bool {
        let stems = |text: &str| {
            prose::stems(
                &text[..text.floor_char_boundary(END_BYTES)],
                &self.view.languages,
            )
        };
        let [a, c] = [a, c].map(|end| stems(&self.view.record(end).header.title));
        let own = stems(text);
        [a.difference(&c), c.difference(&a)]
            .into_iter()
            .all(|mut only| only.any(|stem| own.contains(stem)))
    }

    fn stems(&self, note: NoteNumber) -> Result<FxHashSet<String>> {
        let text = self.view.text(note)?;
        let opening = &text[..text.floor_char_boundary(END_BYTES)];
        Ok(prose::stems(opening, &self.view.languages))
    }

    /// The rarities of the terms that `end` has, added up.
    fn overlap(
        &mut self,
        terms: &[Term],
        end: &FxHashSet<String>,
        other_end: &FxHashSet<String>,
    ) -> Result<f32> {
        let mut overlap = 0.0;
        for term in terms.iter().filter(|term| end.contains(&term.stem)) {
            let is_in_both = other_end.contains(&term.stem);
            let weight = if is_in_both { IN_BOTH_ENDS } else { 1.0 };
            overlap += self.rarity(&term.word)? * weight;
        }
        Ok(overlap)
    }

    fn rarity(&mut self, word: &str) -> Result<f32> {
        if let Some(rarity) = self.rarities.get(word) {
            return Ok(*rarity);
        }
        let notes = self.view.notes_with(word)?.max(1) as f32;
        let is_common = notes > (COMMON_SHARE * self.note_count).max(5.0);
        let rarity = if is_common {
            0.0
        } else {
            (1.0 + self.note_count / notes).ln().powi(2)
        };
        self.rarities.insert(word.to_owned(), rarity);
        Ok(rarity)
    }
}
