//! Groups of notes that are copies of each other, or nearly.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Library;
use super::review::is_readable;
use crate::base::digest;
use crate::base::error::Result;
use crate::index::{NoteNumber, View};
use crate::text::words;

/// Near copies share this part of their pairs of words. In a shorter note, one word changes the meaning.
const NEAR: f32 = 0.65;
const FEWEST_PAIRS: usize = 8;
/// A note is known by the smallest hashes of its pairs (MinHash), and looked up by the first few of them.
const SKETCH: usize = 128;
const LOOKED_UP: usize = 6;
/// So that a phrase which every note has costs no more than a rare one.
const MOST_COMPARED: usize = 20;

pub struct Copies {
    pub notes: Vec<NoteNumber>,
    /// Their words or ticks are not all the same.
    pub differ: bool,
}

/// Notes that are like the first of them, each with a hash of its words and ticks.
struct Group {
    sketch: Vec<u64>,
    notes: Vec<(NoteNumber, u64)>,
}

impl Library {
    /// The notes of a group have the same files. Letter case, spacing and styling never count.
    pub fn duplicates(&self, view: &View) -> Result<Vec<Copies>> {
        let mut all = Vec::new();
        for group in by_text(view)?.into_iter().filter(|own| own.notes.len() > 1) {
            // Two pictures of the same name need not be the same picture.
            let keyed = group.notes.into_iter();
            let keyed = keyed.filter_map(|own| Some((self.file_digests(view, own.0)?, own)));
            let same_files = keyed.into_group_map().into_values();
            all.extend(same_files.filter(|own| own.len() > 1).map(|own| Copies {
                notes: own.iter().map(|(note, _)| *note).sorted().collect(),
                differ: !own.iter().map(|(_, words)| words).all_equal(),
            }));
        }
        all.sort_by_key(|copies| copies.notes[0]);
        Ok(all)
    }

    /// `None` if a file is not on this Mac, and so cannot be compared.
    fn file_digests(&self, view: &View, note: NoteNumber) -> Option<Vec<blake3::Hash>> {
        if view.record(note).attachments.is_empty() {
            return Some(Vec::new());
        }
        let (_, body) = self.read(view, note).ok()?;
        let mut digests = Vec::new();
        for attachment in &body.attachments {
            if let Some(url) = &attachment.url {
                digests.push(blake3::hash(url.as_bytes()));
                continue;
            }
            for paths in attachment.each_file() {
                let (path, _) = self.extractor().locate(paths)?;
                let file = std::fs::File::open(path).ok()?;
                digests.push(blake3::Hasher::new().update_reader(file).ok()?.finalize());
            }
        }
        Some(digests)
    }
}

fn by_text(view: &View) -> Result<Vec<Group>> {
    let mut groups: Vec<Group> = Vec::new();
    let mut by_words = FxHashMap::<u64, usize>::default();
    let mut by_pair = FxHashMap::<u64, Vec<usize>>::default();
    for note in view.in_stored_order() {
        let (record, text) = (view.record(note), view.text(note)?);
        if !is_readable(record) || text.trim().is_empty() {
            continue;
        }
        let ticked = record.with_ticks(&text, 0..text.len()).to_lowercase();
        let key = digest::of(&ticked.split_whitespace().collect_vec());
        let group = by_words.entry(key).or_insert_with(|| {
            let sketch = sketch(&text);
            let lists = sketch
                .iter()
                .take(LOOKED_UP)
                .filter_map(|pair| by_pair.get(pair));
            let mut others = lists.flat_map(|own| own.iter().rev().take(MOST_COMPARED).copied());
            let near = others.find(|other| overlap(&sketch, &groups[*other].sketch) >= NEAR);
            drop(others);
            near.unwrap_or_else(|| {
                for pair in sketch.iter().take(LOOKED_UP) {
                    by_pair.entry(*pair).or_default().push(groups.len());
                }
                groups.push(Group {
                    sketch,
                    notes: Vec::new(),
                });
                groups.len() - 1
            })
        });
        groups[*group].notes.push((note, key));
    }
    Ok(groups)
}

/// In rising order. A short note has none.
fn sketch(text: &str) -> Vec<u64> {
    let words = words::of(text);
    let hashes = words
        .windows(2)
        .map(|pair| digest::of(&pair))
        .sorted_unstable();
    let smallest = hashes.dedup().take(SKETCH).collect_vec();
    if smallest.len() < FEWEST_PAIRS {
        Vec::new()
    } else {
        smallest
    }
}

/// An estimate of the Jaccard index.
fn overlap(a: &[u64], b: &[u64]) -> f32 {
    let union = a
        .iter()
        .merge(b)
        .dedup_with_count()
        .take(SKETCH)
        .collect_vec();
    union.iter().filter(|(count, _)| *count == 2).count() as f32 / union.len() as f32
}
