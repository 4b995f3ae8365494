//! Holds the model while it is in use, and lets go of it when idle.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::download::Received;
use super::{DeviceInUse, Embedder, Manifest, Source, device};
use crate::base::error::{Code, Error, Result};

pub struct ModelCache {
    source: Source,
    use_gpu: bool,
    loaded: Mutex<Option<(Arc<Embedder>, Instant)>>,
    download: Mutex<Download>,
}

#[derive(Default)]
enum Download {
    #[default]
    Idle,
    Running(Arc<Received>),
    Failed(Error),
}

impl ModelCache {
    pub fn new(source: Source, use_gpu: bool) -> Self {
        Self {
            source,
            use_gpu,
            loaded: Mutex::default(),
            download: Mutex::default(),
        }
    }

    /// Loads the model if its files are here. Never waits for a download.
    pub fn get(&self, model: &'static Manifest) -> Result<Arc<Embedder>> {
        let mut loaded = self.loaded.lock();
        let embedder = match loaded
            .take()
            .filter(|(embedder, _)| embedder.model.name == model.name)
        {
            Some((embedder, _)) => embedder,
            None => {
                let files = self
                    .source
                    .local(model)
                    .map_err(|missing| self.explain(model, missing))?;
                Arc::new(Embedder::load(model, &files)?)
            }
        };
        *loaded = Some((embedder.clone(), Instant::now()));
        Ok(embedder)
    }

    /// As `get`, and on the GPU if there is one that passes its check. A query never needs that.
    pub fn get_for_batches(&self, model: &'static Manifest) -> Result<Arc<Embedder>> {
        let embedder = self.get(model)?;
        if let Some(gpu) =
            device::GPU.filter(|_| self.use_gpu && embedder.device() == DeviceInUse::Cpu)
        {
            embedder.try_device(gpu);
        }
        Ok(embedder)
    }

    /// The device that batches run on, and the reason if that is not the GPU of a Mac.
    pub fn device(&self, model: &'static Manifest) -> (&'static str, Option<String>) {
        let may_use_gpu = self.use_gpu && device::GPU.is_some();
        match may_use_gpu.then(|| {
            self.get_for_batches(model)
                .map(|embedder| embedder.device())
        }) {
            Some(Ok(DeviceInUse::Metal)) => ("metal", None),
            Some(Ok(DeviceInUse::Fallback(reason))) => ("cpu", Some(reason)),
            Some(Err(_)) => (
                "cpu",
                Some("Metal is checked once the model is downloaded.".into()),
            ),
            _ => ("cpu", None),
        }
    }

    /// Whether the model's files are here, without loading them.
    pub fn check(&self, model: &Manifest) -> Result<()> {
        self.source
            .local(model)
            .map(drop)
            .map_err(|missing| self.explain(model, missing))
    }

    pub fn download(&self, model: &Manifest) -> Result<()> {
        let received = Arc::<Received>::default();
        *self.download.lock() = Download::Running(received.clone());
        let outcome = self.source.download(model, &received);
        *self.download.lock() = outcome
            .clone()
            .map_or_else(Download::Failed, |()| Download::Idle);
        outcome.and_then(|()| self.check(model))
    }

    /// The bytes received, while a download runs.
    pub fn downloading(&self) -> Option<u64> {
        match &*self.download.lock() {
            Download::Running(received) => Some(received.0.load(Relaxed)),
            _ => None,
        }
    }

    pub fn is_loaded(&self) -> bool {
        self.loaded.lock().is_some()
    }

    pub fn release_if_idle(&self, idle: Duration) {
        self.loaded
            .lock()
            .take_if(|(_, used)| used.elapsed() >= idle);
    }

    fn explain(&self, model: &Manifest, missing: Error) -> Error {
        match &*self.download.lock() {
            Download::Idle => missing,
            Download::Failed(error) => error.clone(),
            Download::Running(received) => Error::new(
                Code::ModelUnavailable,
                format!(
                    "The model is being downloaded ({}%).",
                    100 * received.0.load(Relaxed) / model.weights.bytes
                ),
                "Search by meaning starts by itself when it is here.",
            ),
        }
    }
}
