//! Labels for groups of notes: the words that many notes of a group have, and few others do.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Slot;
use super::corpus::{Corpus, Joint, WordId};
use crate::base::error::Result;
use crate::index::View;
use crate::text::language::Language;
use crate::text::words;

const WORDS: usize = 6;
/// A title names its subject, so a word there counts this many times.
const TITLE_WEIGHT: f32 = 3.0;

/// For each word of a group: its weight, the number of notes that have it, and the first of them.
type Tally = FxHashMap<WordId, (f32, usize, Slot)>;

/// For each group its best words, each with a note that has it.
pub fn of(view: &View, groups: &[Vec<Slot>]) -> Result<Vec<Vec<(String, Slot)>>> {
    let corpus = Corpus::of(view)?;
    let tokens: FxHashMap<_, _> = corpus
        .notes
        .iter()
        .map(|(note, tokens)| (*note, tokens))
        .collect();
    let mut overall = vec![0.0; corpus.words.len()];
    let mut last_seen = vec![None; corpus.words.len()];
    let mut tally = |notes: &Vec<Slot>| {
        let mut weights = Tally::default();
        for note in notes {
            for token in tokens[note]
                .iter()
                .filter(|token| !corpus.word(token).is_plain)
            {
                let word = corpus.spelling(token).word;
                // The title comes first, so a word's first token tells whether it is there.
                if last_seen[word as usize].replace(*note) != Some(*note) {
                    let weight = if token.is_in_title { TITLE_WEIGHT } else { 1.0 };
                    let entry = weights.entry(word).or_insert((0.0, 0, *note));
                    (entry.0, entry.1) = (entry.0 + weight, entry.1 + 1);
                    overall[word as usize] += weight;
                }
            }
        }
        weights
    };
    let tallies = groups.iter().map(&mut tally).collect_vec();

    let (total, stem) = (
        groups.iter().map(Vec::len).sum::<usize>() as f32,
        view.languages
            .first()
            .unwrap_or(&Language::ENGLISH)
            .stemmer(),
    );
    let text = |word: WordId| corpus.words[word as usize].text.as_str();
    let label = |(notes, weights): (&Vec<Slot>, Tally)| {
        let size = notes.len() as f32;
        let scored = weights
            .into_iter()
            .filter(|(word, _)| text(*word).chars().count() > 2)
            .map(|(word, (weight, count, witness))| {
                let contrast = (1.0 + (weight / size) / (overall[word as usize] / total)).ln()
                    * weight
                    / overall[word as usize];
                // A word of one note names that note, not the group.
                (
                    weight * contrast * if count == 1 { 0.25 } else { 1.0 },
                    word,
                    witness,
                )
            });
        let place = |note: Slot| notes.iter().position(|own| *own == note);
        let best = scored.k_smallest_by(3 * WORDS, |a, b| {
            b.0.total_cmp(&a.0)
                .then_with(|| (place(a.2), text(a.1)).cmp(&(place(b.2), text(b.1))))
        });
        let spelled = |word: WordId| {
            let uses = notes
                .iter()
                .take(100)
                .flat_map(|note| tokens[note])
                .filter(|token| corpus.spelling(token).word == word);
            let counts = uses
                .map(|token| {
                    (
                        token.joint != Joint::Start,
                        corpus.spelling(token).text.as_str(),
                    )
                })
                .counts();
            match counts
                .into_iter()
                .max_by_key(|&((is_telling, text), count)| (is_telling, count, text))
            {
                Some(((is_telling, text), _))
                    if is_telling || text.chars().skip(1).any(char::is_uppercase) =>
                {
                    text.to_owned()
                }
                found => found
                    .map_or(text(word), |((_, text), _)| text)
                    .to_lowercase(),
            }
        };
        let mut chosen = Vec::from_iter(main_folder(view, notes));
        for (_, word, witness) in best.unique_by(|(_, word, _)| stem(text(*word))) {
            let repeats = |(other, _): &(String, Slot)| {
                words::of(other)
                    .iter()
                    .any(|other| other.starts_with(text(word)) || text(word).starts_with(other))
            };
            if chosen.len() < WORDS && !chosen.iter().any(repeats) {
                chosen.push((spelled(word), witness));
            }
        }
        chosen
    };
    Ok(groups.iter().zip(tallies).map(label).collect())
}

/// The user's own name for these notes: that of a folder that has most of them, and few of the others.
fn main_folder(view: &View, notes: &[Slot]) -> Option<(String, Slot)> {
    let header = |note: &Slot| &view.record(*note).header;
    let (id, count) = notes
        .iter()
        .map(|note| &header(note).folder_id)
        .counts()
        .into_iter()
        .max_by_key(|own| own.1)?;
    let folder = view
        .outline
        .folders
        .iter()
        .find(|folder| folder.id == *id && !folder.default)?;
    let size = view
        .notes()
        .filter(|(_, record)| record.header.folder_id == *id)
        .count();
    let witness = notes.iter().find(|note| header(note).folder_id == *id)?;
    let is_telling = 2 * count > notes.len() && 2 * size <= view.notes().count();
    is_telling.then_some((folder.path.0.last()?.clone(), *witness))
}
