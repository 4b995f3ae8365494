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
    if !is_recent_gpu() {
        return Err(Error::internal(
            "Metal needs the GPU of Apple silicon, and not a virtual one",
        ));
    }
    Device::new_metal(0).map_err(Error::internal)
}

/// Asked before candle is, since an older or a virtual GPU raises an exception that Rust cannot catch.
#[cfg(target_os = "macos")]
fn is_recent_gpu() -> bool {
    use objc2_metal::{MTLCopyAllDevices, MTLDevice, MTLGPUFamily};
    let first = MTLCopyAllDevices().iter().next();
    first.is_some_and(|gpu| gpu.supportsFamily(MTLGPUFamily::Apple7))
}

#[cfg(not(target_os = "macos"))]
fn is_recent_gpu() -> bool {
    false
}

/// Turns an error or a panic into the reason for leaving the GPU.
pub fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T, String> {
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(outcome) => outcome.map_err(|error| error.cause),
        Err(_) => Err("The device panicked.".into()),
    }
}
