//! A loaded BERT: tokens to one pooled vector, on the GPU while it can be trusted, else on the CPU.

use parking_lot::{FairMutex, Mutex};
use tokenizers::Tokenizer;

use super::Manifest;
use super::cpu::{Arithmetic, CpuBert};
use super::device::{DeviceInUse, Opener, guarded};
use super::download::ModelFiles;
use super::gpu::{self, GpuBert, in_pool};
use super::tokens::Tokens;
use super::weights::Weights;
use crate::base::error::{Error, Result};

/// A forward pass on one device: a pooled vector for each input.
pub type Forward<'a> = &'a dyn Fn(&[Tokens]) -> Result<Vec<Vec<f32>>>;

/// Says which arithmetic the CPU is to use for a model.
pub type Chooser<'a> = &'a dyn Fn(&Weights) -> Result<Arithmetic>;

/// How many texts suit one call, and how many calls may run side by side.
#[derive(Clone, Copy, Debug)]
pub struct BatchPlan {
    pub size: usize,
    pub threads: usize,
}

pub struct Bert {
    pub model: &'static Manifest,
    pub tokenizer: Tokenizer,
    pub weights: Weights,
    cpu: CpuBert,
    /// One batch at a time, in the order asked, so a caller waits for one batch at most.
    gpu: FairMutex<Option<GpuBert>>,
    device: Mutex<DeviceInUse>,
}

impl Bert {
    pub fn load(model: &'static Manifest, files: &ModelFiles, choose: Chooser) -> Result<Self> {
        let mut tokenizer =
            Tokenizer::from_file(&files.tokenizer).map_err(Error::io(&files.tokenizer))?;
        tokenizer
            .with_padding(None)
            .with_truncation(None)
            .map_err(Error::internal)?;
        let weights = Weights::open(&files.weights, model)?;
        Ok(Self {
            model,
            tokenizer,
            cpu: CpuBert::new(&weights, choose(&weights)?)?,
            weights,
            gpu: FairMutex::new(None),
            device: Mutex::new(DeviceInUse::Cpu),
        })
    }

    /// With the start and end tokens, and cut to `most` in all.
    pub fn tokenize(&self, text: &str, most: usize) -> Result<Vec<u32>> {
        let tokens = self
            .tokenizer
            .encode_fast(text, true)
            .map_err(Error::internal)?;
        let mut ids = tokens.get_ids().to_vec();
        if ids.len() > most {
            ids.drain(most - 1..ids.len() - 1);
        }
        Ok(ids)
    }

    /// Moves batches to a device, if it opens and `agrees` finds the reference values there.
    pub fn try_device(&self, open: Opener, agrees: impl Fn(Forward) -> Result<bool>) {
        let checked = guarded(|| {
            let gpu = in_pool(|| GpuBert::new(&self.weights, open()?))?;
            if agrees(&|inputs| gpu.forward(&self.weights, inputs))? {
                Ok(gpu)
            } else {
                Err(Error::internal(
                    "Its results differ from the reference values",
                ))
            }
        });
        *self.device.lock() = match &checked {
            Ok(_) => DeviceInUse::Metal,
            Err(reason) => DeviceInUse::Fallback(reason.clone()),
        };
        *self.gpu.lock() = checked.ok();
    }

    pub fn device(&self) -> DeviceInUse {
        self.device.lock().clone()
    }

    pub fn batch_plan(&self, cores: usize) -> BatchPlan {
        match self.device() {
            DeviceInUse::Metal => BatchPlan {
                size: gpu::TEXTS_TO_SORT,
                threads: 1,
            },
            _ => BatchPlan {
                size: 4,
                threads: cores,
            },
        }
    }

    /// Does `work` on the GPU. If there is none, or it fails, the CPU does this and all later work.
    pub fn on_best_device<T>(&self, work: impl Fn(Forward) -> Result<T>) -> Result<T> {
        let mut gpu = self.gpu.lock();
        if let Some(bert) = &*gpu {
            match guarded(|| work(&|inputs| bert.forward(&self.weights, inputs))) {
                Ok(done) => return Ok(done),
                Err(reason) => {
                    *gpu = None;
                    *self.device.lock() = DeviceInUse::Fallback(reason);
                }
            }
        }
        drop(gpu);
        self.on_cpu(work)
    }

    pub fn on_cpu<T>(&self, work: impl Fn(Forward) -> Result<T>) -> Result<T> {
        work(&|inputs| self.cpu.forward(&self.weights, inputs))
    }
}

/// Runs `work` once on each of `cores` threads. The products within it use no further core.
pub fn on_cores(cores: usize, work: impl Fn() -> Result<()> + Sync) -> Result<()> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(cores).build();
    let outcomes = pool.map_err(Error::internal)?.broadcast(|_| work());
    outcomes.into_iter().collect()
}
