//! Chooses between int8 and f32 for the CPU. On a Mac, Accelerate's f32 runs on matrix hardware and may win.

use std::path::Path;
use std::time::{Duration, Instant};

use super::cpu::{Arithmetic, CpuBert};
use super::tokens::Tokens;
use super::weights::Weights;
use crate::base::error::Result;
use crate::base::{digest, files};

const ROUNDS: usize = 3;

/// `folder` keeps the outcome of a race. The deep model has none, since in f32 it would take 340 MB.
pub fn choose(weights: &Weights, folder: &Path) -> Result<Arithmetic> {
    match cfg!(target_os = "macos") && !weights.model.is_deep() {
        true => faster(weights, folder),
        false => Ok(Arithmetic::Int8),
    }
}

/// Timed once for each model, kind of CPU and version of ours.
pub fn faster(weights: &Weights, folder: &Path) -> Result<Arithmetic> {
    let cpus = sysinfo::RefreshKind::nothing().with_cpu(sysinfo::CpuRefreshKind::nothing());
    let system = sysinfo::System::new_with_specifics(cpus);
    let cpu = system.cpus().first().map(sysinfo::Cpu::brand);
    let key = digest::of(&(weights.model.id(), cpu, env!("CARGO_PKG_VERSION")));
    let path = folder.join(format!("arithmetic-{key:016x}.json"));
    if let Some(known) = files::read_json(&path) {
        return Ok(known);
    }
    let is_f32_faster = time(weights, Arithmetic::F32)? < time(weights, Arithmetic::Int8)?;
    let winner = if is_f32_faster {
        Arithmetic::F32
    } else {
        Arithmetic::Int8
    };
    // Without the file, they are only timed again.
    let _ = files::private_folder(folder).and_then(|()| files::write_json(&path, &winner));
    Ok(winner)
}

/// With a batch on every core at once, since the cores of a Mac share its matrix hardware.
fn time(weights: &Weights, arithmetic: Arithmetic) -> Result<Duration> {
    let bert = CpuBert::new(weights, arithmetic)?;
    let batch = vec![Tokens::single((1000..1100).collect()); 2];
    let mut best = Duration::MAX;
    for _ in 0..ROUNDS {
        let started = Instant::now();
        super::on_cores(rayon::current_num_threads(), || {
            bert.forward(weights, &batch).map(drop)
        })?;
        best = best.min(started.elapsed());
    }
    Ok(best)
}
