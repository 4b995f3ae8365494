//! Searches again from a passage, for later notes that are like it and like the question.

use itertools::Itertools;
use jiff::Timestamp;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::Newer;
use super::features::{Asking, Pair, Traits};
use super::sample::Sample;
use crate::base::error::Result;
use crate::index::{Cosines, NoteNumber, View};
use crate::math::simd;
use crate::model::Embedder;
use crate::search::Scorer;

/// Later notes that are looked at closely, for one passage.
const CANDIDATES: usize = 16;
const DAYS_OF_AN_IMPORT: f32 = 2.0 / (24.0 * 60.0);
const CHANGE: &str = "this has changed: switched to a new one from now on, instead of the old";

/// A passage of a note.
pub type Place = (NoteNumber, usize);

/// What was asked.
pub struct Question<'a> {
    /// Of the query and of its wordings.
    pub cosines: Vec<&'a Cosines>,
    pub asking: Asking,
}

impl Question<'_> {
    fn relevance(&self, (note, passage): Place) -> Option<f32> {
        let cosines = self.cosines.iter().map(|own| own.of_passage(note, passage));
        let sum = cosines.sum::<Option<f32>>()?;
        (!self.cosines.is_empty()).then(|| sum / self.cosines.len() as f32)
    }
}

pub struct Finder<'a> {
    /// The notes that may be named.
    view: &'a View,
    /// It also has the earlier notes.
    library: &'a View,
    question: Option<Question<'a>>,
    scorer: &'a Scorer,
    change: Vec<f32>,
    notes: usize,
    sample: Sample,
    rarities: FxHashMap<String, f32>,
}

struct Candidate {
    place: Place,
    likeness: f32,
    relevance: Option<f32>,
}

impl<'a> Finder<'a> {
    pub fn new(
        view: &'a View,
        library: &'a View,
        question: Option<Question<'a>>,
        embedder: &Embedder,
        scorer: &'a Scorer,
    ) -> Result<Self> {
        Ok(Self {
            view,
            library,
            question,
            scorer,
            change: change_vector(embedder)?,
            notes: view.notes().count(),
            sample: Sample::of(view)?,
            rarities: FxHashMap::default(),
        })
    }

    /// For each passage, the later notes that come closest to replacing it, the likeliest first.
    pub fn later_than(&mut self, places: &[Place]) -> Result<Vec<Vec<Newer>>> {
        let vectors = self.library.passage_vectors(places)?;
        let embedded = (0..places.len()).filter_map(|at| vectors.get(at));
        let mut cosines = self.view.compare(&embedded.collect_vec())?.into_iter();
        let mut found = Vec::new();
        for (at, place) in places.iter().enumerate() {
            found.push(match vectors.get(at).and_then(|_| cosines.next()) {
                Some(cosines) => self.rate(*place, &cosines)?,
                None => Vec::new(),
            });
        }
        Ok(found)
    }

    fn rate(&mut self, earlier: Place, cosines: &Cosines) -> Result<Vec<Newer>> {
        let candidates = self.candidates(earlier, cosines);
        let places = candidates.iter().map(|own| own.place).collect_vec();
        let vectors = self.view.passage_vectors(&places)?;
        let earlier_traits = Traits::of(self.library, earlier.0, earlier.1)?;

        let mut rated = Vec::new();
        for (at, candidate) in candidates.iter().enumerate() {
            let (note, passage) = candidate.place;
            let Some(vector) = vectors.get(at) else {
                continue;
            };
            let later = Traits::of(self.view, note, passage)?;
            let pair = Pair {
                earlier: &earlier_traits,
                later: &later,
                likeness: candidate.likeness,
                relevance: candidate.relevance,
                change: simd::dot(vector, &self.change),
                commonness: self.sample.commonness(vector, &[earlier.0, note]),
                rarity: self.highest_rarity(earlier_traits.shared_words(&later))?,
                days: self.days_between(earlier, candidate.place),
                asking: self.question.as_ref().map(|own| own.asking),
            };
            let features = pair.features(self.library);
            rated.push((
                self.scorer.replaces.odds(&features),
                candidate.place,
                features,
            ));
        }
        // They compete: where many later notes are alike, none of them is likely to be the one.
        let total = 1.0 + rated.iter().map(|(odds, ..)| odds).sum::<f64>();
        rated.sort_by(|a, b| b.0.total_cmp(&a.0));
        let newer = rated
            .into_iter()
            .map(|(odds, (note, passage), features)| Newer {
                note,
                passage,
                probability: odds / total,
                features,
            });
        Ok(newer.collect())
    }

    /// The later notes that are closest, each by its closest passage.
    fn candidates(&self, earlier: Place, cosines: &Cosines) -> Vec<Candidate> {
        let closeness = |own: &Candidate| own.likeness + own.relevance.unwrap_or(0.0);
        let by_closeness = |a: &Candidate, b: &Candidate| closeness(a).total_cmp(&closeness(b));
        let mut candidates = Vec::new();
        for (note, _) in self.view.notes().filter(|(note, _)| *note != earlier.0) {
            let passages = cosines.passages(note).map(|(passage, likeness)| Candidate {
                place: (note, passage),
                likeness,
                relevance: self.relevance((note, passage)),
            });
            let later = passages.filter(|own| self.days_between(earlier, own.place) > 0.0);
            candidates.extend(later.max_by(by_closeness));
        }
        let closest = candidates
            .into_iter()
            .k_largest_by(CANDIDATES, by_closeness);
        closest.collect()
    }

    fn relevance(&self, place: Place) -> Option<f32> {
        self.question.as_ref()?.relevance(place)
    }

    /// Notes that were imported together were all created at once, so there the last change tells.
    fn days_between(&self, earlier: Place, later: Place) -> f32 {
        let [first, second] = [earlier, later].map(|(note, _)| self.library.record(note));
        let days =
            |from: Timestamp, to: Timestamp| (to.as_second() - from.as_second()) as f32 / 86_400.0;
        let written = days(first.written(earlier.1), second.written(later.1));
        if written.abs() < DAYS_OF_AN_IMPORT {
            days(first.header.modified, second.header.modified)
        } else {
            written
        }
    }

    fn highest_rarity<'w>(&mut self, words: impl Iterator<Item = &'w String>) -> Result<f32> {
        let mut highest = 0f32;
        for word in words {
            if !self.rarities.contains_key(word) {
                let holders = self.view.notes_with(word)?.max(1) as f32;
                let all = self.notes as f32 + 1.0;
                self.rarities
                    .insert(word.clone(), (all / holders).ln() / all.ln());
            }
            highest = highest.max(self.rarities[word]);
        }
        Ok(highest)
    }
}

/// Embedded once for each model.
fn change_vector(embedder: &Embedder) -> Result<Vec<f32>> {
    static BY_MODEL: Mutex<Vec<(&str, Vec<f32>)>> = Mutex::new(Vec::new());
    let (model, mut known) = (embedder.model().name.as_str(), BY_MODEL.lock());
    if let Some((_, vector)) = known.iter().find(|(name, _)| *name == model) {
        return Ok(vector.clone());
    }
    let vector = embedder.embed_query(CHANGE)?;
    known.push((model, vector.clone()));
    Ok(vector)
}
