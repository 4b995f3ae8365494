//! What a library of scraps calls for: a note that may replace another, loose notes that fit a folder, and look-alike lists.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::feed::Kind;
use super::space::Space;
use super::{lookalikes, prose};
use crate::base::error::Result;
use crate::index::{NoteNumber, View};
use crate::library::Slot;
use crate::model::Embedder;
use crate::search::{Scorer, newer};

const FEWEST_LISTS: usize = 3;
/// Each is a search of the library, so only the short notes with the closest neighbours are tried.
const MOST_SEARCHED: usize = 200;
const SEARCHED_AT_ONCE: usize = 20;
const LIKELY_REPLACED: f64 = 0.4;
/// A loose note's fit to a folder is its mean cosine to this many of its notes, the nearest.
const NEAREST_FILED: usize = 3;
/// The best folder must fit this well, and this much better than the next.
const LEAST_FIT: f32 = 0.25;
const LEAST_LEAD: f32 = 0.1;

#[derive(Serialize, Deserialize)]
pub struct Suggestion {
    pub kind: Kind,
    /// What the others are measured by: the earlier note, a note of the folder, or the oldest list.
    pub anchor: Slot,
    pub notes: Vec<Slot>,
}

impl Suggestion {
    fn new(kind: Kind, anchor: NoteNumber, notes: impl IntoIterator<Item = NoteNumber>) -> Self {
        Self {
            kind,
            anchor: Slot::of(anchor),
            notes: notes.into_iter().map(Slot::of).collect(),
        }
    }
}

/// Each kind with its strongest first.
pub fn find(view: &View, embedder: Option<&Embedder>) -> Result<Vec<Suggestion>> {
    let families = lookalikes::families(view)?;
    let others = lookalikes::without(view, &families);
    let mut found = families
        .into_iter()
        .filter(|lists| lists.len() >= FEWEST_LISTS)
        .map(|lists| Suggestion::new(Kind::Lists, lists[lists.len() - 1], lists))
        .collect_vec();
    found.extend(filings(&others)?);
    if let Some(embedder) = embedder {
        found.extend(replacements(&others, embedder)?);
    }
    Ok(found)
}

fn replacements(view: &View, embedder: &Embedder) -> Result<Vec<Suggestion>> {
    let short = Space::of_notes(&view.narrowed(|record| record.passages.len() == 1))?;
    let nearest = short.neighbours(1, |_, _| true);
    let closeness = |at: &usize| nearest[*at].first().map_or(0.0, |other| other.similarity);
    let tried =
        (0..short.len()).k_largest_by(MOST_SEARCHED, |a, b| closeness(a).total_cmp(&closeness(b)));
    let mut pairs = Vec::new();
    for places in tried
        .map(|at| (short.notes[at], 0))
        .collect_vec()
        .chunks(SEARCHED_AT_ONCE)
    {
        let later = newer::of_passages(view, places, embedder, Scorer::fitted())?;
        for ((earlier, _), later) in places.iter().zip(later) {
            let Some(later) = later
                .first()
                .filter(|own| own.probability >= LIKELY_REPLACED)
            else {
                continue;
            };
            // Without a question, any two phone numbers are alike. A rare word ties them to one matter.
            let [old, new] = [view.text(*earlier)?, view.text(later.note)?];
            if later.passage == 0 && prose::rare_words_shared(view, &old, &new)? > 0 {
                pairs.push((later.probability, *earlier, later.note));
            }
        }
    }
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
    let likeliest = pairs.into_iter().unique_by(|(.., later)| *later);
    let suggest =
        |(_, earlier, later)| Suggestion::new(Kind::Replacement, earlier, [earlier, later]);
    Ok(likeliest.map(suggest).collect())
}

fn filings(view: &View) -> Result<Vec<Suggestion>> {
    let space = Space::of_notes(view)?.centred();
    let header = |at: usize| &view.record(space.notes[at]).header;
    let is_loose = (0..space.len())
        .map(|at| super::is_loose(view, header(at)))
        .collect_vec();
    let filed = space.neighbours(4 * NEAREST_FILED, |own, other| {
        is_loose[own] && !is_loose[other.at] && header(own).account == header(other.at).account
    });
    let mut fitting = Vec::new();
    for (loose, others) in filed.iter().enumerate() {
        let folders = others
            .iter()
            .into_group_map_by(|other| &header(other.at).folder_id);
        let fits = folders.into_values().map(|own| {
            let sum: f32 = own
                .iter()
                .take(NEAREST_FILED)
                .map(|other| other.similarity)
                .sum();
            (sum / NEAREST_FILED as f32, own[0].at)
        });
        let mut best_first = fits.sorted_by(|a, b| b.0.total_cmp(&a.0));
        if let Some((fit, like)) = best_first.next().filter(|(fit, _)| *fit >= LEAST_FIT) {
            let lead = fit - best_first.next().map_or(0.0, |(next, _)| next);
            fitting.extend((lead >= LEAST_LEAD).then_some((lead, loose, like)));
        }
    }
    fitting.sort_by(|a, b| b.0.total_cmp(&a.0));
    let folders = fitting
        .iter()
        .into_group_map_by(|(.., like)| &header(*like).folder_id);
    let lead = |own: &Vec<&(f32, _, _)>| own.iter().map(|(lead, ..)| lead).sum::<f32>();
    let folders = folders
        .into_values()
        .sorted_by(|a, b| lead(b).total_cmp(&lead(a)));
    let suggest = |own: Vec<&(f32, usize, usize)>| {
        let notes = own.iter().map(|(_, loose, _)| space.notes[*loose]);
        Suggestion::new(Kind::Filing, space.notes[own[0].2], notes)
    };
    Ok(folders.map(suggest).collect())
}
