//! Embeds the same made-up passages on the CPU and on Metal.

use std::time::Instant;

use itertools::Itertools;
use rayon::prelude::*;

use super::Check;
use crate::base::error::Result;
use crate::library::Library;
use crate::math::simd;
use crate::model::{DeviceInUse, INT8_AGREEMENT};

const PASSAGES: usize = 128;

pub(super) fn check(library: &Library) -> Check {
    compare(library).unwrap_or_else(|error| Check::of_error("speed", error))
}

fn compare(library: &Library) -> Result<Check> {
    let model = library.index_settings()?.model();
    let embedder = library.models().get_for_batches(model, usize::MAX)?;
    let passages = (0..PASSAGES).map(passage).collect_vec();
    let passages = passages.iter().map(String::as_str).collect_vec();

    let cpu = timed(|| {
        let batches = passages.par_chunks(4);
        batches.map(|batch| embedder.embed_on_cpu(batch)).collect()
    })?;
    let batch_size = embedder.batch_plan(1).size;
    if embedder.device() != DeviceInUse::Metal {
        let detail = format!(
            "CPU {:.0} passages a second. Metal is not in use, so there is nothing to compare.",
            cpu.rate
        );
        return Ok(Check::ok("speed", detail));
    }
    let metal = timed(|| {
        let batches = passages.chunks(batch_size);
        batches.map(|batch| embedder.embed(batch)).collect()
    })?;

    let pairs = cpu.vectors.iter().zip(&metal.vectors);
    let least_cosine = pairs.map(|(a, b)| simd::dot(a, b)).fold(1.0, f32::min);
    let detail = format!(
        "CPU {:.0} and Metal {:.0} passages a second; they agree to a cosine of {least_cosine:.6}.",
        cpu.rate, metal.rate
    );
    let fell_back = embedder.device() != DeviceInUse::Metal;
    let use_cpu = "Put device = \"cpu\" in the settings.";
    Ok(if least_cosine < INT8_AGREEMENT || fell_back {
        Check::failed("speed", detail, use_cpu)
    } else if metal.rate < cpu.rate {
        Check::warning("speed", detail, use_cpu)
    } else {
        Check::ok("speed", detail)
    })
}

/// They differ in length, as real ones do.
fn passage(day: usize) -> String {
    let sentence =
        format!("On day {day} the ferry left the harbour late, and we had lunch on deck. ");
    sentence.repeat(3 + day % 6)
}

type Vectors = Vec<Vec<f32>>;

struct Timing {
    vectors: Vectors,
    /// Passages a second.
    rate: f64,
}

fn timed(embed_batches: impl FnOnce() -> Result<Vec<Vectors>>) -> Result<Timing> {
    let started = Instant::now();
    let vectors = embed_batches()?.concat();
    let rate = PASSAGES as f64 / started.elapsed().as_secs_f64();
    Ok(Timing { vectors, rate })
}
