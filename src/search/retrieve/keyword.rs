//! BM25 from tantivy's postings: of each note, of its best passage, and of words that stand close.
//!
//! All statistics are counted over the notes searched. Deleted and hidden notes therefore change no
//! score, and an index that has seen many edits ranks exactly like a fresh one.

use itertools::Itertools;

use super::terms::Term;
use crate::index::{NoteNumber, Record, View};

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

struct Scorer {
    note_weights: Vec<f32>,
    passage_weights: Vec<f32>,
    /// Each term's share of the query.
    shares: Vec<f32>,
    mean_note_words: f32,
    mean_passage_words: f32,
}

pub fn matches(view: &View, terms: &[Term]) -> Vec<KeywordMatch> {
    let (postings, scorer) = gather(view, terms);
    let mut tally = Tally::new(terms.len());
    postings
        .chunk_by(|a, b| a.note == b.note)
        .map(|postings| scorer.note(view.record(postings[0].note), postings, &mut tally))
        .collect()
}

/// The score of each passage of the one note that the view has.
pub fn passage_scores(view: &View, record: &Record, terms: &[Term]) -> Vec<f32> {
    let (mut postings, scorer) = gather(view, terms);
    postings.retain(|posting| !posting.is_of_folder);
    let mut tally = Tally::new(terms.len());
    let mut scores = vec![0.0; record.passages.len()];
    for in_passage in postings.chunk_by(|a, b| a.passage == b.passage) {
        let number = in_passage[0].passage as usize;
        let length =
            record.passages[number].words as f32 / scorer.mean_passage_words.max(SHORTEST_MEAN);
        let own =
            tally
                .count(&[in_passage])
                .bm25(&scorer.passage_weights, length, PASSAGE_SATURATION);
        let close = tally
            .closeness(in_passage)
            .bm25(&scorer.passage_weights, 1.0, SATURATION);
        scores[number] = own + PROXIMITY_WEIGHT * close;
    }
    scores
}

/// Every place where a term stands, in order, and the statistics of those.
fn gather(view: &View, terms: &[Term]) -> (Vec<Posting>, Scorer) {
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
    (postings, Scorer::new(view, terms, &counts))
}

impl Scorer {
    fn new(view: &View, terms: &[Term], counts: &[Frequency]) -> Self {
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
            .map(|(term, count)| f32::from(term.is_own) * rarity(count.notes.max(1), notes))
            .collect_vec();
        let total = own.iter().sum::<f32>().max(f32::MIN_POSITIVE);
        Self {
            note_weights,
            passage_weights: terms
                .iter()
                .zip(counts)
                .map(|(term, count)| term.weight * rarity(count.passages, passages))
                .collect(),
            shares: own.iter().map(|weight| weight / total).collect(),
            mean_note_words: (words as f32 / notes as f32).max(1.0),
            mean_passage_words: (words as f32 / body_passages as f32).max(1.0),
        }
    }

    /// The body and each attachment are scored apart, so a long PDF neither drowns its note nor lifts it.
    fn note(&self, record: &Record, postings: &[Posting], tally: &mut Tally) -> KeywordMatch {
        let note = postings[0].note;
        let (folder, postings) =
            postings.split_at(postings.partition_point(|posting| posting.is_of_folder));
        let title =
            &postings[..postings.partition_point(|posting| posting.position < record.title_words)];
        let mut best = KeywordMatch {
            note,
            title_share: tally.count(&[title]).share(&self.shares),
            ..KeywordMatch::default()
        };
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
                let score = whole + own + PROXIMITY_WEIGHT * close;
                if score > best.score {
                    best = KeywordMatch {
                        score,
                        passage: number,
                        share,
                        ..best
                    };
                }
            }
        }
        best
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
