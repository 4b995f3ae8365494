//! Embeds the same made-up passages on the CPU and on Metal.

use std::time::Instant;

use itertools::Itertools;
use rayon::prelude::*;

use super::Check;
use crate::base::error::Result;
use crate::library::Library;
use crate::math::simd;
use crate::model::{AGREEMENT, DeviceInUse};

const PASSAGES: usize = 128;

pub(super) fn check(library: &Library) -> Check {
    compare(library).unwrap_or_else(|error| Check::of_error("speed", error))
}

fn compare(library: &Library) -> Result<Check> {
    let embedder = library
        .models()
        .get_for_batches(library.index_settings()?.model())?;
    let texts = (0..PASSAGES)
        .map(|day| {
            format!("On day {day} the ferry left the harbour late, and we had lunch on deck. ")
                .repeat(3 + day % 6)
        })
        .collect_vec();
    let texts = texts.iter().map(String::as_str).collect_vec();
    let timed = |embed: &dyn Fn() -> Result<Vec<Vec<Vec<f32>>>>| {
        let started = Instant::now();
        embed().map(|batches| {
            (
                batches.concat(),
                PASSAGES as f64 / started.elapsed().as_secs_f64(),
            )
        })
    };
    let (on_cpu, cpu_rate) = timed(&|| {
        texts
            .par_chunks(4)
            .map(|batch| embedder.embed_on_cpu(batch))
            .collect()
    })?;
    let (batch_size, _) = embedder.appetite(1);
    if embedder.device() != DeviceInUse::Metal {
        return Ok(Check::ok(
            "speed",
            format!(
                "CPU {cpu_rate:.0} passages a second. Metal is not in use, so there is nothing to compare."
            ),
        ));
    }
    let (on_metal, metal_rate) = timed(&|| {
        texts
            .chunks(batch_size)
            .map(|batch| embedder.embed(batch))
            .collect()
    })?;
    let least = on_cpu
        .iter()
        .zip(&on_metal)
        .map(|(a, b)| simd::dot(a, b))
        .fold(1.0, f32::min);
    let detail = format!(
        "CPU {cpu_rate:.0} and Metal {metal_rate:.0} passages a second; they agree to a cosine of {least:.6}."
    );
    let use_cpu = "Put device = \"cpu\" in the settings.";
    Ok(match () {
        () if least < AGREEMENT || embedder.device() != DeviceInUse::Metal => {
            Check::failed("speed", detail, use_cpu)
        }
        () if metal_rate < cpu_rate => Check::warning("speed", detail, use_cpu),
        () => Check::ok("speed", detail),
    })
}
