//! Topics: clusters of the notes' mean vectors, with labels. They start from the last ones, and so hold still.

use std::cmp::Reverse;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::kmeans;
use super::labels::{self, Cluster, Label, MIXED};
use super::space::Space;
use crate::base::error::Result;
use crate::index::{NoteNumber, View};
use crate::library::{Served, Slot};
use crate::model::Embedder;

#[derive(Serialize, Deserialize)]
pub struct Topics {
    topics: Vec<Topic>,
    /// How many notes there were at the last fresh start.
    first_size: usize,
    /// Why these notes can have none.
    pub reason: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Topic {
    /// The most typical first.
    notes: Vec<Slot>,
    label: Label,
}

pub fn find(
    view: &View,
    wanted: Option<usize>,
    embedder: Option<&Embedder>,
    last: Option<Served<Topics>>,
) -> Result<Topics> {
    let space = Space::of_notes(view)?;
    if let Some(reason) = space.too_plain() {
        return Ok(Topics {
            topics: Vec::new(),
            first_size: 0,
            reason: Some(reason.into()),
        });
    }
    let space = space.centred();
    // A library that has grown or shrunk by a quarter has other topics.
    let last = last.filter(|last| 4 * last.value().first_size.abs_diff(space.len()) < space.len());
    let clusters = clusters(&space, wanted, last.as_ref());
    let labels = labels::of(view, &space, &clusters, embedder)?;
    let topics = clusters
        .iter()
        .zip(labels)
        .map(|((members, _), label)| Topic {
            notes: members
                .iter()
                .map(|at| Slot::of(space.notes[*at]))
                .collect(),
            label,
        });
    Ok(Topics {
        topics: topics.collect(),
        first_size: last
            .as_ref()
            .map_or(space.len(), |last| last.value().first_size),
        reason: None,
    })
}

fn clusters<'a>(
    space: &Space,
    wanted: Option<usize>,
    last: Option<&'a Served<Topics>>,
) -> Vec<Cluster<'a>> {
    let position: FxHashMap<NoteNumber, usize> = space.notes.iter().copied().zip(0..).collect();
    let mut earlier: Vec<Cluster> = Vec::new();
    if let Some(last) = last {
        for Topic { notes, label } in &last.value().topics {
            let members = notes
                .iter()
                .filter_map(|slot| position.get(&last.note(*slot)?));
            earlier.push((members.copied().collect(), Some(label)));
        }
    }
    earlier.retain(|(members, _)| !members.is_empty());
    if wanted.is_some_and(|count| count != earlier.len()) {
        earlier.clear();
    }
    let assignments = if earlier.is_empty() {
        let root = (space.len() as f32).sqrt().round() as usize;
        kmeans::best_clustering(space, wanted.unwrap_or(root.clamp(2, 24)).min(space.len()))
    } else {
        let centres = earlier.iter().flat_map(|(members, _)| space.mean(members));
        kmeans::clustering(space, centres.collect())
    };
    let most_typical_first = (0..space.len())
        .sorted_by(|a, b| assignments[*b].cosine.total_cmp(&assignments[*a].cosine));
    let members = most_typical_first.into_group_map_by(|at| assignments[*at].cluster);
    let last_label = |cluster: usize| earlier.get(cluster).and_then(|(_, label)| *label);
    let in_order = members.into_iter().sorted();
    in_order
        .map(|(cluster, members)| (members, last_label(cluster)))
        .collect()
}

/// A topic as one caller may see it.
pub struct VisibleTopic<'a> {
    pub label: String,
    /// The most typical first. There is at least one.
    pub notes: Vec<NoteNumber>,
    /// The best first.
    pub words: Vec<&'a str>,
}

/// The largest first, and the mixed ones last. `joins_mixed` makes one topic of those.
pub fn visible(served: &Served<Topics>, joins_mixed: bool) -> Vec<VisibleTopic<'_>> {
    let mut topics: Vec<VisibleTopic> = Vec::new();
    for Topic { notes, label } in &served.value().topics {
        let notes = notes
            .iter()
            .filter_map(|slot| served.note(*slot))
            .collect_vec();
        let words = served.witnessed(&label.words);
        let label = match &served.witnessed(&label.parts)[..] {
            [] => MIXED.to_owned(),
            parts => capitalised(&parts.join(", ")),
        };
        match topics
            .iter_mut()
            .find(|other| joins_mixed && label == MIXED && other.label == MIXED)
        {
            Some(mixed) => {
                mixed.notes.extend(notes);
                mixed.words.clear();
            }
            None if notes.is_empty() => {}
            None => topics.push(VisibleTopic {
                label,
                notes,
                words,
            }),
        }
    }
    topics.sort_by_key(|topic| (topic.label == MIXED, Reverse(topic.notes.len())));
    topics
}

fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).collect()
}
