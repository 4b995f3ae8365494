//! The fifth step: the later notes that may replace a hit, and which of the two the question wants.

mod features;
mod finder;
mod sample;

use itertools::Itertools;

use self::features::Asking;
use self::finder::{Finder, Place, Question};
use super::score;
use super::understand::time::Tense;
use super::{Grain, Hit, Scorer, Search, Sort};
use crate::base::error::Result;
use crate::index::{NoteNumber, View};
use crate::math::network::Feature;
use crate::model::Embedder;

/// How many hits are searched from, and how many later notes each may name.
const BEST_HITS: usize = 3;
const MOST_NAMED: usize = 3;

/// A passage of a later note.
#[derive(Clone, Debug)]
pub struct Newer {
    pub note: NoteNumber,
    pub passage: usize,
    /// That it replaces the earlier passage.
    pub probability: f64,
    /// What that follows from, for the fit of the weights.
    #[cfg_attr(not(feature = "bench"), expect(dead_code))]
    pub features: Vec<Feature>,
}

impl Scorer {
    /// Those of a hit's later notes that are worth naming.
    pub fn named<'a>(&self, later: &'a [Newer]) -> impl Iterator<Item = &'a Newer> {
        let is_likely = |newer: &&Newer| newer.probability >= self.newer_from;
        later.iter().take(MOST_NAMED).filter(is_likely)
    }
}

/// For each passage the later notes that may replace it, where no question was asked.
pub fn of_passages(
    library: &View,
    places: &[Place],
    embedder: &Embedder,
    scorer: &Scorer,
) -> Result<Vec<Vec<Newer>>> {
    let view = readable(library);
    Finder::new(&view, library, None, embedder, scorer)?.later_than(places)
}

/// Gives the best hits their later notes. `hits` come best first, and leave so.
pub(super) fn weigh(hits: &mut [Hit], search: &Search, embedder: &Embedder) -> Result<()> {
    let Search {
        library,
        query,
        request,
        ..
    } = search;
    // A filter says where to look for the answer, not where it may have been corrected.
    let view = query.without_exclusions(readable(library), library, request.now)?;
    let question = Question {
        cosines: search.retrieved.cosines().collect(),
        asking: Asking::of(query),
    };
    let mut finder = Finder::new(&view, library, Some(question), embedder, request.scorer)?;

    let mut searched = Vec::new();
    find_for_best(hits, &mut finder, &mut searched)?;
    for earlier in 0..hits.len().min(BEST_HITS) {
        let named = request.scorer.named(&hits[earlier].newer);
        for newer in named.cloned().collect_vec() {
            pass_odds(hits, earlier, &newer, search);
        }
    }
    score::conclude(hits, request);
    find_for_best(hits, &mut finder, &mut searched)
}

fn readable(library: &View) -> View {
    library.narrowed(|record| !record.header.trashed && !record.header.locked)
}

fn find_for_best(hits: &mut [Hit], finder: &mut Finder, searched: &mut Vec<Place>) -> Result<()> {
    let place = |hit: &Hit| (hit.note, hit.passage);
    let best = hits.iter_mut().take(BEST_HITS);
    let unsearched = best
        .filter(|hit| !searched.contains(&place(hit)))
        .collect_vec();
    let places = unsearched.iter().map(|hit| place(hit)).collect_vec();
    if places.is_empty() {
        return Ok(());
    }
    for (hit, later) in unsearched.into_iter().zip(finder.later_than(&places)?) {
        hit.newer = later;
    }
    searched.extend(places);
    Ok(())
}

/// Of two versions of a fact, the one that is asked for takes the other's odds, as far as
/// they are likely to be two versions. On a timeline both keep theirs.
fn pass_odds(hits: &mut [Hit], earlier: usize, newer: &Newer, search: &Search) {
    let request = search.request;
    let is_later = |hit: &Hit| {
        hit.note == newer.note && (request.grain == Grain::Notes || hit.passage == newer.passage)
    };
    let Some(later) = hits.iter().position(is_later) else {
        return;
    };
    let wants_one = request.sort == Sort::Relevance && request.grain == Grain::Notes;
    let (from, to) = if wants_one && asks_for_time_before(newer, search) {
        (later, earlier)
    } else {
        (earlier, later)
    };
    let passed = newer.probability * hits[from].odds;
    if to == later
        && passed > hits[later].odds
        && hits[later].tier == 0
        && hits[later].passage != newer.passage
    {
        hits[later].passage = newer.passage;
        hits[later].newer.clear();
    }
    // A slight chance of replacing a sure hit is large in odds, but must not make a hit strong.
    let chance = newer.probability * hits[from].probability();
    let most_while_behind = (hits[to].odds + chance) / (1.0 - chance);
    if wants_one {
        hits[from].odds -= passed;
    }
    hits[to].odds += passed;
    if hits[to].odds < hits[from].odds {
        hits[to].odds = hits[to].odds.min(most_while_behind);
    }
}

fn asks_for_time_before(newer: &Newer, search: &Search) -> bool {
    let written = search.library.record(newer.note).written(newer.passage);
    match &search.query.period {
        Some(period) => written >= period.range.end,
        None => search.query.tense == Tense::Former,
    }
}
