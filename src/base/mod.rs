//! What every other layer uses. Nothing here knows what a note is.

pub mod crash;
pub mod dates;
pub mod digest;
pub mod error;
pub mod files;
pub mod limits;
pub mod periods;
pub mod power;
pub mod process;
