//! Holds each model while it is in use, lets go of it when idle, and fetches those that are missing.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::cpu::Arithmetic;
use super::download::{ModelFiles, Received};
use super::weights::Weights;
use super::{DeviceInUse, Embedder, Manifest, Reranker, Source, arithmetic, device};
use crate::base::error::{Code, Error, Result};

/// A download that has ended is not started again sooner, unless the user asks for it.
const RETRY_AFTER: Duration = Duration::from_secs(120);
/// Opening the GPU compiles its kernels, in which time the CPU embeds some hundreds of passages.
const LEAST_TEXTS_FOR_GPU: usize = 500;

pub struct ModelCache {
    source: Source,
    pub(super) gpu: Option<device::Opener>,
    embedder: Loaded<Embedder>,
    deep: Loaded<Embedder>,
    reranker: Loaded<Reranker>,
    /// By the model's name.
    downloads: Mutex<FxHashMap<&'static str, Download>>,
}

enum Download {
    Running {
        received: Arc<Received>,
        total: u64,
    },
    Ended {
        retry_at: Instant,
        failure: Option<Error>,
    },
}

/// In bytes.
pub struct DownloadProgress {
    pub received: u64,
    pub total: u64,
}

impl ModelCache {
    pub fn new(source: Source, use_gpu: bool) -> Self {
        Self {
            source,
            gpu: device::GPU.filter(|_| use_gpu),
            embedder: Loaded::new(),
            deep: Loaded::new(),
            reranker: Loaded::new(),
            downloads: Mutex::default(),
        }
    }

    /// Loads the model if its files are here. Never waits for a download.
    pub fn get(&self, model: &'static Manifest) -> Result<Arc<Embedder>> {
        let load = |files: &ModelFiles| Embedder::load(model, files, &|own| self.arithmetic(own));
        self.place_of(model)
            .get_or_load(model, self.files(model), load)
    }

    fn place_of(&self, model: &Manifest) -> &Loaded<Embedder> {
        match model.is_deep() {
            true => &self.deep,
            false => &self.embedder,
        }
    }

    /// Loads the reranker if its files are here. Never waits for a download.
    pub fn reranker(&self) -> Result<Arc<Reranker>> {
        let model = Manifest::reranker();
        let load = |files: &ModelFiles| Reranker::load(model, files, &|own| self.arithmetic(own));
        self.reranker.get_or_load(model, self.files(model), load)
    }

    fn arithmetic(&self, weights: &Weights) -> Result<Arithmetic> {
        arithmetic::choose(weights, &self.source.marks)
    }

    /// As `get`, and on the GPU if there is one that passes its check, and so many texts repay opening it.
    pub fn get_for_batches(&self, model: &'static Manifest, texts: usize) -> Result<Arc<Embedder>> {
        let embedder = self.get(model)?;
        if let Some(gpu) = self.gpu
            && texts >= LEAST_TEXTS_FOR_GPU
            && embedder.device() == DeviceInUse::Cpu
        {
            embedder.try_device(gpu);
        }
        Ok(embedder)
    }

    /// The device that batches run on just now.
    pub fn device_in_use(&self, model: &Manifest) -> DeviceInUse {
        let embedder = self.place_of(model).held(model);
        embedder.map_or(DeviceInUse::Cpu, |embedder| embedder.device())
    }

    /// The device that a large backlog would run on. It opens the GPU to find out.
    pub fn best_device(&self, model: &'static Manifest) -> DeviceInUse {
        if self.gpu.is_none() {
            return DeviceInUse::Cpu;
        }
        match self.get_for_batches(model, usize::MAX) {
            Ok(embedder) => embedder.device(),
            Err(_) => {
                DeviceInUse::Fallback("Metal is checked once the model is downloaded.".into())
            }
        }
    }

    pub fn is_loaded(&self, model: &Manifest) -> bool {
        self.place_of(model).held(model).is_some()
    }

    pub fn release_if_idle(&self, idle: Duration) {
        self.embedder.release_if_idle(idle);
        self.deep.release_if_idle(idle);
        self.reranker.release_if_idle(idle);
    }

