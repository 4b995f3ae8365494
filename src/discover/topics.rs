//! Topics: clusters of the notes' mean vectors, with labels.

use std::cmp::Reverse;

use itertools::{Itertools, izip};
use serde::{Deserialize, Serialize};

use super::kmeans;
use super::labels::{self, LabelWord};
use super::space::Space;
use super::topic_names::{self, Name};
use crate::base::error::Result;
use crate::index::{NoteNumber, View};
use crate::library::{Served, Slot};

#[derive(Serialize, Deserialize)]
pub struct Topics {
    /// The largest first.
    topics: Vec<Topic>,
    /// Why these notes can have none.
    pub reason: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Topic {
    /// The most typical first.
    notes: Vec<Slot>,
    /// The best first.
    words: Vec<LabelWord>,
    name: Name,
}

pub fn find(view: &View, wanted: Option<usize>) -> Result<Topics> {
    let space = Space::of_notes(view)?;
    if let Some(reason) = space.too_plain() {
        return Ok(Topics {
            topics: Vec::new(),
            reason: Some(reason.into()),
        });
    }
    let groups = groups(&space, wanted);
    // Labelling needs much memory of its own.
    drop(space);
    let labels = labels::of(view, &groups)?;
    let names = topic_names::of(view, &groups, &labels);
    let topics = izip!(groups, labels, names).map(|(notes, words, name)| Topic {
        name,
        notes: notes.into_iter().map(Slot::of).collect(),
        words,
    });
    Ok(Topics {
        topics: topics.collect(),
        reason: None,
    })
}

/// The largest group first, and in each the most typical note first.
fn groups(space: &Space, wanted: Option<usize>) -> Vec<Vec<NoteNumber>> {
    let root = (space.len() as f32).sqrt().round() as usize;
    let count = wanted.unwrap_or(root.clamp(2, 24)).min(space.len());
    let assignments = kmeans::best_clustering(space, count);
    let most_typical_first = space
        .notes
        .iter()
        .zip(assignments)
        .sorted_by(|(_, a), (_, b)| b.cosine.total_cmp(&a.cosine));

    let mut groups = vec![Vec::new(); count];
    for (note, assignment) in most_typical_first {
        groups[assignment.cluster].push(*note);
    }
    groups.retain(|notes| !notes.is_empty());
    groups.sort_by_key(|notes| Reverse(notes.len()));
    groups
}

/// A topic as one caller may see it.
pub struct VisibleTopic<'a> {
    /// The most typical first. There is at least one.
    pub notes: Vec<NoteNumber>,
    /// The best first.
    pub words: Vec<&'a str>,
    name: Option<&'a str>,
}

impl VisibleTopic<'_> {
    /// Its name, or else its best word, or else the title of its most typical note.
    pub fn label(&self, view: &View) -> String {
        let title = &view.record(self.notes[0]).header.title;
        self.name
            .or(self.words.first().copied())
            .unwrap_or(title)
            .to_owned()
    }
}

pub fn visible(served: &Served<Topics>) -> Vec<VisibleTopic<'_>> {
    let mut topics = Vec::new();
    for topic in &served.value().topics {
        let notes = topic.notes.iter().filter_map(|slot| served.note(*slot));
        let notes = notes.collect_vec();
        if !notes.is_empty() {
            let words = served.witnessed(&topic.words);
            let Name { text, witnesses } = &topic.name;
            let still_holds = witnesses
                .iter()
                .all(|slot| served.unchanged(*slot).is_some());
            let name = (still_holds && !text.is_empty()).then_some(text.as_str());
            topics.push(VisibleTopic { notes, words, name });
        }
    }
    topics
}
