//! BM25 from tantivy's postings: of each note, of its best passage, and of words that stand close.
//!
//! All statistics are counted over the notes searched. Deleted and hidden notes therefore change no
//! score, and an index that has seen many edits ranks exactly like a fresh one.

use itertools::Itertools;

use super::Found;
use super::terms::Term;
use crate::index::{NoteNumber, Occurrence, Record, View};
use crate::search::Grain;

const SATURATION: f32 = 1.2;
/// In a few sentences, which words are there says more than how often.
const PASSAGE_SATURATION: f32 = 0.4;
const LENGTH_EFFECT: f32 = 0.75;
const PROXIMITY_WEIGHT: f32 = 0.3;
/// A short body would make the passages of its attachments seem very long.
const SHORTEST_MEAN: f32 = 50.0;

#[derive(Clone, Copy, Debug, Default)]
pub struct KeywordMatch {
    pub note: NoteNumber,
    pub score: f32,
    pub passage: usize,
    /// The shares of the query, weighted by rarity, that are in the title, and in it or the passage.
    pub title_share: f32,
    pub share: f32,
}

/// A word of the query, in all its forms.
pub struct Matched {
    /// In order.
    pub occurrences: Vec<Occurrence>,
    /// Its share of the query, weighted by rarity.
    pub share: f32,
}

/// How many notes and passages have a term.
struct Frequency {
    notes: usize,
    passages: usize,
}

/// One place where a term stands.
#[derive(Clone, Copy)]
struct Posting {
    note: NoteNumber,
    position: u32,
    passage: u32,
    term: u32,
    /// It stands in the name of a folder, and not in the text.
    is_of_folder: bool,
}

impl Posting {
    /// By note, the folder's words first. One number sorts faster than three.
    fn order(&self) -> u64 {
        (self.note.index() as u64) << 33
            | u64::from(!self.is_of_folder) << 32
            | u64::from(self.position)
    }
}

struct Bm25 {
    note_weights: Vec<f32>,
    passage_weights: Vec<f32>,
    /// Each term's share of the query.
    shares: Vec<f32>,
    mean_note_words: f32,
    mean_passage_words: f32,
}

pub fn find(view: &View, terms: Vec<Term>, grain: Grain) -> Found {
    if terms.is_empty() {
        return Found::default();
    }
    let (postings, bm25) = gather(view, &terms, grain);
    let mut tally = Tally::new(terms.len());
    let mut keyword = Vec::new();
    for in_note in postings.chunk_by(|a, b| a.note == b.note) {
        let record = view.record(in_note[0].note);
        let own = bm25.passages(record, in_note, &mut tally).into_iter();
        let own = own.filter(|found| grain.takes(record, found.passage));
        match grain {
            // Of equals, `max_by` takes the last.
            Grain::Notes => keyword.extend(own.rev().max_by(|a, b| a.score.total_cmp(&b.score))),
            Grain::Passages { .. } => keyword.extend(own),
        }
    }
    let matched = |(term, share): (Term, f32)| Matched {
        occurrences: term.occurrences,
        share,
    };
    Found {
        keyword,
        words: terms.into_iter().zip(bm25.shares).map(matched).collect(),
        ..Found::default()
    }
}

/// Every place where a term stands, in order, and the statistics of those.
fn gather(view: &View, terms: &[Term], grain: Grain) -> (Vec<Posting>, Bm25) {
    let mut postings = Vec::with_capacity(terms.iter().map(|term| term.occurrences.len()).sum());
    let mut counts = Vec::new();
    for (
        Term {
            occurrences,
            filed_under,
            ..
        },
        term,
    ) in terms.iter().zip(0..)
    {
        let from = postings.len();
        postings.extend(occurrences.iter().map(|at| Posting {
            note: at.note,
            position: at.position,
            passage: view.record(at.note).passage_at(at.position) as u32,
            term,
            is_of_folder: false,
        }));
        postings.extend(filed_under.iter().map(|&note| Posting {
            note,
            position: 0,
            passage: 0,
            term,
            is_of_folder: true,
        }));
        if !filed_under.is_empty() {
            postings[from..].sort_by_key(Posting::order);
        }
        let own = &postings[from..];
        counts.push(Frequency {
            notes: own.chunk_by(|a, b| a.note == b.note).count(),
            passages: own
                .chunk_by(|a, b| (a.note, a.passage) == (b.note, b.passage))
                .count(),
        });
    }
    postings.sort_by_key(Posting::order);
    (postings, Bm25::new(view, terms, &counts, grain))
}

