//! Marks the places between two writes, so that tests can stop a sync at each of them.

use crate::base::error::Result;

#[cfg(not(test))]
pub fn point() -> Result<()> {
    Ok(())
}

#[cfg(test)]
thread_local! {
    /// How many points this thread passes before it stops at one.
    pub static AFTER: std::cell::Cell<Option<u32>> = const { std::cell::Cell::new(None) };
}

#[cfg(test)]
pub fn point() -> Result<()> {
    match AFTER.replace(AFTER.get().map(|left| left.saturating_sub(1))) {
        Some(0) => Err(crate::base::error::Error::internal("Stopped by a test")),
        _ => Ok(()),
    }
}
