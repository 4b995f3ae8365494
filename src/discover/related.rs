//! Notes that are related to one: by meaning, by shared tags, and by links either way.

use itertools::Itertools;

use super::prose;
use super::space::DUPLICATE;
use crate::base::error::Result;
use crate::index::{NoteNumber, Record, View};
use crate::math::simd;
use crate::note::Header;
use crate::text::case::same_name;

/// Below this, meaning relates nothing. Any two scraps may reach it, so up to `CLOSE` it also takes a rare word.
const SIMILAR: f32 = 0.4;
const CLOSE: f32 = 0.55;
/// What a tag that only these two notes have, or a link, adds to their cosine.
const TAG_WORTH: f32 = 0.25;
const LINK_WORTH: f32 = 0.3;
/// All shared tags together count as this many rare ones at most.
const MOST_TAGS: f32 = 1.5;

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
        let mut reasons = Vec::new();
        if self.is_duplicate() {
            reasons.push("near-duplicate".into());
        } else if self.similarity.is_some_and(|cosine| cosine >= SIMILAR) {
            reasons.push("similar meaning".into());
        }
        if self.is_linked_to {
            reasons.push("linked from this note".into());
        }
        if self.links_back {
            reasons.push("links to this note".into());
        }
        reasons.extend(self.tags.iter().map(|tag| format!("shares #{tag}")));
        reasons
    }
}

pub fn links(from: &Record, to: &Header) -> bool {
    from.links.iter().any(|link| link.leads_to(to))
}

/// The best `most`, best first.
pub fn to(view: &View, note: NoteNumber, most: usize) -> Result<Vec<Related<'_>>> {
    let own = view.record(note);
    let means = view.means()?;
    let own_mean = means.get(note.index());
    let own_tags = own
        .tags
        .iter()
        .map(|tag| (tag.as_str(), rarity(view, tag)))
        .collect_vec();

    let relate = |(other, record): (NoteNumber, &Record)| {
        let vectors = own_mean.zip(means.get(other.index()));
        let similarity = vectors.map(|(a, b)| simd::dot(a, b));

        let shared_tags = own_tags.iter().filter(|(tag, _)| has_tag(record, tag));
        let (tags, rarities): (Vec<&str>, Vec<f32>) = shared_tags.copied().unzip();
        let tag_bonus = TAG_WORTH * rarities.iter().sum::<f32>().min(MOST_TAGS);

        let is_linked_to = links(own, &record.header);
        let links_back = links(record, &own.header);
        let bonus = tag_bonus + LINK_WORTH * f32::from(is_linked_to || links_back);
        let score = similarity.unwrap_or(0.0) + bonus;
        (bonus > 0.0 || score >= SIMILAR).then_some(Related {
            note: other,
            score,
            similarity,
            tags,
            is_linked_to,
            links_back,
        })
    };
    let best_first =
        |a: &Related, b: &Related| b.score.total_cmp(&a.score).then(a.note.cmp(&b.note));
    let others = view.notes().filter(|(other, _)| *other != note);
    let opening = |record: &Record| format!("{}\n{}", record.header.title, record.snippet);
    let mut related = Vec::new();
    for other in others.filter_map(relate).sorted_by(best_first) {
        let is_sure = other.score >= CLOSE || other.score > other.similarity.unwrap_or(0.0);
        let theirs = view.record(other.note);
        if related.len() == most {
            break;
        } else if is_sure || prose::rare_words_shared(view, &opening(own), &opening(theirs))? > 0 {
            related.push(other);
        }
    }
    Ok(related)
}

fn has_tag(record: &Record, tag: &str) -> bool {
    record.tags.iter().any(|own| same_name(own, tag))
}

/// A tag's inverse document frequency, scaled to 1 for a tag that two notes have.
fn rarity(view: &View, tag: &str) -> f32 {
    let total = view.notes().count() as f32 + 1.0;
    let tagged = view.notes().filter(|(_, record)| has_tag(record, tag));
    (total / tagged.count() as f32).ln() / (total / 2.0).ln()
}