impl Bm25 {
    fn new(view: &View, terms: &[Term], counts: &[Frequency], grain: Grain) -> Self {
        let (mut notes, mut passages, mut body_passages, mut words) = (0, 0, 0, 0);
        for (_, record) in view.notes() {
            notes += 1;
            passages += record.passages.len();
            body_passages += record.body_passages;
            words += u64::from(record.body_words);
        }
        let rarity = |having: usize, all: usize| {
            (1.0 + (all as f32 - having as f32 + 0.5) / (having as f32 + 0.5)).ln()
        };
        let note_weights = terms
            .iter()
            .zip(counts)
            .map(|(term, count)| term.weight * rarity(count.notes, notes))
            .collect_vec();
        // A word that no note has is as telling as the rarest, and no more.
        let own = terms
            .iter()
            .zip(counts)
            .map(|(term, count)| match grain {
                _ if !term.is_own => 0.0,
                Grain::Notes => rarity(count.notes.max(1), notes),
                Grain::Passages { .. } => rarity(count.passages.max(1), passages),
            })
            .collect_vec();
        let total = own.iter().sum::<f32>().max(f32::MIN_POSITIVE);
        let shortest_mean = match grain {
            Grain::Notes => 1.0,
            Grain::Passages { .. } => SHORTEST_MEAN,
        };
        Self {
            note_weights,
            passage_weights: terms
                .iter()
                .zip(counts)
                .map(|(term, count)| term.weight * rarity(count.passages, passages))
                .collect(),
            shares: own.iter().map(|weight| weight / total).collect(),
            mean_note_words: (words as f32 / notes as f32).max(1.0),
            mean_passage_words: (words as f32 / body_passages as f32).max(shortest_mean),
        }
    }

    /// A match for each passage of one note that has a term. The body and each attachment are
    /// scored apart, so a long PDF neither drowns its note nor lifts it.
    fn passages(
        &self,
        record: &Record,
        postings: &[Posting],
        tally: &mut Tally,
    ) -> Vec<KeywordMatch> {
        let note = postings[0].note;
        let (folder, postings) =
            postings.split_at(postings.partition_point(|posting| posting.is_of_folder));
        let title =
            &postings[..postings.partition_point(|posting| posting.position < record.title_words)];
        let title_share = tally.count(&[title]).share(&self.shares);
        let mut matches = Vec::new();
        // With no word in the text, the folder's words count as those of the first passage.
        let (folder, postings) = if postings.is_empty() {
            (&[][..], folder)
        } else {
            (folder, postings)
        };
        let part_of = |posting: &Posting| record.passages[posting.passage as usize].part;
        for in_part in postings.chunk_by(|a, b| part_of(a) == part_of(b)) {
            let part = part_of(&in_part[0]);
            let words = if part == 0 {
                record.body_words
            } else {
                record
                    .passages
                    .iter()
                    .filter(|passage| passage.part == part)
                    .map(|passage| passage.words)
                    .sum()
            };
            let whole = tally
                .count(&[in_part, folder, if part == 0 { &[] } else { title }])
                .bm25(
                    &self.note_weights,
                    words as f32 / self.mean_note_words,
                    SATURATION,
                );
            for in_passage in in_part.chunk_by(|a, b| a.passage == b.passage) {
                let number = in_passage[0].passage as usize;
                // Like its chunk, each passage is read as starting with the title.
                let (title, title_words) = if number == 0 {
                    (&[][..], 0)
                } else {
                    (title, record.title_words)
                };
                let length =
                    (record.passages[number].words + title_words) as f32 / self.mean_passage_words;
                let counted = tally.count(&[in_passage, folder, title]);
                let (own, share) = (
                    counted.bm25(&self.passage_weights, length, PASSAGE_SATURATION),
                    counted.share(&self.shares),
                );
                let close =
                    tally
                        .closeness(in_passage)
                        .bm25(&self.passage_weights, 1.0, SATURATION);
                matches.push(KeywordMatch {
                    note,
                    score: whole + own + PROXIMITY_WEIGHT * close,
                    passage: number,
                    title_share,
                    share,
                });
            }
        }
        matches
    }
}

/// An amount for each term. It is reused, since a search fills it thousands of times.
struct Tally {
    amounts: Vec<f32>,
    present: Vec<usize>,
}

impl Tally {
    fn new(terms: usize) -> Self {
        Self {
            amounts: vec![0.0; terms],
            present: Vec::new(),
        }
    }

    fn clear(&mut self) {
        self.present
            .drain(..)
            .for_each(|term| self.amounts[term] = 0.0);
    }

    fn add(&mut self, posting: &Posting, amount: f32) {
        if self.amounts[posting.term as usize] == 0.0 {
            self.present.push(posting.term as usize);
        }
        self.amounts[posting.term as usize] += amount;
    }

    fn count(&mut self, postings: &[&[Posting]]) -> &Self {
        self.clear();
        postings
            .iter()
            .copied()
            .flatten()
            .for_each(|posting| self.add(posting, 1.0));
        self
    }

    /// Neighbouring postings of different terms each get the inverse of their distance.
    fn closeness(&mut self, postings: &[Posting]) -> &Self {
        self.clear();
        for (a, b) in postings
            .iter()
            .tuple_windows()
            .filter(|(a, b)| a.term != b.term && a.position != b.position)
        {
            let amount = 1.0 / (b.position - a.position) as f32;
            self.add(a, amount);
            self.add(b, amount);
        }
        self
    }

    fn bm25(&self, weights: &[f32], relative_length: f32, saturation: f32) -> f32 {
        let damping = saturation * (1.0 - LENGTH_EFFECT + LENGTH_EFFECT * relative_length);
        self.present
            .iter()
            .map(|&term| {
                weights[term] * self.amounts[term] * (saturation + 1.0)
                    / (self.amounts[term] + damping)
            })
            .sum()
    }

    fn share(&self, shares: &[f32]) -> f32 {
        self.present.iter().map(|&term| shares[term]).sum()
    }
}