    /// Whether the model's files are here, without loading them.
    pub fn check(&self, model: &Manifest) -> Result<()> {
        self.files(model).map(drop)
    }

    fn files(&self, model: &Manifest) -> Result<ModelFiles> {
        self.source
            .local(model)
            .map_err(|missing| self.why_missing(model).unwrap_or(missing))
    }

    fn why_missing(&self, model: &Manifest) -> Option<Error> {
        match self.downloads.lock().get(model.name.as_str())? {
            Download::Ended { failure, .. } => failure.clone(),
            Download::Running { received, total } => Some(Error::new(
                Code::ModelUnavailable,
                format!(
                    "The model {} is being downloaded ({}%).",
                    model.title(),
                    100 * received.0.load(Relaxed) / total
                ),
                "Searches use it as soon as it is here.",
            )),
        }
    }

    #[cfg(any(test, feature = "bench"))]
    pub fn download(&self, model: &'static Manifest) -> Result<()> {
        self.fetch(model, &Received::default());
        self.check(model)
    }

    /// Whether a download now runs. None is started while the last one's outcome is fresh.
    pub fn download_in_background(self: &Arc<Self>, model: &'static Manifest) -> bool {
        let mut downloads = self.downloads.lock();
        match downloads.get(model.name.as_str()) {
            Some(Download::Running { .. }) => return true,
            Some(Download::Ended { retry_at, .. }) if Instant::now() < *retry_at => return false,
            _ => {}
        }
        let received = Arc::<Received>::default();
        let running = Download::Running {
            received: received.clone(),
            total: model.weights.bytes,
        };
        downloads.insert(&model.name, running);
        let cache = self.clone();
        std::thread::spawn(move || cache.fetch(model, &received));
        true
    }

    fn fetch(&self, model: &'static Manifest, received: &Received) {
        // A panic would leave it running for ever.
        let outcome = catch_unwind(AssertUnwindSafe(|| self.source.download(model, received)));
        let ended = Download::Ended {
            failure: outcome
                .unwrap_or_else(|_| Err(Error::internal("The download failed")))
                .err(),
            retry_at: Instant::now() + RETRY_AFTER,
        };
        self.downloads.lock().insert(&model.name, ended);
    }

    /// Lets the next `download_in_background` start at once.
    pub fn allow_retry(&self) {
        for download in self.downloads.lock().values_mut() {
            if let Download::Ended { retry_at, .. } = download {
                *retry_at = Instant::now();
            }
        }
    }

    pub fn downloading(&self, model: &Manifest) -> Option<DownloadProgress> {
        match self.downloads.lock().get(model.name.as_str())? {
            Download::Running { received, total } => Some(DownloadProgress {
                received: received.0.load(Relaxed),
                total: *total,
            }),
            Download::Ended { .. } => None,
        }
    }
}

/// The model of one kind that is in memory. Another of the same kind takes its place.
struct Loaded<T>(Mutex<Option<InUse<T>>>);

struct InUse<T> {
    name: &'static str,
    model: Arc<T>,
    used: Instant,
}

impl<T> Loaded<T> {
    fn new() -> Self {
        Self(Mutex::new(None))
    }

    /// `files` are as they were checked just now. A model reads its words from them, so it is let go
    /// if they have gone wrong.
    fn get_or_load(
        &self,
        manifest: &'static Manifest,
        files: Result<ModelFiles>,
        load: impl FnOnce(&ModelFiles) -> Result<T>,
    ) -> Result<Arc<T>> {
        let mut loaded = self.0.lock();
        let held = loaded.take().filter(|held| held.name == manifest.name);
        let files = files?;
        let model = match held {
            Some(held) => held.model,
            None => Arc::new(load(&files)?),
        };
        *loaded = Some(InUse {
            name: &manifest.name,
            model: model.clone(),
            used: Instant::now(),
        });
        Ok(model)
    }

    fn held(&self, manifest: &Manifest) -> Option<Arc<T>> {
        let loaded = self.0.lock();
        let held = loaded.as_ref().filter(|held| held.name == manifest.name);
        held.map(|held| held.model.clone())
    }

    fn release_if_idle(&self, idle: Duration) {
        self.0.lock().take_if(|held| held.used.elapsed() >= idle);
    }
}
