//! Chooses between the GPU and the CPU, and never trusts the GPU unchecked.

use std::panic::{AssertUnwindSafe, catch_unwind};

use candle_core::Device;

use crate::base::error::{Error, Result};

#[derive(Clone, Debug, PartialEq)]
pub enum DeviceInUse {
    Cpu,
    Metal,
    /// The CPU, and why the GPU is not used.
    Fallback(String),
}

/// Opens a device for the tensor path.
pub type Opener = fn() -> Result<Device>;

/// Metal, on a Mac.
pub const GPU: Option<Opener> = if cfg!(target_os = "macos") {
    Some(metal)
} else {
    None
};

fn metal() -> Result<Device> {
    // candle uses a class of macOS 15 without checking for it.
    let version = sysinfo::System::os_version().unwrap_or_default();
    if version
        .split('.')
        .next()
        .and_then(|major| major.parse::<u32>().ok())
        .is_some_and(|major| major < 15)
    {
        return Err(Error::internal("Metal needs macOS 15 or later"));
    }
    Device::new_metal(0).map_err(Error::internal)
}

/// Turns an error or a panic into the reason for leaving the GPU.
pub fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T, String> {
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(outcome) => outcome.map_err(|error| error.cause),
        Err(_) => Err("The device panicked.".into()),
    }
}
