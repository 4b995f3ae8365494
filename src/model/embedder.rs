//! Text to vectors of unit length.

use super::Manifest;
use super::bert::{BatchPlan, Bert, Chooser, Forward};
use super::device::{DeviceInUse, Opener};
use super::download::ModelFiles;
use super::tokens::Tokens;
use crate::base::error::{Error, Result};
use crate::math::simd;

/// The cosine that a vector must reach against the exact one, in f32 and in int8.
pub const AGREEMENT: f32 = 0.999;
pub const INT8_AGREEMENT: f32 = 0.99;

pub struct Embedder {
    pub(super) bert: Bert,
}

impl Embedder {
    pub(super) fn load(
        model: &'static Manifest,
        files: &ModelFiles,
        choose: Chooser,
    ) -> Result<Self> {
        Ok(Self {
            bert: Bert::load(model, files, choose)?,
        })
    }

    pub(super) fn try_device(&self, open: Opener) {
        let references = &self.model().references;
        let texts: Vec<&str> = references
            .iter()
            .map(|reference| reference.text.as_str())
            .collect();
        self.bert.try_device(open, |forward| {
            let vectors = self.embed_with(&texts, forward)?;
            let mut pairs = vectors.iter().zip(references);
            Ok(pairs.all(|(ours, reference)| simd::dot(ours, &reference.vector) >= AGREEMENT))
        });
    }

    pub fn model(&self) -> &'static Manifest {
        self.bert.model
    }

    pub fn device(&self) -> DeviceInUse {
        self.bert.device()
    }

    pub fn batch_plan(&self, cores: usize) -> BatchPlan {
        self.bert.batch_plan(cores)
    }

    /// Whether the model knows this as one whole word, which a typo seldom is.
    pub fn knows_word(&self, word: &str) -> bool {
        let tokens = self.bert.tokenizer.encode_fast(word, false);
        tokens.is_ok_and(|tokens| tokens.len() == 1)
    }

    /// Always on the CPU: one short text is no job for a GPU, and it need not queue behind a batch.
    pub fn embed_query(&self, query: &str) -> Result<Vec<f32>> {
        Ok(self.embed_on_cpu(&[query])?.remove(0))
    }

    pub fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        self.bert
            .on_best_device(|forward| self.embed_with(texts, forward))
    }

    pub fn embed_on_cpu(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        self.bert.on_cpu(|forward| self.embed_with(texts, forward))
    }

    fn embed_with(&self, texts: &[&str], forward: Forward) -> Result<Vec<Vec<f32>>> {
        let mut windows = Vec::new();
        let mut window_counts = Vec::new();
        for text in texts {
            let own = self.windows(text)?;
            window_counts.push(own.len());
            windows.extend(own);
        }
        let mut pooled = forward(&windows)?.into_iter();
        window_counts
            .into_iter()
            .map(|count| self.unit_sum(pooled.by_ref().take(count)))
            .collect()
    }

    fn unit_sum(&self, vectors: impl Iterator<Item = Vec<f32>>) -> Result<Vec<f32>> {
        let mut sum = vec![0.0; self.model().dimensions];
        for vector in vectors {
            simd::add(&mut sum, &vector);
        }
        if !simd::dot(&sum, &sum).is_normal() {
            return Err(Error::internal(
                "The model gave a vector that is zero or not finite",
            ));
        }
        simd::normalise(&mut sum);
        Ok(sum)
    }

    /// A text over the model's limit is cut into even windows, so that none of it is lost.
    fn windows(&self, text: &str) -> Result<Vec<Tokens>> {
        let tokens = self.bert.tokenize(text, usize::MAX)?;
        let [first, words @ .., last] = tokens.as_slice() else {
            return Err(Error::internal(
                "The tokenizer added no start and end tokens",
            ));
        };
        let window = |words: &[u32]| Tokens::single([&[*first], words, &[*last]].concat());
        if words.is_empty() {
            return Ok(vec![window(words)]);
        }
        let count = words.len().div_ceil(self.model().max_tokens - 2);
        Ok(words
            .chunks(words.len().div_ceil(count))
            .map(window)
            .collect())
    }
}
