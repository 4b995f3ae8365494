//! The line of a passage that answers.

use std::ops::Range;

use itertools::Itertools;

use super::retrieve::Matched;
use crate::index::{Cosines, NoteNumber, Occurrence, View};
use crate::text::{lines, words};

/// What having every word of a text adds to a line's cosine.
const WORDS_WORTH: f32 = 0.3;

/// What a line can be close to, and the words that it can have.
#[derive(Default)]
pub struct Clues<'a> {
    pub cosines: Vec<&'a Cosines>,
    pub words: Vec<&'a Matched>,
}

struct Rated {
    span: Range<usize>,
    /// How much closer it is than its passage, summed over the clues.
    gain: f32,
    share: f32,
}

impl Rated {
    fn worth(&self) -> f32 {
        self.gain + WORDS_WORTH * self.share
    }
}

impl Clues<'_> {
    /// `None` if no line stands out from its passage, or the title has every word and so the
    /// whole note is asked for. `text` is the note's.
    pub fn best_line(
        &self,
        view: &View,
        note: NoteNumber,
        passage: usize,
        text: &str,
    ) -> Option<Range<usize>> {
        let title = &text[..view.record(note).title_bytes as usize];
        let every_word: f32 = self.words.iter().map(|word| word.share).sum();
        if every_word > 0.0 && self.share(note, 0..words::count(title)) >= every_word {
            return None;
        }
        Some(self.best(view, note, passage, text)?.span)
    }

    /// The best line, if it says more alone than amid the unrelated others of a long note.
    pub fn telling_line(
        &self,
        view: &View,
        note: NoteNumber,
        passage: usize,
        text: &str,
    ) -> Option<Range<usize>> {
        let record = view.record(note);
        let may_have_one = record.body_passages > 1 && !record.lines.is_empty();
        let best = may_have_one.then(|| self.best(view, note, passage, text))??;
        (best.gain > 0.0).then_some(best.span)
    }

    fn best(&self, view: &View, note: NoteNumber, passage: usize, text: &str) -> Option<Rated> {
        let record = view.record(note);
        let own = record.passages.get(passage)?;
        let body = || &text[record.span_of(|passage| passage.part == 0)];
        if own.part > 0 || (record.lines.is_empty() && lines::are_wrapped(body())) {
            return None;
        }
        let mut first_word = own.first_word;
        let mut rated = Vec::new();
        for span in lines::within(text, own.span()) {
            let positions = first_word..first_word + words::count(&text[span.clone()]);
            first_word = positions.end;
            let embedded = record
                .lines
                .binary_search_by_key(&span.start, |line| line.start as usize);
            rated.push(Rated {
                gain: embedded.map_or(0.0, |line| self.gain(note, passage, line)),
                share: self.share(note, positions),
                span,
            });
        }
        // The title is shown anyway, and tags say what a note is about but not what it says.
        let may_answer = |span: &Range<usize>| {
            span.end > record.title_bytes as usize && !lines::is_all_tags(&text[span.clone()])
        };
        rated.retain(|line| line.worth() > 0.0 && may_answer(&line.span));
        let by_worth = |a: &Rated, b: &Rated| b.worth().total_cmp(&a.worth());
        rated.into_iter().sorted_by(by_worth).next()
    }

    fn gain(&self, note: NoteNumber, passage: usize, line: usize) -> f32 {
        let gain = |cosines: &&Cosines| {
            Some(cosines.of_line(note, line)? - cosines.of_passage(note, passage)?)
        };
        self.cosines.iter().filter_map(gain).sum()
    }

    fn share(&self, note: NoteNumber, positions: Range<u32>) -> f32 {
        let before = |word: &Matched, position| {
            let place = Occurrence { note, position };
            word.occurrences.partition_point(|other| *other < place)
        };
        let is_there =
            |word: &&&Matched| before(word, positions.start) < before(word, positions.end);
        self.words
            .iter()
            .filter(is_there)
            .map(|word| word.share)
            .sum()
    }
}
