//! Text to vectors of unit length.

mod cpu;
mod device;
mod download;
mod manifest;
mod slot;
mod tensor;
mod weights;

pub use download::Source;
pub use manifest::Manifest;
pub use slot::ModelCache;

use parking_lot::{FairMutex, Mutex};
use tokenizers::Tokenizer;

use self::device::{Opener, guarded};
use self::download::ModelFiles;
use self::tensor::TensorBert;
use self::weights::Weights;
use crate::base::error::{Error, Result};
use crate::math::simd;

/// The cosine that every path must reach against the reference vectors.
pub const AGREEMENT: f32 = 0.999;

pub struct Embedder {
    model: &'static Manifest,
    tokenizer: Tokenizer,
    weights: Weights,
    /// One batch at a time, in the order asked, so a query waits for one batch at most.
    gpu: FairMutex<Option<TensorBert>>,
    device: Mutex<DeviceInUse>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum DeviceInUse {
    Cpu,
    Metal,
    /// The CPU, and why the GPU is not used.
    Fallback(String),
}

impl Embedder {
    fn load(model: &'static Manifest, files: &ModelFiles) -> Result<Self> {
        let mut tokenizer =
            Tokenizer::from_file(&files.tokenizer).map_err(Error::io(&files.tokenizer))?;
        tokenizer
            .with_padding(None)
            .with_truncation(None)
            .map_err(Error::internal)?;
        let weights = Weights::open(&files.weights, model.layers)?;
        Ok(Self {
            model,
            tokenizer,
            weights,
            gpu: FairMutex::new(None),
            device: Mutex::new(DeviceInUse::Cpu),
        })
    }

    /// Moves batches to a device, if it opens and gives the reference vectors.
    fn try_device(&self, open: Opener) {
        let checked = guarded(|| {
            let bert = TensorBert::new(&self.weights, open()?)?;
            let texts: Vec<&str> = self
                .model
                .references
                .iter()
                .map(|reference| reference.text.as_str())
                .collect();
            let vectors = self.embed_with(&texts, |windows| {
                bert.forward(self.model, &self.weights, windows)
            })?;
            let agrees = vectors
                .iter()
                .zip(&self.model.references)
                .all(|(ours, theirs)| simd::dot(ours, &theirs.vector) >= AGREEMENT);
            agrees
                .then_some(bert)
                .ok_or_else(|| Error::internal("Its vectors differ from the reference vectors"))
        });
        *self.device.lock() = checked.as_ref().map_or_else(
            |reason| DeviceInUse::Fallback(reason.clone()),
            |_| DeviceInUse::Metal,
        );
        *self.gpu.lock() = checked.ok();
    }

    pub fn model(&self) -> &'static Manifest {
        self.model
    }

    pub fn device(&self) -> DeviceInUse {
        self.device.lock().clone()
    }

    /// How many chunks suit one call of `embed`, and on how many threads.
    pub fn appetite(&self, cores: usize) -> (usize, usize) {
        if self.device() == DeviceInUse::Metal {
            (32, 1)
        } else {
            (4, cores)
        }
    }

    /// Whether the model knows this as one whole word, which a typo seldom is.
    pub fn knows_word(&self, word: &str) -> bool {
        self.tokenizer
            .encode_fast(word, false)
            .is_ok_and(|tokens| tokens.len() == 1)
    }

    /// Always on the CPU: one short text is no job for a GPU, and it need not queue behind a batch.
    pub fn embed_query(&self, query: &str) -> Result<Vec<f32>> {
        Ok(self.embed_on_cpu(&[query])?.remove(0))
    }

    pub fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        let mut gpu = self.gpu.lock();
        if let Some(bert) = &*gpu {
            match guarded(|| {
                self.embed_with(texts, |windows| {
                    bert.forward(self.model, &self.weights, windows)
                })
            }) {
                Ok(vectors) => return Ok(vectors),
                Err(reason) => (*gpu, *self.device.lock()) = (None, DeviceInUse::Fallback(reason)),
            }
        }
        drop(gpu);
        self.embed_on_cpu(texts)
    }

    pub fn embed_on_cpu(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        self.embed_with(texts, |windows| {
            cpu::forward(self.model, &self.weights, windows)
        })
    }

    fn embed_with(
        &self,
        texts: &[&str],
        forward: impl Fn(&[&[u32]]) -> Result<Vec<Vec<f32>>>,
    ) -> Result<Vec<Vec<f32>>> {
        let windows: Vec<Vec<Vec<u32>>> = texts
            .iter()
            .map(|text| self.windows(text))
            .collect::<Result<_>>()?;
        let mut sums = forward(
            &windows
                .iter()
                .flatten()
                .map(Vec::as_slice)
                .collect::<Vec<_>>(),
        )?
        .into_iter();
        let average = |windows: &Vec<Vec<u32>>| {
            let mut vector = vec![0.0; self.model.dimensions];
            sums.by_ref()
                .take(windows.len())
                .for_each(|sum| simd::add(&mut vector, &sum));
            let length = simd::dot(&vector, &vector).sqrt();
            let unit = length
                .is_normal()
                .then(|| vector.iter().map(|value| value / length).collect());
            unit.ok_or_else(|| {
                Error::internal("The model gave a vector that is zero or not finite")
            })
        };
        windows.iter().map(average).collect()
    }

    /// A text over the model's limit is cut into even windows, so that none of it is lost.
    fn windows(&self, text: &str) -> Result<Vec<Vec<u32>>> {
        let tokens = self
            .tokenizer
            .encode_fast(text, true)
            .map_err(Error::internal)?;
        let [first, words @ .., last] = tokens.get_ids() else {
            return Err(Error::internal(
                "The tokenizer added no start and end tokens",
            ));
        };
        if words.is_empty() {
            return Ok(vec![vec![*first, *last]]);
        }
        let count = words.len().div_ceil(self.model.max_tokens - 2);
        Ok(words
            .chunks(words.len().div_ceil(count))
            .map(|words| [&[*first], words, &[*last]].concat())
            .collect())
    }
}

#[cfg(test)]
mod tests;
