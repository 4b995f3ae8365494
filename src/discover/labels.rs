//! What a topic is called: the phrase of its notes that is closest to them, or else "Mixed".

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::corpus::Corpus;
use super::space::{Space, quantile};
use crate::base::error::Result;
use crate::index::{NoteNumber, View};
use crate::library::Slot;
use crate::math::simd;
use crate::model::Embedder;

pub const MIXED: &str = "Mixed";
/// A topic is judged by this many of its most typical notes, and this many of their phrases.
const MOST_NOTES: usize = 100;
const MOST_PHRASES: usize = 24;
const MOST_WORDS_SHOWN: usize = 6;
/// What it adds to a phrase's cosine if every note has it as its folder or language, in its title, or in its text.
const FOLDER_WORTH: f32 = 0.3;
const TITLE_WORTH: f32 = 0.3;
const TEXT_WORTH: f32 = 0.05;
/// A label scores this at least.
const LEAST_SCORE: f32 = 0.16;
/// A new label must beat the last one by this.
const INERTIA: f32 = 0.05;

/// A phrase, and a note that has it: the phrase is shown only while that note may be.
pub type Phrase = (String, Slot);

#[derive(Serialize, Deserialize)]
pub struct Label {
    /// None for a mixed topic. There is a second if few notes have the first, or if another topic has it too.
    pub parts: Vec<Phrase>,
    /// The best first.
    pub words: Vec<Phrase>,
}

/// The positions of a topic's notes in the space, the most typical first, and its last label.
pub type Cluster<'a> = (Vec<usize>, Option<&'a Label>);

struct Candidate {
    phrase: Phrase,
    notes: usize,
    score: f32,
}

/// `space` is centred, so that a phrase which is near every note is near none.
pub fn of(
    view: &View,
    space: &Space,
    clusters: &[Cluster],
    embedder: Option<&Embedder>,
) -> Result<Vec<Label>> {
    let typical = clusters
        .iter()
        .map(|(all, _)| &all[..all.len().min(MOST_NOTES)]);
    let read: FxHashSet<_> = typical
        .clone()
        .flatten()
        .map(|at| space.notes[*at])
        .collect();
    let corpus = Corpus::of(&view.with_only(|note| read.contains(&note)))?;
    let notes_of = |members: &[usize]| members.iter().map(|at| space.notes[*at]).collect_vec();
    let tallies = typical
        .clone()
        .map(|own| tally(view, &corpus, &notes_of(own)));
    let tallies = tallies.collect_vec();
    let mut notes_with = FxHashMap::<&str, usize>::default();
    for (folded, candidate) in tallies.iter().flatten() {
        *notes_with.entry(folded).or_default() += candidate.notes;
    }

    let mut labels = Vec::new();
    for ((members, tally), (_, last)) in typical.zip(&tallies).zip(clusters) {
        let distinctness = |(folded, own): &(&String, &Candidate)| {
            own.score * (own.notes.pow(2) as f32 / notes_with[folded.as_str()] as f32)
        };
        let distinct = tally.iter().k_largest_by(MOST_PHRASES, |a, b| {
            distinctness(a)
                .total_cmp(&distinctness(b))
                .then(b.0.cmp(a.0))
        });
        let candidates = distinct.map(|(_, own)| own).collect_vec();
        let texts = candidates
            .iter()
            .map(|own| own.phrase.0.as_str())
            .collect_vec();
        let vectors = embedder.map(|own| own.embed_on_cpu(&texts)).transpose()?;
        // The median, since a phrase is close to the few notes that have it.
        let closeness = |at: usize| {
            let vector = &vectors.as_ref()?[at];
            let cosines = members
                .iter()
                .map(|own| simd::dot(vector, space.vector(*own)));
            quantile(cosines.collect(), 0.5)
        };
        let scores = (0..candidates.len()).map(|at| closeness(at).unwrap_or(0.0));
        labels.push(choose(
            candidates.iter().copied().zip(scores),
            members.len(),
            *last,
        ));
    }
    let uses = labels
        .iter()
        .filter_map(|own| Some(own.parts.first()?.0.to_lowercase()))
        .counts();
    for ((label, tally), (members, _)) in labels.iter_mut().zip(&tallies).zip(clusters) {
        let is_enough = |(text, _): &Phrase| {
            let notes = tally
                .values()
                .find(|own| own.phrase.0 == *text)
                .map_or(0, |own| own.notes);
            uses[&text.to_lowercase()] == 1 && 3 * notes >= members.len().min(MOST_NOTES)
        };
        if label.parts.first().is_some_and(is_enough) {
            label.parts.truncate(1);
        }
    }
    Ok(labels)
}

