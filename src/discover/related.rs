//! Notes that are related to one: by meaning, by shared tags, and by links either way.

use itertools::Itertools;

use super::space::DUPLICATE;
use crate::base::error::Result;
use crate::index::{NoteNumber, Record, View};
use crate::math::simd;
use crate::note::Header;
use crate::text::case::same_name;

/// Below this, meaning alone relates nothing.
const SIMILAR: f32 = 0.2;
/// What a tag that only these two notes have, or a link, adds to their cosine.
const TAG_WORTH: f32 = 0.25;
const LINK_WORTH: f32 = 0.3;

pub struct Related<'a> {
    pub note: NoteNumber,
    pub score: f32,
    pub similarity: Option<f32>,
    pub tags: Vec<&'a str>,
    pub is_linked_to: bool,
    pub links_back: bool,
}

impl Related<'_> {
    pub fn is_duplicate(&self) -> bool {
        self.similarity.is_some_and(|cosine| cosine >= DUPLICATE)
    }

    pub fn reasons(&self) -> Vec<String> {
        let meaning = self.similarity.filter(|cosine| *cosine >= SIMILAR);
        let meaning = meaning.map(|_| {
            if self.is_duplicate() {
                "near-duplicate"
            } else {
                "similar meaning"
            }
        });
        let links = [
            self.is_linked_to.then_some("linked from this note"),
            self.links_back.then_some("links to this note"),
        ];
        let tags = self.tags.iter().map(|tag| format!("shares #{tag}"));
        meaning
            .into_iter()
            .chain(links.into_iter().flatten())
            .map(str::to_owned)
            .chain(tags)
            .collect()
    }
}

pub fn links(from: &Record, to: &Header) -> bool {
    from.links.iter().any(|link| link.leads_to(to))
}

/// The best `most`, best first.
pub fn to(view: &View, note: NoteNumber, most: usize) -> Result<Vec<Related<'_>>> {
    let (own, means) = (view.record(note), view.means()?);
    let has = |record: &Record, tag: &str| record.tags.iter().any(|other| same_name(other, tag));
    let total = view.notes().count() as f32 + 1.0;
    let rarity = |tag: &str| {
        (total / view.notes().filter(|(_, record)| has(record, tag)).count() as f32).ln()
            / (total / 2.0).ln()
    };
    let tags = own
        .tags
        .iter()
        .map(|tag| (tag.as_str(), rarity(tag)))
        .collect_vec();
    let own_mean = means.get(note as usize);

    let others = view
        .notes()
        .filter(|(other, _)| *other != note)
        .filter_map(|(other, record)| {
            let similarity = own_mean
                .zip(means.get(other as usize))
                .map(|(a, b)| simd::dot(a, b));
            let (tags, rarities): (Vec<&str>, Vec<f32>) = tags
                .iter()
                .copied()
                .filter(|(tag, _)| has(record, tag))
                .unzip();
            let (is_linked_to, links_back) =
                (links(own, &record.header), links(record, &own.header));
            let ties = TAG_WORTH * rarities.iter().sum::<f32>().min(1.5)
                + LINK_WORTH * f32::from(u8::from(is_linked_to || links_back));
            let score = similarity.unwrap_or(0.0) + ties;
            (ties > 0.0 || score >= SIMILAR).then_some(Related {
                note: other,
                score,
                similarity,
                tags,
                is_linked_to,
                links_back,
            })
        });
    Ok(others
        .k_smallest_by(most, |a, b| {
            b.score.total_cmp(&a.score).then(a.note.cmp(&b.note))
        })
        .collect())
}
