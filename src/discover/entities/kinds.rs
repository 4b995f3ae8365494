//! What kind of thing a name stands for. `benches/fit_names.py` fits the weights in `models/names.toml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::math::simd;
use crate::model::Embedder;

const BATCH: usize = 64;
/// A library has hundreds of capitalised words in one note each, so one of those needs this chance of its kind.
const SURE: f32 = 2.0 / 3.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Person,
    Organisation,
    Place,
    // A name that the notes do not say more about: a product, a work, or any of the above.
    Name,
    Concept,
}

impl std::fmt::Display for Kind {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.serialize(formatter)
    }
}

/// For a person, an organisation, a place, another name, and last an ordinary word.
type Scores = [f32; 5];
/// What is known of a name, by the name of each weight.
pub type Features = BTreeMap<String, f32>;

#[derive(Deserialize)]
pub struct Weights {
    /// By the model's name, a linear probe of a word's vector: a row for each score, with its bias last.
    probes: BTreeMap<String, [Vec<f32>; 5]>,
    features: BTreeMap<String, Scores>,
}

impl Weights {
    pub fn fitted() -> &'static Self {
        static FITTED: LazyLock<Weights> = LazyLock::new(|| {
            toml::from_str(include_str!("../../../models/names.toml")).expect("valid weights")
        });
        &FITTED
    }

    /// `None` for an ordinary word.
    pub fn kind(&self, features: &Features, notes: usize) -> Option<Kind> {
        let logit = |class: usize| {
            let weighed = |(name, value)| Some(self.features.get(name)?[class] * value);
            features.iter().filter_map(weighed).sum()
        };
        let [person, organisation, place, _, word] = softmax(std::array::from_fn(logit));
        let kinds = [Kind::Person, Kind::Organisation, Kind::Place].into_iter();
        let mut chances = kinds.zip([person, organisation, place]);
        let least = if notes > 1 { (1.0 - word) / 2.0 } else { SURE };
        let likely = chances.find(|(_, chance)| *chance > least);
        // A month has its capital anywhere.
        let is_name = word < 0.5 && (features["day or month"] == 0.0 || person > SURE);
        is_name.then(|| likely.map_or(Kind::Name, |(kind, _)| kind))
    }
}

fn softmax(logits: Scores) -> Scores {
    let highest = logits.into_iter().fold(f32::MIN, f32::max);
    let odds = logits.map(|logit| (logit - highest).exp());
    odds.map(|own| own / odds.iter().sum::<f32>())
}

/// What words are taken for out of any context: the model knows that Leeds is a place.
pub struct Senses<'a> {
    /// Absent until the model is downloaded.
    probe: Option<(&'a Embedder, &'a [Vec<f32>; 5])>,
    known: FxHashMap<String, Scores>,
}

impl<'a> Senses<'a> {
    pub fn new(embedder: Option<&'a Embedder>, weights: &'a Weights) -> Self {
        Self {
            probe: embedder.and_then(|own| Some((own, weights.probes.get(&own.model().name)?))),
            known: FxHashMap::default(),
        }
    }

    pub fn learn<'t>(&mut self, texts: impl Iterator<Item = &'t str>) -> Result<()> {
        let Some((embedder, probe)) = self.probe else {
            return Ok(());
        };
        let new = texts.filter(|text| !self.known.contains_key(*text));
        let new = new.collect_vec();
        let batches = new.par_chunks(BATCH).map(|own| embedder.embed_on_cpu(own));
        let vectors = batches.collect::<Result<Vec<_>>>()?.concat();
        for (text, vector) in new.iter().zip(vectors) {
            let logit =
                |row: &Vec<f32>| simd::dot(&row[..vector.len()], &vector) + row[vector.len()];
            let logits = probe.each_ref().map(logit);
            self.known.insert((*text).to_owned(), softmax(logits));
        }
        Ok(())
    }

    pub fn chance_of_ordinary_word(&self, text: &str) -> Option<f32> {
        self.known.get(text).map(|[.., word]| *word)
    }

    pub fn add_to(&self, features: &mut Features, text: &str) {
        let Some(chances) = self.known.get(text) else {
            features.insert("no sense".into(), 1.0);
            return;
        };
        // Lower case speaks against a name only as far as the word has another meaning.
        *features.entry("in lower case".into()).or_default() *= chances[4];
        let feature = |(class, chance): (usize, &f32)| (format!("sense {class}"), chance.sqrt());
        features.extend(chances.iter().enumerate().map(feature));
    }
}
