//! The neural models. One BERT forward pass serves them all, and a manifest describes each.

mod arithmetic;
mod bert;
mod cache;
mod cpu;
mod device;
mod distances;
mod download;
mod embedder;
mod gpu;
mod hub;
mod manifest;
mod quantised;
mod reranker;
mod tokens;
mod weights;

pub use bert::on_cores;
pub use cache::ModelCache;
pub use device::DeviceInUse;
pub use download::Source;
pub use embedder::{Embedder, INT8_AGREEMENT};
pub use manifest::Manifest;
pub use reranker::{Pair, Reranker};

#[cfg(feature = "bench")]
pub use bert::BatchPlan;

#[cfg(test)]
mod tests;
