//! A cross-encoder: it reads a query together with a passage, and says how well that answers it.

use itertools::Itertools;
use parking_lot::Mutex;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Manifest;
use super::bert::{Bert, Chooser, Forward};
use super::download::ModelFiles;
use super::tokens::Tokens;
use super::weights::Affine;
use crate::base::digest;
use crate::base::error::{Error, Result};
use crate::math::simd;

/// A longer query is cut, so that most of the input is left to the passage.
const QUERY_TOKENS: usize = 64;
const MOST_CACHED: usize = 4096;

pub struct Reranker {
    bert: Bert,
    pooler: Affine,
    classifier: Affine,
    /// Logits by a hash of their input, so that a next page or a read of a hit costs nothing.
    cache: Mutex<FxHashMap<u64, f32>>,
}

/// A query and a passage, ready to be read.
#[derive(Clone)]
pub struct Pair(Tokens);

impl Pair {
    /// What reading it costs.
    pub fn tokens(&self) -> usize {
        self.0.len()
    }

    fn key(&self) -> u64 {
        digest::of(&self.0.ids)
    }
}

impl Reranker {
    pub(super) fn load(
        model: &'static Manifest,
        files: &ModelFiles,
        choose: Chooser,
    ) -> Result<Self> {
        let bert = Bert::load(model, files, choose)?;
        Ok(Self {
            pooler: bert
                .weights
                .affine(&[format!("{}pooler.dense", model.prefix)])?,
            classifier: bert.weights.affine(&["classifier".into()])?,
            cache: Mutex::default(),
            bert,
        })
    }

    pub fn model(&self) -> &'static Manifest {
        self.bert.model
    }

    pub fn pair(&self, query: &str, passage: &str) -> Result<Pair> {
        let first = self.bert.tokenize(query, QUERY_TOKENS)?;
        let second = self
            .bert
            .tokenize(passage, self.model().max_tokens + 1 - first.len())?;
        // The second text has no start token of its own.
        Ok(Pair(Tokens {
            first_text: first.len(),
            ids: [&first[..], &second[1..]].concat(),
        }))
    }

    /// Higher is better. Each core reads a share of the pairs that are not in the cache.
    pub fn logits(&self, pairs: &[Pair]) -> Result<Vec<f32>> {
        let mut known = self.cached(pairs);
        let unread = pairs
            .iter()
            .filter(|pair| !known.contains_key(&pair.key()))
            .unique_by(|pair| pair.key());
        let batches = balanced(unread.collect(), rayon::current_num_threads());
        let read = |batch: &Vec<&Pair>| self.bert.on_cpu(|forward| self.read(batch, forward));
        let logits: Vec<Vec<f32>> = batches.par_iter().map(read).collect::<Result<_>>()?;
        known.extend(
            batches
                .iter()
                .flatten()
                .map(|pair| pair.key())
                .zip(logits.concat()),
        );

        let mut cache = self.cache.lock();
        if cache.len() > MOST_CACHED {
            cache.clear();
        }
        cache.extend(&known);
        Ok(pairs.iter().map(|pair| known[&pair.key()]).collect())
    }

    fn cached(&self, pairs: &[Pair]) -> FxHashMap<u64, f32> {
        let cache = self.cache.lock();
        pairs
            .iter()
            .map(Pair::key)
            .filter_map(|key| Some((key, *cache.get(&key)?)))
            .collect()
    }

    fn read(&self, pairs: &[&Pair], forward: Forward) -> Result<Vec<f32>> {
        let inputs = pairs.iter().map(|pair| pair.0.clone()).collect_vec();
        let logit = |first_token: Vec<f32>| {
            let pooled = linear(&self.pooler, &first_token)
                .into_iter()
                .map(f32::tanh)
                .collect_vec();
            let logit = linear(&self.classifier, &pooled)[0];
            if logit.is_finite() {
                Ok(logit)
            } else {
                Err(Error::internal("The model gave a logit that is not finite"))
            }
        };
        forward(&inputs)?.into_iter().map(logit).collect()
    }
}

fn linear(layer: &Affine, input: &[f32]) -> Vec<f32> {
    let rows = layer.weight.chunks_exact(input.len());
    rows.zip(&layer.bias)
        .map(|(row, bias)| simd::dot(row, input) + bias)
        .collect()
}

/// At most `count` batches, with nearly the same number of tokens in each.
fn balanced(mut pairs: Vec<&Pair>, count: usize) -> Vec<Vec<&Pair>> {
    let tokens = |batch: &Vec<&Pair>| batch.iter().map(|pair| pair.tokens()).sum::<usize>();
    let mut batches = vec![Vec::new(); count.min(pairs.len())];
    pairs.sort_by_key(|pair| std::cmp::Reverse(pair.tokens()));
    for pair in pairs {
        let lightest = batches.iter_mut().min_by_key(|batch| tokens(batch));
        lightest.expect("a batch for any pair").push(pair);
    }
    batches
}
