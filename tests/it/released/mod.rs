//! What a release promises: later ones only add, and its files still open.
//! tests/released/README.md describes the recorded files.

mod data_folder;
mod only_adds;
mod outline;
mod snapshots;
mod today;

use std::path::{Path, PathBuf};

fn recorded() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released")
}

/// The folder of each pinned release. Its name is the version.
fn releases() -> Vec<PathBuf> {
    let folders = std::fs::read_dir(recorded()).unwrap();
    let releases: Vec<PathBuf> = folders
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_dir() && !path.ends_with("snapshots"))
        .collect();
    assert!(!releases.is_empty());
    releases
}