/// `candidates` come with their closeness to the topic's notes.
fn choose<'a>(
    candidates: impl Iterator<Item = (&'a Candidate, f32)>,
    size: usize,
    last: Option<&Label>,
) -> Label {
    let last_parts = last.map(|label| &label.parts[..]);
    let scored = candidates.map(|(own, closeness)| {
        let mut places = last_parts.unwrap_or_default().iter();
        let place = places.position(|(text, _)| *text == own.phrase.0);
        let inertia = place.map_or(0.0, |place| INERTIA / (1 + place) as f32);
        // A phrase of one note names that note, and not its topic.
        let lone = f32::from(own.notes < size.min(2));
        (&own.phrase, closeness + own.score + inertia - lone)
    });
    let best_first = scored.sorted_by(|a, b| b.1.total_cmp(&a.1)).collect_vec();
    let was_mixed = last_parts.is_some_and(<[_]>::is_empty);
    let least = LEAST_SCORE + INERTIA * f32::from(was_mixed);
    let is_named = best_first.first().is_some_and(|(_, score)| *score >= least);

    let mut words: Vec<Phrase> = Vec::new();
    for (phrase, _) in best_first {
        let text = phrase.0.to_lowercase();
        let repeats = |other: String| other.contains(&text) || text.contains(&other);
        if words.len() < MOST_WORDS_SHOWN && !words.iter().any(|own| repeats(own.0.to_lowercase()))
        {
            words.push(phrase.clone());
        }
    }
    let parts = words
        .iter()
        .take(if is_named { 2 } else { 0 })
        .cloned()
        .collect();
    Label { parts, words }
}

/// The notes' folders, languages, words and pairs of words, each by its folded text.
fn tally(view: &View, corpus: &Corpus, notes: &[NoteNumber]) -> FxHashMap<String, Candidate> {
    let mut tally = FxHashMap::<String, Candidate>::default();
    for &note in notes {
        let header = &view.record(note).header;
        let folders = header
            .folder
            .0
            .iter()
            .filter(|_| !super::is_loose(view, header));
        let groups = folders.map(String::as_str).chain(view.minor_language(note));
        let groups = groups.map(|name| (name.to_lowercase(), name.to_owned(), FOLDER_WORTH));
        // The title comes first, so a phrase's first use tells whether it is there.
        let runs = [1, 2]
            .into_iter()
            .flat_map(|words| corpus.tokens(note).windows(words));
        let phrases = runs.filter(|run| corpus.is_phrase(run)).map(|run| {
            let worth = if run[0].is_in_title {
                TITLE_WORTH
            } else {
                TEXT_WORTH
            };
            (corpus.folded(run), corpus.as_inside_a_sentence(run), worth)
        });
        // The words of another language are close to each other, whatever they mean.
        let phrases = phrases.filter(|_| view.minor_language(note).is_none());
        for (folded, text, worth) in groups.chain(phrases).unique_by(|own| own.0.clone()) {
            let candidate = tally.entry(folded).or_insert(Candidate {
                phrase: (text, Slot::of(note)),
                notes: 0,
                score: 0.0,
            });
            candidate.notes += 1;
            candidate.score += worth / notes.len() as f32;
        }
    }
    tally
}
