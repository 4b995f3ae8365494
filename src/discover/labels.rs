//! The words of groups of notes: those that many notes of a group have, and few others do.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::corpus::{Corpus, Joint, Token, WordId};
use super::prose;
use crate::base::error::Result;
use crate::index::{NoteNumber, View};
use crate::library::Slot;
use crate::text::words;

const WORDS: usize = 6;
/// A title names its subject, so a word there counts this many times.
const TITLE_WEIGHT: f32 = 3.0;
/// A word of one note names that note, not the group.
const LONE_WORD_WEIGHT: f32 = 0.25;
/// A word's spelling is taken from this many notes of its group.
const SPELLING_NOTES: usize = 100;

/// A word of a label, and a note that has it: the word is shown only while that note may be.
pub type LabelWord = (String, Slot);

/// How one group uses one word.
struct Usage {
    weight: f32,
    notes: usize,
    first_note: NoteNumber,
}

type Tally = FxHashMap<WordId, Usage>;

struct Candidate {
    word: WordId,
    score: f32,
    first_note: NoteNumber,
}

/// For each group its best words, the best first.
pub fn of(view: &View, groups: &[Vec<NoteNumber>]) -> Result<Vec<Vec<LabelWord>>> {
    let corpus = Corpus::of(view)?;
    let mut labeller = Labeller::new(view, &corpus);
    // A word's score depends on every group, so all are counted first.
    let tallies = groups
        .iter()
        .map(|notes| labeller.count(notes))
        .collect_vec();
    let tallied = groups.iter().zip(tallies);
    Ok(tallied
        .map(|(notes, tally)| labeller.label(notes, tally))
        .collect())
}

struct Labeller<'a> {
    view: &'a View,
    corpus: &'a Corpus,
    tokens: FxHashMap<NoteNumber, &'a [Token]>,
    /// By word, its weight in all groups together.
    overall: Vec<f32>,
    /// By word, so that it counts once in a note.
    last_counted_in: Vec<Option<NoteNumber>>,
    notes_counted: usize,
}

impl<'a> Labeller<'a> {
    fn new(view: &'a View, corpus: &'a Corpus) -> Self {
        let notes = corpus.notes.iter();
        Self {
            view,
            corpus,
            tokens: notes.map(|(note, tokens)| (*note, &tokens[..])).collect(),
            overall: vec![0.0; corpus.words.len()],
            last_counted_in: vec![None; corpus.words.len()],
            notes_counted: 0,
        }
    }

    fn text(&self, word: WordId) -> &'a str {
        &self.corpus.words[word as usize].text
    }

    fn count(&mut self, notes: &[NoteNumber]) -> Tally {
        let mut tally = Tally::default();
        for &note in notes {
            for token in self.tokens[&note] {
                let word = self.corpus.spelling(token).word;
                let is_repeat = self.last_counted_in[word as usize].replace(note) == Some(note);
                if is_repeat || self.corpus.word(token).is_plain {
                    continue;
                }
                // The title comes first, so a word's first token tells whether it is there.
                let weight = if token.is_in_title { TITLE_WEIGHT } else { 1.0 };
                let usage = tally.entry(word).or_insert(Usage {
                    weight: 0.0,
                    notes: 0,
                    first_note: note,
                });
                usage.weight += weight;
                usage.notes += 1;
                self.overall[word as usize] += weight;
            }
        }
        self.notes_counted += notes.len();
        tally
    }

    fn label(&self, notes: &[NoteNumber], tally: Tally) -> Vec<LabelWord> {
        let stem = prose::main_language(&self.view.languages).stemmer();
        let candidates = self.candidates(notes, tally).into_iter();
        let mut chosen: Vec<LabelWord> = Vec::new();
        for candidate in candidates.unique_by(|candidate| stem(self.text(candidate.word))) {
            let text = self.text(candidate.word);
            let is_repeat = chosen.iter().any(|(other, _)| overlaps(other, text));
            if chosen.len() < WORDS && !is_repeat {
                let spelling = self.spelling(notes, candidate.word);
                chosen.push((spelling, Slot::of(candidate.first_note)));
            }
        }
        chosen
    }

    /// The best first. Among equals, a word of a more typical note wins.
    fn candidates(&self, notes: &[NoteNumber], tally: Tally) -> Vec<Candidate> {
        let tie_break = |candidate: &Candidate| {
            let position = notes.iter().position(|note| *note == candidate.first_note);
            (position, self.text(candidate.word))
        };
        let best_first = |a: &Candidate, b: &Candidate| {
            let by_score = b.score.total_cmp(&a.score);
            by_score.then_with(|| tie_break(a).cmp(&tie_break(b)))
        };
        tally
            .into_iter()
            .filter(|(word, _)| self.text(*word).chars().count() > 2)
            .map(|(word, usage)| Candidate {
                word,
                score: self.score(word, &usage, notes.len()),
                first_note: usage.first_note,
            })
            .k_smallest_by(3 * WORDS, best_first)
            .collect()
    }

    fn score(&self, word: WordId, usage: &Usage, group_size: usize) -> f32 {
        let overall = self.overall[word as usize];
        let rate_in_group = usage.weight / group_size as f32;
        let rate_overall = overall / self.notes_counted as f32;
        let lift = (1.0 + rate_in_group / rate_overall).ln();
        let contrast = lift * usage.weight / overall;
        let spread = if usage.notes == 1 {
            LONE_WORD_WEIGHT
        } else {
            1.0
        };
        usage.weight * contrast * spread
    }

    /// The commonest spelling within a sentence. At a sentence's start, a capital proves nothing.
    fn spelling(&self, notes: &[NoteNumber], word: WordId) -> String {
        let tokens = notes
            .iter()
            .take(SPELLING_NOTES)
            .flat_map(|note| self.tokens[note]);
        let uses = tokens.filter_map(|token| {
            let spelling = self.corpus.spelling(token);
            let is_mid_sentence = token.joint != Joint::Start;
            (spelling.word == word).then_some((is_mid_sentence, spelling.text.as_str()))
        });
        let commonest = uses
            .counts()
            .into_iter()
            .max_by_key(|&((is_mid_sentence, text), count)| (is_mid_sentence, count, text));
        let Some(((is_mid_sentence, text), _)) = commonest else {
            return self.text(word).to_lowercase();
        };
        let has_inner_capital = text.chars().skip(1).any(char::is_uppercase);
        if is_mid_sentence || has_inner_capital {
            text.to_owned()
        } else {
            text.to_lowercase()
        }
    }
}

/// Whether a word of the phrase starts with `word`, or `word` with it.
fn overlaps(phrase: &str, word: &str) -> bool {
    let others = words::of(phrase);
    others
        .iter()
        .any(|other| other.starts_with(word) || word.starts_with(other))
}
