//! Checks the model's files, and the device that runs it.

use super::Check;
use crate::library::Library;
use crate::model::{DeviceInUse, Manifest};

pub fn checks(library: &Library) -> Vec<Check> {
    let model = match library.index_settings() {
        Ok(index_settings) => index_settings.model(),
        Err(error) => return vec![Check::of_error("settings", error)],
    };
    let files = |name, model: &Manifest| match library.models().check(model) {
        Ok(()) => Check::ok(name, format!("{} is here.", model.title())),
        Err(error) => Check::warning(name, error.cause, error.next_step),
    };
    let device = match library.models().best_device(model) {
        DeviceInUse::Cpu => Check::ok("device", "The CPU is used."),
        DeviceInUse::Metal => Check::ok("device", "Metal is used for a large backlog."),
        DeviceInUse::Fallback(reason) => Check::warning(
            "device",
            format!("The CPU is used. {reason}"),
            "Search works the same; only indexing is slower.",
        ),
    };
    let mut checks = vec![files("model", model), device];
    if library.settings().rerank {
        checks.push(files("reranker", Manifest::reranker()));
    }
    checks
}
