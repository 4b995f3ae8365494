//! Arithmetic on vectors and matrices.

pub mod matrix;
pub mod network;
pub mod simd;
pub mod spread;
