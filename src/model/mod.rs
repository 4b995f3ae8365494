//! The neural models. One BERT forward pass serves them all, and a manifest describes each.

mod bert;
mod cache;
mod cpu;
mod device;
mod download;
mod embedder;
mod gpu;
mod hub;
mod manifest;
mod reranker;
mod tokens;
mod weights;

pub use cache::ModelCache;
pub use device::DeviceInUse;
pub use download::Source;
pub use embedder::{AGREEMENT, Embedder};
pub use manifest::Manifest;
pub use reranker::{Pair, Reranker};

#[cfg(feature = "bench")]
pub use bert::BatchPlan;

#[cfg(test)]
mod tests;
