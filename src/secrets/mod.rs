//! Finds passwords, codes, keys and identity numbers in a text. docs/privacy.md says how well.
//!
//! A value's shape and the words around it are judged when its note is indexed. The vector of its
//! passage comes later, and settles the doubtful ones.

mod cues;
mod features;
mod formats;
mod pieces;
mod values;

pub use values::{MASK, Values, covered_positions, has_filler, with_masks};

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::math::network::{Feature, Network};
use crate::math::simd;
use crate::text::lines;

/// No vector makes a secret of a value that is less likely than this.
const LEAST_LOGIT: f32 = -6.0;
/// Of a key's format or a number with a check digit.
const CERTAIN: f32 = 100.0;

/// What `benches/fit_secrets.py` has fitted.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Detector {
    /// The logit from which a value is a secret, and the lower one for a value without a vector.
    secret_from: f32,
    secret_without_vector_from: f32,
    by_text: Network,
    /// By the name of the embedder.
    by_vector: BTreeMap<String, Probe>,
}

/// What a vector adds to a logit.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Probe {
    bias: f32,
    weights: Vec<f32>,
}

static DETECTOR: LazyLock<Detector> = LazyLock::new(|| {
    toml::from_str(include_str!("../../models/secrets.toml")).expect("valid weights")
});

/// A value that may be a secret.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Suspect {
    pub value: String,
    /// Where it starts in the text.
    pub at: usize,
    /// By the text alone.
    logit: f32,
}

impl Suspect {
    /// `vector` is that of its line or passage, by the embedder with the name `model`.
    pub fn is_secret(&self, vector: Option<&[f32]>, model: &str) -> bool {
        match vector.zip(DETECTOR.by_vector.get(model)) {
            Some((vector, probe)) => {
                self.logit + probe.bias + simd::dot(vector, &probe.weights) >= DETECTOR.secret_from
            }
            None => self.is_secret_without_vector(),
        }
    }

    fn is_secret_without_vector(&self) -> bool {
        self.logit >= DETECTOR.secret_without_vector_from
    }
}

/// Each value of a text that could be a secret by its shape or its place, and all that is known of it.
pub fn candidates(text: &str) -> impl Iterator<Item = (Range<usize>, Vec<Feature>)> {
    let pieces = pieces::of(text);
    // A line of tags, such as `#weeknight`, has the shape of a password, and is none.
    let is_plain_tags = |line: &Range<usize>| {
        let line = &text[line.clone()];
        lines::is_all_tags(line) && !line.contains(char::is_numeric)
    };
    let tags: Vec<_> = lines::within(text, 0..text.len())
        .filter(is_plain_tags)
        .collect();
    (0..pieces.len()).filter_map(move |at| {
        let start = pieces[at].span.start;
        let line = tags.get(tags.partition_point(|line| line.end <= start));
        if line.is_some_and(|line| line.contains(&start)) {
            return None;
        }
        let features = features::of(&pieces, at)?;
        Some((pieces[at].span.clone(), features))
    })
}

/// The secrets of a text that is not in the index, and so has no vectors.
pub fn found_without_vectors(text: &str) -> impl Iterator<Item = String> {
    let suspects = suspects(text, 0..text.len()).into_iter();
    let secrets = suspects.filter(Suspect::is_secret_without_vector);
    secrets.map(|secret| secret.value)
}

/// Those of one stretch of a text, such as a note's body or an attachment.
pub fn suspects(text: &str, stretch: Range<usize>) -> Vec<Suspect> {
    let own = &text[stretch.clone()];
    let certain = formats::spans(own).into_iter().map(|span| (span, CERTAIN));
    let judged = candidates(own).map(|(span, features)| {
        // Two decimals, so that a record reads back as it was written.
        let logit = (DETECTOR.by_text.odds(&features).ln() * 100.0).round() / 100.0;
        (span, logit as f32)
    });
    certain
        .chain(judged.filter(|(_, logit)| *logit >= LEAST_LOGIT))
        .map(|(span, logit)| Suspect {
            at: stretch.start + span.start,
            value: own[span].to_owned(),
            logit,
        })
        .collect()
}

#[cfg(test)]
mod tests;
